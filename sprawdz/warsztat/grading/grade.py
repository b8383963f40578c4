"""One student's grade: their findings, scored by a rubric. Scoring runs no student code."""

from dataclasses import dataclass, field

from docassist.shapes import Json
from warsztat.checks.report import CheckResult
from warsztat.grading.findings import Findings
from warsztat.grading.people import Identity
from warsztat.grading.rubric import Rubric, Score
from warsztat.runs.texts import Fields

FLAG_NAMES = {
    "incomplete": "praca niekompletna",
    "several_attempts": "kilka prób",
    "unreadable_attempt": "inna próba nieczytelna",
    "identity_differs": "inne nazwisko w pracy",
    "same_name": "to samo nazwisko ma ktoś inny",
    "results_not_reproduced": "kod daje inne wyniki",
    "not_comparable": "wyniki nieporównywalne",
    "copied_text": "tekst wspólny z inną pracą",
    "code_does_not_load": "kod się nie wczytuje",
    "not_graded": "nie udało się ocenić",
    "adjusted": "korekta prowadzącego",
}


@dataclass
class Grade:
    identity: Identity
    max_points: float
    flags: dict[str, str] = field(default_factory=dict)  # code -> explanation
    signed: str = ""
    attempt: str | None = None
    scores: list[Score] = field(default_factory=list)  # empty if the work could not be graded
    failures: dict[str, list[CheckResult]] = field(default_factory=dict)  # by stage name
    evidence: dict[str, str] = field(default_factory=dict)
    reviews: dict[str, Fields] = field(default_factory=dict)
    report: Fields = field(default_factory=dict)
    details: Json | None = None
    extra_points: float | None = None
    comment: str = ""

    @property
    def automatic_points(self) -> float | None:
        return round(sum(score.points for score in self.scores), 2) if self.scores else None

    @property
    def points(self) -> float | None:
        parts = [part for part in (self.automatic_points, self.extra_points) if part is not None]
        return round(sum(parts), 2) if parts else None

    def as_json(self) -> Json:
        return {
            "student": self.identity.name,
            "status": "ungraded" if self.points is None else "graded",
            "points": self.points,
            "max_points": self.max_points,
            "flags": list(self.flags),
            "flag_details": self.flags,
            "key": self.identity.key,
            "moodle_id": self.identity.moodle_id,
            "name_in_submission": self.signed,
            "attempt": self.attempt,
            "automatic_points": self.automatic_points,
            "extra_points": self.extra_points,
            "comment": self.comment,
            "scores": [vars(score) for score in self.scores],
            "failed_checks": {
                stage: [check.name for check in checks] for stage, checks in self.failures.items()
            },
            "evidence": self.evidence,
        }


def score(found: Findings, rubric: Rubric) -> Grade:
    grade = Grade(found.identity, rubric.max_points, dict(found.flags), found.signed, found.attempt)
    if work := found.work:
        grade.scores = rubric.score(work)
        grade.failures = {
            f"R{n}": [each for each in checks if not each.passed] for n, checks in work.stages.items()
        }
        grade.evidence, grade.reviews, grade.report = work.evidence, work.reviews, work.report
        grade.details = found.details
    return grade
