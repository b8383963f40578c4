"""A time limit that counts only the code's own time, so a busy or paused computer fails nobody."""

import sys
import time
from types import FrameType

from warsztat.host.ticks import TICK, Undo, is_napping, start_ticks

IMPORT_SECONDS = 30.0  # a slow library is no endless loop, so importing has a limit of its own
SLOWER_IN_PYODIDE = 5  # times; work is counted in a desktop Python's seconds
_SLOWER = SLOWER_IN_PYODIDE if sys.platform == "emscripten" else 1
_ASLEEP = 0.0005  # code that used less processor time than this since the last tick was waiting for something
_LEAST_WAIT = 0.5


class Deadline:
    """Work is counted in processor time, and waiting in ticks, of which a pause of any length is one."""

    def __init__(self, seconds: float) -> None:
        self.armed = self.expired = False
        self._seconds, self._used = seconds, time.process_time()
        self._worked = self._waited = self._imported = 0.0
        self._caller: FrameType | None = None
        self._undo: Undo | None = None

    def start(self) -> None:
        self.armed, self._caller = True, sys._getframe(1)
        self._undo = start_ticks(self._is_due)

    def stop(self) -> None:
        self.armed, self._caller = False, None
        if self._undo:
            self._undo()

    def _is_due(self, frame: FrameType | None) -> bool:
        before, self._used = self._used, time.process_time()
        spent = 0 if is_napping(frame) else (self._used - before) / _SLOWER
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
