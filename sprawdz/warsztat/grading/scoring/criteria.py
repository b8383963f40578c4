"""Turning examined work into points by a rubric, with a reason for each loss. Prose earns points only from a person."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from warsztat.course.description import EXTRAS, MAIN_STAGE
from warsztat.course.puzzles import families
from warsztat.grading.scoring.project import ProjectResult
from warsztat.grading.stages import PROJECT
from warsztat.grading.store.facts import Score, SetTasks, SolvedPuzzle, Work, Worth
from warsztat.grading.store.rubric import CRITERIA, ProjectRules, Rubric
from warsztat.handin.answers import REASONING, Answer
from warsztat.runs.texts import unfinished
from warsztat.tables.sheets import polish_number

_POINTER_SHARE = 1 / 3  # of a puzzle; the rest is for naming the part
_EVIDENCE_LOSSES = {
    "confirmed": "dowód potwierdzony",
    "contradicted": "dowód sprzeczny z wynikiem",
    "beside": "dowód omija sedno",
    "vague": "w dowodzie nie ma niczego, co da się sprawdzić",
    "": "brak dowodu",
}
_UNWRITTEN = Answer({})


@dataclass(frozen=True)
class Part:
    """One question's or one check's place in a criterion."""

    name: str
    weight: float
    credit: float  # from 0 to 1
    loss: str = ""  # why it is not 1
    needs_reading: bool = False  # its credit counts once a person has marked the answer


@dataclass
class Scoring:
    scores: list[Score] = field(default_factory=list)
    automatic: float = 0
    by_question: dict[str, Worth] = field(default_factory=dict)
    waived: list[str] = field(default_factory=list)  # criteria that this student was not set
    failed_mandatory: list[str] = field(default_factory=list)  # titles


@dataclass(frozen=True)
class Scorer:
    rubric: Rubric
    tasks: SetTasks

    def score(
        self,
        work: Work,
        puzzles: list[SolvedPuzzle],
        project: ProjectResult | None,
        waived: Collection[str],
        marked: Collection[str],
    ) -> Scoring:
        rubric, failures = self.rubric, work.stages[MAIN_STAGE].failures
        failed = [each.title for each in failures if each.name in rubric.mandatory and not each.is_slip]
        parts = {
            name: [] if name in waived else self._parts(name, work, puzzles, project, is_sound=not failed)
            for name in rubric.points
        }
        scoring = Scoring(waived=[name for name in parts if not parts[name]], failed_mandatory=failed)
        scoring.by_question = {name: Worth() for name in self.tasks.questions}
        # What was not set is left out, and the rest grows to fill the scale.
        asked = sum(points for name, points in rubric.points.items() if parts[name])
        for name, points in rubric.points.items():
            most = points * rubric.max_points / asked if parts[name] else 0
            scoring.scores.append(_add_up(name, most, parts[name], marked, scoring))
        return scoring

    def _parts(
        self,
        criterion: str,
        work: Work,
        puzzles: list[SolvedPuzzle],
        project: ProjectResult | None,
        *,
        is_sound: bool,
    ) -> list[Part]:
        answers = {name: work.answers.get(name, _UNWRITTEN) for name in self.tasks.questions}
        cases, read = self.tasks.cases, self.rubric.to_read(self.tasks)
        match criterion:
            case "proba":
                return [Part("", 1, not work.run_problems, " ".join(work.run_problems))]
            case "oceny":
                return _prose([(case, name) for case in read if case in cases for name in REASONING], answers)
            case "raport":
                return _prose([(key, key.partition(".")[2]) for key in read if key not in cases], answers)
            case "dowody":
                return [self._evidence(case, answers[case], 1 / len(cases)) for case in cases]
            case "diagnozy":
                weights = _balanced(self.tasks.diagnoses).items()
                return [
                    _diagnosis(case, answers[case], weight, is_sound=is_sound) for case, weight in weights
                ]
            case "zagadki":
                return _puzzles(puzzles)
        if criterion == PROJECT:
            return _project(project, self.rubric.project)
        if (number := int(criterion.removeprefix("r"))) == MAIN_STAGE and not is_sound:
            return [Part("", 1, 0, "niezaliczone sprawdzenie obowiązkowe")]
        return _stage(number, work, self.tasks.checks.get(number, 1))

    def _evidence(self, case: str, answer: Answer, weight: float) -> Part:
        credit = self.rubric.evidence_weights.get(answer.evidence, 0)
        return Part(case, weight, credit, _EVIDENCE_LOSSES[answer.evidence])


def _add_up(
    criterion: str, most: float, parts: list[Part], marked: Collection[str], scoring: Scoring
) -> Score:
    total, automatic, losses = 0.0, 0.0, defaultdict(list)
    for part in parts:
        points, worth = most * part.weight * part.credit, scoring.by_question.get(part.name, Worth())
        worth.most += most * part.weight
        worth.proposed += points
        if not part.needs_reading:
            worth.automatic += points
            automatic += points
        if part.needs_reading and part.credit and part.name not in marked:
            losses["czeka na ocenę prowadzącego"].append(part.name)
            continue
        total += points
        if part.credit < 1:
            losses[part.loss].append(part.name)
    scoring.automatic += round(automatic, 2)
    reasons = [
        f"{loss}: {', '.join(dict.fromkeys(names))}" if any(names) else loss for loss, names in losses.items()
    ]
    if not parts:
        reasons = [
            "prowadzący pominął to kryterium"
            if criterion == PROJECT
            else "tego zadania nie było w tej wersji warsztatu"
        ]
    return Score(criterion, CRITERIA[criterion], round(total, 2), round(most, 2), reasons)


def _stage(number: int, work: Work, checks: int) -> list[Part]:
    outcome = work.stages.get(number)
    passed, failures = (outcome.passed, outcome.failures) if outcome else (0, [])
    checks = max(checks, passed + len(failures))
    ready = checks - passed - len(failures)
    why = "nie napisano" if number in EXTRAS else "gotowa wersja zamiast własnego kodu"
    return [
        Part("", passed / checks, 1),
        *(Part("", 1 / checks, 0, f"niezaliczone: {each.title}") for each in failures),
        Part("", ready / checks, not ready, why),
    ]


def _project(result: ProjectResult | None, rules: ProjectRules) -> list[Part]:
    if not result or result.percent is None:
        return []
    reached, whose = rules.reached(result.percent), "" if result.is_measured else " według prowadzącego"
    loss = f"poprawne odpowiedzi{whose}: {polish_number(result.percent)}%"
    loss += "".join(f", następny próg: {polish_number(each)}%" for each in rules.thresholds[reached:][:1])
    if result.question and result.question.answer is None:
        return [Part("", 1, 0, "czeka na decyzję prowadzącego")]
    return [Part("", 1, reached / len(rules.thresholds), loss)]


def _prose(fields: list[tuple[str, str]], answers: Mapping[str, Answer]) -> list[Part]:
    left = [(question, "".join(unfinished(answers[question].texts, [name]))) for question, name in fields]
    return [Part(question, 1 / len(left), not fault, fault, needs_reading=True) for question, fault in left]


def _balanced(expected: Mapping[str, str]) -> dict[str, float]:
    """Each kind of right answer weighs the same, so giving the commonest one everywhere earns little."""
    counts = Counter(expected.values())
    return {name: 1 / (len(counts) * counts[kind]) for name, kind in expected.items()}


def _diagnosis(case: str, answer: Answer, weight: float, *, is_sound: bool) -> Part:
    if not answer.diagnosis:
        return Part(case, weight, 0, "brak diagnozy")
    if answer.is_diagnosis_right is None:  # no model review fits this result
        return Part(case, weight, is_sound, "wynik niesprawnego kodu", needs_reading=True)
    return Part(case, weight, answer.is_diagnosis_right, "zła diagnoza")


def _puzzles(puzzles: list[SolvedPuzzle]) -> list[Part]:
    if not any(each.given for each in puzzles):
        return [Part("", 1, 0, "nie rozwiązano żadnej z zadanych zagadek")]
    solved = {f"nr {number}": each for number, each in enumerate(puzzles, 1)}
    family = families(each.accepted for each in puzzles)  # one guess can fit all of a family, and no more
    weights = _balanced({name: family[each.expected] for name, each in solved.items()})
    parts = []
    for name, each in solved.items():
        if each.is_right:
            credit = 1 if each.is_pointer_right else 1 - _POINTER_SHARE
            parts.append(Part(name, weights[name], credit, "wskazanie nie dowodzi diagnozy"))
        else:
            parts.append(Part(name, weights[name], 0, "zła diagnoza" if each.given else "brak diagnozy"))
    return parts
