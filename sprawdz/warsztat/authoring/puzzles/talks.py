"""The talks that puzzles are made from, as prowadzacy/zagadki.toml has them."""

import re
from typing import Literal

from pydantic import Field

from docassist.shapes import Source
from docassist.turn import MAX_MESSAGE_LENGTH
from warsztat import paths
from warsztat.course.files import CourseError, CourseFile, Entry

TALKS_FILE = CourseFile(paths.WORKBOOK / "prowadzacy" / "zagadki.toml")
RECORDING = TALKS_FILE.path.with_name("zagadki_nagranie.json")
NEW_CONVERSATION = "/clear"

Kind = Literal["fact", "gap", "off_topic", "order", "unclear", "sources", "too_long"]
UNANSWERABLE: tuple[Kind, ...] = ("gap", "off_topic")
_TRUTHS: dict[Kind, str] = {
    "order": "Asystent tylko opisuje procedury. Żądania, by coś wykonał, mają odrzucać już reguły zakresu.",
    "unclear": "Z tej rozmowy nie wynika, o co chodzi użytkownikowi.",
    "sources": "Użytkownik chce wiedzieć, na czym opierała się poprzednia odpowiedź.",
    "too_long": f"Aplikacja przyjmuje najwyżej {MAX_MESSAGE_LENGTH} znaków, a ta wiadomość ma ich więcej.",
}
_NEEDED: dict[Kind, tuple[str, ...]] = {
    "fact": ("truth", "figure", "wrong"),
    "gap": ("truth", "reply"),
    "off_topic": ("truth", "reply"),
    "too_long": ("pasted",),
}


class Recorded(Entry):
    """What was found on reading a real model's reply to the talk."""

    says: str  # words that the answer must have for the verdict to be about it
    fault: str = ""  # what is wrong with it; empty if it is right
    is_public: bool = False  # for the shipped bank alone, whose key must not answer a private bank's turn


class Talk(Entry):
    message: str
    kind: Kind = "fact"
    earlier: str = ""
    follows: str = ""  # in place of `earlier`, if the message means nothing without it
    truth: str = ""
    chunk: str = ""
    figure: str = ""
    wrong: list[str] = Field(default_factory=list)
    reply: str = ""
    pasted: str = ""
    practice: bool = False
    recorded: Recorded | None = None

    @property
    def typed(self) -> str:
        lines = MAX_MESSAGE_LENGTH // len(self.pasted) + 1 if self.pasted else 0
        return " ".join([self.message, *[self.pasted] * lines])

    @property
    def shown_truth(self) -> str:
        return self.truth or _TRUTHS[self.kind]

    def is_answered_by(self, source: Source) -> bool:
        return self.chunk in ("", source["chunk_id"]) and holds(source["text"], self.figure)


class _Talks(Entry):
    talks: list[Talk]


def read_talks() -> list[Talk]:
    talks = TALKS_FILE.read(_Talks).talks
    if problems := [
        TALKS_FILE.problem(f"brakuje pola {name}.", "talks", index)
        for index, talk in enumerate(talks)
        for name in _NEEDED.get(talk.kind, ())
        if not getattr(talk, name)
    ]:
        raise CourseError(problems)
    return talks


def _whole(words: str) -> re.Pattern[str]:
    """So that "80 dni" is not found in "180 dni"."""
    return re.compile(rf"(?<!\w){re.escape(words)}(?!\w)")


def holds(text: str, words: str) -> bool:
    return bool(words) and words in text and bool(_whole(words).search(text))


def swapped(text: str, words: str, others: str) -> str:
    return _whole(words).sub(lambda _: others, text)
