"""How many conversations end rightly, in any mode, and what each kind of model call costs.

    python benchmarks/conversations.py PATH --tryb ollama --model NAME [--dokumenty FOLDER]

PATH is a JSON Lines file of {messages, expect} rows; the label is about the last message. A row that expects
an answer has `facts`, any one of which the answer must hold, or else `chunk_ids`, one of which it must name.
Facts suit any folder of documents, however it is cut. Rows are grouped by their `kind`, if they have one.
The reference solution plays them. Each finished conversation is kept, so the same command goes on after a stop.
"""

import argparse
import json
import sys
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean, median
from typing import Any

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / name) for name in ("kod", "sprawdz")]

from docassist.errors import DocAssistError
from docassist.files import digest, read_text
from docassist.folders import FOLDERS
from docassist.shapes import Json
from docassist.state import new_state
from docassist.text import squeeze
from warsztat.display.progress import progress_bar
from warsztat.evaluation.rates import Rate
from warsztat.runs.journal import Journal
from warsztat.runs.manifest import fingerprints
from warsztat.runs.playing import prepare
from warsztat.runs.runner import Runner, Step
from warsztat.runs.summary import provenance
from warsztat.student.loader import load_reference, runtime_of
from warsztat.tables.sheets import row_error

TITLES = {
    "right": "Właściwe zakończenia (przedziały Wilsona, 95%):",
    "in_sources": "To, czego szukano, jest w źródłach:",
    "in_passages": "Fakt jest w wyróżnionych miejscach odpowiedzi:",
}


def _answered_by(action: str, result: Json) -> bool:
    return bool(result["status"] == "answered" and result["tool"]["action"] == action)


def _refused(result: Json) -> bool:
    return bool(result["rag"] and result["rag"]["refused"])


def _is_answer(result: Json) -> bool:
    return _answered_by("answer_from_documents", result) and not _refused(result)


def _holds(text: str, row: Json) -> bool:
    wanted = row.get("facts") or row["chunk_ids"]
    return any(squeeze(each).casefold() in squeeze(text).casefold() for each in wanted)


def _sources_hold(result: Json, row: Json) -> bool:
    return any(_holds("{chunk_id} {heading} {text}".format(**source), row) for source in result["sources"])


def _are_texts(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(each, str) and each for each in value)


# An answer counts only if its own text holds what is wanted; having that among the sources is not enough.
ENDS_RIGHTLY: dict[str, Callable[[Json, Json], bool]] = {
    "answer": lambda result, row: _is_answer(result) and _holds(result["answer"], row),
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
                kind != "answer" or _are_texts(row.get("facts") or row.get("chunk_ids"))
            ):
                rows.append(row)
            case _:
                wanted = (
                    f"listą messages, polem expect ({', '.join(ENDS_RIGHTLY)}) i listą facts albo chunk_ids"
                )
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
    right, in_sources, in_passages = defaultdict(list), defaultdict(list), defaultdict(list)
    lengths = defaultdict(list)
    for row, (*_, result) in zip(rows, played, strict=True):
        passages = "\n".join((result["rag"] or {}).get("passages", []))
        for group in ("all", str(row.get("kind", row["expect"]))):
            right[group].append(ENDS_RIGHTLY[row["expect"]](result, row))
            if row["expect"] == "answer":
                in_sources[group].append(_sources_hold(result, row))
            if row["expect"] == "answer" and row.get("facts"):
                in_passages[group].append(_holds(passages, row))
        if _is_answer(result):
            lengths["answer"].append(len(result["answer"]))
            lengths["passages"].append(len(passages))

    diagnostics = [turn["diagnostics"] for turns in played for turn in turns]
    calls = defaultdict(list)
    for call in (call for each in diagnostics for call in each["model_calls"]):
        calls[call["kind"]].append(call)
    seconds = sum(each["seconds"] for each in diagnostics)
    return {
        "right": _rates(right),
        "in_sources": _rates(in_sources),
        "in_passages": _rates(in_passages),
        "median_characters": {name: round(median(each)) for name, each in lengths.items()},
        "calls": {kind: _cost(made, seconds) for kind, made in calls.items()},
        "turns": len(diagnostics),
        "seconds_a_turn": round(seconds / len(diagnostics), 2),
    }


def _rates(groups: dict[str, list[bool]]) -> Json:
    rates = {name: Rate(sum(groups[name]), len(groups[name])) for name in sorted(groups)}
    return {name: vars(rate) | {"interval": rate.interval} for name, rate in rates.items()}


def _cost(calls: list[Json], all_seconds: float) -> Json:
    means = {
        name: round(mean(known), 1) if (known := [c[name] for c in calls if c[name] is not None]) else None
        for name in ("prompt_tokens", "completion_tokens", "seconds")
    }
    share = sum(call["seconds"] for call in calls) / all_seconds if all_seconds else 0
    return {"count": len(calls), **means, "share_of_time": round(share, 3)}


def describe(found: Json) -> str:
    lines = [provenance(found["model"])]
    for name, title in TITLES.items():
        rates = [f"  {kind:10}{Rate(r['hits'], r['total']).describe()}" for kind, r in found[name].items()]
        lines += ["", title, *rates] if rates else []
    if typical := found["median_characters"]:
        lines.append(
            "\nMediana liczby znaków: odpowiedź {answer}, wyróżnione miejsca {passages}.".format(**typical)
        )
    lines.append(f"\nTury: {found['turns']}, średnio {found['seconds_a_turn']} s. Wywołania, średnio:")
    lines += [
        f"  {kind:10}×{cost['count']}, tokeny {cost['prompt_tokens'] or '–'} + {cost['completion_tokens'] or '–'}, "
        f"{cost['seconds']} s, {cost['share_of_time']:.0%} czasu tur"
        for kind, cost in found["calls"].items()
    ]
    return "\n".join([*lines, f"\nWszystkie tury są w pliku {found['file']}"])


def main() -> None:
    parser = argparse.ArgumentParser(description="Mierzy, ile rozmów kończy się właściwie.")
    parser.add_argument(
        "path", type=Path, help="plik JSON Lines z polami messages, expect i facts albo chunk_ids"
    )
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
