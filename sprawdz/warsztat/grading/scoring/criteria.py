"""Turning examined work into points by a rubric, with a reason for each loss."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from warsztat.checks.registry import checks_of
from warsztat.course.cases import REPORT_KEY, cases_of
from warsztat.course.description import ALL_REPORT_FIELDS, EXTRAS, MAIN_STAGE, REVIEW_FIELDS
from warsztat.course.diagnoses import model_reviews
from warsztat.grading.scoring.rubric import CRITERIA, Rubric
from warsztat.grading.store.facts import Score, Work
from warsztat.handin.answers import REASONING, Answer
from warsztat.runs.texts import unfinished

REPORT_QUESTIONS = {f"{REPORT_KEY}.{name}": name for name in ALL_REPORT_FIELDS}
_POINTER_SHARE = 1 / 3  # of a puzzle; the rest is for naming the part
_EVIDENCE_NAMES = {
    "contradicted": "dowód sprzeczny z wynikiem",
    "vague": "dowód zbyt ogólny",
    "beside": "dowód omija sedno",
    "prose": "dowód opisowy",
}
_UNWRITTEN = Answer({}, dict.fromkeys((*REASONING, *ALL_REPORT_FIELDS), "niewypełnione"))


@dataclass(frozen=True)
class Part:
    """One question's or one check's place in a criterion."""

    name: str
    weight: float
    credit: float  # from 0 to 1
    loss: str = ""  # why it is not 1


@dataclass
class Scoring:
    scores: list[Score] = field(default_factory=list)
    by_question: dict[str, tuple[float, float]] = field(default_factory=dict)  # points, and the most possible
    waived: list[str] = field(default_factory=list)  # criteria that the student's workbook did not have
    failed_mandatory: list[str] = field(default_factory=list)  # titles


def questions() -> list[str]:
    return [*cases_of(MAIN_STAGE), *REPORT_QUESTIONS]


def score_work(work: Work, rubric: Rubric) -> Scoring:
    failures = work.stages[MAIN_STAGE].failures
    failed = [each.title for each in failures if each.name in rubric.mandatory and not each.is_slip]
    parts = {name: _parts(name, work, rubric, is_sound=not failed) for name in rubric.points}
    scoring = Scoring(waived=[name for name in parts if not parts[name]], failed_mandatory=failed)
    # What a workbook never asked for is left out, and the rest grows to fill the scale.
    asked = sum(points for name, points in rubric.points.items() if parts[name])
    earned, possible = defaultdict[str, float](float), defaultdict[str, float](float)
    for name, points in rubric.points.items():
        most = points * rubric.max_points / asked if parts[name] else 0
        losses = defaultdict(list)
        for part in parts[name]:
            earned[part.name] += most * part.weight * part.credit
            possible[part.name] += most * part.weight
            if part.credit < 1:
                losses[part.loss].append(part.name)
        reasons = [f"{loss}: {', '.join(names)}" if any(names) else loss for loss, names in losses.items()]
        total = most * sum(part.weight * part.credit for part in parts[name])
        reasons = reasons if parts[name] else ["tego zadania nie było w tej wersji warsztatu"]
        scoring.scores.append(Score(name, CRITERIA[name], round(total, 2), round(most, 2), reasons))
    scoring.by_question = {name: (earned[name], possible[name]) for name in questions()}
    return scoring


def _parts(criterion: str, work: Work, rubric: Rubric, *, is_sound: bool) -> list[Part]:
    cases = {case: work.answers.get(case, _UNWRITTEN) for case in cases_of(MAIN_STAGE)}
    match criterion:
        case "proba":
            return [Part("", 1, not work.run_problems, " ".join(work.run_problems))]
        case "oceny":
            names = REVIEW_FIELDS if rubric.version == 1 else REASONING
            weight = 1 / (len(cases) * len(names))
            return [
                _written(case, answer, name, weight, rubric)
                for case, answer in cases.items()
                for name in names
            ]
        case "dowody":
            return [_evidence(case, answer, 1 / len(cases), rubric) for case, answer in cases.items()]
        case "raport":
            return [
                _written(key, work.answers.get(key, _UNWRITTEN), name, 1 / len(REPORT_QUESTIONS), rubric)
                for key, name in REPORT_QUESTIONS.items()
            ]
        case "diagnozy":
            return _diagnoses(work, cases, is_sound=is_sound)
        case "zagadki":
            return _puzzles(work)
    number = int(criterion.removeprefix("r"))
    return _stage(number, work, is_void=number == MAIN_STAGE and not is_sound)


def _stage(number: int, work: Work, *, is_void: bool) -> list[Part]:
    if is_void:
        return [Part("", 1, 0, "niezaliczone sprawdzenie obowiązkowe")]
    outcome, weight = work.stages.get(number), 1 / len(checks_of(number))
    passed, failures = (outcome.passed, outcome.failures) if outcome else (0, [])
    parts = [
        Part("", passed * weight, 1),
        *(Part("", weight, 0, f"niezaliczone: {each.title}") for each in failures),
    ]
    ready = len(checks_of(number)) - passed - len(failures)
    why = "nie napisano" if number in EXTRAS else "gotowa wersja zamiast własnego kodu"
    return [*parts, Part("", ready * weight, not ready, why)]


def _written(question: str, answer: Answer, name: str, weight: float, rubric: Rubric) -> Part:
    if rubric.version == 1:
        fault = "".join(unfinished(answer.texts, [name]))
    else:
        fault = f"{name} ({answer.faults[name]})" if name in answer.faults else ""
    return Part(question, weight, not fault, fault)


def _evidence(case: str, answer: Answer, weight: float, rubric: Rubric) -> Part:
    kind = answer.evidence
    if not kind or unfinished(answer.texts, ["dowod"]):
        return Part(case, weight, 0, "brak dowodu")
    if rubric.version == 1 and kind != "contradicted":  # it asks for something true and nothing false
        kind = "confirmed" if answer.has_true_piece else "vague"
    elif rubric.version > 1 and answer.faults.keys() >= set(REASONING):
        return Part(case, weight, 0, "dowód bez obserwacji i wniosku, które by coś mówiły")
    return Part(case, weight, rubric.evidence_weights[kind], _EVIDENCE_NAMES.get(kind, "dowód potwierdzony"))


def _balanced(expected: Mapping[str, str]) -> dict[str, float]:
    """Each kind of right answer weighs the same, so giving the commonest one everywhere earns little."""
    counts = Counter(expected.values())
    return {name: 1 / (len(counts) * counts[kind]) for name, kind in expected.items()}


def _diagnoses(work: Work, cases: Mapping[str, Answer], *, is_sound: bool) -> list[Part]:
    expected = {case: review.diagnoza[0] for case, review in model_reviews().items() if case in cases}
    # A result with no model review is for the instructor. Until then, the puzzles say best what it deserves.
    likely = sum(part.weight * part.credit for part in _puzzles(work)) if work.puzzles is not None else 1
    parts = []
    for case, weight in _balanced(expected if work.asks_diagnoses else {}).items():
        answer = cases[case]
        if not answer.diagnosis:
            parts.append(Part(case, weight, 0, "brak diagnozy"))
        elif answer.is_diagnosis_right is None:
            parts.append(
                Part(case, weight, round(likely, 6) * is_sound, "wynik inny niż wzorcowy, punkty wstępne")
            )
        else:
            parts.append(Part(case, weight, answer.is_diagnosis_right, "zła diagnoza"))
    return parts


def _puzzles(work: Work) -> list[Part]:
    if not work.puzzles:
        return [] if work.puzzles is None else [Part("", 1, 0, "nie rozwiązano żadnej zagadki")]
    solved = {f"nr {number}": each for number, each in enumerate(work.puzzles, 1)}
    weights = _balanced({name: each.expected for name, each in solved.items()})
    parts = []
    for name, each in solved.items():
        if each.given == each.expected:
            credit = 1 if each.is_pointer_right else 1 - _POINTER_SHARE
            parts.append(Part(name, weights[name], credit, "wskazanie nie dowodzi diagnozy"))
        else:
            parts.append(Part(name, weights[name], 0, "zła diagnoza" if each.given else "brak diagnozy"))
    return parts
