"""The instructor's marks. A step says what it changes and what it saw, so two markers cannot overwrite each other."""

from dataclasses import dataclass, field
from typing import Annotated

from pydantic import BaseModel, Field

from docassist.files import digest
from docassist.text import squeeze
from warsztat.grading.store.facts import Work

_ENDING = ("status", "reason", "akcja", "odmowa", "źródła")

Points = Annotated[float, Field(ge=-1000, le=1000)]


class Item(BaseModel):
    """A comment with points that many answers can share."""

    comment: str
    points: Points
    question: str = ""  # empty if it is offered in every question


class Mark(BaseModel):
    """An empty one says that the answer was read and accepted."""

    items: list[str] = Field(default_factory=list)
    comment: str = ""
    points: Points | None = None  # in place of the proposed points and the items


class Change(BaseModel):
    """None removes an item or a mark."""

    items: dict[str, Item | None] = Field(default_factory=dict)
    marks: dict[str, Mark | None] = Field(default_factory=dict)
    splits: dict[str, bool | None] = Field(default_factory=dict)  # answers taken out of their groups


class Step(Change):
    id: str
    question: str = ""
    saw: Change = Field(default_factory=Change)  # what is left out of it was seen as None
    undoes: str | None = None  # the id of a step; undoing an undo does the step again


class Taken(BaseModel):
    """A step with what came of it. A refused one is kept too, since it may hold somebody's words."""

    step: Step
    before: Change = Field(default_factory=Change)
    after: Change = Field(default_factory=Change)
    clashes: Change = Field(default_factory=Change)  # what the store held where the step expected otherwise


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

    def _shared(self, mark: Mark) -> list[Item]:
        return [self.items[name] for name in mark.items if name in self.items]

    def points(self, mark: Mark, proposed: float, most: float) -> float:
        given = proposed + sum(item.points for item in self._shared(mark))
        return min(most, max(0, given if mark.points is None else mark.points))

    def comments(self, mark: Mark) -> list[str]:
        texts = (*(item.comment for item in self._shared(mark)), mark.comment)
        return [text.strip() for text in texts if text.strip()]

    def state(self, mark: Mark) -> str:
        """All that decides what the mark does to the points."""
        return str([mark.points, *(item.points for item in self._shared(mark))])
