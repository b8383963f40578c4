"""The scenario cases of each stage, from dane/scenariusze.toml."""

from functools import cache
from pathlib import Path

from pydantic import Field

from docassist.polish.letters import fold
from docassist.shapes import Json
from warsztat.course.description import STAGES
from warsztat.course.files import CourseError, CourseFile, Entry
from warsztat.course.lessons import data_folder

REPORT_KEY = "raport"  # a draft keeps the report beside the cases, under this name


class Case(Entry):
    id: str = Field(pattern=r"^\w+$")
    message: str
    conversation: str | None = None  # cases that name the same one share a state
    commands: list[str] = Field(default_factory=list)  # typed before the message
    options: Json = Field(default_factory=dict)
    focus: list[str] = Field(default_factory=list)
    look_at: str = ""

    def missed_by(self, evidence: str) -> bool:
        """True evidence can still be beside the point of its case."""
        return bool(self.focus) and not any(fold(word) in fold(evidence) for word in self.focus)


def cases_path() -> Path:
    return data_folder() / "scenariusze.toml"


def cases_of(stage: int) -> dict[str, Case]:
    return _all_cases(cases_path()).get(f"r{stage}", {})


@cache
def _all_cases(path: Path) -> dict[str, dict[str, Case]]:
    file = CourseFile(path)
    tables = file.read(dict[str, list[Case]])
    known, problems = [f"r{number}" for number in STAGES], []
    for name, cases in tables.items():
        ids = [case.id for case in cases]
        problems += file.repeats(name, "id", ids)
        if name not in known:
            problems.append(file.problem(f"nie ma etapu {name}. Są: {', '.join(known)}.", name))
        if REPORT_KEY in ids:
            problems.append(
                file.problem("ta nazwa jest zajęta. Wybierz inną.", name, ids.index(REPORT_KEY), "id")
            )
    if problems:
        raise CourseError(problems)
    return {name: {case.id: case for case in cases} for name, cases in tables.items()}
