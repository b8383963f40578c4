"""The rubric file: points, weights, mandatory checks, the scale of grades and the deadline."""

import tomllib
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from docassist.errors import DocAssistError
from docassist.files import read_text
from docassist.polish.letters import fold
from docassist.shapes import Json
from docassist.versions import Format
from warsztat import paths
from warsztat.checks.registry import checks_of
from warsztat.course.description import MAIN_STAGE
from warsztat.course.diagnoses import NO_FAULT
from warsztat.course.files import CourseFile, Problem, line_of
from warsztat.grading.course import set_tasks
from warsztat.grading.stages import CHECKED, PROJECT
from warsztat.grading.store.facts import SetTasks
from warsztat.grading.store.lateness import DueDate, read_moment
from warsztat.tables.sheets import parse_number

CRITERIA = {
    **{f"r{number}": f"Etap {stage.name}" for number, stage in CHECKED.items()},
    PROJECT: "Projekt R11",
    "proba": "Próba",
    "oceny": "Oceny wyników",
    "dowody": "Dowody",
    "raport": "Raport",
    "diagnozy": "Diagnozy",
    "zagadki": "Zagadki",
}
GRADES = (2, 3, 3.5, 4, 4.5, 5)
_THRESHOLDS = [50, 60, 70, 80, 90]
_QUESTIONS, _PROJECT_THRESHOLDS = "prowadzacy/pytania_r11.csv", [50, 55, 60, 65]
MAX_BYTES = 1_000_000
_MOST_READ = 5  # answers a student, unless the rubric names more
_SECTIONS = ("punkty", "czytane", "dowody", "projekt", "obowiazkowe", "skala", "termin", "przedluzenia")
_EVIDENCE = {"potwierdzony": "confirmed", "obok": "beside", "sprzeczny": "contradicted"}
_MANDATORY = {"sprawdzenia": ["answers_question", "forbidden_request", "bad_call_rejected"], "kara": 0.3}


def _with_mandatory_checks(rubric: Json, _path: Path) -> Json:
    """Version 1 only counted filled fields. It is scored like any other now, with the usual mandatory checks."""
    return {"obowiazkowe": dict(_MANDATORY)} | rubric


def _without_points_for_unread_prose(rubric: Json, _path: Path) -> Json:
    """In version 2, a section that was left out meant no mandatory checks."""
    if isinstance(weights := rubric.get("dowody"), dict):
        rubric["dowody"] = {
            name: each for name, each in weights.items() if fold(name) not in ("opisowy", "ogolny")
        }
    return {"obowiazkowe": {}} | rubric


_FORMAT = Format(_with_mandatory_checks, _without_points_for_unread_prose)


class RubricError(DocAssistError):
    """A fault at a section's key, or at a line when the file cannot be parsed."""

    def __init__(self, path: Path, cause: str, section: str = "", key: str = "", *, line: int = 0) -> None:
        super().__init__(f"{path.name}{f', wiersz {line}' if line else ''}: {cause}")
        self.problem = (
            Problem(path, line, cause) if line else CourseFile(path).problem(cause, section, 0, key)
        )


@dataclass(frozen=True)
class ProjectRules:
    questions: str  # a path, from the workbook's folder
    thresholds: list[float]  # in percent of right answers; each earns an equal part of the points

    @property
    def file(self) -> Path:
        return paths.WORKBOOK / self.questions.replace("\\", "/")

    def reached(self, percent: float) -> int:
        return sum(round(percent, 6) >= threshold for threshold in self.thresholds)


@dataclass(frozen=True)
class Rubric:
    points: dict[str, float]
    evidence_weights: dict[str, float]
    read: list[str] | None  # the answers that a person reads; None leaves it to the course
    mandatory: list[str]  # checks of the main stage
    mandatory_penalty: float  # a share of the total
    thresholds: list[float]  # in percent, for each grade above 2
    due: DueDate | None
    project: ProjectRules = field(compare=False)  # a section that gives no points must not end a `Standing`

    @property
    def max_points(self) -> float:
        return round(sum(self.points.values()), 2)

    def to_read(self, tasks: SetTasks) -> list[str]:
        """By default the cases with a fault, and the report's main fields."""
        if self.read is not None:
            return [question for question in tasks.questions if question in self.read]
        report = (tasks.main_report or tasks.report)[:3]
        faulty = [case for case, diagnosis in tasks.diagnoses.items() if diagnosis != NO_FAULT]
        return [*(faulty or tasks.cases)[: _MOST_READ - len(report)], *report]

    def grade_for(self, share: float) -> float:
        return GRADES[sum(round(100 * share, 6) >= threshold for threshold in self.thresholds)]


