"""One student's grade: their findings, scored by a rubric and by the instructor. It runs no student code."""

from dataclasses import dataclass, field

from docassist.shapes import Json
from warsztat.checks.report import CheckResult
from warsztat.course.cases import REPORT_KEY
from warsztat.course.description import LABELS
from warsztat.grading.intake.people import Identity
from warsztat.grading.scoring.criteria import Scoring, score_work
from warsztat.grading.scoring.rubric import Rubric
from warsztat.grading.store.facts import Findings, Score
from warsztat.grading.store.marks import Marks, answer_key
from warsztat.handin.answers import Answer
from warsztat.runs.texts import Fields
from warsztat.tables.sheets import polish_number

FLAG_NAMES = {
    "incomplete": "praca niekompletna",
    "several_attempts": "kilka prób",
    "unreadable_attempt": "inna próba nieczytelna",
    "identity_differs": "inne nazwisko w pracy",
    "made_by_another": "próba pod innym nazwiskiem",
    "same_name": "to samo nazwisko ma ktoś inny",
    "shared_run": "próba lub zagadki wspólne z inną pracą",
    "results_not_reproduced": "kod daje inne wyniki",
    "not_comparable": "wyniki nieporównywalne",
    "copied_text": "tekst wspólny z inną pracą",
    "similar_code": "kod podobny do innej pracy",
    "code_does_not_load": "kod się nie wczytuje",
    "extras_do_not_load": "kod etapów dodatkowych się nie wczytuje",
    "not_graded": "nie udało się ocenić",
    "not_rescored": "punkty z wcześniejszej wersji",
    "late": "po terminie",
    "adjusted": "korekta prowadzącego",
}


@dataclass(frozen=True)
class Remark:
    """What the instructor's mark did to one answer."""

    question: str
    change: float
    comments: list[str]

    def __str__(self) -> str:
        change = f" ({signed(self.change)} pkt)" if round(self.change, 2) else ""
        return f"{question_title(self.question)}{change}: {'; '.join(self.comments) or 'zmieniono punkty'}"


def signed(points: float) -> str:
    return f"{'+' * (points > 0)}{polish_number(points)}"


def question_title(question: str) -> str:
    name = question.removeprefix(f"{REPORT_KEY}.")
    return question if name == question else LABELS.get(name, name)


@dataclass
class Grade:
    found: Findings
    rubric: Rubric
    flags: dict[str, str]  # code -> explanation
    scoring: Scoring
    remarks: list[Remark] = field(default_factory=list)
    to_review: list[str] = field(default_factory=list)  # unmarked answers that the machine could not judge
    members: dict[str, str] = field(default_factory=dict)  # names by participant id, from Moodle's worksheet
    lateness: tuple[float, str] | None = None  # the share taken, and why
    extra_points: float | None = None
    comment: str = ""

    @property
    def identity(self) -> Identity:
        return self.found.identity

    @property
    def signed(self) -> str:
        return self.found.signed

    @property
    def attempt(self) -> str | None:
        return self.found.attempt

    @property
    def names(self) -> list[str]:
        """Of the people whose grade this is."""
        return (
            [self.signed] if self.identity.is_blind else list(self.members.values()) or [self.identity.name]
        )

    @property
    def scores(self) -> list[Score]:
        """Empty if the work could not be graded."""
        return self.scoring.scores

    @property
    def answers(self) -> dict[str, Answer]:
        return self.found.work.answers if self.found.work else {}

    @property
    def failures(self) -> dict[str, list[CheckResult]]:
        stages = self.found.work.stages if self.found.work else {}
        return {f"R{number}": each.failures for number, each in stages.items()}

    @property
    def evidence(self) -> dict[str, str]:
        return {case_id: answer.verdict for case_id, answer in self.answers.items() if answer.verdict}

    @property
    def reviews(self) -> dict[str, Fields]:
        return {case_id: self.answers[case_id].texts for case_id in self.evidence}

    @property
    def max_points(self) -> float:
        released = self.found.released_scores
        return round(sum(score.max_points for score in released), 2) if released else self.rubric.max_points

    @property
    def _scored(self) -> float:
        # Rounding must not cost the last 0,01.
        is_full = all(score.points == score.max_points for score in self.scores)
        return self.max_points if is_full else sum(score.points for score in self.scores)

    @property
    def changes(self) -> list[Score]:
        """What comes after the criteria, in order. A penalty is a share of all that stands before it."""
        changes, total = [], self._scored
        if self.remarks:
            marked = round(sum(remark.change for remark in self.remarks), 2)
            changes.append(Score("oznaczenia", "Ocena prowadzącego", marked, 0, list(map(str, self.remarks))))
            total += marked
        if failed := self.scoring.failed_mandatory:
            penalty = round(total * self.rubric.mandatory_penalty, 2)
            changes.append(Score("obowiazkowe", "Sprawdzenia obowiązkowe", -penalty, 0, failed))
            total -= penalty
        if self.lateness and self.scores:
            share, why = self.lateness
            changes.append(Score("spoznienie", "Spóźnienie", -round(total * share, 2), 0, [why]))
        return changes

    @property
    def automatic_points(self) -> float | None:
        penalty = self.rubric.mandatory_penalty if self.scoring.failed_mandatory else 0
        return round(self._scored - round(self._scored * penalty, 2), 2) if self.scores else None

    @property
    def points(self) -> float | None:
        if not self.scores:
            return self.extra_points
        total = min(self.max_points, max(0, self._scored + sum(change.points for change in self.changes)))
        return round(total + (self.extra_points or 0), 2)

    @property
    def school_grade(self) -> float | None:
        return None if (points := self.points) is None else self.rubric.grade_for(points / self.max_points)

    @property
    def all_comments(self) -> str:
        return " | ".join(filter(None, [*map(str, self.remarks), self.comment]))

    def as_json(self) -> Json:
        return {
            "student": self.identity.name,
            "status": "ungraded" if self.points is None else "graded",
            "points": self.points,
            "max_points": self.max_points,
            "grade": self.school_grade,
            "flags": list(self.flags),
            "flag_details": self.flags,
            "key": self.identity.key,
            "moodle_id": self.identity.moodle_id,
            "members": list(self.members.values()),
            "name_in_submission": self.signed,
            "run_made_as": self.found.origin.made_as,
            "attempt": self.attempt,
            "automatic_points": self.automatic_points,
            "extra_points": self.extra_points,
            "comment": self.comment,
            "scores": [vars(score) for score in self.scores],
            "changes": [vars(change) for change in self.changes],
            "waived": self.scoring.waived,
            "to_review": self.to_review,
            "failed_checks": {
                stage: [check.name for check in checks] for stage, checks in self.failures.items()
            },
            "evidence": self.evidence,
        }


def score(found: Findings, rubric: Rubric, marks: Marks) -> Grade:
    if (work := found.work) is None:
        return Grade(found, rubric, dict(found.flags), Scoring(found.released_scores))
    grade = Grade(found, rubric, dict(found.flags), score_work(work, rubric))
    for question, (automatic, most) in grade.scoring.by_question.items():
        if question not in work.answers:
            continue
        if mark := marks.marks and marks.marks.get(answer_key(found.identity.key, work, question)):
            remark = Remark(question, marks.points(mark, automatic, most) - automatic, marks.comments(mark))
            if remark.comments or abs(remark.change) >= 0.005:
                grade.remarks.append(remark)
        elif work.answers[question].needs_a_person:
            grade.to_review.append(question)
    return grade
