"""The rubric: reading it, and turning what was found into points with a reason for each loss."""

import re
import tomllib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from docassist import paths
from docassist.errors import DocAssistError
from docassist.files import check_version, read_text
from docassist.polish.letters import fold
from docassist.shapes import Json
from warsztat.checks.registry import checks_of
from warsztat.checks.report import CheckResult
from warsztat.course.cases import cases_of
from warsztat.course.description import ALL_REPORT_FIELDS, MAIN_STAGE, REVIEW_FIELDS, STAGES
from warsztat.handin.submission import VERDICT_NAMES
from warsztat.runs.texts import Fields, unfinished
from warsztat.tables.sheets import parse_number

DEFAULT_RUBRIC = paths.DATA / "rubryka.toml"
CRITERIA = {
    **{f"r{number}": f"Etap {stage.name}" for number, stage in STAGES.items()},
    "proba": "Próba",
    "oceny": "Oceny wyników",
    "dowody": "Dowody",
    "raport": "Raport",
}
_VERDICTS = {"potwierdzony": "confirmed", "ogolny": "vague", "sprzeczny": "contradicted"}
_DEFAULT_WEIGHTS = {"potwierdzony": 1.0, "ogolny": 0.25, "sprzeczny": 0.0}

Share = tuple[float, list[str]]  # from 0 to 1, and why it is not 1


@dataclass(frozen=True)
class Work:
    """What the rubric looks at."""

    stages: dict[int, list[CheckResult]]
    run_problems: list[str]
    reviews: dict[str, Fields]
    evidence: dict[str, str]
    report: Fields


@dataclass(frozen=True)
class Score:
    criterion: str
    title: str
    points: float
    max_points: float
    reasons: list[str]


@dataclass(frozen=True)
class Rubric:
    points: dict[str, float]
    evidence_weights: dict[str, float]

    @property
    def max_points(self) -> float:
        return round(sum(self.points.values()), 2)

    def score(self, work: Work) -> list[Score]:
        shares: dict[str, Share] = {f"r{number}": _stage_share(number, work) for number in STAGES}
        shares["proba"] = (0 if work.run_problems else 1, work.run_problems)
        cases = cases_of(MAIN_STAGE)
        gaps = {case: unfinished(work.reviews.get(case, {}), REVIEW_FIELDS) for case in cases}
        missing = [f"{case}: {', '.join(fields)}" for case, fields in gaps.items() if fields]
        shares["oceny"] = (1 - sum(map(len, gaps.values())) / (len(cases) * len(REVIEW_FIELDS)), missing)
        shares["dowody"] = self._evidence_share(work)
        left = unfinished(work.report, ALL_REPORT_FIELDS)
        shares["raport"] = (1 - len(left) / len(ALL_REPORT_FIELDS), left)
        return [
            Score(name, CRITERIA[name], round(points * shares[name][0], 2), points, shares[name][1])
            for name, points in self.points.items()
        ]

    def _evidence_share(self, work: Work) -> Share:
        total, weak = 0.0, defaultdict(list)
        for case in (cases := cases_of(MAIN_STAGE)):
            if case not in work.evidence or unfinished(work.reviews.get(case, {}), ["dowod"]):
                weak["brak dowodu"].append(case)
                continue
            total += (weight := self.evidence_weights[work.evidence[case]])
            if weight < 1:
                weak[f"dowód {VERDICT_NAMES[work.evidence[case]]}"].append(case)
        return total / len(cases), [f"{fault}: {', '.join(where)}" for fault, where in weak.items()]


def _stage_share(number: int, work: Work) -> Share:
    results, count = work.stages.get(number, []), len(checks_of(number))
    reasons = [f"niezaliczone: {result.title}" for result in results if not result.passed]
    if len(results) < count:
        reasons.append("gotowa wersja zamiast własnego kodu")
    return sum(result.passed for result in results) / count, reasons


def read_rubric(path: Path) -> Rubric:
    text = read_text(path, 1_000_000)
    try:
        content = {fold(key): value for key, value in tomllib.loads(text).items()}
    except tomllib.TOMLDecodeError as error:
        where = f", wiersz {line[1]}" if (line := re.search(r"line (\d+)", str(error))) else ""
        raise DocAssistError(
            f"{path.name}{where}: to nie jest poprawny zapis TOML. Pisz „nazwa = liczba”, każdą nazwę raz i bez "
            "polskich znaków, w ułamkach używaj kropki, a komentarz zaczynaj od #."
        ) from None
    check_version(content.pop("format_version", 1), path)
    if unknown := content.keys() - {"punkty", "dowody"}:
        raise DocAssistError(
            f"{path.name}: nieznany wpis {min(unknown)}. Rubryka ma sekcje [punkty] i [dowody]."
        )
    points = _numbers(path, content, "punkty", list(CRITERIA), 1000)
    if not any(points.values()):
        raise DocAssistError(f"{path.name}: sekcja [punkty] nie daje żadnych punktów. Wpisz np. r6 = 10.")
    weights = _DEFAULT_WEIGHTS | _numbers(path, content, "dowody", list(_VERDICTS), 1)
    return Rubric(
        {name: value for name, value in points.items() if value},
        {_VERDICTS[name]: weight for name, weight in weights.items()},
    )


def _numbers(path: Path, content: Json, section: str, allowed: list[str], highest: int) -> dict[str, float]:
    entries = content.get(section, {})
    if not isinstance(entries, dict):
        raise DocAssistError(f"{path.name}: {section} ma być sekcją. Dodaj nad punktacją wiersz [punkty].")
    numbers = {}
    for key, value in entries.items():
        if fold(key) not in allowed or fold(key) in numbers:
            raise DocAssistError(
                f"{path.name}: nieznana lub powtórzona nazwa „{key}” w [{section}]. Dostępne: {', '.join(allowed)}."
            )
        number = parse_number(str(value))
        if number is None or not 0 <= number <= highest:
            raise DocAssistError(f"{path.name}: {key} = {value}. Wpisz liczbę od 0 do {highest}.")
        numbers[fold(key)] = number
    return numbers
