"""Pyodide's files and wheels, fetched once into the user's cache. Deno and pip know the user's registries."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path

from docassist.text import shorten
from warsztat.host import locked

VERSION = "314.0.8"
_FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json")
_SHA256 = (
    "8545dca6c58d36f0a5f02bb5ef3c09c5cfd11cade21aa26e63a128390c02926f"  # of those files, one after another
)
_WHEELS = Path(__file__).with_name("wheels.txt")
_TARGET = ("--python-version=3.14", "--platform=pyemscripten_2026_0_wasm32", "--platform=win_amd64")
_PATIENCE = 900  # seconds


class SetupError(Exception):
    """Its text is the cause, in Polish."""


def deno() -> str:
    try:
        from deno import find_deno_bin

        return str(find_deno_bin())
    except (ImportError, FileNotFoundError):
        raise SetupError("brakuje pakietu deno (python -m pip install deno)") from None


def downloaded() -> Path:
    """A folder with `pyodide/` and `wheels/`."""
    pins = hashlib.sha256(_SHA256.encode() + _WHEELS.read_bytes()).hexdigest()[:8]
    return built_once(cache_folder() / "pyodide" / f"{VERSION}-{pins}", _fetch)


def cache_folder() -> Path:
    return Path(os.environ.get("M5_CACHE_DIR") or user_cache_path("m5-warsztat", appauthor=False)).absolute()


def built_once(folder: Path, build: Callable[[Path], None]) -> Path:
    """The folder appears whole or not at all, whoever else builds it and whenever they are killed."""
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with locked(folder.parent / ".lock", _PATIENCE, SetupError("przygotowuje ją właśnie inny program")):
            if not folder.is_dir():
                for abandoned in folder.parent.glob("*.part"):
                    shutil.rmtree(abandoned, ignore_errors=True)
                # A new name, since a killed builder's child may still write to the old one.
                build(unfinished := Path(tempfile.mkdtemp(".part", dir=folder.parent)))
                unfinished.rename(folder)
    return folder


def run(command: list[str], failure: str, *, cwd: Path, env: dict[str, str]) -> None:
    try:
        subprocess.run(
            command, cwd=cwd, env=env, input=b"", capture_output=True, check=True, timeout=_PATIENCE
        )
    except subprocess.TimeoutExpired:
        raise SetupError(f"{failure} w ciągu {_PATIENCE // 60} minut") from None
    except subprocess.CalledProcessError as error:
        said = " ".join(error.stderr.decode("utf-8", "replace").split()) or f"kod {error.returncode}"
        raise SetupError(f"{failure} ({shorten(said, 600)})") from None


def _fetch(folder: Path) -> None:
    print("Pobieram Pyodide (jednorazowo, około 20 MB)…", file=sys.stderr)
    (target := folder / "pyodide").mkdir()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        Path(scratch, "package.json").write_text(json.dumps({"dependencies": {"pyodide": VERSION}}), "utf-8")
        Path(scratch, "deno.json").write_text(
            '{"nodeModulesDir": "manual"}', "utf-8"
        )  # or it looks further up
        env = {"DENO_TLS_CA_STORE": "system,mozilla"} | dict(os.environ)
        env |= {"DENO_DIR": str(Path(scratch, "deno")), "DENO_NO_UPDATE_CHECK": "1", "NO_COLOR": "1"}
        run([deno(), "install", "--quiet"], "nie udało się pobrać Pyodide", cwd=Path(scratch), env=env)
        for name in _FILES:
            shutil.copyfile(Path(scratch, "node_modules/pyodide", name), target / name)
    if hashlib.sha256(b"".join((target / name).read_bytes() for name in _FILES)).hexdigest() != _SHA256:
        raise SetupError("pobrane pliki Pyodide mają inną sumę kontrolną, niż powinny")
    fetch_wheels(_WHEELS, folder)


def fetch_wheels(pins: Path, folder: Path) -> None:
    """Into its `wheels/`."""
    pip = [
        sys.executable,
        "-I",
        "-X",
        "utf8",
        "-m",
        "pip",
        "download",
        "--quiet",
        "--disable-pip-version-check",
    ]
    pip += ["--no-deps", "--only-binary=:all:", *_TARGET, "--require-hashes", f"--requirement={pins}"]
    run(
        [*pip, "--dest=wheels"], "nie udało się pobrać pakietów dla Pyodide", cwd=folder, env=dict(os.environ)
    )
