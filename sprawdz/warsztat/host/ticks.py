"""Three ways to look in on running code, and to interrupt it: a signal, a watchdog thread, and Pyodide's stand-in."""

import ctypes
import signal
import sys
import threading
import time
from collections.abc import Callable
from functools import cache
from types import FrameType

TICK = 0.05
_REPEAT = 0.005  # a bare `except:` swallows one interruption, so they keep coming

IsDue = Callable[[FrameType | None], bool]
Undo = Callable[[], None]


class Interruption(BaseException):
    """Not an Exception, so that a student's `except Exception` lets it through."""


class TimedOut(Interruption):
    pass


def start_ticks(is_due: IsDue) -> Undo:
    """Asks `is_due` at every tick, and raises TimedOut in this thread when it says so."""
    if sys.platform == "emscripten":
        return _in_pyodide(is_due)
    # A signal is best, since it also ends a sleep.
    if sys.platform != "win32" and threading.current_thread() is threading.main_thread():
        return _by_signal(is_due, lambda seconds: signal.setitimer(signal.ITIMER_REAL, seconds, seconds))
    return _by_watchdog(is_due)


def _by_signal(is_due: IsDue, set_timer: Callable[[float], object]) -> Undo:
    def on_alarm(_number: int, frame: FrameType | None) -> None:
        if is_due(frame):
            set_timer(_REPEAT)
            raise TimedOut

    def undo() -> None:
        set_timer(0)
        signal.signal(signal.Signals["SIGALRM"], previous)

    previous = signal.signal(signal.Signals["SIGALRM"], on_alarm)
    set_timer(TICK)
    return undo


def _by_watchdog(is_due: IsDue) -> Undo:
    thread_id, finished = threading.get_ident(), threading.Event()

    def watch() -> None:
        pause = TICK
        while not finished.wait(pause):
            if is_due(sys._current_frames().get(thread_id)):
                pause = _REPEAT
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(thread_id), ctypes.py_object(TimedOut)
                )

    threading.Thread(target=watch, daemon=True).start()
    return finished.set


# Pyodide's Python keeps reading this buffer for a signal's number, so one that looks at the clock is a timer.
# The page's own buffer, which carries Stop, is still heard.
_TIMER = """
(python, alarm) => {
  let usual, period = 0, next;
  const timer = {
    get 0() {
      if (usual?.[0]) return Atomics.exchange(usual, 0, 0);
      if (performance.now() < next) return 0;
      next = performance.now() + period;
      return alarm;
    },
    set 0(_) {},
  };
  return (seconds) => {
    if (!period) usual = python._module.Py_EmscriptenSignalBuffer;
    period = seconds * 1000;
    next = performance.now() + period;
    python.setInterruptBuffer(period ? timer : usual);
  };
}
"""


if sys.platform == "emscripten":
    _TOOL = 4  # of sys.monitoring; no debugger or profiler claims it

    @cache
    def _pyodide_timer() -> Callable[[float], object]:
        import pyodide_js
        from pyodide.code import run_js

        sys.monitoring.use_tool_id(_TOOL, "warsztat")
        return run_js(_TIMER)(pyodide_js, int(signal.SIGALRM))

    def _in_pyodide(is_due: IsDue) -> Undo:
        """Signals arrive in step with the code, so a bare `except:` could get them all. A loop's jump lies outside it."""
        monitoring, sleep = sys.monitoring, time.sleep

        def at_tick(frame: FrameType | None) -> bool:
            if due := is_due(frame):
                monitoring.set_events(_TOOL, monitoring.events.JUMP)
            return due

        def at_jump(*_place: object) -> None:
            if is_due(sys._getframe(1)):
                raise TimedOut

        def undo() -> None:
            monitoring.set_events(_TOOL, 0)
            stop_timer()
            time.sleep = sleep

        stop_timer = _by_signal(at_tick, _pyodide_timer())
        monitoring.register_callback(_TOOL, monitoring.events.JUMP, at_jump)
        time.sleep = _nap
        return undo


def is_napping(frame: FrameType | None) -> bool:
    """Pyodide's sleep keeps the processor busy, so it is known by its frame."""
    return frame is not None and frame.f_code is _nap.__code__


def _nap(seconds: float) -> None:
    """A sleep that a tick can end."""
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        pass
