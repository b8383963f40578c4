"""Starts the processes that run students' code, as isolated as this system allows."""

import json
import os
import shutil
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

PROTECTION = {
    "sandboxed": "Kod studentów działał w piaskownicy bubblewrap: bez sieci i bez dostępu do Twoich plików i innych prac.",
    "forked": (
        "Brak piaskownicy: kod studentów miał limity czasu i pamięci, ale także dostęp do sieci i Twoich plików. "
        "Aby go odciąć, zainstaluj pakiet bubblewrap."
    ),
    "once": (
        "Brak piaskownicy w tym systemie: kod studentów miał limity czasu i pamięci, ale także dostęp do sieci "
        "i Twoich plików. Pełną izolację daje Linux (także WSL) z pakietem bubblewrap."
    ),
}
ISOLATED = ("sandboxed", "deno")
START_SECONDS = 60

_BOOT = """
import gc, json, sys
gc.set_threshold(100_000)
sys.path += json.loads(sys.argv[1])
from warsztat.grading.isolation.worker import main
main(sys.argv[2])
"""
_SYSTEM = ("/usr", "/lib", "/lib64", "/etc/ld.so.cache")
_INSIDE = Path("/warsztat")
_SHARED_PARTS = ("kod/docassist", "kod/docassist.toml", "sprawdz", "dane")
_SCRATCH_BYTES = 64_000_000


@dataclass(frozen=True)
class Channel:
    job: IO[bytes]
    report: IO[bytes]
    process: psutil.Process  # the student's code runs in it or in a descendant
    has_memory_limit: bool  # without one, the grader has to watch the memory


def unisolated() -> str:
    """Windows cannot fork, and macOS cannot do it safely."""
    return "forked" if sys.platform == "linux" else "once"


def best_isolation() -> str:
    if sys.platform != "linux":  # Windows cannot fork, and macOS cannot do it safely
        return "once"
    with suppress(OSError, subprocess.SubprocessError):
        probe = [*_bubblewrap(), sys.executable, "-I", "-S", "-c", ""]
        subprocess.run(probe, env={}, capture_output=True, check=True, timeout=START_SECONDS)
        return "sandboxed"
    return "forked"


def _package_folders() -> list[str]:
    return [folder for folder in sys.path if folder.endswith(("site-packages", "dist-packages"))]


def _bubblewrap() -> list[str]:
    command = [
        shutil.which("bwrap") or "bwrap",
        "--unshare-all",
        "--as-pid-1",
        "--die-with-parent",
        "--new-session",
    ]
    command += ["--cap-drop", "ALL", "--size", str(_SCRATCH_BYTES), "--tmpfs", "/praca", "--chdir", "/praca"]
    python = [
        str(Path(prefix, part))
        for prefix in (sys.prefix, sys.base_prefix)
        for part in ("bin", "lib", "lib64", "pyvenv.cfg")
    ]
    for folder in dict.fromkeys([*_SYSTEM, *python, *_package_folders()]):
        command += ["--ro-bind-try", folder, folder]
    for part in _SHARED_PARTS:
        command += ["--ro-bind", str(paths.WORKBOOK / part), str(_INSIDE / part)]
    for device in ("/dev/null", "/dev/urandom"):
        command += ["--dev-bind", device, device]
    return [*command, "--remount-ro", "/"]


class Sandbox:
    """Serves one submission at a time."""

    def __init__(self, isolation: str) -> None:
        self._isolation = isolation
        self._control: socket.socket | None = None
        self._is_warm = False
        self._resources = ExitStack()

    def warm_up(self) -> None:
        """Starts the parent of the forks without waiting, so that the caller can get on with its own work."""
        if self._isolation != "once" and not self._control:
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
        """On leaving, the process and whatever it started are gone. Raises OSError if none can start."""
        yield from self._spawned() if self._isolation == "once" else self._forked()

    def _spawned(self) -> Iterator[Channel]:
        try:
            process = self._start(subprocess.PIPE)
            yield Channel(process.stdin, process.stdout, process, has_memory_limit=False)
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
                yield Channel(job, ours.makefile("rb"), self._parent, has_memory_limit=True)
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
        home, root = ("/praca", _INSIDE) if sandboxed else (scratch, paths.WORKBOOK)
        # Nothing of the instructor's environment, API keys least of all. Windows cannot start without SYSTEMROOT.
        environment = {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}
        environment |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), home) | {
            "OPENBLAS_NUM_THREADS": "1",
            "TZ": "UTC0",
            "PYDANTIC_DISABLE_PLUGINS": "__all__",
        }
        search_path = json.dumps([str(root / "kod"), str(root / "sprawdz"), *_package_folders()])
        command = [sys.executable, "-I", "-B", "-X", "utf8", "-c", _BOOT, search_path, self._isolation]
        process = psutil.Popen(
            [*_bubblewrap(), *command] if sandboxed else command,
            stdin=channel,
            stdout=channel,
            stderr=subprocess.DEVNULL,
            cwd=scratch,
            env=environment,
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
