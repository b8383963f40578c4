"""Waiting for a slow call or for another program. Pyodide has one thread and one program, so there it is plain."""

import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from docassist.models.line import Line

T = TypeVar("T")

_IS_ALONE = sys.platform == "emscripten"


def interruptibly(call: Callable[[], T]) -> T:
    """On Windows, Stop does not reach a thread that waits on a socket, so another one waits.

    Stop also closes the call's connections, or the server would go on and keep the next question waiting.
    """
    if _IS_ALONE:
        return call()
    future: Future[T] = Future()
    line = Line()

    def work() -> None:
        try:
            future.set_result(line.carry(call))
        except BaseException as error:
            future.set_exception(error)

    try:
        threading.Thread(target=work, daemon=True).start()
        while not future.done():
            wait([future], timeout=0.2)
    finally:
        line.hang_up()
    return future.result()


@contextmanager
def every_second(call: Callable[[], None]) -> Iterator[None]:
    """Calls in the background, where there is one."""
    if _IS_ALONE:
        yield
        return
    finished = threading.Event()

    def tick() -> None:
        while not finished.wait(1):
            call()

    clock = threading.Thread(target=tick, daemon=True)
    clock.start()
    try:
        yield
    finally:
        finished.set()
        clock.join()


@contextmanager
def locked(file: Path, seconds: float, busy: Exception) -> Iterator[None]:
    """Raises `busy` if another program holds the lock for that long."""
    if _IS_ALONE:
        yield
        return
    from filelock import FileLock, Timeout  # slow to import, and most commands lock nothing

    try:
        held = FileLock(file).acquire(timeout=seconds)
    except Timeout:
        raise busy from None
    with held:
        yield
