"""The bench on which one check runs: a module, stand-ins, and a way to say what went wrong."""

import json
import reprlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from pydantic_core import to_json

from docassist.runtime import Environment
from docassist.settings import Settings
from docassist.shapes import HistoryEntry, Json, Source, State
from docassist.state import new_state as ready_state
from docassist.traces import TOOL_TRACES, TURN_TRACES
from warsztat.checks.stand_ins import ScriptedModel, TinyLibrary

TOPIC = "Jak wyeksportować raport miesięczny?"
OLD_SOURCE: Source = {
    "document_id": "DOC-STARY",
    "chunk_id": "DOC-STARY-001",
    "score": 0.7,
    "heading": "Dawny temat",
    "text": "Dawny fragment.",
}

_SETTINGS = Settings()
_short = reprlib.Repr()
_short.maxstring = _short.maxother = 130
_short.maxdict, _short.maxlist, _short.maxlevel = 7, 8, 3
show = _short.repr


def _plain(value: Any) -> object:
    """For what JSON cannot hold: numpy's own conversion, or else a stand-in that is as true or false."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return show(value) if value else None


encode = partial(to_json, fallback=_plain)


def as_json(value: object) -> Any:
    return json.loads(encode(value))


class _Absent:
    def __repr__(self) -> str:
        return "(brak takiego pola)"


ABSENT = _Absent()


@dataclass
class Mismatch(BaseException):
    """Ends a check. Not an Exception, so that it cannot be mistaken for the student's own."""

    expected: str
    got: str


class Slip(Mismatch):
    """The code does what the check is about, but records it wrongly."""


@contextmanager
def bookkeeping() -> Iterator[None]:
    """For the last part of a check. Failing there costs the check, but never a mandatory one's penalty."""
    try:
        yield
    except Mismatch as mismatch:
        raise Slip(mismatch.expected, mismatch.got) from None


def dig(value: object, path: str) -> Any:
    """`dig(result, "tool.status")`, or ABSENT."""
    for key in path.split("."):
        if not isinstance(value, dict) or key not in value:
            return ABSENT
        value = value[key]
    return value


def new_state() -> State:
    """The same in every process, so that a check can be replayed."""
    return ready_state() | {"conversation_id": "rozmowa-1"}


def talk(turns: int) -> State:
    """The state of a conversation that has history and sources."""
    history: list[HistoryEntry] = [
        {
            "user": f"Pytanie nr {number}?",
            "assistant": f"Odpowiedź nr {number}.",
            "topic": f"Temat nr {number}?",
        }
        for number in range(1, turns + 1)
    ]
    history[-1]["topic"] = TOPIC
    return new_state() | {"turn_number": turns, "history": history, "last_sources": [OLD_SOURCE.copy()]}


class Bench:
    def __init__(self, module: Any, shared: dict[int, Any]) -> None:
        self.module = module
        self.shared = shared  # kept between the checks of one stage
        self.model, self.library = ScriptedModel(), TinyLibrary()
        self.turn_traces: list[Json] = []
        self.tool_traces: list[Json] = []
        self.seen: list[Any] = []  # as JSON: what the functions given to the student's code were called with
        self.sent = ""
        self.describes_calls = True  # it takes time, and only a failure shows it
        self.reads_prompts = False  # a check that looks into them says so, since they are long
        self.environment = Environment(_SETTINGS, self.model, cast(Any, self.library), self._keep_row)

    def _keep_row(self, file_name: str, row: Json) -> None:
        kept = {key: row.get(key) for key in ("result_id", "status", "reason")}
        {TURN_TRACES: self.turn_traces, TOOL_TRACES: self.tool_traces}[file_name].append(kept)

    @property
    def counters(self) -> list[list[Any]]:
        return [self.library.searches, self.turn_traces, self.tool_traces, self.seen]

    def call(self, function: str, *args: object, context: str = "", **options: object) -> Any:
        """Call the student's function with the counters at zero, and remember what it was sent."""
        for counter in (self.model.requests, *self.counters):
            counter.clear()
        if self.describes_calls:
            shown = [*map(_describe, args), *(f"{name}={show(value)}" for name, value in options.items())]
            self.sent = f"{function}({', '.join(shown)})" + (f"; {context}" if context else "")
        return getattr(self.module, function)(*args, **options)

    def value(self, function: str, *args: object, context: str = "", **options: object) -> Any:
        """Like `call`, but tuples, arrays and numpy's numbers come back as JSON's lists and numbers."""
        value = self.call(function, *args, context=context, **options)
        expect(not isinstance(value, Iterator | set), "lista", value)
        return as_json(value)

    def raises(self, kind: type[Exception], function: str, *args: object) -> Exception:
        try:
            value = self.call(function, *args)
        except kind as error:
            return error
        except NotImplementedError:
            raise
        except Exception as error:
            raise Mismatch(f"wyjątek {kind.__name__}", f"wyjątek {type(error).__name__}: {error}") from error
        raise Mismatch(f"wyjątek {kind.__name__}", f"wynik {show(value)}")

    def replace(self, name: str, stand_in: Callable[..., Any]) -> None:
        """The runner puts the module's own names back after each check."""
        setattr(self.module, name, stand_in)


def _describe(argument: object) -> str:
    """A state or a result is too long to print; a check's `context` says what matters about it."""
    if callable(argument):
        return str(getattr(argument, "__name__", "funkcja"))
    if isinstance(argument, dict):
        if argument and all(map(callable, argument.values())):
            return "tools"
        for key, name in (("last_sources", "state"), ("diagnostics", "result"), ("started_at", "turn")):
            if key in argument:
                return name
    return repr(argument) if isinstance(argument, str) and len(argument) < 100 else show(argument)


def expect(holds: object, expected: str, got: object) -> None:
    if not holds:
        raise Mismatch(expected, show(got))


def same(label: str, got: object, expected: object) -> None:
    if got != expected or isinstance(got, bool) != isinstance(expected, bool):
        raise Mismatch(f"{label}: {show(expected)}", f"{label}: {show(got)}")


def close(label: str, got: object, expected: object) -> None:
    """Like `same`, for numbers and lists of them that arithmetic in another order may round otherwise."""
    if not _is_close(got, expected):
        raise Mismatch(f"{label}: {show(_rounded(expected))}", f"{label}: {show(_rounded(got))}")


def _is_close(got: object, expected: object) -> bool:
    if isinstance(got, list) and isinstance(expected, list):
        return len(got) == len(expected) and all(map(_is_close, got, expected))
    return isinstance(got, int | float) and isinstance(expected, int | float) and abs(got - expected) < 0.001


def _rounded(value: object) -> object:
    if isinstance(value, list):
        return list(map(_rounded, value))
    return round(value, 4) if isinstance(value, float) else value


def expect_dict(value: object, expected: str = "słownik") -> Json:
    if not isinstance(value, dict):
        raise Mismatch(expected, show(value))
    return value


def fields(value: object, expected: Mapping[str, object]) -> None:
    expect_dict(value)
    for path, wanted in expected.items():
        same(path, dig(value, path), wanted)


def has_text(value: object, path: str) -> None:
    text = dig(value, path)
    expect(isinstance(text, str) and text.strip(), f"{path}: niepusty tekst", text)


def in_prompt(text: str, prompt: str) -> bool:
    """As it is, or escaped by `json.dumps` or `ascii`."""
    return any(form in prompt for form in (text, json.dumps(text)[1:-1], ascii(text)[1:-1]))
