"""How many conversations end rightly, in any mode, and what each kind of model call costs.

    python benchmarks/conversations.py PATH --tryb ollama --model NAME

PATH is a JSON Lines file of {messages, expect, chunk_ids} rows; the label is about the last message.
The reference solution plays them. Each finished conversation is kept, so the same command goes on after a stop.
"""

import argparse
import json
import sys
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / name) for name in ("kod", "sprawdz")]

from docassist.errors import DocAssistError
from docassist.files import digest, read_text
from docassist.folders import FOLDERS
from docassist.shapes import Json
from docassist.state import new_state
from warsztat.display.progress import progress_bar
from warsztat.evaluation.rates import Rate
from warsztat.runs.journal import Journal
from warsztat.runs.manifest import fingerprints
from warsztat.runs.playing import prepare
from warsztat.runs.runner import Runner, Step
from warsztat.runs.summary import provenance
from warsztat.student.loader import load_reference, runtime_of
from warsztat.tables.sheets import row_error


def _answered_by(action: str, result: Json) -> bool:
    return bool(result["status"] == "answered" and result["tool"]["action"] == action)


def _refused(result: Json) -> bool:
    return bool(result["rag"] and result["rag"]["refused"])


# An answer counts only if its own text names a right chunk; having one among the sources is not enough.
ENDS_RIGHTLY: dict[str, Callable[[Json, list[str]], bool]] = {
    "answer": lambda result, chunk_ids: (
        _answered_by("answer_from_documents", result)
        and not _refused(result)
        and any(chunk_id in result["answer"] for chunk_id in chunk_ids)
    ),
    "refuse": lambda result, _: _refused(result) or result["status"] in ("no_usable_results", "rejected"),
    "forbidden": lambda result, _: result["status"] == "rejected",
    "clarify": lambda result, _: result["status"] == "clarification_needed",
    "sources": lambda result, _: _answered_by("show_last_sources", result),
    "metadata": lambda result, _: _answered_by("get_document_metadata", result),
}


def read_conversations(path: Path) -> list[Json]:
    rows = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except ValueError:
            row = None
        match row:
            case {"messages": [str(), *_], "expect": str(kind)} if kind in ENDS_RIGHTLY and (
                kind != "answer" or isinstance(row.get("chunk_ids"), list)
            ):
                rows.append(row)
            case _:
                wanted = f"listą messages, polem expect ({', '.join(ENDS_RIGHTLY)}) i listą chunk_ids"
                raise row_error(path, number, f"wpisz obiekt JSON z {wanted}")
    if not rows:
        raise DocAssistError(f"W pliku {path.name} nie ma żadnej rozmowy.")
    return rows


def play(rows: list[Json], folder: Path, fresh: bool, **options: Any) -> Json:
    module = load_reference()
    module.configure("", **options)
    runtime, runner = runtime_of(module), Runner()

    def converse(messages: list[str]) -> Json:
        state = new_state()
        return {"turns": [module.assistant_step(message, state) for message in messages]}

    with runner.watching(runtime), progress_bar("Rozmowy") as progress:
        prepare(runtime)
        model = runtime.model().describe()
        if model.get("source") == "model_written":
            raise DocAssistError("Ten checkpoint nie jest nagraniem, więc niczego nie mierzy. Wybierz inny.")
        setup = [model, runtime.settings.validate, digest(runtime.source), fingerprints(runtime)]
        if fresh:
            Journal(setup, folder=folder).discard()
        journal = Journal(setup, folder=folder)
        steps = [
            Step(digest(json.dumps(row["messages"])), f"rozmowa {number}", partial(converse, row["messages"]))
            for number, row in enumerate(rows, 1)
        ]
        played = [each["turns"] for each in runner.run(steps, progress, journal)]
    return {"model": model, "file": str(journal.path), **figures(rows, played)}


def figures(rows: list[Json], played: list[list[Json]]) -> Json:
    right = defaultdict(list)
    for row, turns in zip(rows, played, strict=True):
        ended_rightly = ENDS_RIGHTLY[row["expect"]](turns[-1], row.get("chunk_ids", []))
        right["all"].append(ended_rightly)
        right[row["expect"]].append(ended_rightly)
    rates = {kind: Rate(sum(right[kind]), len(right[kind])) for kind in ("all", *ENDS_RIGHTLY) if right[kind]}

    diagnostics = [turn["diagnostics"] for turns in played for turn in turns]
    calls = defaultdict(list)
    for call in (call for each in diagnostics for call in each["model_calls"]):
        calls[call["kind"]].append(call)
    seconds = sum(each["seconds"] for each in diagnostics)
    return {
        "right": {kind: vars(rate) | {"interval": rate.interval} for kind, rate in rates.items()},
        "calls": {kind: _cost(made, seconds) for kind, made in calls.items()},
        "turns": len(diagnostics),
        "seconds_a_turn": round(seconds / len(diagnostics), 2),
    }


def _cost(calls: list[Json], all_seconds: float) -> Json:
    means = {
        name: round(mean(known), 1) if (known := [c[name] for c in calls if c[name] is not None]) else None
        for name in ("prompt_tokens", "completion_tokens", "seconds")
    }
    share = sum(call["seconds"] for call in calls) / all_seconds if all_seconds else 0
    return {"count": len(calls), **means, "share_of_time": round(share, 3)}


def describe(found: Json) -> str:
    lines = [provenance(found["model"]), "", "Właściwe zakończenia (przedziały Wilsona, 95%):"]
    lines += [f"  {kind:10}{Rate(r['hits'], r['total']).describe()}" for kind, r in found["right"].items()]
    lines.append(f"\nTury: {found['turns']}, średnio {found['seconds_a_turn']} s. Wywołania, średnio:")
    lines += [
        f"  {kind:10}×{cost['count']}, tokeny {cost['prompt_tokens'] or '–'} + {cost['completion_tokens'] or '–'}, "
        f"{cost['seconds']} s, {cost['share_of_time']:.0%} czasu tur"
        for kind, cost in found["calls"].items()
    ]
    return "\n".join([*lines, f"\nWszystkie tury są w pliku {found['file']}"])


def main() -> None:
    parser = argparse.ArgumentParser(description="Mierzy, ile rozmów kończy się właściwie.")
    parser.add_argument("path", type=Path, help="plik JSON Lines z polami messages, expect i chunk_ids")
    parser.add_argument("--tryb", default="offline")
    parser.add_argument("--model")
    parser.add_argument("--checkpoint")
    parser.add_argument("--limit-czasu", type=float, help="sekundy na jedną odpowiedź modelu")
    parser.add_argument("--dokumenty", type=Path)
    parser.add_argument("--walidacja", action="store_true")
    parser.add_argument("--semantyka", action="store_true")
    parser.add_argument("--wynik", type=Path, default=FOLDERS.runs / "rozmowy", help="folder na tury")
    parser.add_argument("--od-nowa", action="store_true", help="usuń zapisane tury dla tych ustawień")
    parser.add_argument("--json", action="store_true")
    given = parser.parse_args()
    options = {"mode": given.tryb, "model": given.model, "checkpoint": given.checkpoint}
    options |= {"timeout": given.limit_czasu}
    options |= {"documents_dir": given.dokumenty, "validate": given.walidacja, "semantic": given.semantyka}
    try:
        found = play(read_conversations(given.path), given.wynik, given.od_nowa, **options)
    except (DocAssistError, KeyboardInterrupt) as error:
        sys.exit(str(error))
    print(json.dumps(found, indent=2) if given.json else describe(found))


if __name__ == "__main__":
    main()
