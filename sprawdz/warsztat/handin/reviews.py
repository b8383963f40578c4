"""Saving and reading a run's reviews and report. Neither calls a model."""

import json
from collections.abc import Mapping
from pathlib import Path

from docassist.errors import DocAssistError, StorageError
from docassist.files import now
from docassist.shapes import Json
from docassist.versions import Format
from warsztat import formats
from warsztat.course.description import (
    ALL_REPORT_FIELDS,
    OPTIONAL_REPORT_FIELDS,
    REPORT_FIELDS,
    REVIEW_FIELDS,
)
from warsztat.course.diagnoses import read_diagnosis
from warsztat.evidence.pieces import read_pieces
from warsztat.runs import drafts
from warsztat.runs.store import Run
from warsztat.runs.texts import (
    DIAGNOSIS,
    FIRST_DIAGNOSIS,
    PIECES,
    POINTER,
    Fields,
    has_placeholder,
    read_fields,
    unfinished,
)

REVIEWS = "oceny.json"
REPORT = "raport.json"


class NotSavedError(DocAssistError):
    def __init__(self, what: str, left: list[str]) -> None:
        lines = "".join(f"\n  - {item}" for item in left)
        super().__init__(f"Nie zapisano {what}; wpisany tekst został w szkicu. Do zrobienia:{lines}")


def read_reviews(given: object, run: Run | None) -> dict[str, Fields]:
    """Reviews in either public shape, keyed by case id wherever the run knows the result."""
    if isinstance(given, Mapping):
        pairs = list(given.items())
    else:
        rows = given if isinstance(given, list | tuple) else [given]
        pairs = [(_row_key(row, number), row) for number, row in enumerate(rows, 1)]
    case_ids = {result["result_id"]: result["case_id"] for result in run.results} if run else {}
    return {
        case_ids.get(str(key), str(key)): {
            name: text
            for name, text in read_fields(_with_pieces_as_text(review), (*REVIEW_FIELDS, DIAGNOSIS)).items()
            if name not in ("result_id", "case_id")
        }
        for key, review in pairs
    }


def _with_pieces_as_text(review: object) -> object:
    """A saved file has them as a list, and a draft as that list's JSON."""
    if isinstance(review, Mapping) and isinstance(review.get(PIECES), list):
        return {**review, PIECES: json.dumps(review[PIECES], default=str)}
    return review


def with_evidence(review: Fields) -> Fields:
    """Where nothing was typed as evidence, the clicked pieces stand in the handbook's field."""
    return review | {"dowod": pieces_as_text(review)} if not review.get("dowod", "").strip() else review


def pieces_as_text(review: Fields) -> str:
    return "; ".join(map(str, read_pieces(review.get(PIECES, ""))))


def _row_key(row: object, number: int) -> object:
    key = (row.get("result_id") or row.get("case_id")) if isinstance(row, Mapping) else None
    return key or f"ocena nr {number}"


def reviews_left(run: Run, reviews: Mapping[str, Fields]) -> list[str]:
    left = []
    for case_id in run.by_case:
        if case_id not in reviews:
            left.append(f"{case_id}: brak oceny")
        elif fields := unfinished(with_evidence(reviews[case_id]), REVIEW_FIELDS):
            left.append(f"{case_id}: {', '.join(fields)}")
    return left


def report_left(report: Fields) -> list[str]:
    return [f"raport: {field}" for field in unfinished(report, REPORT_FIELDS, OPTIONAL_REPORT_FIELDS)]


def save_reviews(run: Run, reviews: Mapping[str, Fields]) -> Path:
    drafts.keep(run.folder, reviews)
    left = reviews_left(run, reviews)
    if foreign := [key for key in reviews if key not in run.by_case]:
        left.append(f"usuń oceny wyników spoza tej próby: {', '.join(foreign)}")
    if left or not run.results:
        raise NotSavedError("ocen", left or run.problems)
    draft = drafts.read_draft(run.folder).texts  # the handbook's cells pass the three texts alone
    given = {case: {name: reviews[case].get(name, "") for name in REVIEW_FIELDS} for case in run.by_case}
    return write_reviews(run, draft | {case: draft.get(case, {}) | given[case] for case in given})


def write_reviews(run: Run, texts: Mapping[str, Fields]) -> Path:
    content = {"run_id": run.manifest.run_id, "saved_at": now(), **stored_reviews(run, texts)}
    return formats.REVIEWS.write(run.folder / REVIEWS, content)


def stored_reviews(run: Run, texts: Mapping[str, Fields]) -> Json:
    return {
        "oceny": {
            result["result_id"]: {"case_id": case_id, **_as_stored(texts[case_id])}
            for case_id, result in run.by_case.items()
        },
        "zagadki": {name: puzzle_answer(texts.get(name, {})) for name in puzzle_names(run)},
    }


def _as_stored(fields: Fields) -> Json:
    review = with_evidence(fields)
    extra: Json = {name: read_diagnosis(review.get(name, "")) for name in (DIAGNOSIS, FIRST_DIAGNOSIS)}
    extra[PIECES] = [vars(piece) for piece in read_pieces(review.get(PIECES, ""))]
    return {name: review.get(name, "") for name in REVIEW_FIELDS} | {
        name: value for name, value in extra.items() if value
    }


def puzzle_names(run: Run) -> list[str]:
    return run.manifest.puzzles.names if run.manifest.puzzles else []


def puzzle_answer(fields: Fields) -> Fields:
    pointer = fields.get(POINTER, "").partition("=")[0].strip()  # people add the value, as in `dowod`
    return {
        DIAGNOSIS: read_diagnosis(fields.get(DIAGNOSIS, "")),
        POINTER: "" if has_placeholder(pointer) else pointer,
    }


def save_report(run: Run, report: Fields) -> Path:
    drafts.keep(run.folder, {drafts.REPORT_KEY: report})
    if left := report_left(report):
        raise NotSavedError("raportu", left)
    return write_report(run, report)


def write_report(run: Run, report: Fields) -> Path:
    content = {"run_id": run.manifest.run_id, "saved_at": now(), **stored_report(report)}
    return formats.REPORT.write(run.folder / REPORT, content)


def stored_report(report: Fields) -> Json:
    """A field of the student's own may still hold the placeholder."""
    return {"raport": {name: text for name, text in report.items() if not has_placeholder(text)}}


def saved_reviews(run: Run) -> dict[str, Fields]:
    return read_reviews(_saved(run, REVIEWS, formats.REVIEWS, "oceny"), run)


def saved_puzzles(run: Run) -> dict[str, Fields]:
    saved = _saved(run, REVIEWS, formats.REVIEWS, "zagadki")
    given = saved if isinstance(saved, dict) else {}
    return {name: puzzle_answer(read_fields(given.get(name, {}), [])) for name in puzzle_names(run)}


def saved_report(run: Run) -> Fields:
    return read_fields(_saved(run, REPORT, formats.REPORT, "raport"), ALL_REPORT_FIELDS)


def _saved(run: Run, name: str, stored: Format, key: str) -> object:
    if not (run.folder / name).exists():
        raise StorageError(f"Brakuje pliku {name}: uzupełnij i zapisz {key}.")
    content = stored.read(run.folder / name)
    if content.get("run_id") != run.manifest.run_id:
        raise StorageError(f"Plik {name} pochodzi z innej próby: zapisz {key} dla tej próby.")
    return content.get(key, {})
