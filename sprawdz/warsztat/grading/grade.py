"""One student's grade: which attempt counts, what it earns, and what the instructor should look at."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from docassist.errors import DocAssistError
from docassist.files import read_json
from docassist.shapes import Json
from warsztat.checks.report import CheckResult
from warsztat.grading.examination import Examination
from warsztat.grading.examiner import ending
from warsztat.grading.people import Attempt, Identity, Person, name_key
from warsztat.grading.rubric import Rubric, Score, Work
from warsztat.html import Html, render
from warsztat.loader import TEMPLATE_FILE
from warsztat.runs import reviews, store
from warsztat.runs.submission import Checklist, check_run
from warsztat.runs.summary import provenance, summary_row
from warsztat.runs.texts import LABELS, Fields
from warsztat.views.verdicts import verdict_chip

FLAG_NAMES = {
    "incomplete": "praca niekompletna",
    "several_attempts": "kilka prób",
    "identity_differs": "inne nazwisko w pracy",
    "same_name": "to samo nazwisko ma ktoś inny",
    "results_not_reproduced": "kod daje inne wyniki",
    "not_comparable": "wyniki nieporównywalne",
    "copied_text": "tekst wspólny z inną pracą",
    "code_does_not_load": "kod się nie wczytuje",
    "not_graded": "nie udało się ocenić",
    "adjusted": "korekta prowadzącego",
}


@dataclass
class Grade:
    identity: Identity
    max_points: float
    flags: dict[str, str] = field(default_factory=dict)  # code -> explanation
    signed: str = ""
    attempt: str | None = None
    scores: list[Score] = field(default_factory=list)  # empty if the work could not be graded
    failures: dict[str, list[CheckResult]] = field(default_factory=dict)  # by stage name
    evidence: dict[str, str] = field(default_factory=dict)
    reviews: dict[str, Fields] = field(default_factory=dict)
    details: Html | None = None  # rendered at once, so that a large class keeps no results in memory
    extra_points: float | None = None
    comment: str = ""

    @property
    def automatic_points(self) -> float | None:
        return round(sum(score.points for score in self.scores), 2) if self.scores else None

    @property
    def points(self) -> float | None:
        parts = [part for part in (self.automatic_points, self.extra_points) if part is not None]
        return round(sum(parts), 2) if parts else None

    def as_json(self) -> Json:
        return {
            "student": self.identity.name,
            "status": "ungraded" if self.points is None else "graded",
            "points": self.points,
            "max_points": self.max_points,
            "flags": list(self.flags),
            "flag_details": self.flags,
            "key": self.identity.key,
            "moodle_id": self.identity.moodle_id,
            "name_in_submission": self.signed,
            "attempt": self.attempt,
            "automatic_points": self.automatic_points,
            "extra_points": self.extra_points,
            "comment": self.comment,
            "scores": [vars(score) for score in self.scores],
            "failed_checks": {
                stage: [check.name for check in checks] for stage, checks in self.failures.items()
            },
            "evidence": self.evidence,
        }


@dataclass(frozen=True)
class _Opened:
    attempt: Attempt
    run: store.Run
    checklist: Checklist

    @property
    def rank(self) -> tuple[object, ...]:
        """Complete first; among those a checkpoint run before an extra one on a model; then the latest."""
        complete, manifest = self.checklist["complete"], self.run.manifest
        saved = [_time(_saved_at(self.run, name)) for name in (reviews.REVIEWS, reviews.REPORT)]
        effort = (bool(self.checklist["evidence"]), not self.run.problems)
        return (
            complete,
            effort,
            manifest.mode == "checkpoint",
            _time(manifest.started_at),
            max(saved),
            self.attempt.version,
        )


@dataclass(frozen=True)
class Marker:
    rubric: Rubric
    fingerprints: Mapping[str, str | None]
    chunks: Mapping[str, str]
    examine: Callable[[bytes, bool], Examination]

    def mark(self, person: Person) -> Grade:
        grade = Grade(person.identity, self.rubric.max_points)
        if person.has_namesake:
            grade.flags["same_name"] = (
                "Inna praca ma to samo nazwisko. Oceniono je osobno; sprawdź, czy to dwie osoby."
            )
        if not person.attempts:
            grade.flags["not_graded"] = " ".join(f"{each.path}: {each.cause}." for each in person.skipped)
            return grade
        try:
            self._mark_attempts(grade, person.attempts)
        except Exception as error:  # files of any shape arrive here, and one must not stop the class
            grade.scores = []
            expected = isinstance(error, DocAssistError)
            grade.flags["not_graded"] = (
                str(error) if expected else f"Błąd oceniania ({error!r}). Oceń tę pracę ręcznie."
            )
        return grade

    def _mark_attempts(self, grade: Grade, attempts: list[Attempt]) -> None:
        runs = [store.open_run(attempt.found.folder) for attempt in attempts]
        opened = [
            _Opened(attempt, run, check_run(run, self.chunks))
            for attempt, run in zip(attempts, runs, strict=True)
        ]
        chosen, *others = sorted(opened, key=lambda each: each.rank, reverse=True)
        run, checklist = chosen.run, chosen.checklist
        grade.attempt, grade.signed, grade.evidence = (
            chosen.attempt.path,
            chosen.attempt.signed,
            checklist["evidence"],
        )
        _flag_attempt(grade, chosen, others)
        if not (run.folder / store.CODE).is_file():
            raise DocAssistError(f"W pracy brakuje pliku {store.CODE}. Poproś o ponowne spakowanie próby.")

        code = (run.folder / store.CODE).read_bytes()
        obstacle = self._why_not_comparable(run.manifest)
        found = self.examine(code, obstacle is None)
        if error := found.load_error:
            if "ModuleNotFoundError" in error:
                raise DocAssistError(f"Kod wymaga pakietu, którego tu nie ma. {error}")
            grade.flags["code_does_not_load"] = error
        if obstacle:
            grade.flags["not_comparable"] = obstacle
        elif differing := [
            case for case, result in run.by_case.items() if (found.endings or {}).get(case) != ending(result)
        ]:
            grade.flags["results_not_reproduced"] = (
                f"Oddany kod nie daje oddanych wyników: {', '.join(differing)}."
            )

        report: Fields = {}
        with suppress(DocAssistError):
            grade.reviews = reviews.saved_reviews(run)
        with suppress(DocAssistError):
            report = reviews.saved_report(run)
        stages = found.stages
        grade.scores = self.rubric.score(Work(stages, run.problems, grade.reviews, grade.evidence, report))
        grade.failures = {
            f"R{number}": [each for each in checks if not each.passed] for number, checks in stages.items()
        }
        grade.details = _details(grade, chosen, others, report, code)

    def _why_not_comparable(self, manifest: store.Manifest) -> str | None:
        if manifest.mode != "checkpoint":
            return f"Próby w trybie {manifest.mode} się nie powtarza, więc wyników nie porównano."
        if manifest.settings.get("validation"):
            return "Próba miała włączoną walidację odpowiedzi, więc wyników nie porównano."
        if differing := [
            name for name, ours in self.fingerprints.items() if manifest.fingerprints.get(name) != ours
        ]:
            return f"Próba powstała w innej wersji warsztatu ({', '.join(differing)}), więc wyników nie porównano."
        return None


def _flag_attempt(grade: Grade, chosen: _Opened, others: list[_Opened]) -> None:
    complete = chosen.checklist["complete"]
    if not complete:
        grade.flags["incomplete"] = " ".join(chosen.checklist["problems"])
    if grade.signed and name_key(grade.signed) != name_key(grade.identity.name):
        grade.flags["identity_differs"] = f"Na platformie: {grade.identity.name}. W pracy: {grade.signed}."
    if rest := [each.attempt.path for each in others if _is_another(each, chosen)]:
        which = "najnowszą kompletną próbę" if complete else "najpełniejszą próbę"
        grade.flags["several_attempts"] = (
            f"Oceniono {which}: {chosen.attempt.path}. Pozostałe: {', '.join(rest)}."
        )


def _is_another(one: _Opened, chosen: _Opened) -> bool:
    """A run's folder and the ZIP made from it are one attempt."""
    return one.rank != chosen.rank or one.run.manifest.run_id != chosen.run.manifest.run_id


