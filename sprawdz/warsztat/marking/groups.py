"""One question's answers, with like ones together."""

from collections import defaultdict
from dataclasses import dataclass

from docassist.polish.letters import words
from warsztat.course.diagnoses import DIAGNOSES
from warsztat.grading.scoring.grade import Grade
from warsztat.grading.store.marks import Marks, answer_key, ending
from warsztat.handin.answers import Answer
from warsztat.handin.substance import are_alike, stems

_ALIKE = 0.6
_LARGEST = 12  # different wordings in a group: all of them have to fit on one screen


@dataclass(frozen=True)
class Member:
    key: str
    grade: Grade
    answer: Answer

    @property
    def wording(self) -> tuple[str, ...]:
        return (*(" ".join(words(text)) for text in self.answer.texts.values()), self.answer.pieces)


def group_answers(grades: list[Grade], question: str, marks: Marks) -> list[list[Member]]:
    """Those that the machine could not judge come first, then the larger groups."""
    comparable: dict[object, list[list[Member]]] = defaultdict(list)
    for grade in grades:
        if (work := grade.found.work) and (answer := work.answers.get(question)):
            member = Member(answer_key(grade.identity.key, work, question), grade, answer)
            points = [round(each, 4) for each in grade.scoring.by_question[question]]
            # A group is marked as one, so it agrees in all that a mark depends on.
            signature = (
                ending(work, question),
                answer.diagnosis,
                answer.evidence,
                answer.faults,
                points,
                marks.marks.get(member.key),
            )
            groups = comparable[
                member.key if member.key in marks.splits else str((signature, _stance(answer)))
            ]
            if home := next((group for group in groups if _fits(member, group)), None):
                home.append(member)
            else:
                groups.append([member])
    found = [group for groups in comparable.values() for group in groups]
    return sorted(
        found,
        key=lambda group: (not group[0].answer.needs_a_person, -len(group), group[0].key.rpartition("/")[2]),
    )


def _stance(answer: Answer) -> list[object]:
    """Two texts can share nearly every word, and differ in a "nie" or in the part that they blame."""
    parts = stems(" ".join(DIAGNOSES))
    return [(words(text).count("nie"), sorted(stems(text) & parts)) for text in answer.texts.values()]


def _fits(member: Member, group: list[Member]) -> bool:
    answer, first = member.answer, group[0].answer
    # Evidence that was checked in full needs no reading, so its wording does not matter.
    names = [name for name in answer.texts if name != "dowod" or answer.verdict != "confirmed"]
    if not all(are_alike(stems(answer.texts[name]), stems(first.texts[name]), _ALIKE) for name in names):
        return False
    return len({each.wording for each in (*group, member)}) <= _LARGEST
