"""Starts the processes that run students' code, as isolated as this system allows."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import psutil

from warsztat import paths
from warsztat.grading.isolation import bubblewrap
from warsztat.grading.isolation.wasm.examiner import PROGRAM, ExaminerImage
from warsztat.host import SLOWER_IN_PYODIDE

_UNISOLATED = (
    "Brak piaskownicy: kod studentów miał limity czasu i pamięci, ale także dostęp do sieci i Twoich plików."
)
PROTECTION = {
    "sandboxed": "Kod studentów działał w piaskownicy bubblewrap: bez sieci i bez dostępu do Twoich plików i innych prac.",
    "deno": "Kod studentów działał w piaskownicy Deno (Pyodide): bez sieci i bez dostępu do Twoich plików i innych prac.",
    "forked": _UNISOLATED,
    "once": _UNISOLATED,
}
ISOLATED = ("sandboxed", "deno")
START_SECONDS = 60
_DENO_BYTES = 350_000_000

_BOOT = """
import gc, json, sys
gc.set_threshold(100_000)
sys.path += json.loads(sys.argv[1])
from warsztat.grading.isolation.worker import main, prepare
main(sys.argv[2], prepare())
"""


@dataclass(frozen=True)
class Channel:
    job: IO[bytes]
    report: IO[bytes]
    process: psutil.Process  # the student's code runs in it or in a descendant
    overhead: (
        int | None
    )  # bytes beyond the memory limit, which the grader has to watch; None if the system does
    slowness: float = 1  # how many times longer the same work may take


def unisolated() -> str:
    """Windows cannot fork, and macOS cannot do it safely."""
    return "forked" if sys.platform == "linux" else "once"


def best_isolation() -> str:
    return "sandboxed" if bubblewrap.works() else "deno"


class Sandbox:
    """Serves one submission at a time."""

    def __init__(self, isolation: str, image: ExaminerImage | None = None) -> None:
        if isolation not in PROTECTION:  # a slip must not mean no isolation
            raise ValueError(f"unknown isolation: {isolation}")
        self._isolation, self._image = isolation, image or ExaminerImage()
        self._forks = isolation in ("sandboxed", "forked")
        self._control: socket.socket | None = None
        self._is_warm = False
        self._resources = ExitStack()

    def warm_up(self) -> None:
        """Starts the parent of the forks without waiting, so that the caller can get on with its own work."""
        if self._forks and not self._control:
            control, theirs = socket.socketpair()
            self._resources.enter_context(control).settimeout(START_SECONDS)
            with theirs:
                self._parent = self._start(theirs.fileno())
            self._control = control

    def close(self) -> None:
        self._control, self._is_warm = None, False
        self._resources.close()

    @contextmanager
    def fresh_process(self) -> Iterator[Channel]:
        """On leaving, the process and whatever it started are gone. Raises OSError if none can start.

        Deno is set up here, on first use; NoSandboxError says why it could not be.
        """
        yield from self._forked() if self._forks else self._spawned()

    def _spawned(self) -> Iterator[Channel]:
        try:
            if self._isolation == "deno":
                image = self._image.get()
                process = self._run(image.command(PROGRAM), subprocess.PIPE, image.cwd, image.environment)
                yield Channel(process.stdin, process.stdout, process, _DENO_BYTES, SLOWER_IN_PYODIDE)
            else:
                process = self._start(subprocess.PIPE)
                yield Channel(process.stdin, process.stdout, process, overhead=0)
        finally:
            self.close()

    def _forked(self) -> Iterator[Channel]:
        assert sys.platform != "win32"
        control = self._ready_parent()
        ours, theirs = socket.socketpair()
        with ours, ours.makefile("wb") as job:
            try:
                with theirs:
                    socket.send_fds(control, [b"."], [theirs.fileno()])
                yield Channel(job, ours.makefile("rb"), self._parent, overhead=None)
            finally:
                ours.shutdown(socket.SHUT_RDWR)
                if not _answers(control, b"."):
                    self.close()

    def _ready_parent(self) -> socket.socket:
        self.warm_up()
        control = self._control
        if not control or not (self._is_warm or _answers(control, b"")):
            self.close()
            raise OSError("the warm process did not start")
        self._is_warm = True
        control.settimeout(5)
        return control

    def _start(self, channel: int) -> psutil.Popen:
        sandboxed = self._isolation == "sandboxed"
        scratch = self._resources.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        home, root = (bubblewrap.HOME, bubblewrap.ROOT) if sandboxed else (scratch, paths.WORKBOOK)
        # Nothing of the instructor's environment, API keys least of all. Windows cannot start without SYSTEMROOT.
        environment = {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}
        environment |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), home) | {
            "OPENBLAS_NUM_THREADS": "1",
            "TZ": "UTC0",
            "PYDANTIC_DISABLE_PLUGINS": "__all__",
        }
        search_path = json.dumps([str(root / "kod"), str(root / "sprawdz"), *bubblewrap.package_folders()])
        command = [sys.executable, "-I", "-B", "-X", "utf8", "-c", _BOOT, search_path, self._isolation]
        return self._run(
            [*bubblewrap.command(), *command] if sandboxed else command, channel, scratch, environment
        )

    def _run(self, command: list[str], channel: int, cwd: str | Path, env: dict[str, str]) -> psutil.Popen:
        process = psutil.Popen(
            command, stdin=channel, stdout=channel, stderr=subprocess.DEVNULL, cwd=cwd, env=env
        )
        self._resources.callback(_kill_tree, process)
        return process


def _answers(control: socket.socket, request: bytes) -> bool:
    try:
        control.sendall(request)
        return bool(control.recv(1))
    except OSError:
        return False


def _kill_tree(process: psutil.Popen) -> None:
    with suppress(psutil.Error):
        for each in [*process.children(recursive=True), process]:
            with suppress(psutil.Error):
                each.kill()
    process.wait()
    with suppress(OSError):
        if process.stdin:
            process.stdin.close()
