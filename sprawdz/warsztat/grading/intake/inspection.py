"""Examining what one sender sent: what is true of it, before any points."""

import zlib
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from docassist.errors import DocAssistError
from docassist.files import text_digest
from docassist.models.checkpoint import read_checkpoint
from warsztat import paths
from warsztat.course.description import EXERCISES, MAIN_STAGE
from warsztat.grading.intake.attempts import SentRun
from warsztat.grading.intake.details import brief_results, render_details
from warsztat.grading.intake.senders import Sender
from warsztat.grading.isolation.inside import LOAD, ending
from warsztat.grading.isolation.reports import Examination
from warsztat.grading.scoring.similar_code import functions_in
from warsztat.grading.store.facts import Attempt, StageOutcome, Work
from warsztat.handin.submission import Submission, read_submission
from warsztat.runs import store
from warsztat.runs.texts import DIAGNOSIS, POINTER


@dataclass
class Delivery:
    sender: Sender
    ranks: list[list[float]] = field(default_factory=list)  # of its runs
    examined: dict[str, tuple[Attempt, bytes]] = field(default_factory=dict)  # by work; with compressed HTML
    timed_out: bool = False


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
    grader: str  # a digest
    known: Collection[str]  # works that this grader has examined before
    fingerprints: Mapping[str, str | None]
    checkpoints: list[KnownCheckpoint]
    examine_code: Callable[..., Examination]  # `supervision.examine` with a sandbox

    def inspect(self, sender: Sender) -> Delivery:
        """Examines the best ranked run, and each complete one that could count in its place."""
        delivery, opened = Delivery(sender), [(sent, _opened(sent)) for sent in sender.runs]
        delivery.ranks = [sent.rank(saved) for sent, saved in opened]
        best = max(delivery.ranks, default=[])
        for (sent, saved), rank in zip(opened, delivery.ranks, strict=True):
            is_rival = rank == best or all(rank[:4])
            if is_rival and sent.work_digest not in self.known and sent.work_digest not in delivery.examined:
                others = [other.run for each, other in opened if each.work_digest != sent.work_digest]
                delivery.examined[sent.work_digest] = self._examine(delivery, sent, saved, others)
        return delivery

    def _examine(
        self, delivery: Delivery, sent: SentRun, saved: Submission, others: list[store.Run]
    ) -> tuple[Attempt, bytes]:
        found, details = sent.as_attempt(), ""
        if saved.problems:
            found.flags["incomplete"] = " ".join(saved.problems)
        try:
            details = self._find_work(delivery, found, saved, others)
            found.examined_by = self.grader  # not after a failure: a missing package may be installed later
        except DocAssistError as error:
            found.flags["not_graded"] = str(error)
        except Exception as error:  # files of any shape arrive here, and one must not stop the class
            found.flags["not_graded"] = f"Błąd oceniania ({error!r}). Oceń tę pracę ręcznie."
        return found, zlib.compress(details.encode("utf-8"), 1)

    def _find_work(
        self, delivery: Delivery, found: Attempt, saved: Submission, others: list[store.Run]
    ) -> str:
        """Returns the work as HTML."""
        run = saved.run
        if not saved.answers:
            raise DocAssistError("Nie udało się odczytać ocen ani raportu. Oceń tę pracę ręcznie.")
        if not (run.folder / store.CODE).is_file():
            raise DocAssistError(f"W pracy brakuje pliku {store.CODE}. Poproś o ponowne spakowanie próby.")
        code, checkpoint = (run.folder / store.CODE).read_bytes(), self._checkpoint_for(run.manifest)
        further = store.own_files(run.folder)
        scenarios = checkpoint.file_name if checkpoint else None
        examination = self.examine_code(code, scenarios=scenarios, files=further)
        delivery.timed_out |= examination.timed_out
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

        files = [
            (code, examination),
            *self._examine_extras(delivery, found, run, further | {store.CODE: code}),
        ]
        stages, functions = {}, dict[str, str]()
        for source, examined in files:
            for number, checks in examined.stages.items():
                failures = [each for each in checks if not each.passed]
                stages[number] = StageOutcome(len(checks) - len(failures), failures)
            own = [name for n in examined.stages if n != MAIN_STAGE for name in EXERCISES[n].functions]
            functions |= functions_in(source, own)
        shown = b"\n\n\n".join([code, *(f"# kod/{name}\n".encode() + each for name, each in further.items())])
        details = render_details(saved, others, [shown, *(source for source, _ in files[1:])], stages)
        given = run.manifest.puzzles
        typed = [saved.puzzles.get(name, {}) for name in (given.names if given else [])]
        solved = [(answer.get(DIAGNOSIS, ""), answer.get(POINTER, "")) for answer in typed]
        found.work = Work(stages, run.problems, saved.answers, brief_results(run), given, solved, functions)
        return details

    def _examine_extras(
        self, delivery: Delivery, found: Attempt, run: store.Run, beside: dict[str, bytes]
    ) -> list[tuple[bytes, Examination]]:
        """Apart from the main file, so that nothing in it can cost the main stage a point."""
        if not (path := run.folder / store.EXTRAS_CODE).is_file():
            return []
        examination = self.examine_code(code := path.read_bytes(), is_extras=True, files=beside)
        delivery.timed_out |= examination.timed_out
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


def _opened(sent: SentRun) -> Submission:
    try:
        return read_submission(store.open_run(sent.found.folder))
    except Exception as error:  # as in `_examine`
        problem = f"Błąd odczytu ({error!r})."
        return Submission(store.Run(sent.found.folder, sent.manifest, [], [problem]), [problem])
