"""Measuring one work's assistant. Right and wrong are decided here, where no student's code runs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from docassist.retrieval.own import headed
from docassist.shapes import Json
from docassist.text import printable, shorten
from warsztat.course.description import EXTRAS_PLACE
from warsztat.grading.isolation.documents import as_received
from warsztat.grading.isolation.interview import Interview
from warsztat.grading.isolation.sandbox import Sandbox
from warsztat.grading.store.facts import Code, Measured, ProjectSet
from warsztat.measuring.causes import READ_CHARACTERS, cause_of
from warsztat.measuring.facts import holds, plain
from warsztat.measuring.questions import Question
from warsztat.runs.summary import part
from warsztat.student.guard import Crash

_NEIGHBOURS = 4  # words beside a fact that show it was quoted
_MOST_UNQUOTED = 0.2  # of the right answers
_VECTORS = "wyszukiwanie po znaczeniu wymaga modelu wektorów, którego ocenianie nie ma"


@dataclass(frozen=True)
class Measurer:
    project: ProjectSet
    documents: str
    basis: str

    def measure(self, sandbox: Sandbox, code: Code) -> Measured:
        """A second file that does not work is left out, so that trying never earns less than not trying."""
        found, crash = self._interview(sandbox, code)
        if crash and code.extras is not None:
            without, own_crash = self._interview(sandbox, replace(code, extras=None))
            if not own_crash:
                found = without
                found.notes.append(
                    f"Asystenta zmierzono bez pliku {EXTRAS_PLACE}, bo z nim nie rusza. {crash}"
                )
                if crash.kind == "timeout" or _may_be_the_sandbox(crash):
                    found.doubts.append(f"zmierzono go bez pliku {EXTRAS_PLACE}. {crash}")
                return found
        if crash:
            found.notes.append(f"Asystent nie rusza. {crash}")
            found.doubts += [f"asystent nie rusza. {crash}"] * _may_be_the_sandbox(crash)
        return found

    def _interview(self, sandbox: Sandbox, code: Code) -> tuple[Measured, Crash | None]:
        """With what kept the assistant from starting."""
        interview, questions = Interview(sandbox, code, self.documents), self.project.questions
        found, right, lacks = Measured(self.basis), [], None
        for number, reply in enumerate(interview.replies([each.messages for each in questions])):
            question = questions[number]
            found.causes.append(cause := cause_of(question, reply.played) or "")
            if crash := reply.crash:
                found.first_crash = found.first_crash or f"wiersz {question.line}: {crash}"
                lacks = lacks or (crash if reply.is_last or _may_be_the_sandbox(crash) else None)
            if question.facts and not cause:
                right.append((question, str(part(reply.played, "turn").get("answer"))[:READ_CHARACTERS]))
        played = len(found.causes)
        found.causes += ["crash"] * (len(questions) - played)
        found.length = sum(len(answer) for _, answer in right) // max(1, len(right))
        found.doubts += self._doubts_about(right)
        if lacks:
            found.doubts.append(f"kod mógł zawieść przez ograniczenia piaskownicy. {lacks}")
        if played < len(questions) and not interview.setup_crash:
            found.notes.append(
                "Pomiar trwał zbyt długo, więc go przerwano. Reszta pytań liczy się jako awarie."
            )
            found.doubts.append(
                f"pomiar trwał zbyt długo i przerwano go po {played} z {len(questions)} pytań."
            )
        _note_parts_left_out(found, interview.setup or {})
        return found, interview.setup_crash

    def _doubts_about(self, right: list[tuple[Question, str]]) -> list[str]:
        unquoted = [each for each in right if not self._is_quoted(*each)]
        if len(unquoted) <= _MOST_UNQUOTED * len(right):
            return []
        question, answer = unquoted[0]
        return [
            f"w {len(unquoted)} z {len(right)} zaliczonych odpowiedzi fakt nie stoi w cytacie z dokumentów, więc kod "
            f"może wyliczać fakty na ślepo. Przykład (wiersz {question.line}): „{printable(shorten(answer, 200))}”."
        ]

    @cached_property
    def _corpus(self) -> str:
        return " ".join(_words("\n".join(map(headed, as_received(self.documents).chunks))))

    def _is_quoted(self, question: Question, answer: str) -> bool:
        """With no model an answer is a quotation. A list of all the documents' numbers would hold most facts too."""
        said, read = _words(answer), plain(answer)
        facts = [_words(fact) for fact in question.facts if holds(read, [fact])]
        return any(window in self._corpus for fact in facts for window in _around(fact, said))


def _note_parts_left_out(found: Measured, setup: Json) -> None:
    if setup.get("needs_vectors"):
        found.notes.append(f"Użyto gotowego wyszukiwania i progu, bo {_VECTORS}.")
        found.doubts.append(f"{_VECTORS}, więc użyto gotowego wyszukiwania i progu.")
    if setup.get("has_rewriter"):
        found.notes.append(
            "Ocenianie działa bez modelu, więc pytania zależne uzupełniły reguły, a nie rewriter."
        )


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", plain(text))


def _around(fact: list[str], said: list[str]) -> Iterator[str]:
    """The runs of words that hold the fact and its neighbours. A fact may be a part of a word."""
    size, wanted = len(fact) + _NEIGHBOURS, " ".join(fact)
    windows = (" ".join(said[at : at + size]) for at in range(max(1, len(said) - size + 1)))
    return (window for window in windows if wanted in window)


def _may_be_the_sandbox(crash: Crash) -> bool:
    return crash.needs_own_computer or crash.kind == "died" or "MemoryError" in crash.message
