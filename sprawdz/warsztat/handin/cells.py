"""Reviews and the report as typed in the notebook's cells."""

from pathlib import Path

from docassist.shapes import Json
from warsztat.course.description import ALL_REPORT_FIELDS
from warsztat.handin import reviews
from warsztat.runs import drafts, store
from warsztat.runs.store import StoredResult
from warsztat.runs.texts import Fields, read_fields


def keep_reviews(folder: Path, typed: object) -> None:
    run = store.open_run(folder) if (folder / store.MANIFEST).exists() else None
    drafts.keep_from_cell(folder, reviews.read_reviews(typed, run))


def keep_report(folder: Path, typed: object) -> None:
    drafts.keep_from_cell(folder, {drafts.REPORT_KEY: read_fields(typed, ALL_REPORT_FIELDS)})


def drafted(folder: Path, results: list[StoredResult]) -> tuple[Json, Fields]:
    """`oceny` and `raport` as last typed, whether in a cell or in the form."""
    texts = drafts.read_draft(folder).texts
    by_result = {
        result["result_id"]: texts[result["case_id"]] for result in results if result["case_id"] in texts
    }
    return by_result, texts.get(drafts.REPORT_KEY, {})
