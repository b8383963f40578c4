"""All that differs between a desktop Python and Pyodide, which has no threads, timers or file locks."""

from warsztat.host.deadline import SLOWER_IN_PYODIDE, Deadline
from warsztat.host.ticks import Interruption, TimedOut
from warsztat.host.waiting import every_second, interruptibly, locked

__all__ = [
    "SLOWER_IN_PYODIDE",
    "Deadline",
    "Interruption",
    "TimedOut",
    "every_second",
    "interruptibly",
    "locked",
]
