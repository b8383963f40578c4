"""What only the instructor can know. Each is asked once, and the class remembers the answer."""

from collections.abc import Callable
from dataclasses import dataclass, field

from docassist.files import digest
from docassist.shapes import Json

YES, NO = "tak", "nie"


@dataclass
class Question:
    id: str
    text: str
    choices: dict[str, str]  # the answers that are offered, with their meanings
    proposed: str | None = None  # the one for which `tak` stands
    also: Callable[[str], object] = lambda _answer: False  # says which other answers are valid
    answer: str | None = None

    def understood(self, answer: str) -> str | None:
        if answer.casefold() == YES and self.proposed:
            return self.proposed
        offered = (each for each in self.choices if each.casefold() == answer.casefold())
        return next(offered, answer if self.also(answer) else None)

    def __str__(self) -> str:
        named = {YES if each == self.proposed else each: meaning for each, meaning in self.choices.items()}
        return "\n".join([self.text, *(f"    {self.id}={each}  ({what})" for each, what in named.items())])

    def as_json(self) -> Json:
        return {name: getattr(self, name) for name in ("id", "text", "choices", "proposed", "answer")}


def _id_of(kind: str, subject: str) -> str:
    return f"{kind}-{digest(subject)[:8]}"


@dataclass
class Questions:
    decisions: dict[str, str]
    asked: dict[str, Question] = field(default_factory=dict)

    def ask(
        self,
        kind: str,
        subject: str,
        text: str,
        choices: dict[str, str],
        proposed: str | None = None,
        also: Callable[[str], object] = lambda _answer: False,
    ) -> Question:
        """Its `answer` is None until the instructor gives one that fits."""
        question = Question(_id_of(kind, subject), text, choices, proposed, also)
        if question.id in self.decisions:
            question.answer = question.understood(self.decisions[question.id])
        return self.asked.setdefault(question.id, question)

    def decided(self, kind: str, subject: str) -> str | None:
        """For an answer that is needed before the question's choices are known."""
        return self.decisions.get(_id_of(kind, subject))

    @property
    def open(self) -> list[Question]:
        return [each for each in self.asked.values() if each.answer is None]
