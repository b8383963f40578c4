"""The one draft store of a run, shared by the notebook's cells and the form. No typed text is lost."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from docassist.errors import DocAssistError, StorageError
from docassist.files import read_json, write_json, writing
from warsztat.course.cases import REPORT_KEY as REPORT_KEY
from warsztat.runs import store
from warsztat.runs.store import StoredResult
from warsztat.runs.texts import Fields, is_blank, is_placeholder_name

DRAFT = "szkic.json"
_LOCK_SECONDS = 10


class Draft(BaseModel):
    texts: dict[str, Fields] = {}  # by case id; text that fits no case keeps the key it came with
    from_cell: dict[str, Fields] = {}  # what the cell said last time
    changed: list[str] = []  # cases whose review was written for a different result


def read_draft(folder: Path) -> Draft:
    try:
        return Draft.model_validate(read_json(folder / DRAFT)) if (folder / DRAFT).exists() else Draft()
    except ValidationError:
        raise StorageError(f"Plik {DRAFT} ma zły układ. Popraw go albo zmień jego nazwę.") from None


@contextmanager
def editing_draft(folder: Path) -> Iterator[Draft]:
    from filelock import FileLock, Timeout  # slow to import, and most commands never write a draft

    with writing(folder / DRAFT):
        folder.stat()  # or the lock would recreate the folder of a workbook that was moved
        try:
            with FileLock(folder / ".szkic.lock", timeout=_LOCK_SECONDS):
                draft = read_draft(folder)
                before = draft.model_dump()
                yield draft
                if draft.model_dump() != before:
                    write_json(folder / DRAFT, draft.model_dump())
        except Timeout:
            raise StorageError("Szkic zapisuje właśnie inny notatnik. Spróbuj ponownie za chwilę.") from None


def keep(folder: Path, texts: Mapping[str, Fields], *, erase: bool = False) -> None:
    """Store text. A blank field replaces earlier text only with `erase`, as when a form is cleared."""
    with editing_draft(folder) as draft:
        for key, fields in texts.items():
            _merge(draft, key, {name: text for name, text in fields.items() if erase or not is_blank(text)})


def keep_from_cell(folder: Path, texts: Mapping[str, Fields]) -> None:
    """Store only what was edited in the cell, so that rerunning it does not undo work done in the form."""
    with editing_draft(folder) as draft:
        for key, fields in texts.items():
            seen = draft.from_cell.get(key, {})
            edited = {
                name: text for name, text in fields.items() if text != seen.get(name) and not is_blank(text)
            }
            _merge(draft, key, edited)
            draft.from_cell[key] = seen | fields


def _merge(draft: Draft, key: str, fields: Fields) -> None:
    if not fields.items() <= draft.texts.get(key, {}).items():
        draft.texts[key] = draft.texts.get(key, {}) | fields
        draft.changed = [case_id for case_id in draft.changed if case_id != key]


def carry_over_reviews(run: store.Run) -> None:
    """Start a new run's draft from the student's latest reviewed run of the same stage."""
    for folder in store.run_folders():
        if folder.name == run.folder.name or not (folder / DRAFT).exists():
            continue
        with suppress(DocAssistError):  # a damaged old run is no reason to fail a new one
            earlier, old = store.open_run(folder), read_draft(folder)
            student = earlier.manifest.student
            is_ours = student == run.manifest.student or is_placeholder_name(student)
            if is_ours and earlier.manifest.stage == run.manifest.stage and old.texts:
                with editing_draft(run.folder) as draft:
                    draft.texts, draft.from_cell = old.texts | draft.texts, old.from_cell
                    draft.changed = [
                        case_id
                        for case_id, result in run.by_case.items()
                        if case_id in old.texts
                        and (
                            case_id in old.changed
                            or essence(result) != essence(earlier.by_case.get(case_id, {}))
                        )
                    ]
                return


def essence(result: StoredResult) -> StoredResult:
    """A result without what differs in every run: ids, times and diagnostics."""
    volatile = ("result_id", "conversation_id", "diagnostics")
    return {key: value for key, value in result.items() if key not in volatile}
