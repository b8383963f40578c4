"""The one draft store of a run, shared by the notebook's cells and the form. No typed text is lost."""

import json
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel, ValidationError

from docassist.errors import StorageError
from docassist.files import digest, writing
from warsztat import formats
from warsztat.course.cases import REPORT_KEY as REPORT_KEY
from warsztat.host import locked
from warsztat.runs.store import StoredResult
from warsztat.runs.texts import Fields, is_blank

DRAFT = "szkic.json"
_LOCK_SECONDS = 10


class Draft(BaseModel):
    texts: dict[str, Fields] = {}  # by case id; text that fits no case keeps the key it came with
    written_at: dict[str, dict[str, float]] = {}  # of each text, in milliseconds: the newer one always wins
    from_cell: dict[str, Fields] = {}  # what the cell said last time
    changed: list[str] = []  # cases whose review was written for a different result
    reviewed: dict[str, str] = {}  # for those: the digest of that result

    def time_of(self, key: str, name: str) -> float:
        return self.written_at.get(key, {}).get(name, 0)

    def write(self, key: str, name: str, text: str, at: float | None = None) -> None:
        """A text with a time of its own, as from the browser, gives way to a newer one."""
        if at is None:
            if text == self.texts.get(key, {}).get(name):
                return
            at = max(time.time() * 1000, self.time_of(key, name) + 1)
        if at > self.time_of(key, name):
            self.texts.setdefault(key, {})[name] = text
            self.written_at.setdefault(key, {})[name] = at
            self.mark(key, None)

    def mark(self, case_id: str, other_result: str | None) -> None:
        """Say which other result a review was written for; None if it is about this run's."""
        self.changed = [each for each in self.changed if each != case_id]
        self.reviewed.pop(case_id, None)
        if other_result:
            self.changed.append(case_id)
            self.reviewed[case_id] = other_result


def read_draft(folder: Path) -> Draft:
    try:
        return (
            Draft.model_validate(formats.DRAFT.read(folder / DRAFT)) if (folder / DRAFT).exists() else Draft()
        )
    except ValidationError:
        raise StorageError(f"Plik {DRAFT} ma zły układ. Popraw go albo zmień jego nazwę.") from None


@contextmanager
def editing_draft(folder: Path) -> Iterator[Draft]:
    busy = StorageError("Szkic zapisuje właśnie inny notatnik. Spróbuj ponownie za chwilę.")
    with writing(folder / DRAFT):
        folder.stat()  # or the lock would recreate the folder of a workbook that was moved
        with locked(folder / ".szkic.lock", _LOCK_SECONDS, busy):
            draft = read_draft(folder)
            before = draft.model_dump()
            yield draft
            if draft.model_dump() != before:
                formats.DRAFT.write(folder / DRAFT, draft.model_dump())


def keep(folder: Path, texts: Mapping[str, Fields], *, erase: bool = False) -> None:
    """Store text. A blank field replaces earlier text only with `erase`."""
    with editing_draft(folder) as draft:
        for key, fields in texts.items():
            for name, text in fields.items():
                is_new = text.strip() != draft.texts.get(key, {}).get(name, "").strip()
                if is_new and (erase or not is_blank(text)):
                    draft.write(key, name, text)


def keep_from_cell(folder: Path, texts: Mapping[str, Fields]) -> None:
    """Store only what was edited in the cell, so that rerunning it does not undo work done in the form."""
    with editing_draft(folder) as draft:
        for key, fields in texts.items():
            seen = draft.from_cell.get(key, {})
            for name, text in fields.items():
                if text != seen.get(name) and not is_blank(text):
                    draft.write(key, name, text)
            draft.from_cell[key] = seen | fields


def essence(result: StoredResult) -> StoredResult:
    """A result without what differs in every run: ids, times and diagnostics."""
    volatile = ("result_id", "conversation_id", "diagnostics")
    return {key: value for key, value in result.items() if key not in volatile}


def result_digest(result: StoredResult) -> str:
    return digest(json.dumps(essence(result), sort_keys=True))