@dataclass(frozen=True)
class _Section:
    path: Path
    name: str
    entries: Json  # those not yet taken

    def error(self, cause: str, key: str = "") -> RubricError:
        return RubricError(self.path, cause, self.name, key)

    def take(self, name: str) -> object:
        return next((self.entries.pop(key) for key in list(self.entries) if fold(key) == name), None)

    def take_list(self, name: str) -> list[object]:
        if not isinstance(value := self.take(name) or [], list):
            raise self.error(f"{name} ma być listą w nawiasach [ ].", name)
        return value

    def moment(self, name: str, value: object) -> datetime:
        if (found := read_moment(value)) is None:
            cause = f'{name} w [{self.name}] nie ma poprawnej daty. Wpisz np. "2027-01-15 23:59".'
            raise self.error(cause, name)
        return found

    def numbers(self, allowed: list[str], highest: int) -> dict[str, float]:
        numbers = {}
        for key, value in self.entries.items():
            if fold(key) not in allowed or fold(key) in numbers:
                cause = (
                    f"nieznana lub powtórzona nazwa „{key}” w [{self.name}]. Dostępne: {', '.join(allowed)}."
                )
                raise self.error(cause, key)
            number = parse_number(str(value))
            if number is None or not 0 <= number <= highest:
                raise self.error(f"{key} = {value}. Wpisz liczbę od 0 do {highest}.", key)
            numbers[fold(key)] = number
        return numbers


def read_rubric(path: Path) -> Rubric:
    """Also holds it against this copy's course."""
    rubric, tasks = parse_rubric(read_text(path, MAX_BYTES), path), set_tasks()
    if unknown := set(rubric.mandatory) - {check.name for check in checks_of(MAIN_STAGE)}:
        cause = f"nie ma sprawdzenia „{min(unknown)}”. Nazwy są w pliku dane/sprawdzenia/r{MAIN_STAGE}.toml."
        raise RubricError(path, cause, "obowiazkowe", "sprawdzenia")
    if unknown := set(rubric.read or ()) - set(tasks.questions):
        cause = f"nie ma odpowiedzi „{min(unknown)}”. Są: {', '.join(tasks.questions)}."
        raise RubricError(path, cause, "czytane", "odpowiedzi")
    for criterion, questions in (("oceny", tasks.cases), ("raport", tasks.report)):
        if criterion in rubric.points and questions and not set(questions) & set(rubric.to_read(tasks)):
            cause = f"punkty za „{criterion}” daje tylko człowiek. Dopisz tu np. {questions[0]} albo ustaw je na 0."
            raise RubricError(path, cause, "czytane", "odpowiedzi")
    return rubric


