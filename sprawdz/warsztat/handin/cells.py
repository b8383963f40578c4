"""Reviews and the report as typed in the notebook's cells."""

from pathlib import Path

from docassist.errors import SettingsError
from docassist.shapes import Json
from warsztat.course.description import ALL_REPORT_FIELDS
from warsztat.course.diagnoses import DIAGNOSES, read_diagnosis
from warsztat.handin import reviews
from warsztat.runs import drafts, store
from warsztat.runs.store import StoredResult
from warsztat.runs.texts import DIAGNOSIS, POINTER, Fields, is_blank, read_fields


def keep_reviews(folder: Path, typed: object) -> None:
    _keep(folder, reviews.read_reviews(typed, store.open_if_played(folder)))


def keep_puzzles(folder: Path, typed: object) -> None:
    """`typed` is {number: {"diagnoza": ..., "wskazanie": ...}}, numbered from 1 as the puzzles are shown."""
    names = reviews.puzzle_names(run) if (run := store.open_if_played(folder)) else []
    if not isinstance(typed, dict) or (names and typed.keys() - range(1, len(names) + 1)):
        raise SettingsError(
            f"Odpowiedzi mają być słownikiem, którego klucze to numery zagadek: od 1 do {len(names)}."
        )
    if names:
        fields = (DIAGNOSIS, POINTER)
        _keep(folder, {names[number - 1]: read_fields(answer, fields) for number, answer in typed.items()})


def _keep(folder: Path, texts: dict[str, Fields]) -> None:
    drafts.keep_from_cell(folder, texts)
    for typed in dict.fromkeys(fields.get(DIAGNOSIS, "") for fields in texts.values()):
        if not is_blank(typed) and not read_diagnosis(typed):
            print(f"Nie ma diagnozy „{typed}”. Wpisz jedną z: {', '.join(DIAGNOSES)}.")


def keep_report(folder: Path, typed: object) -> None:
    drafts.keep_from_cell(folder, {drafts.REPORT_KEY: read_fields(typed, ALL_REPORT_FIELDS)})


def drafted(folder: Path, results: list[StoredResult]) -> tuple[Json, Fields]:
    """`oceny` and `raport` as last typed, whether in a cell or in the form."""
    texts = drafts.read_draft(folder).texts
    by_result = {
        result["result_id"]: texts[result["case_id"]] for result in results if result["case_id"] in texts
    }
    return by_result, texts.get(drafts.REPORT_KEY, {})
