"""Running the student's code beside the event loop, so that a crash or an endless loop costs one request."""

import asyncio
import ctypes
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from threading import Thread
from typing import TypeVar

from docassist.log import logger
from docassist.record import describe_failure
from serving.assistant import TurnError

T = TypeVar("T")

_AT_ONCE = asyncio.Semaphore(16)  # further requests wait, and their time does not run yet
_REPEAT = 0.01  # a bare `except:` swallows one interruption


async def in_thread(call: Callable[[], T], seconds: float) -> T:
    """Raises `TurnError`, whatever went wrong."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def fail(error: TurnError) -> None:
        with suppress(InvalidStateError):
            future.set_exception(error)

    def work() -> None:
        try:
            future.set_result(call())
        except TurnError as error:
            fail(error)
        except BaseException as error:
            logger.exception("Tura została przerwana w tym miejscu:")
            fault = error if isinstance(error, Exception) else RuntimeError(f"kod zgłosił {error!r}")
            fail(TurnError(**describe_failure(fault)))

    def watch() -> None:
        (worker := Thread(target=work, daemon=True)).start()
        worker.join(seconds)
        if worker.is_alive():
            fail(_too_long(seconds))
            _interrupt(worker)

    async with _AT_ONCE:
        Thread(target=watch, daemon=True).start()
        return await asyncio.wrap_future(future)


def _too_long(seconds: float) -> TurnError:
    return TurnError(
        "turn_timeout",
        f"Asystent nie skończył w ciągu {seconds:g} s. Sprawdź, czy jego kod nie ma pętli bez końca, "
        "albo uruchom serwer z większą wartością opcji --limit-tury.",
    )


def _interrupt(worker: Thread) -> None:
    """Left alone, an endless loop would slow every later turn."""
    pause = 0.5  # the first leaves it time to log where it stood
    while worker.is_alive():
        ctypes.pythonapi.PyThreadState_SetAsyncExc(
            ctypes.c_ulong(worker.ident or 0), ctypes.py_object(SystemExit)
        )
        worker.join(pause)
        pause = _REPEAT
