"""Fixtures for the tests that run code in a sandbox."""

import os
import sys
from contextlib import ExitStack, closing

import pytest

from warsztat.grading.isolation import bubblewrap
from warsztat.grading.isolation.sandbox import Sandbox

DENO = pytest.param("deno", marks=pytest.mark.heavy)


@pytest.fixture(scope="session")
def pyodide_cache(tmp_path_factory):
    """One download for all the tests, under a name that needs care in a URL and in Deno's options."""
    return tmp_path_factory.mktemp("pyodide") / "pamięć #1, podręczna"


@pytest.fixture
def open_sandbox(pyodide_cache, monkeypatch):
    monkeypatch.setenv("M5_CACHE_DIR", str(pyodide_cache))

    def opened(isolation):
        if isolation == "sandboxed" and not bubblewrap.works():
            (pytest.fail if os.environ.get("CI") else pytest.skip)("Ten test wymaga programu bubblewrap.")
        if isolation == "forked" and sys.platform != "linux":
            pytest.skip("Ten test wymaga Linuksa.")
        return stack.enter_context(closing(Sandbox(isolation)))

    with ExitStack() as stack:
        yield opened