def _details(grade: Grade, chosen: _Opened, others: list[_Opened], report: Fields, code: bytes) -> Html:
    live = (
        each.run
        for each in others
        if each.run.manifest.mode in ("ollama", "openai") and _is_another(each, chosen)
    )
    extra = next(live, None)
    cases = [
        {
            "row": summary_row(result),
            "extra": summary_row(extra.by_case[case_id]) if extra and case_id in extra.by_case else None,
            "review": grade.reviews.get(case_id, {}),
            "verdict": verdict_chip(grade.evidence[case_id]) if case_id in grade.evidence else None,
            "advice": chosen.checklist["advice"].get(case_id),
        }
        for case_id, result in chosen.run.by_case.items()
    ]
    return render(
        "grading/details.html",
        cases=cases,
        origin=provenance(chosen.run.manifest.model),
        extra_origin=extra and provenance(extra.manifest.model),
        failures=grade.failures,
        report=report,
        labels=LABELS,
        code=_own_code(code),
    )


def _own_code(code: bytes) -> str:
    """The file without the blocks that are as shipped."""
    shipped, sent = (
        each.decode("utf-8-sig", "replace").replace("\r\n", "\n").split("\n\n\n")
        for each in (TEMPLATE_FILE.read_bytes(), code)
    )
    untouched = {block.strip() for block in shipped}
    return "\n\n\n".join(block.strip("\n") for block in sent if block.strip() not in untouched)


def _saved_at(run: store.Run, name: str) -> object:
    try:
        return read_json(run.folder / name).get("saved_at")
    except DocAssistError:
        return None


def _time(text: object) -> float:
    try:
        return datetime.fromisoformat(str(text)).timestamp()
    except (ValueError, OverflowError, OSError):
        return 0
