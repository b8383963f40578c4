"""Marking one student: what their attempt earns, and what the instructor should look at."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from docassist.errors import DocAssistError
from warsztat.grading.attempts import OpenedAttempt, is_another
from warsztat.grading.details import render_details
from warsztat.grading.examination import Examination
from warsztat.grading.examiner import ending
from warsztat.grading.grade import Grade
from warsztat.grading.people import Attempt, Person, name_key
from warsztat.grading.rubric import Rubric, Work
from warsztat.runs import reviews, store
from warsztat.runs.submission import check_run
from warsztat.runs.texts import Fields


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
                "Inną pracę podpisano tym samym nazwiskiem. Oceniono je osobno; sprawdź, czy to dwie osoby."
            )
        if not person.attempts:
            grade.flags["not_graded"] = " ".join(f"{each.path}: {each.cause}." for each in person.skipped)
            return grade
        if unreadable := [f"{each.path}: {each.cause}." for each in person.skipped if each.is_attempt]:
            grade.flags["unreadable_attempt"] = f"Nie oceniono: {' '.join(unreadable)}"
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
            OpenedAttempt(attempt, run, check_run(run, self.chunks))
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
        if need := found.missing_from_surroundings:
            raise DocAssistError(
                f"Kod potrzebuje pakietu lub pliku spoza oddanej pracy. Oceń go ręcznie. {need}"
            )
        if error := found.load_error:
            grade.flags["code_does_not_load"] = error
        if found.scenarios_timed_out:
            obstacle = "Powtórzenie scenariuszy trwało zbyt długo, więc wyników nie porównano."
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
        grade.details = render_details(grade, chosen, others, report, code)

    def _why_not_comparable(self, manifest: store.Manifest) -> str | None:
        if manifest.mode != "checkpoint":
            return f"Próby w trybie {manifest.mode} nie da się odtworzyć, więc wyników nie porównano."
        if manifest.settings.get("validation"):
            return "Próba miała włączoną walidację odpowiedzi, więc wyników nie porównano."
        if differing := [
            name for name, ours in self.fingerprints.items() if manifest.fingerprints.get(name) != ours
        ]:
            return f"Próba powstała w innej wersji warsztatu ({', '.join(differing)}), więc wyników nie porównano."
        return None


def _flag_attempt(grade: Grade, chosen: OpenedAttempt, others: list[OpenedAttempt]) -> None:
    complete = chosen.checklist["complete"]
    if not complete:
        grade.flags["incomplete"] = " ".join(chosen.checklist["problems"])
    if grade.signed and name_key(grade.signed) != name_key(grade.identity.name):
        grade.flags["identity_differs"] = f"Na platformie: {grade.identity.name}. W pracy: {grade.signed}."
    if rest := [each.attempt.path for each in others if is_another(each, chosen)]:
        which = "najnowszą kompletną próbę" if complete else "najpełniejszą próbę"
        grade.flags["several_attempts"] = (
            f"Oceniono {which}: {chosen.attempt.path}. Pozostałe: {', '.join(rest)}."
        )
