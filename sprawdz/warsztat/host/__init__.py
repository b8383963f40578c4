"""All that differs between a desktop Python and Pyodide, which has no threads, timers, sockets or terminal."""

import sys

from docassist import host
from warsztat.host.browser import Browser
from warsztat.host.deadline import SLOWER_IN_PYODIDE, Deadline
from warsztat.host.ticks import Interruption, TimedOut
from warsztat.host.waiting import every_second, interruptibly, locked

__all__ = [
    "SLOWER_IN_PYODIDE",
    "Deadline",
    "Interruption",
    "TimedOut",
    "every_second",
    "in_terminal",
    "interruptibly",
    "locked",
    "take_notes",
]

if sys.platform == "emscripten":
    host.current = Browser()


def in_terminal(aside: str) -> str:
    """A part of a message that is of use only in a terminal. Where there is none, it is left out."""
    return host.current.in_terminal(aside)


def take_notes() -> list[str]:
    """What a student should know of the results since the last call."""
    notes = sorted(host.current.notes)
    host.current.notes.clear()
    return notes
