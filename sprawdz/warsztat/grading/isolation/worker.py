"""The program of the isolated process: either one submission, or a warm parent that forks one for each.

The warm parent never reads a submission, so a child finds nothing of an earlier one in its memory.
"""

import ctypes
import gc
import json
import logging
import os
import shutil
import signal
import socket
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO

from docassist.models import Model
from warsztat.grading.isolation.allowance import MAX_MEMORY
from warsztat.grading.isolation.inside import Examiner, warm_up

MAX_FILE_SIZE = 10_000_000
_MAX_PROCESSES = 64
_PR_SET_DUMPABLE = 4


def prepare() -> Model:
    # Nobody reads it, and formatting a traceback takes as long as a check.
    logging.getLogger().addHandler(logging.NullHandler())
    return warm_up()


def main(mode: str, model: Model) -> None:
    # Private copies of the channel; whatever student code prints or reads meets the null device.
    incoming, outgoing = os.dup(0), os.dup(1)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):
        os.dup2(nowhere, standard)
    if mode == "once":
        _examine(os.fdopen(incoming, "rb"), os.fdopen(outgoing, "wb"), model)
    elif sys.platform == "linux":
        os.close(outgoing)
        _serve(socket.socket(fileno=incoming), model, owns_namespace=mode == "sandboxed")


def _examine(job: IO[bytes], report: IO[bytes], model: Model) -> None:
    try:
        if "documents" in (asked := json.loads(job.readline())):
            from warsztat.grading.isolation.talking import talk  # only a class with a project needs it

            talk(asked, job, report)
        else:
            Examiner(asked, report, model).run()
    finally:
        os._exit(0)  # no exit handlers, no waiting for the student's threads


if sys.platform == "linux":
    import resource

    def _serve(control: socket.socket, model: Model, *, owns_namespace: bool) -> None:
        ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)  # a child may not trace this process
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # as process 1, it then ignores a child's signals
        scratch = Path.cwd()
        gc.freeze()
        control.send(b".")
        while descriptors := socket.recv_fds(control, 1, 1)[1]:
            home = tempfile.mkdtemp(dir=scratch)
            if (child := os.fork()) == 0:
                try:
                    control.close()
                    _confine(home, limit_processes=owns_namespace)
                    channel = socket.socket(fileno=descriptors[0])
                    _examine(channel.makefile("rb"), channel.makefile("wb"), model)
                finally:
                    os._exit(1)
            os.close(descriptors[0])
            control.recv(1)  # the grader says when it has heard enough
            _kill_descendants(child, everything=owns_namespace)
            _empty(scratch)
            control.send(b".")

    def _confine(home: str, *, limit_processes: bool) -> None:
        os.setsid()
        os.chdir(home)
        tempfile.tempdir = home
        limits = {
            resource.RLIMIT_DATA: MAX_MEMORY,
            resource.RLIMIT_FSIZE: MAX_FILE_SIZE,
            resource.RLIMIT_CORE: 0,
        }
        if limit_processes:  # outside a namespace it would count all the instructor's own processes
            limits[resource.RLIMIT_NPROC] = _MAX_PROCESSES
        for kind, limit in limits.items():
            with suppress(ValueError):  # the system's own limit is lower already
                resource.setrlimit(kind, (limit, limit))

    def _kill_descendants(child: int, *, everything: bool) -> None:
        # -1 means every other process, which is right only for process 1 of a namespace of its own.
        for target in (child, -1 if everything and os.getpid() == 1 else -child):
            with suppress(ProcessLookupError):
                os.kill(target, signal.SIGKILL)
        with suppress(ChildProcessError):
            while True:
                os.wait()

    def _empty(scratch: Path) -> None:
        """If this fails, the process ends and the grader starts a clean one."""
        for leftover in scratch.iterdir():
            if leftover.is_dir() and not leftover.is_symlink():
                shutil.rmtree(leftover)
            else:
                leftover.unlink()
