"""The stages and the fields that a student fills in, from dane/kurs.toml."""

from typing import ClassVar

from pydantic import Field

from docassist.errors import SettingsError
from warsztat import paths
from warsztat.course.files import CourseError, CourseFile, Entry

COURSE_FILE = CourseFile(paths.DATA / "kurs.toml")
MAIN_PLACE, EXTRAS_PLACE = "kod/moj_m5.py", "kod/moje_dodatki.py"
_HANDBOOK_REVIEW = ["obserwacja", "dowod", "wniosek"]


class Exercise(Entry):
    """A stage as the checker sees it. An extra stage is no more than this."""

    place: ClassVar[str] = EXTRAS_PLACE  # of its functions

    number: int = Field(ge=1)
    title: str
    notebook: str
    functions: list[str] = Field(min_length=1)

    @property
    def name(self) -> str:
        return f"R{self.number}"


class Stage(Exercise):
    """A part of the assistant, which has scenarios too."""

    place: ClassVar[str] = MAIN_PLACE

    flow: str  # how its scenarios drive a turn: a name from `runs.flows`, or module:function
    validate_answers: bool = False


class TextField(Entry):
    name: str = Field(pattern=r"^\w+$")
    label: str
    prompt: str
    required: bool = True


class ProjectData(Entry):
    """What R11 uses until a student brings their own. Paths count from dane/."""

    documents: str
    questions: str = ""


class Course(Entry):
    start: str
    main_stage: int  # the one that is handed in, and the one with no ready version
    bursztyn: bool  # whether the documents and scenarios in dane/ are the shipped ones
    stages: list[Stage]
    extras: list[Exercise] = Field(default_factory=list)
    project: ProjectData | None = None
    review: list[TextField]
    report: list[TextField] = Field(min_length=1)


def _read_course() -> Course:
    file, course = COURSE_FILE, COURSE_FILE.read(Course)
    numbers = [stage.number for stage in course.stages]
    problems = file.repeats("stages", "number", numbers)
    problems += [
        file.problem(f"numer {extra.number} ma już inny etap. Zmień jeden z nich.", "extras", index, "number")
        for index, extra in enumerate(course.extras)
        if extra.number in (*numbers, *(each.number for each in course.extras[:index]))
    ]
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
EXTRAS = {extra.number: extra for extra in COURSE.extras}
EXERCISES: dict[int, Exercise] = {**STAGES, **EXTRAS}
MAIN_STAGE = COURSE.main_stage

FIELDS = {field.name: field for field in COURSE.review + COURSE.report}
LABELS = {name: field.label for name, field in FIELDS.items()}
REVIEW_FIELDS = tuple(field.name for field in COURSE.review)
ALL_REPORT_FIELDS = tuple(field.name for field in COURSE.report)
REPORT_FIELDS = tuple(field.name for field in COURSE.report if field.required)
OPTIONAL_REPORT_FIELDS = tuple(field.name for field in COURSE.report if not field.required)


def find_exercise(name: int | str) -> Exercise:
    """Takes 6, "6", "R6" or "r6"."""
    number = str(name).strip().upper().removeprefix("R")
    if not number.isdecimal() or int(number) not in EXERCISES:
        known = ", ".join(each.name for each in EXERCISES.values())
        raise SettingsError(f"Nie ma etapu „{name}”. Wybierz jeden z: {known}.")
    return EXERCISES[int(number)]


def find_stage(name: int | str) -> Stage:
    if not isinstance(found := find_exercise(name), Stage):
        raise SettingsError(f"Etap {found.name} nie ma scenariuszy. Otwórz notatnik {found.notebook}.")
    return found


def exercise_of(function: str) -> Exercise:
    for exercise in EXERCISES.values():
        if function in exercise.functions:
            return exercise
    known = ", ".join(name for exercise in EXERCISES.values() for name in exercise.functions)
    raise SettingsError(f"Nie ma ćwiczenia „{function}”. Podpowiedzi są do funkcji: {known}.")