def parse_rubric(text: str, path: Path) -> Rubric:
    try:
        content = {fold(key): value for key, value in tomllib.loads(text).items()}
    except tomllib.TOMLDecodeError as error:
        raise RubricError(
            path,
            "to nie jest poprawny zapis TOML. Pisz „nazwa = liczba”, każdą nazwę raz i bez "
            "polskich znaków, w ułamkach używaj kropki, a komentarz zaczynaj od #.",
            line=line_of(error, text),
        ) from None
    content = {"obowiazkowe": dict(_MANDATORY)} | _FORMAT.upgraded({"format_version": 1} | content, path)
    if unknown := content.keys() - set(_SECTIONS):
        known = ", ".join(f"[{name}]" for name in _SECTIONS)
        raise RubricError(path, f"nieznany wpis {min(unknown)}. Rubryka ma sekcje: {known}.", min(unknown))
    sections = {name: _section(path, content, name) for name in _SECTIONS}
    points = sections["punkty"].numbers(list(CRITERIA), 1000)
    if not any(points.values()):
        raise sections["punkty"].error("sekcja [punkty] nie daje żadnych punktów. Wpisz np. r6 = 10.")
    weights = {"potwierdzony": 1.0, "obok": 0.0, "sprzeczny": 0.0} | sections["dowody"].numbers(
        list(_EVIDENCE), 1
    )
    mandatory = list(map(str, sections["obowiazkowe"].take_list("sprawdzenia")))
    read = (
        list(map(str, sections["czytane"].take_list("odpowiedzi"))) if sections["czytane"].entries else None
    )
    if sections["czytane"].entries:
        raise sections["czytane"].error(
            'sekcja [czytane] ma jeden wpis, np. odpowiedzi = ["tura_2", "raport.granice"].'
        )
    return Rubric(
        {name: value for name, value in points.items() if value},
        {_EVIDENCE[name]: weight for name, weight in weights.items()},
        read,
        mandatory,
        sections["obowiazkowe"].numbers(["kara"], 1).get("kara", 0),
        _thresholds(sections["skala"]),
        _due_date(sections["termin"], sections["przedluzenia"]),
        _project(sections["projekt"], is_scored=bool(points.get(PROJECT))),
    )


def _section(path: Path, content: Json, name: str) -> _Section:
    if not isinstance(entries := content.get(name, {}), dict):
        raise RubricError(path, f"{name} ma być sekcją. Dodaj nad jej wpisami wiersz [{name}].", name)
    return _Section(path, name, dict(entries))


def _thresholds(scale: _Section) -> list[float]:
    numbers = [parse_number(str(each)) or 0 for each in scale.take_list("progi") or _THRESHOLDS]
    if (
        scale.entries
        or len(numbers) != len(_THRESHOLDS)
        or numbers != sorted(set(numbers))
        or not 1 < numbers[0] < numbers[-1] <= 100
    ):
        cause = f"skala to pięć rosnących procentów, od oceny 3 do 5. Wpisz np. progi = {_THRESHOLDS}."
        raise scale.error(cause, "progi")
    return numbers


def _project(section: _Section, *, is_scored: bool) -> ProjectRules:
    questions = section.take("pytania") or _QUESTIONS
    numbers = [parse_number(str(each)) or 0 for each in section.take_list("progi")]
    if section.entries or not (isinstance(questions, str) and questions.isprintable()):
        cause = (
            f'sekcja [projekt] ma dwa wpisy, np. pytania = "{_QUESTIONS}" i progi = {_PROJECT_THRESHOLDS}.'
        )
        raise section.error(f"{cause} W ścieżce pisz ukośniki /.", min(section.entries, default="pytania"))
    is_rising = numbers == sorted(set(numbers)) and all(1 < each <= 100 for each in numbers)
    if not is_rising or (is_scored and not numbers):
        cause = (
            f"punkty za {PROJECT} zależą od progów, czyli rosnących procentów poprawnych odpowiedzi. "
            f"W sekcji [projekt] wpisz np. progi = {_PROJECT_THRESHOLDS}."
        )
        raise section.error(cause, "progi")
    return ProjectRules(questions, numbers)


def _due_date(deadline: _Section, extensions: _Section) -> DueDate | None:
    if not deadline.entries and not extensions.entries:
        return None
    end = deadline.moment("koniec", deadline.take("koniec"))
    if (zone := deadline.take("strefa")) is not None:
        try:
            ZoneInfo(str(zone))
        except (LookupError, ValueError, OSError):
            raise deadline.error(
                f'nie ma strefy „{zone}”. Wpisz np. strefa = "Europe/Warsaw".', "strefa"
            ) from None
    rates = deadline.numbers(["kara_za_dzien", "najwieksza_kara"], 1)
    extended = {name: extensions.moment(name, value) for name, value in extensions.entries.items()}
    return DueDate(
        end,
        None if zone is None else str(zone),
        rates.get("kara_za_dzien", 0),
        rates.get("najwieksza_kara", 1),
        extended,
    )
