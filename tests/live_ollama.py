"""A pytest plugin that points tests at a real Ollama server, such as the one `.ci/run` starts."""

import os
from dataclasses import dataclass

import pytest
from filelock import FileLock


@dataclass(frozen=True)
class LiveOllama:
    host: str
    model: str


@pytest.fixture(scope="session")
def live_ollama() -> LiveOllama:
    host = os.environ.get("M5_TEST_OLLAMA_HOST", "").strip().rstrip("/")
    model = os.environ.get("M5_TEST_OLLAMA_MODEL", "").strip()
    if not (host and model):
        reason = "Ten test wymaga serwera Ollama: ustaw M5_TEST_OLLAMA_HOST i M5_TEST_OLLAMA_MODEL."
        if os.environ.get("CI"):
            pytest.fail(f"{reason} W CI nie wolno go pominąć.", pytrace=False)
        pytest.skip(reason)
    return LiveOllama(host if "://" in host else f"http://{host}", model)


@pytest.fixture(autouse=True)
def _ollama_to_itself(request, tmp_path_factory):
    """The server takes one request at a time, so another worker's would count against this test's time-outs."""
    if "live_ollama" not in request.fixturenames:
        yield
        return
    with FileLock(tmp_path_factory.getbasetemp().parent / "ollama.lock"):
        yield
