"""The one draft store of a run, shared by the notebook's cells and the form. No typed text is lost."""

import json
import time
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel, ValidationError

from docassist.errors import StorageError
from docassist.files import digest, writing
from docassist.shapes import Json
from warsztat import formats
from warsztat.course.cases import REPORT_KEY as REPORT_KEY
from warsztat.host import locked
from warsztat.runs.store import Run, StoredResult
from warsztat.runs.texts import Fields, is_blank

DRAFT = "szkic.json"
# A key of `texts`, so that whatever carries or restores a student's texts keeps these too. Under it, by
# "key/name/version", are the texts that an edit replaced unseen. The student settles one by emptying it.
RIVALS = "kolizje"
_SAVED = "zapisane"  # a key of `from_cell`: by "key/name", what `keep` last wrote
_LOCK_SECONDS = 10


def version_of(text: str) -> int:
    """The browser computes the same, in unsaved.js."""
    return zlib.crc32(text.encode("utf-8", "replace"))


class Draft(BaseModel):
    texts: dict[str, Fields] = {}  # by case id; text that fits no case keeps the key it came with
    written_at: dict[str, dict[str, float]] = {}  # of each text, in milliseconds; it settles no collision
    from_cell: dict[str, Fields] = {}  # what the cell said last time
    changed: list[str] = []  # cases whose review was written for a different result
    reviewed: dict[str, str] = {}  # for those: the digest of that result
    received: dict[str, int] = {}  # by writer (one field of one open form): the number of its last edit

    def time_of(self, key: str, name: str) -> float:
        return self.written_at.get(key, {}).get(name, 0)

    def write(self, key: str, name: str, text: str, at: float | None = None) -> None:
        """A text with a time of its own, as from an earlier run, gives way to a newer one."""
        if at is None:
            if text == self.texts.get(key, {}).get(name):
                return
            at = max(time.time() * 1000, self.time_of(key, name) + 1)
        if at > self.time_of(key, name):
            self.texts.setdefault(key, {})[name] = text
            self.written_at.setdefault(key, {})[name] = at
            self.mark(key, None)

    def edit(self, key: str, name: str, text: str, made_on: Collection[int]) -> bool:
        """Write a text that grew from those versions. True if it met another, which is then kept as a rival."""
        present, rivals = self.texts.get(key, {}).get(name, ""), self.texts.get(RIVALS, {})
        if text == present:
            return False
        collides = (
            key != RIVALS
            and version_of(present) not in made_on
            and not is_blank(present)
            and present.strip() != text.strip()
        )
        for version in (*made_on, version_of(text)):  # a rival that this text continues is one no more
            if rivals.get(place := f"{key}/{name}/{version}"):
                self.write(RIVALS, place, "")
        if collides:
            self.add_rival(key, name, present)
        self.write(key, name, text)
        return collides

    def receive(self, edit: Json, run: Run) -> None:
        """From a form. A writer numbers its edits, so one that arrives late or twice changes nothing."""
        if edit["number"] <= self.received.get(edit["writer"], 0):
            return
        self.received[edit["writer"]] = edit["number"]
        key = edit["key"]
        self.edit(key, edit["name"], edit["text"], edit["made_on"])
        if key in run.by_case:  # the browser may have kept the edit from an earlier run
            is_own = edit.get("result") == result_digest(run.by_case[key])
            self.mark(key, None if is_own else edit.get("result"))

    def add_rival(self, key: str, name: str, text: str) -> None:
        self.write(RIVALS, f"{key}/{name}/{version_of(text)}", text)

    def rivals(self) -> list[tuple[str, str, str]]:
        """Key, name and text of each that is not settled yet."""
        places = ((place.split("/"), text) for place, text in self.texts.get(RIVALS, {}).items() if text)
        return [(parts[0], "/".join(parts[1:-1]), text) for parts, text in places]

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
                    _edit_from_cell(draft, key, name, text)
                    draft.from_cell.setdefault(_SAVED, {})[f"{key}/{name}"] = text


def keep_from_cell(folder: Path, texts: Mapping[str, Fields]) -> None:
    """Store only what was edited in the cell, so that rerunning it does not undo work done in the form."""
    with editing_draft(folder) as draft:
        for key, fields in texts.items():
            seen = draft.from_cell.get(key, {})
            for name, text in fields.items():
                if text != seen.get(name) and not is_blank(text):
                    _edit_from_cell(draft, key, name, text)
            draft.from_cell[key] = seen | fields


def _edit_from_cell(draft: Draft, key: str, name: str, text: str) -> None:
    """A cell knows only what cells said before, so it collides with anything typed in the form since."""
    said = (
        draft.from_cell.get(key, {}).get(name, ""),
        draft.from_cell.get(_SAVED, {}).get(f"{key}/{name}", ""),
    )
    if draft.edit(key, name, text, [version_of(each) for each in said]):
        print(
            f"{key}, {name}: w szkicu był inny tekst niż w komórce. Teraz liczy się ten z komórki, "
            "a formularz ocen pokazuje oba i pozwala wybrać."
        )


def essence(result: StoredResult) -> StoredResult:
    """A result without what differs in every run: ids, times and diagnostics."""
    volatile = ("result_id", "conversation_id", "diagnostics")
    kept = {key: value for key, value in result.items() if key not in volatile}
    if isinstance(sources := kept.get("sources"), list):
        kept["sources"] = list(map(_without_place, sources))
    return kept


def _without_place(source: object) -> object:
    """A place only says again what the id says."""
    return {key: source[key] for key in source if key != "place"} if isinstance(source, dict) else source


def result_digest(result: StoredResult) -> str:
    return digest(json.dumps(essence(result), sort_keys=True))
