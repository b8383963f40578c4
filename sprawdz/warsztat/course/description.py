"""The stages and the fields that a student fills in, from dane/kurs.toml."""

from pydantic import Field

from docassist import paths
from docassist.errors import SettingsError
from warsztat.course.files import CourseError, CourseFile, Entry

COURSE_FILE = CourseFile(paths.DATA / "kurs.toml")
_HANDBOOK_REVIEW = ["obserwacja", "dowod", "wniosek"]


class Stage(Entry):
    number: int = Field(ge=1)
    title: str
    notebook: str
    functions: list[str] = Field(min_length=1)
    flow: str  # how its scenarios drive a turn: a name from `runs.flows`, or module:function
    validate_answers: bool = False

    @property
    def name(self) -> str:
        return f"R{self.number}"


class TextField(Entry):
    name: str = Field(pattern=r"^\w+$")
    label: str
    prompt: str
    required: bool = True  # for saving; the rubric counts them all


class Course(Entry):
    start: str
    main_stage: int  # the one that is handed in, and the one with no ready version
    bursztyn: bool  # whether copies get the lessons about the shipped documents
    stages: list[Stage]
    review: list[TextField]
    report: list[TextField] = Field(min_length=1)


def _read_course() -> Course:
    file, course = COURSE_FILE, COURSE_FILE.read(Course)
    numbers = [stage.number for stage in course.stages]
    problems = file.repeats("stages", "number", numbers)
    problems += file.repeats("report", "name", [field.name for field in course.report])
    if course.main_stage not in numbers:
        problems.append(file.problem(f"nie ma etapu o numerze {course.main_stage}.", "main_stage"))
    if [field.name for field in course.review] != _HANDBOOK_REVIEW:
        problems.append(file.problem(f"ocena musi mieć pola: {', '.join(_HANDBOOK_REVIEW)}.", "review"))
    if problems:
        raise CourseError(problems)
    return course


COURSE = _read_course()
STAGES = {stage.number: stage for stage in COURSE.stages}
MAIN_STAGE = COURSE.main_stage

FIELDS = {field.name: field for field in COURSE.review + COURSE.report}
LABELS = {name: field.label for name, field in FIELDS.items()}
REVIEW_FIELDS = tuple(field.name for field in COURSE.review)
ALL_REPORT_FIELDS = tuple(field.name for field in COURSE.report)
REPORT_FIELDS = tuple(field.name for field in COURSE.report if field.required)
OPTIONAL_REPORT_FIELDS = tuple(field.name for field in COURSE.report if not field.required)


def find_stage(name: int | str) -> Stage:
    """Takes 6, "6", "R6" or "r6"."""
    number = str(name).strip().upper().removeprefix("R")
    if not number.isdecimal() or int(number) not in STAGES:
        raise SettingsError(
            f"Nie ma etapu „{name}”. Wybierz jeden z: {', '.join(stage.name for stage in STAGES.values())}."
        )
    return STAGES[int(number)]
