"""A time limit that counts only the code's own time, so a busy or paused computer fails nobody."""

import ctypes
import signal
import sys
import threading
import time
from collections.abc import Callable
from types import FrameType

TICK = 0.05
IMPORT_SECONDS = 30.0  # a slow library is no endless loop, so importing has a limit of its own
_ASLEEP = 0.0005  # code that used less processor time than this since the last tick was waiting for something
_LEAST_WAIT = 0.5
_REPEAT = 0.005  # a bare `except:` swallows one interruption, so they keep coming


class Interruption(BaseException):
    """Not an Exception, so that a student's `except Exception` lets it through."""


class TimedOut(Interruption):
    pass


class Deadline:
    """A signal where there is one, since it also ends a sleep; elsewhere, Windows included, a watchdog.

    Work is counted in processor time, and waiting in ticks, of which a pause of any length is one.
    """

    def __init__(self, seconds: float) -> None:
        self.armed = self.expired = False
        self._seconds, self._used = seconds, time.process_time()
        self._worked = self._waited = self._imported = 0.0
        self._caller: FrameType | None = None
        self._undo: Callable[[], None] | None = None

    def start(self) -> None:
        self.armed, self._caller = True, sys._getframe(1)
        if sys.platform != "win32" and threading.current_thread() is threading.main_thread():
            previous = signal.signal(signal.SIGALRM, self._on_alarm)

            def restore() -> None:
                signal.setitimer(signal.ITIMER_REAL, 0)
                signal.signal(signal.SIGALRM, previous)

            self._undo = restore
            signal.setitimer(signal.ITIMER_REAL, TICK, TICK)
        else:
            finished = threading.Event()
            self._undo = finished.set
            threading.Thread(target=self._watch, args=(threading.get_ident(), finished), daemon=True).start()

    def stop(self) -> None:
        self.armed, self._caller = False, None
        if self._undo:
            self._undo()

    def _is_due(self, frame: FrameType | None) -> bool:
        before, self._used = self._used, time.process_time()
        spent = self._used - before
        if self._is_importing(frame):
            self._imported += spent if spent > _ASLEEP else TICK
        elif spent > _ASLEEP:
            self._worked += spent
        else:
            self._waited += TICK
        is_over = self._worked >= self._seconds or self._waited >= max(self._seconds, _LEAST_WAIT)
        self.expired |= self.armed and (is_over or self._imported >= IMPORT_SECONDS)
        return self.armed and self.expired

    def _is_importing(self, frame: FrameType | None) -> bool:
        while frame and frame is not self._caller:
            if frame.f_code.co_filename.startswith("<frozen importlib"):
                return True
            frame = frame.f_back
        return False

    def _on_alarm(self, _number: int, frame: FrameType | None) -> None:
        if sys.platform != "win32" and self._is_due(frame):
            signal.setitimer(signal.ITIMER_REAL, _REPEAT, _REPEAT)
            raise TimedOut

    def _watch(self, thread_id: int, finished: threading.Event) -> None:
        while not finished.wait(_REPEAT if self.expired else TICK) and self.armed:
            if self._is_due(sys._current_frames().get(thread_id)):
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(thread_id), ctypes.py_object(TimedOut)
                )
