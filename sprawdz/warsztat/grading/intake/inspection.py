"""Examining one student's submission: what is true of it, before any points."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from docassist.errors import DocAssistError
from docassist.files import text_digest
from docassist.models.checkpoint import read_checkpoint
from warsztat import paths
from warsztat.course.description import EXERCISES, MAIN_STAGE
from warsztat.course.puzzles import PUZZLES_EACH
from warsztat.grading.intake.attempts import OpenedAttempt, is_another
from warsztat.grading.intake.details import brief_results, render_details
from warsztat.grading.intake.people import Attempt, Person, name_key, shown_name
from warsztat.grading.isolation.inside import LOAD, ending
from warsztat.grading.isolation.reports import Examination
from warsztat.grading.keys import read_key
from warsztat.grading.scoring.similar_code import functions_in
from warsztat.grading.store.facts import Findings, SolvedPuzzle, StageOutcome, Work
from warsztat.handin.submission import Submission, read_submission
from warsztat.runs import store
from warsztat.runs.texts import DIAGNOSIS, POINTER, is_same_person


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
    examine_code: Callable[..., Examination]  # `supervision.examine` with a sandbox

    def examine(self, person: Person) -> Findings:
        found = Findings(person.identity)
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
        opened = [
            OpenedAttempt(each, read_submission(store.open_run(each.found.folder))) for each in attempts
        ]
        chosen, *others = sorted(opened, key=lambda each: each.rank, reverse=True)
        run = chosen.run
        _describe_attempt(found, chosen, others)
        if not (run.folder / store.CODE).is_file():
            raise DocAssistError(f"W pracy brakuje pliku {store.CODE}. Poproś o ponowne spakowanie próby.")
        puzzles = _mark_puzzles(chosen.saved)

        code, checkpoint = (run.folder / store.CODE).read_bytes(), self._checkpoint_for(run.manifest)
        examination = self.examine_code(code, scenarios=checkpoint.file_name if checkpoint else None)
        found.timed_out = examination.timed_out
        if need := examination.missing_from_surroundings(
            ran_at_home=not run.problems, passed_at_home=bool(run.manifest.check_passed)
        ):
            raise DocAssistError(
                "Kod potrzebuje czegoś z komputera studenta (pakietu, pliku, zmiennej środowiskowej albo hasła). "
                f"Oceń go ręcznie. {need}"
            )
        if crash := examination.crash(LOAD):
            found.flags["code_does_not_load"] = str(crash)
        found.flags |= self._compare(run, examination, checkpoint)

        files = [(code, examination), *self._examine_extras(found, run)]
        stages = {}
        for source, examined in files:
            for number, checks in examined.stages.items():
                failures = [each for each in checks if not each.passed]
                stages[number] = StageOutcome(len(checks) - len(failures), failures)
            own = [name for n in examined.stages if n != MAIN_STAGE for name in EXERCISES[n].functions]
            found.functions |= functions_in(source, own)
        found.details = render_details(chosen, others, [source for source, _ in files], stages)
        answers = chosen.saved.answers
        found.work = Work(
            stages, run.problems, answers, brief_results(run), run.manifest.asks_diagnoses, puzzles
        )

    def _examine_extras(self, found: Findings, run: store.Run) -> list[tuple[bytes, Examination]]:
        """Apart from the main file, so that nothing in it can cost the main stage a point."""
        if not (path := run.folder / store.EXTRAS_CODE).is_file():
            return []
        examination = self.examine_code(code := path.read_bytes(), is_extras=True)
        found.timed_out |= examination.timed_out
        if crash := examination.crash(LOAD):
            found.flags["extras_do_not_load"] = f"Plik {store.EXTRAS_CODE}: {crash}"
        return [(code, examination)]

    def _checkpoint_for(self, manifest: store.Manifest) -> KnownCheckpoint | None:
        """A checkpoint keeps its date when it is refreshed for new prompts, so an older run finds it too."""
        has_extras = manifest.settings.get("validation") or manifest.settings.get("semantic")
        if manifest.mode != "checkpoint" or has_extras or not self.checkpoints:
            return None
        same = (each for each in self.checkpoints if each.created_at == manifest.model.get("created_at"))
        return next(same, self.checkpoints[0])

    def _compare(
        self, run: store.Run, rerun: Examination, checkpoint: KnownCheckpoint | None
    ) -> dict[str, str]:
        """Behaviour decides. Fingerprints only say whether a difference can be held against the student."""
        if checkpoint is None:
            how = (
                "z walidacją odpowiedzi lub semantyką"
                if run.manifest.mode == "checkpoint"
                else f"w trybie {run.manifest.mode}"
            )
            return {"not_comparable": f"Próby {how} nie da się odtworzyć, więc wyników nie porównano."}
        if rerun.scenarios_timed_out:
            return {
                "not_comparable": "Powtórzenie scenariuszy trwało zbyt długo, więc wyników nie porównano."
            }
        endings = rerun.endings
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


def _mark_puzzles(saved: Submission) -> list[SolvedPuzzle] | None:
    if (given := saved.run.manifest.puzzles) is None:
        return None
    if not any(answer[DIAGNOSIS] for answer in saved.puzzles.values()):
        return []
    key = dict(enumerate(read_key(given.bank).solutions))
    if len(key.keys() & given.numbers) != PUZZLES_EACH or len(given.numbers) != PUZZLES_EACH:
        raise DocAssistError("Lista zagadek w manifeście została zmieniona. Oceń tę pracę ręcznie.")
    return [
        SolvedPuzzle(
            key[number].diagnosis,
            answer[DIAGNOSIS],
            answer[POINTER].lower() in map(str.lower, key[number].pointers),
        )
        for number, answer in zip(given.numbers, saved.puzzles.values(), strict=True)
    ]


def _describe_attempt(found: Findings, chosen: OpenedAttempt, others: list[OpenedAttempt]) -> None:
    manifest, origin, complete = chosen.run.manifest, found.origin, not chosen.saved.problems
    found.attempt, found.signed = chosen.attempt.path, chosen.attempt.signed
    origin.rank, origin.sent_at, origin.made_as = chosen.rank, chosen.sent_at, shown_name(manifest.student)
    origin.run_id, origin.workbook_id = manifest.run_id, manifest.workbook_id
    origin.puzzles = " ".join(sorted(manifest.puzzles.names)) if manifest.puzzles else ""
    if not complete:
        found.flags["incomplete"] = " ".join(chosen.saved.problems)
    if (
        found.signed
        and not found.identity.is_blind
        and name_key(found.signed) != name_key(found.identity.name)
    ):
        found.flags["identity_differs"] = f"Na platformie: {found.identity.name}. W pracy: {found.signed}."
    if not is_same_person(origin.made_as, found.signed):
        found.flags["made_by_another"] = (
            f"Próbę wykonano jako: {origin.made_as}. Podpisano ją: {found.signed}."
        )
    if rest := [each.attempt.path for each in others if is_another(each, chosen)]:
        which = "najnowszą kompletną próbę" if complete else "najpełniejszą próbę"
        found.flags["several_attempts"] = (
            f"Oceniono {which}: {chosen.attempt.path}. Pozostałe: {', '.join(rest)}."
        )
