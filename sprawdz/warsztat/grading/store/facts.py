"""The facts that a class keeps. Grades are a function of these alone."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from warsztat.checks.report import CheckResult
from warsztat.course.cases import REPORT_KEY
from warsztat.course.description import LABELS
from warsztat.course.puzzles import Assignment, Solution
from warsztat.handin.answers import Answer
from warsztat.measuring.questions import Question

Origin = Literal["moodle", "teams", "signature", "file"]
RELEASED_UPLOAD = "released"  # stands for the digest of a work that an earlier release examined


@dataclass(frozen=True)
class Identity:
    """Who sent something, as far as one download tells."""

    key: str  # stable between gradings, so marks and corrections find their student again
    name: str
    origin: Origin
    moodle_id: str | None = None  # a participant's or a group's; Moodle's default group has none
    is_blind: bool = False  # Moodle hides names in blind marking
    team: str = ""  # where an older Moodle gave each member a copy of the group's folder


@dataclass(frozen=True)
class SetTasks:
    """What the instructor's course sets."""

    cases: list[str]
    report: list[str]  # questions, as raport.FIELD
    main_report: list[str]
    diagnoses: dict[str, str]  # the best one, for each case with a model review
    checks: dict[int, int]  # how many each stage has

    @property
    def questions(self) -> list[str]:
        return [*self.cases, *self.report]


@dataclass(frozen=True)
class BankKey:
    solutions: list[Solution]
    mixes: list[list[int]]  # one of which every draw holds
    is_public: bool


@dataclass(frozen=True)
class StageOutcome:
    passed: int  # checks, by the student's own code
    failures: list[CheckResult]


@dataclass(frozen=True)
class SolvedPuzzle:
    expected: str
    given: str
    is_pointer_right: bool
    also: list[str] = field(default_factory=list)  # as good as the expected one

    @property
    def accepted(self) -> list[str]:
        return [self.expected, *self.also]

    @property
    def is_right(self) -> bool:
        return self.given in self.accepted


@dataclass(frozen=True)
class Work:
    """What the rubric looks at."""

    stages: dict[int, StageOutcome]
    run_problems: list[str]
    answers: dict[str, Answer]  # by question: a case id, or raport.FIELD
    results: dict[str, dict[str, str]]  # in brief, by case id
    puzzles: Assignment | None  # as the student's manifest has it
    solved: list[tuple[str, str]]  # the diagnosis and the pointer given for each of those
    functions: dict[str, str]  # the source of those of the optional stages that the student wrote
    marked_puzzles: list[SolvedPuzzle] | None = None  # in place of `solved`, where only the outcome was kept


@dataclass
class Attempt:
    """One version of a student's work, however often it was sent."""

    signed: str
    made_as: str  # the name under which the run was made
    run_id: str
    workbook_id: str
    flags: dict[str, str] = field(default_factory=dict)  # code -> explanation
    work: Work | None = None  # None if it was not, or could not be, examined
    examined_by: str = ""  # a digest of the grader; empty if examining it again could end otherwise


@dataclass(frozen=True)
class Code:
    """A work's files, with their bytes as Latin-1. Kept so that new questions can be played without the download."""

    main: str
    extras: str | None = None
    further: dict[str, str] = field(default_factory=dict)


@dataclass
class Measured:
    """One work's assistant on a `ProjectSet`."""

    basis: str  # a digest of the set's content and of the grader
    causes: list[str] = field(default_factory=list)  # by question; empty for a right answer
    length: int = 0  # of a right answer, on average, as far as it is read
    notes: list[str] = field(default_factory=list)  # for the student
    # These can hold a hidden question, so they are for the instructor alone.
    doubts: list[str] = field(default_factory=list)
    first_crash: str = ""


@dataclass
class ProjectSet:
    """The instructor's hidden questions, in the order in which they are played."""

    file_name: str
    content: str  # a digest of them and of the documents
    questions: list[Question]
    warnings: list[str]
    # The reference solution, with no project. Another measurement counts only if it has the same basis.
    stock: Measured = field(default_factory=lambda: Measured(""))


@dataclass(frozen=True)
class Arrival:
    attempt: str
    path: str
    rank: list[float]  # the highest counts; its first number says whether the hand-in is complete
    sent_at: float  # by the student's clock

    @property
    def work(self) -> str:
        """The same for one work, whoever sent it."""
        digest = self.attempt.rpartition("/")[2]
        return self.attempt if digest == RELEASED_UPLOAD else digest


@dataclass
class Upload:
    """All that one sender had in a download."""

    sender: str
    source: str  # the download's name
    gradings: list[int]  # those that saw it
    arrivals: list[Arrival]
    unreadable: list[str]


@dataclass(frozen=True)
class UploadTime:
    """A worksheet's word on a participant's latest upload."""

    grading: int
    participant: str
    moment: datetime  # without a zone, as Moodle writes it


@dataclass(frozen=True)
class GivenFile:
    """An instructor's file as it was when they gave it."""

    name: str
    content: str  # its bytes, as Latin-1
    columns: dict[str, str] = field(default_factory=dict)  # headings that the instructor named
    encoding: str | None = None


@dataclass(frozen=True)
class GivenRubric:
    name: str
    text: str
    path: str = ""  # only to say that the file has changed since
    is_partial: bool = False  # made from the points of a migrated class whose rubric was gone


@dataclass(frozen=True)
class Correction:
    points: float | None
    comment: str
    # Typed for a work that could not be graded, so never added to a later one. None before any work was shown.
    is_whole_grade: bool | None


@dataclass(frozen=True)
class Score:
    criterion: str
    title: str
    points: float
    max_points: float
    reasons: list[str]


@dataclass
class Worth:
    """Of one answer."""

    automatic: float = 0
    proposed: float = 0  # if a person accepts it
    most: float = 0


@dataclass(frozen=True)
class Penalty:
    criterion: str
    title: str
    share: float  # of all that stands before it
    reasons: list[str]


@dataclass(frozen=True)
class CountedMark:
    state: str  # of the mark when it was counted
    change: float


@dataclass(frozen=True)
class Standing:
    """Points given by an earlier release. They hold until the student hands in again, or the rubric changes."""

    scores: list[Score]
    penalties: list[Penalty]
    marks: dict[str, CountedMark]  # by question
    worth: dict[str, Worth]  # by question
    points: float
    max_points: float
    grade: float | None
    flags: dict[str, str]
    signed: str
    path: str
    failed_checks: list[str]  # of the main stage
    is_work_known: bool  # whether the release kept when the student packed it
    sent_until: float  # work sent later, by the student's clock, is a new hand-in
    rubric_points: dict[str, float]
    rubric_text: str | None  # None if its file was gone


@dataclass(frozen=True)
class Reported:
    """A person's grade as the files last showed it, and digests of what it rested on."""

    name: str
    status: str
    points: float | None
    grade: float | None
    has_scores: bool
    basis: dict[str, str]


def question_title(question: str) -> str:
    name = question.removeprefix(f"{REPORT_KEY}.")
    return question if name == question else LABELS.get(name, name)
