"""One question's answers, with like ones together. Likeness only saves key presses: every wording is shown."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, lru_cache

from docassist.files import digest
from docassist.polish.letters import words
from docassist.polish.stems import STOP_WORDS
from warsztat.course.diagnoses import DIAGNOSES
from warsztat.grading.grade import Grade
from warsztat.grading.store.marks import Marks, ending
from warsztat.handin.answers import Answer

_ALIKE = 0.6
_LARGEST = 3  # different wordings in a group: all of them have to fit on one screen
_STEM_LENGTH = 5


@dataclass(frozen=True)
class Member:
    key: str
    grade: Grade
    answer: Answer

    @cached_property
    def wording(self) -> tuple[str, ...]:
        return (*(" ".join(words(text)) for text in self.answer.texts.values()), self.answer.pieces)


def group_answers(grades: list[Grade], question: str, marks: Marks) -> list[list[Member]]:
    """In a shuffled order that no mark changes. The parts of a group that was split stay together."""
    members = [
        Member(each.answer_keys[question], each, each.answers[question])
        for each in grades
        if question in each.answer_keys
    ]
    comparable: dict[str, list[list[Member]]] = defaultdict(list)
    for member in sorted(members, key=lambda each: digest(each.key)):
        groups = comparable[_signature(member, question)]
        if home := next((group for group in groups if _fits(member, group)), None):
            home.append(member)
        else:
            groups.append([member])
    found = sorted(
        (group for groups in comparable.values() for group in groups), key=lambda group: digest(group[0].key)
    )
    return [part for group in found for part in _parts(group, question, marks)]


def _parts(group: list[Member], question: str, marks: Marks) -> list[list[Member]]:
    parts = defaultdict(list)
    for member in group:
        is_alone = member.key in marks.splits or question in member.grade.replaced
        parts[member.key if is_alone else str(marks.marks.get(member.key))].append(member)
    return list(parts.values())


def _signature(member: Member, question: str) -> str:
    """A group is marked as one, so it agrees in all that a mark depends on."""
    grade, answer, parts = member.grade, member.answer, _stems(" ".join(DIAGNOSES))
    worth = [round(each, 4) for each in vars(grade.scoring.by_question[question]).values()]
    # Two texts can share nearly every word, and differ in a "nie" or in the part that they blame.
    stance = [(words(text).count("nie"), sorted(_stems(text) & parts)) for text in answer.texts.values()]
    result = grade.work and ending(grade.work, question)
    return str((result, answer.diagnosis, answer.evidence, worth, stance, bool(grade.standing)))


@lru_cache(maxsize=4096)
def _stems(text: str) -> frozenset[str]:
    return frozenset(
        word if "_" in word else word[:_STEM_LENGTH] for word in words(text) if word not in STOP_WORDS
    )


def _fits(member: Member, group: list[Member]) -> bool:
    answer, first = member.answer, group[0].answer
    # Evidence that was checked in full needs no reading, so its wording does not matter.
    for name in (name for name in answer.texts if name != "dowod" or answer.verdict != "confirmed"):
        one, other = _stems(answer.texts[name]), _stems(first.texts[name])
        if len(one & other) < _ALIKE * len(one | other):
            return False
    return len({each.wording for each in (*group, member)}) <= _LARGEST
