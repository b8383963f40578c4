"""What a student's code returned and called during a check, so that another process can reach the verdict.

Beside the student's code, a check runs on a `Witness`, which writes everything down as JSON. The grader then runs
the same check on a `Replay` of that. Patching the checker changes nothing there: only right results pass.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any, Literal

from docassist.files import digest
from docassist.models import Request
from docassist.shapes import Json
from warsztat.checks.bench import Bench, Mismatch, Slip, encode
from warsztat.checks.registry import checks_of

Verdict = Literal["passed", "slip", "failed"]

_EXCEPTIONS = {kind.__name__: kind for kind in (TypeError, ValueError)}  # those that a contract names
_LARGEST_CONSTANT = 100_000  # checks build texts and histories of a constant's size
_RESULT_ID, _SECONDS = re.compile(rb'"wynik-[0-9a-f]{12}"'), re.compile(rb'"seconds":[0-9.]+')
_TIME, _ANY_TIME = (
    re.compile(rb'"started_at":"[0-9-]{10}T[0-9:.+-]+"'),
    b'"started_at":"2026-01-01T00:00:00+00:00"',
)
_VERDICTS: dict[tuple[object, ...], list[Verdict]] = {}


class Witness:
    """Stands for the student's module. `events` gets one JSON text for each use of it."""

    def __init__(self, bench: Bench, events: list[bytes]) -> None:
        vars(self).update(_module=bench.module, _bench=bench, _events=events, _callbacks=[])

    def __getattr__(self, name: str) -> Any:
        module = self._module
        if not hasattr(module, name):
            self._events.append(encode({"name": name}))
        elif callable(value := getattr(module, name)):
            self._events.append(encode({"name": name, "is_function": True}))
            return partial(self._call, value)
        else:
            self._events.append(encode({"name": name, "value": value}))
        return getattr(module, name)

    def __setattr__(self, name: str, stand_in: Callable[..., object]) -> None:
        def watched(*args: object, **options: object) -> object:
            self._callbacks.append([name, args, options])
            return stand_in(*args, **options)

        setattr(self._module, name, watched)

    def _call(self, function: Callable[..., object], *args: object, **options: object) -> object:
        self._callbacks.clear()
        try:
            value = function(*args, **options)
        except Exception as error:
            kinds = [name for name, kind in _EXCEPTIONS.items() if isinstance(error, kind)]
            self._note(args, raised=kinds, message=str(error))
            raise
        self._note(args, returned=value)
        return value

    def _note(self, args: tuple[object, ...], **outcome: object) -> None:
        bench: Bench = self._bench
        requests = [
            [each.kind, each.typed, each.messages if bench.reads_prompts else []]
            for each in bench.model.requests
        ]
        changed = [arg if isinstance(arg, dict | list) else None for arg in args]
        used = bench.counters
        self._events.append(
            encode(
                {**outcome, "args": changed, "requests": requests, "used": used, "callbacks": self._callbacks}
            )
        )


class Replay:
    """Stands for the module that a `Witness` watched, and runs none of its code. Any other use of it fails."""

    def __init__(self, bench: Bench, events: Iterable[Json]) -> None:
        vars(self).update(_bench=bench, _events=iter(events), _stand_ins={})
        bench.describes_calls = False

    def __getattr__(self, name: str) -> Any:
        event = self._next()
        if event["name"] != name or (
            isinstance(value := event.get("value"), int) and value > _LARGEST_CONSTANT
        ):
            raise Mismatch(name, "coś innego")
        if event.get("is_function"):
            return self._call
        if "value" not in event:
            raise AttributeError(name)
        return value

    def __setattr__(self, name: str, stand_in: Callable[..., object]) -> None:
        self._stand_ins[name] = stand_in

    def _next(self) -> Json:
        if (event := next(self._events, None)) is None:
            raise Mismatch("wywołanie funkcji", "brak wywołania")
        return dict(event)

    def _call(self, *args: object, **_options: object) -> object:
        event, bench = self._next(), self._bench
        for arg, after in zip(args, event["args"], strict=True):
            if isinstance(arg, dict):
                arg.clear()
                arg.update(after)
            elif isinstance(arg, list):
                arg[:] = after
        bench.model.requests[:] = [
            Request(kind, typed, messages, {}) for kind, typed, messages in event["requests"]
        ]
        for counter, entries in zip(bench.counters, event["used"], strict=True):
            counter[:] = entries
        for name, given, options in event["callbacks"]:
            with suppress(Exception):  # a stand-in may be scripted to fail
                self._stand_ins[name](*given, **options)
        if "raised" in event:
            raise type("Exception", tuple(_EXCEPTIONS[name] for name in event["raised"]) or (Exception,), {})(
                event["message"]
            )
        return event["returned"]


def replay_stage(stage: int, transcripts: list[tuple[int, bytes]]) -> list[Verdict]:
    """How each check ends on its events, given with the number of the process that they came from.

    Most of a class behaves alike, so the same transcripts, but for their ids and times, are replayed once.
    """
    ids: defaultdict[bytes, bytes] = defaultdict(lambda: b'"wynik-%012x"' % len(ids))
    steady = [
        (
            process,
            _SECONDS.sub(
                b'"seconds":0', _TIME.sub(_ANY_TIME, _RESULT_ID.sub(lambda found: ids[found[0]], events))
            ),
        )
        for process, events in transcripts
    ]
    key = stage, *((process, digest(events)) for process, events in steady)
    if key not in _VERDICTS:
        # Checks share what they play within a process.
        shared: defaultdict[int, dict[int, Any]] = defaultdict(dict)
        checks = zip(checks_of(stage), steady, strict=True)
        _VERDICTS[key] = [_verdict(check.run, events, shared[process]) for check, (process, events) in checks]
    return _VERDICTS[key]


def _verdict(run: Callable[[Bench], None], events: bytes, shared: dict[int, Any]) -> Verdict:
    bench = Bench(None, shared)
    try:
        bench.module = Replay(bench, json.loads(events))
        run(bench)
    except Slip:
        return "slip"
    except (Mismatch, Exception):  # the events may be anything at all
        return "failed"
    return "passed"
