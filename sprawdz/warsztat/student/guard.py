"""Runs a student's code so that no mistake in it can hang, flood or end the process."""

import builtins
import gc
import io
import os
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType
from typing import Any, BinaryIO, Generic, NoReturn, TypeVar, cast

from docassist.text import shorten
from warsztat.course.description import EXTRAS_PLACE, MAIN_PLACE
from warsztat.host import Deadline, Interruption, TimedOut
from warsztat.student.syntax import explain_syntax

T = TypeVar("T")

TIME_LIMIT = 2.0
# A check takes milliseconds. Once one has hung, the rest get less patience, so the report still comes quickly.
LIMIT_AFTER_HANG = 0.1
_FLOOD = 100_000  # characters printed in one call
_KEPT_OUTPUT = 1500


class AskedForInput(Interruption):
    pass


@dataclass(frozen=True)
class Crash:
    kind: str  # unwritten, timeout, exit, input, syntax or exception
    message: str
    line: int | None = None
    needs_own_computer: bool = False  # for want of a package, a file, a variable, a thread or a keyboard
    place: str = MAIN_PLACE

    def __str__(self) -> str:
        return self.message + (f" ({self.place}, wiersz {self.line})" if self.line else "")


@dataclass(frozen=True)
class Outcome(Generic[T]):
    value: T | None
    crash: Crash | None
    output: str


def guarded(
    call: Callable[[], T], student_file: str | Path, seconds: float = TIME_LIMIT, *, second_file: str = ""
) -> Outcome[T]:
    """A crash is placed in `second_file`, if the code got that far."""
    output, deadline = _BoundedOutput(student_file), Deadline(seconds)
    value, failure = None, None
    with (
        redirect_stdout(output.as_stream()),
        redirect_stderr(output.as_stream()),
        _no_input(),
        _no_collection(seconds),
    ):
        try:
            try:
                deadline.start()
                value = call()
            finally:
                deadline.armed = False  # here too, since entering stop() could be interrupted
                deadline.stop()
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            failure = error
            deadline.stop()
    if failure is None and deadline.expired:  # the interruption was caught and ignored
        failure = TimedOut()
    crash = None if failure is None else describe_crash(failure, student_file)
    if failure and second_file and (deeper := describe_crash(failure, second_file)).line:
        crash = deeper
    if isinstance(failure, TimedOut) and output.flood:
        crash = output.flood
    return Outcome(None if crash else value, crash, output.kept)


def limit_after(crash: Crash | None, limit: float) -> float:
    return LIMIT_AFTER_HANG if crash and crash.kind == "timeout" else limit


def place_of(student_file: str | Path) -> str:
    """What a student calls this file; the same for its template and for the grader's copy."""
    return EXTRAS_PLACE if Path(student_file).stem == Path(EXTRAS_PLACE).stem else MAIN_PLACE


def describe_crash(error: BaseException, student_file: str | Path) -> Crash:
    return replace(_explain(error, student_file), place=place_of(student_file))


def _explain(error: BaseException, student_file: str | Path) -> Crash:
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == str(student_file)]
    line = lines[-1] if lines else None
    match error:
        case NotImplementedError():
            return Crash("unwritten", "Ta funkcja nie jest jeszcze napisana.", line)
        case TimedOut():
            return Crash(
                "timeout", "Kod działa zbyt długo. Sprawdź, czy któraś pętla nie kręci się bez końca.", line
            )
        case AskedForInput():
            return Crash(
                "input", "Kod czeka na input(). Usuń to wywołanie: dane przychodzą w argumentach.", line
            )
        case SystemExit():
            return Crash("exit", "Kod kończy program przez sys.exit(). Zamiast tego zwróć wynik.", line)
        case SyntaxError() if error.filename == str(student_file):
            return Crash("syntax", explain_syntax(error), error.lineno)
    message = f"Kod zgłosił wyjątek {type(error).__name__}: {shorten(str(error), 300)}"
    return Crash("exception", message, line, _needs_own_computer(error))


def _needs_own_computer(error: BaseException) -> bool:
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    return (
        isinstance(error, ImportError | OSError | EOFError)
        or (isinstance(error, KeyError) and bool(frames) and frames[-1].f_globals is vars(os))
        or (isinstance(error, AttributeError) and isinstance(error.obj, ModuleType))
        or (isinstance(error, RuntimeError) and bool(frames) and frames[-1].f_globals is vars(threading))
    )


class _BoundedOutput(io.RawIOBase):
    """Keeps the start of what is printed. Printing a lot is no mistake unless it never ends."""

    def __init__(self, student_file: str | Path) -> None:
        super().__init__()
        self.kept = ""
        self.flood: Crash | None = None
        self._file, self._total = str(student_file), 0

    def as_stream(self) -> io.TextIOWrapper:
        """Of the real kind, since ordinary code reconfigures `sys.stdout` or wraps its buffer."""
        return io.TextIOWrapper(cast(BinaryIO, self), "utf-8", "backslashreplace", "\n", write_through=True)

    def writable(self) -> bool:
        return True

    def close(self) -> None:
        """A wrapper that is thrown away closes its buffer."""

    def write(self, data: Any) -> int:
        self._total += len(data)
        if len(self.kept) < _KEPT_OUTPUT and not self.flood:
            self.kept = shorten(self.kept + bytes(data).decode("utf-8", "replace"), _KEPT_OUTPUT)
        if self._total > _FLOOD and not self.flood:
            stack = traceback.walk_stack(sys._getframe())
            line = next((line for frame, line in stack if frame.f_code.co_filename == self._file), None)
            message = "Kod wypisuje ogromne ilości tekstu. Usuń print() z pętli."
            self.flood = Crash("timeout", message, line, place=place_of(self._file))
            self.kept = f"{self.flood}\n{shorten(self.kept, 200)}"
        return len(data)


@contextmanager
def _no_collection(seconds: float) -> Iterator[None]:
    """In a big notebook one garbage collection outlasts a short limit, through no fault of the student's."""
    pause = seconds <= TIME_LIMIT and gc.isenabled()
    if pause:
        gc.disable()
    try:
        yield
    finally:
        if pause:
            gc.enable()


def _refuse_input(*_args: object, **_options: object) -> NoReturn:
    raise AskedForInput


@contextmanager
def _no_input() -> Iterator[None]:
    nothing = io.TextIOWrapper(io.BytesIO(), "utf-8")
    previous = builtins.input, sys.stdin, sys.breakpointhook
    builtins.input, sys.stdin, sys.breakpointhook = _refuse_input, nothing, _refuse_input
    try:
        yield
    finally:
        builtins.input, sys.stdin, sys.breakpointhook = previous
