"""The instructor's marks: a log that only grows, so a kill loses nothing and any step can be undone."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from docassist.files import digest, encode_json, writing
from docassist.shapes import Json
from docassist.text import squeeze
from warsztat.grading.store.facts import Work
from warsztat.grading.store.formats import CLASS_FILE

FILE_NAME = "oznaczenia.jsonl"
_ENDING = ("status", "reason", "akcja", "odmowa", "źródła")

Points = Annotated[float, Field(ge=-1000, le=1000)]


class Item(BaseModel):
    """A comment with points that many answers can share."""

    comment: str
    points: Points
    question: str = ""  # empty if it is offered in every question


class Mark(BaseModel):
    items: list[str] = Field(default_factory=list)
    comment: str = ""
    points: Points | None = None  # in place of the automatic points and the items


class Step(BaseModel):
    """One action. None removes an item or a mark."""

    id: str
    question: str = ""
    items: dict[str, Item | None] = Field(default_factory=dict)
    marks: dict[str, Mark | None] = Field(default_factory=dict)
    splits: list[str] = Field(default_factory=list)  # answers taken out of their groups
    undo: bool = False  # takes back the last step that still stands


def ending(work: Work, question: str) -> tuple[str, ...]:
    """A generator's words belong to it; the wording of a student's own messages does not."""
    row = work.results.get(question, {})
    generated = row["odpowiedź"] if row.get("akcja") == "answer_from_documents" else ""
    return (*(row.get(name, "") for name in _ENDING), generated)


def answer_key(student: str, work: Work, question: str) -> str:
    """A mark belongs to what was marked: another text, or another result under it, has another key."""
    answer = work.answers[question]
    said = [squeeze(text) for text in (*answer.texts.values(), answer.pieces, answer.diagnosis)]
    return f"{student}/{question}/{digest('|'.join([*said, *ending(work, question)]))}"


@dataclass
class Marks:
    items: dict[str, Item] = field(default_factory=dict)
    marks: dict[str, Mark] = field(default_factory=dict)
    splits: set[str] = field(default_factory=set)
    last_undone: Step | None = None

    def points(self, mark: Mark, automatic: float, most: float) -> float:
        given = automatic + sum(self.items[name].points for name in mark.items if name in self.items)
        return min(most, max(0, given if mark.points is None else mark.points))

    def comments(self, mark: Mark) -> list[str]:
        shared = [self.items[name].comment for name in mark.items if name in self.items]
        return [text.strip() for text in (*shared, mark.comment) if text.strip()]


def read_marks(folder: Path) -> Marks:
    path, found = folder / FILE_NAME, Marks()
    steps: dict[str, Step] = {}  # a browser that got no answer sends a step again
    for line in path.read_bytes().splitlines() if path.exists() else []:
        with suppress(ValueError, AttributeError):  # a kill can cut the last line short
            CLASS_FILE.check((row := json.loads(line)).get("format_version"), path)
            steps.setdefault((step := Step.model_validate(row)).id, step)
    standing: list[Step] = []
    for step in steps.values():
        if not step.undo:
            standing.append(step)
        else:
            found.last_undone = standing.pop() if standing else None
    items = {name: item for step in standing for name, item in step.items.items()}
    marks = {key: mark for step in standing for key, mark in step.marks.items()}
    found.items = {name: item for name, item in items.items() if item}
    found.marks = {key: mark for key, mark in marks.items() if mark}
    found.splits = {key for step in standing for key in step.splits}
    return found


def save_steps(folder: Path, sent: list[Json]) -> None:
    """Returns once they are on the disk itself."""
    lines = []
    for row in sent:
        with suppress(ValidationError):  # not from our page; it must not hold up the steps behind it
            step = Step.model_validate(row).model_dump(exclude_defaults=True)
            lines.append(encode_json(CLASS_FILE.stamped(step)))
    with writing(path := folder / FILE_NAME), path.open("a+b") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - 1))
        file.write(b"".join(lines if file.read(1) in (b"", b"\n") else [b"\n", *lines]))
        file.flush()
        os.fsync(file.fileno())
