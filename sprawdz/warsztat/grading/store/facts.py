"""What examining a submission finds. It is stored, so scoring it again runs no student code."""

from dataclasses import dataclass, field

from warsztat.checks.report import CheckResult
from warsztat.grading.intake.people import Identity
from warsztat.handin.answers import Answer


@dataclass(frozen=True)
class Score:
    criterion: str
    title: str
    points: float
    max_points: float
    reasons: list[str]


@dataclass(frozen=True)
class StageOutcome:
    passed: int  # checks, by the student's own code
    failures: list[CheckResult]


@dataclass(frozen=True)
class SolvedPuzzle:
    expected: str
    given: str
    is_pointer_right: bool


@dataclass(frozen=True)
class Work:
    """What the rubric looks at."""

    stages: dict[int, StageOutcome]
    run_problems: list[str]
    answers: dict[str, Answer]  # by question: a case id, or raport.FIELD
    results: dict[str, dict[str, str]]  # in brief, by case id
    asks_diagnoses: bool
    puzzles: list[SolvedPuzzle] | None  # None if the workbook had none; empty if none was tried


@dataclass
class Origin:
    """Where the graded attempt came from."""

    source: str = ""  # the name of the download
    digest: str = ""  # of the files and of the grader; empty if examining them again could end otherwise
    rank: list[float] = field(default_factory=list)
    run_id: str = ""
    workbook_id: str = ""
    puzzles: str = ""
    made_as: str = ""  # the name under which the run was made
    sent_at: float = 0  # by the student's clock
    is_from_lms: bool = False


@dataclass
class Findings:
    identity: Identity
    origin: Origin = field(default_factory=Origin)
    flags: dict[str, str] = field(default_factory=dict)  # code -> explanation
    signed: str = ""
    attempt: str | None = None
    work: Work | None = None  # None if it could not be examined
    details: str = ""  # HTML
    # Those of the optional stages that the student wrote.
    functions: dict[str, str] = field(default_factory=dict)
    timed_out: bool = False
    # From release 1.0, which stored no examination.
    released_scores: list[Score] = field(default_factory=list)
