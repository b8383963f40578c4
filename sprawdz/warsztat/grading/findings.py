"""Examining one student's submission: what is true of it, before any points."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from docassist import paths
from docassist.errors import DocAssistError
from docassist.files import text_digest
from docassist.models.checkpoint import read_checkpoint
from docassist.shapes import Json
from warsztat.grading.attempts import OpenedAttempt, is_another
from warsztat.grading.details import describe_work
from warsztat.grading.examination import Examination
from warsztat.grading.examiner import ending
from warsztat.grading.people import Attempt, Identity, Person, name_key
from warsztat.grading.rubric import Work
from warsztat.handin import reviews
from warsztat.handin.submission import check_run
from warsztat.runs import store
from warsztat.runs.texts import Fields


@dataclass
class Findings:
    identity: Identity
    flags: dict[str, str] = field(default_factory=dict)  # code -> explanation
    signed: str = ""
    attempt: str | None = None
    work: Work | None = None  # None if it could not be examined
    details: Json | None = None  # the little that the pages show, so that a large class keeps no results


@dataclass(frozen=True)
class KnownCheckpoint:
    file_name: str
    created_at: str
    fingerprint: str


def known_checkpoints() -> list[KnownCheckpoint]:
    """The default one first."""
    known = []
    for path in dict.fromkeys([paths.default_checkpoint(), *sorted(paths.CHECKPOINTS.glob("*.json"))]):
        with suppress(DocAssistError):
            known.append(
                KnownCheckpoint(path.name, read_checkpoint(path).created_at, text_digest(path.read_bytes()))
            )
    return known


@dataclass(frozen=True)
class Inspector:
    fingerprints: Mapping[str, str | None]
    checkpoints: list[KnownCheckpoint]
    examine_code: Callable[[bytes, str | None], Examination]

    def examine(self, person: Person) -> Findings:
        found = Findings(person.identity)
        if person.has_namesake:
            found.flags["same_name"] = (
                "Inną pracę podpisano tym samym nazwiskiem. Oceniono je osobno; sprawdź, czy to dwie osoby."
            )
        if not person.attempts:
            found.flags["not_graded"] = " ".join(f"{each.path}: {each.cause}." for each in person.skipped)
            return found
        if unreadable := [f"{each.path}: {each.cause}." for each in person.skipped if each.is_attempt]:
            found.flags["unreadable_attempt"] = f"Nie oceniono: {' '.join(unreadable)}"
        try:
            self._examine_attempts(found, person.attempts)
        except DocAssistError as error:
            found.flags["not_graded"] = str(error)
        except Exception as error:  # files of any shape arrive here, and one must not stop the class
            found.flags["not_graded"] = f"Błąd oceniania ({error!r}). Oceń tę pracę ręcznie."
        return found

    def _examine_attempts(self, found: Findings, attempts: list[Attempt]) -> None:
        runs = [store.open_run(attempt.found.folder) for attempt in attempts]
        opened = [
            OpenedAttempt(attempt, run, check_run(run)) for attempt, run in zip(attempts, runs, strict=True)
        ]
        chosen, *others = sorted(opened, key=lambda each: each.rank, reverse=True)
        run = chosen.run
        found.attempt, found.signed = chosen.attempt.path, chosen.attempt.signed
        _flag_attempt(found, chosen, others)
        if not (run.folder / store.CODE).is_file():
            raise DocAssistError(f"W pracy brakuje pliku {store.CODE}. Poproś o ponowne spakowanie próby.")

        code, checkpoint = (run.folder / store.CODE).read_bytes(), self._checkpoint_for(run.manifest)
        examination = self.examine_code(code, checkpoint.file_name if checkpoint else None)
        if need := examination.missing_from_surroundings:
            raise DocAssistError(
                f"Kod potrzebuje pakietu lub pliku spoza oddanej pracy. Oceń go ręcznie. {need}"
            )
        if error := examination.load_error:
            found.flags["code_does_not_load"] = error
        found.flags |= self._compare(run, examination, checkpoint)

        texts: dict[str, Fields] = {}
        report: Fields = {}
        with suppress(DocAssistError):
            texts = reviews.saved_reviews(run)
        with suppress(DocAssistError):
            report = reviews.saved_report(run)
        found.details = describe_work(chosen, others, code)
        found.work = Work(examination.stages, run.problems, texts, chosen.checklist["evidence"], report)

    def _checkpoint_for(self, manifest: store.Manifest) -> KnownCheckpoint | None:
        """A checkpoint keeps its date when it is refreshed for new prompts, so an older run finds it too."""
        if manifest.mode != "checkpoint" or manifest.settings.get("validation") or not self.checkpoints:
            return None
        same = (each for each in self.checkpoints if each.created_at == manifest.model.get("created_at"))
        return next(same, self.checkpoints[0])

    def _compare(
        self, run: store.Run, rerun: Examination, checkpoint: KnownCheckpoint | None
    ) -> dict[str, str]:
        """Behaviour decides. Fingerprints only say whether a difference can be held against the student."""
        if checkpoint is None:
            how = (
                "z walidacją odpowiedzi"
                if run.manifest.mode == "checkpoint"
                else f"w trybie {run.manifest.mode}"
            )
            return {"not_comparable": f"Próby {how} nie da się odtworzyć, więc wyników nie porównano."}
        if rerun.scenarios_timed_out:
            return {
                "not_comparable": "Powtórzenie scenariuszy trwało zbyt długo, więc wyników nie porównano."
            }
        endings = rerun.endings or {}
        differing = ", ".join(
            case for case, result in run.by_case.items() if endings.get(case) != ending(result)
        )
        if not differing:
            return {}
        ours = {**self.fingerprints, "checkpoint": checkpoint.fingerprint}
        if changed := ", ".join(name for name in ours if run.manifest.fingerprints.get(name) != ours[name]):
            cause = f"ale próba powstała w innej wersji warsztatu ({changed})"
            return {"not_comparable": f"Powtórzenie dało inne wyniki ({differing}), {cause}."}
        return {"results_not_reproduced": f"Oddany kod nie daje oddanych wyników: {differing}."}


def _flag_attempt(found: Findings, chosen: OpenedAttempt, others: list[OpenedAttempt]) -> None:
    complete = chosen.checklist["complete"]
    if not complete:
        found.flags["incomplete"] = " ".join(chosen.checklist["problems"])
    if found.signed and name_key(found.signed) != name_key(found.identity.name):
        found.flags["identity_differs"] = f"Na platformie: {found.identity.name}. W pracy: {found.signed}."
    if rest := [each.attempt.path for each in others if is_another(each, chosen)]:
        which = "najnowszą kompletną próbę" if complete else "najpełniejszą próbę"
        found.flags["several_attempts"] = (
            f"Oceniono {which}: {chosen.attempt.path}. Pozostałe: {', '.join(rest)}."
        )
