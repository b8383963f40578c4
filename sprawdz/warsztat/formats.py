"""Every format that the student's side stores, each with its migrations in order. docs/formats.md describes them."""

from pathlib import Path

from docassist.shapes import Json
from docassist.versions import Format
from warsztat.belonging import notebook_of, person_id

FIRST_PUBLIC_BANK = "1e72c1f8"  # shipped before a bank and its key could say so


def _manifest_without_asks_diagnoses(manifest: Json, _path: Path) -> Json:
    """Whether diagnoses are asked for is the course's to say."""
    return {name: value for name, value in manifest.items() if name != "asks_diagnoses"}


def _manifest_with_line(manifest: Json, path: Path) -> Json:
    """Each name in a workbook is a person, until the student says that it was a correction."""
    return {
        "person": person_id(str(manifest.get("workbook_id")), str(manifest.get("student"))),
        "notebook": notebook_of(path.parent.name),
    } | manifest


def _draft_with_times(draft: Json, path: Path) -> Json:
    """A text without a time is as old as its file. Which other result a review was written for is unknown."""
    saved_at, times = path.stat().st_mtime * 1000, draft.get("written_at", {})
    return draft | {
        "written_at": {
            key: dict.fromkeys(fields, saved_at) | times.get(key, {})
            for key, fields in draft.get("texts", {}).items()
        },
        "reviewed": dict.fromkeys(draft.get("changed", []), "?") | draft.get("reviewed", {}),
    }


def _reviews_with_puzzles(reviews: Json, _path: Path) -> Json:
    return {"zagadki": {}} | reviews


def _bank_with_mixes(bank: Json, _path: Path) -> Json:
    """One empty mix leaves the whole draw to chance."""
    return bank | {"mixes": bank.get("mixes") or [[]]}


def with_shared_passages(bank: Json) -> Json:
    """Each source's text is stored once, and a turn keeps its place in `passages` and its score."""
    passages: list[Json] = []

    def shared(source: Json) -> list[float]:
        if (passage := {name: value for name, value in source.items() if name != "score"}) not in passages:
            passages.append(passage)
        return [passages.index(passage), source["score"]]

    puzzles = [
        each | {"result": each["result"] | {"sources": [shared(one) for one in each["result"]["sources"]]}}
        for each in bank["puzzles"]
    ]
    return bank | {"puzzles": puzzles, "passages": passages}


def _bank_that_says_if_public(bank: Json, _path: Path) -> Json:
    return with_shared_passages(bank) | {"is_public": bank["id"] == FIRST_PUBLIC_BANK}


def _signature_with_names(signature: Json, _path: Path) -> Json:
    """Nobody was asked about a changed name, so none is confirmed."""
    return {"names": []} | signature


MANIFEST = Format(_manifest_without_asks_diagnoses, _manifest_with_line)
DRAFT = Format(_draft_with_times)
REVIEWS = Format(_reviews_with_puzzles)
REPORT = Format()
CHUNKS = Format()
PUZZLE_BANK = Format(_bank_with_mixes, _bank_that_says_if_public)
SIGNATURE = Format(_signature_with_names)
PEOPLE = Format()
BACKUP = Format()
COURSE_FILE = Format()
RECORDS = Format()  # a row of a user's cases or claims
EVALUATIONS = Format()
EXPORT = Format()
MEASUREMENT = Format()
HALVES = Format()
