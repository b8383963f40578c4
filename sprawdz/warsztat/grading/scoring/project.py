"""The project's result for one person: the share that was measured, or the instructor's word where it is in doubt."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from docassist.shapes import Json
from warsztat.grading.scoring.questions import Question, Questions
from warsztat.grading.store.facts import Measured, ProjectSet
from warsztat.grading.store.rubric import ProjectRules
from warsztat.tables.sheets import parse_number, polish_number

_KIND, _MEASURED, _WAIVE = "projekt", "pomiar", "pomin"


@dataclass(frozen=True)
class ProjectResult:
    percent: float | None  # None if it is left out of the scale
    measured: Measured | None
    is_measured: bool  # whether `percent` is that of `measured`, and beyond doubt
    question: Question | None = None

    @property
    def causes(self) -> list[tuple[str, int]]:
        return Counter(filter(None, self.measured.causes if self.measured else [])).most_common()

    def as_json(self) -> Json:
        """`cases`, `right` and `causes` are as in `m5 zmierz`."""
        causes = self.measured.causes if self.measured else []
        is_open = self.question and self.question.answer is None
        return {
            "percent": None if is_open or self.percent is None else round(self.percent, 2),
            "cases": len(causes),
            "right": causes.count(""),
            "causes": dict(self.causes),
        }


def percent_right(causes: list[str]) -> float:
    return 100 * causes.count("") / len(causes)


def _percent(answer: str) -> float | None:
    """With its sign, so that points or a share of 1 are never taken for it."""
    number = parse_number(answer[:-1]) if answer.endswith("%") else None
    return number if number is not None and 0 <= number <= 100 else None


def warnings_about(project: ProjectSet, rules: ProjectRules) -> list[str]:
    refusals = 100 * sum(each.expect == "refuse" for each in project.questions) / len(project.questions)
    too_many = (
        f"W pliku {project.file_name} odmowy to {polish_number(refusals)}% pytań, więc punkty za projekt dostanie "
        "też asystent, który zawsze odmawia. Podnieś progi albo dopisz pytania z odpowiedzią."
    )
    return project.warnings + [too_many] * bool(rules.reached(refusals))


@dataclass(frozen=True)
class ProjectScorer:
    project: ProjectSet
    measured: Mapping[str, Measured]  # by work
    questions: Questions

    def result(self, work: str, whose: str | None = None) -> ProjectResult:
        """Only given a name does it put a doubt to the instructor."""
        found = self.measured.get(work)
        found = found if found and found.basis == self.project.stock.basis else None
        percent = percent_right(found.causes) if found else 0
        if found and not found.doubts:
            return ProjectResult(percent, found, is_measured=True)
        if found:
            why = f"jest niepewny: {' Ponadto '.join(found.doubts)}"
            choices = {_MEASURED: f"uznaj ten pomiar: {polish_number(percent)}% poprawnych odpowiedzi"}
        else:
            why = "nie jest znany, bo w bazie nie ma kodu tej pracy. Wskaż ją ponownie w poleceniu ocen."
            choices = {}
        choices |= {"0%": "zero punktów za projekt", _WAIVE: "pomiń projekt; reszta kryteriów wypełni skalę"}
        questions = self.questions if whose is not None else Questions(self.questions.decisions)
        question = questions.ask(
            _KIND,
            f"{work} {self.project.content}",
            f"Wynik projektu ({whose}) {why} Możesz też podać własny odsetek poprawnych odpowiedzi, np. 62%.",
            choices,
            _MEASURED if found else None,
            also=lambda answer: _percent(answer) is not None,
        )
        if question.answer is None or question.answer == _MEASURED:
            return ProjectResult(percent, found, question.answer == _MEASURED, question)
        return ProjectResult(_percent(question.answer), found, False, question)
