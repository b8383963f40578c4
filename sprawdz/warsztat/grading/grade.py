"""One person's grade, and how its parts add up."""

from dataclasses import dataclass, field

from docassist.shapes import Json
from warsztat.checks.report import CheckResult
from warsztat.grading.scoring.criteria import Scoring
from warsztat.grading.scoring.people import Person
from warsztat.grading.scoring.project import ProjectResult
from warsztat.grading.scoring.questions import Question
from warsztat.grading.store.facts import (
    Attempt,
    Identity,
    Penalty,
    Score,
    SolvedPuzzle,
    Standing,
    Work,
    question_title,
)
from warsztat.grading.store.marks import Mark
from warsztat.grading.store.rubric import Rubric
from warsztat.handin.answers import Answer
from warsztat.runs.texts import Fields
from warsztat.tables.sheets import polish_number

STATUS_NAMES = {"graded": "oceniona", "pending": "czeka na prowadzącego", "ungraded": "nieoceniona"}
FLAG_NAMES = {
    "incomplete": "praca niekompletna",
    "several_attempts": "kilka prób",
    "weaker_resubmission": "nowsza próba jest słabsza",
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
    "needs_decision": "czeka na decyzję",
    "late": "po terminie",
    "adjusted": "korekta prowadzącego",
    "correction_set_aside": "korekta pominięta",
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


@dataclass
class Grade:
    person: Person
    rubric: Rubric
    attempt_id: str | None = None  # of the one that counts
    attempt: str | None = None  # where it was in its download
    found: Attempt | None = None
    standing: Standing | None = None
    flags: dict[str, str] = field(default_factory=dict)  # code -> explanation
    scoring: Scoring = field(default_factory=Scoring)
    puzzles: list[SolvedPuzzle] = field(default_factory=list)
    project: ProjectResult | None = None
    answer_keys: dict[str, str] = field(default_factory=dict)  # under which each question's mark is kept
    remarks: list[Remark] = field(default_factory=list)
    to_read: list[str] = field(default_factory=list)  # answers that need a person
    to_review: list[str] = field(default_factory=list)  # those of them that have no mark yet
    replaced: dict[str, tuple[Answer, Mark]] = field(
        default_factory=dict
    )  # marked texts that were since changed
    undecided: list[str] = field(default_factory=list)  # the ids of the questions that the grade waits for
    members: dict[str, str] = field(default_factory=dict)  # names by participant id, from Moodle's worksheet
    penalties: list[Penalty] = field(default_factory=list)
    extra_points: float | None = None
    comment: str = ""

    def waits_for(self, question: Question) -> None:
        if question.answer is None:
            self.undecided.append(question.id)
            self.flags["needs_decision"] = f"{self.flags.get('needs_decision', '')} {question.text}".strip()

    def be_late(self, share: float, why: str) -> None:
        self.penalties.append(Penalty("spoznienie", "Spóźnienie", share, [why]))
        self.flags["late"] = f"{why}."

    @property
    def identity(self) -> Identity:
        return self.person.identity

    @property
    def work(self) -> Work | None:
        return self.found.work if self.found else None

    @property
    def signed(self) -> str:
        return each.signed if (each := self.found or self.standing) else ""

    @property
    def names(self) -> list[str]:
        """Of the people whose grade this is."""
        return (
            [self.signed] if self.identity.is_blind else list(self.members.values()) or [self.identity.name]
        )

    @property
    def scores(self) -> list[Score]:
        """Empty if the work could not be graded."""
        return self.standing.scores if self.standing else self.scoring.scores

    @property
    def answers(self) -> dict[str, Answer]:
        return self.work.answers if self.work else {}

    @property
    def failures(self) -> dict[str, list[CheckResult]]:
        return {
            f"R{number}": each.failures for number, each in (self.work.stages if self.work else {}).items()
        }

    @property
    def evidence(self) -> dict[str, str]:
        return {case_id: answer.verdict for case_id, answer in self.answers.items() if answer.verdict}

    @property
    def reviews(self) -> dict[str, Fields]:
        return {case_id: self.answers[case_id].texts for case_id in self.evidence}

    @property
    def max_points(self) -> float:
        return self.standing.max_points if self.standing else self.rubric.max_points

    @property
    def _scored(self) -> float:
        # Rounding must not cost the last 0,01.
        is_full = all(score.points == score.max_points for score in self.scores)
        return self.max_points if is_full else sum(score.points for score in self.scores)

    @property
    def changes(self) -> list[Score]:
        """What comes after the criteria, in order."""
        changes, total = [], self._scored
        if self.remarks:
            marked = round(sum(remark.change for remark in self.remarks), 2)
            changes.append(Score("oznaczenia", "Ocena prowadzącego", marked, 0, list(map(str, self.remarks))))
            total += marked
        for each in self.penalties:
            changes.append(Score(each.criterion, each.title, -round(total * each.share, 2), 0, each.reasons))
            total += changes[-1].points
        return changes

    @property
    def status(self) -> str:
        if not self.scores:
            return "ungraded" if self.extra_points is None else "graded"
        return "pending" if self.to_review or self.undecided else "graded"

    @property
    def automatic_points(self) -> float | None:
        """Those that needed no person, before any penalty for lateness."""
        total = self._scored if self.standing else self.scoring.automatic
        share = sum(each.share for each in self.penalties if each.criterion == "obowiazkowe")
        return round(total - round(total * share, 2), 2) if self.scores else None

    @property
    def points(self) -> float | None:
        if self.status != "graded":
            return None
        total = self._scored + sum(change.points for change in self.changes) if self.scores else 0
        return round(min(self.max_points, max(0, total)) + (self.extra_points or 0), 2)

    @property
    def school_grade(self) -> float | None:
        if (points := self.points) is None:
            return None
        if self.standing and self.standing.grade and points == self.standing.points:
            return self.standing.grade
        return self.rubric.grade_for(points / self.max_points)

    @property
    def all_comments(self) -> str:
        return " | ".join(filter(None, [*map(str, self.remarks), self.comment]))

    def as_json(self) -> Json:
        return {
            "student": self.identity.name,
            "status": self.status,
            "points": self.points,
            "max_points": self.max_points,
            "grade": self.school_grade,
            "flags": list(self.flags),
            "flag_details": self.flags,
            "key": self.identity.key,
            "moodle_id": self.identity.moodle_id,
            "members": list(self.members.values()),
            "name_in_submission": self.signed,
            "run_made_as": self.found.made_as if self.found else "",
            "attempt": self.attempt,
            "automatic_points": self.automatic_points,
            "extra_points": self.extra_points,
            "comment": self.comment,
            "scores": [vars(score) for score in self.scores],
            "changes": [vars(change) for change in self.changes],
            "waived": self.scoring.waived,
            "to_review": self.to_review,
            "undecided": self.undecided,
            "failed_checks": {
                stage: [check.name for check in checks] for stage, checks in self.failures.items()
            },
            "evidence": self.evidence,
            "project": self.project and self.project.as_json(),
        }
