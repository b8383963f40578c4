"""A run as it was sent: which work it is, when its student says it was sent, and how it ranks among their others."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from docassist.errors import DocAssistError
from docassist.files import digest, text_digest
from docassist.shapes import Json
from warsztat import formats
from warsztat.belonging import EXPERIMENT, exact
from warsztat.grading.intake.discovery import FoundRun
from warsztat.grading.store.facts import Attempt, Code
from warsztat.handin import reviews
from warsztat.handin.submission import Submission
from warsztat.runs import store


@dataclass(frozen=True)
class SentRun:
    found: FoundRun
    manifest: store.Manifest
    signed: str  # the name inside the submission; empty if it was left at its placeholder
    made_as: str  # of a student who has confirmed a correction, the first name that they used
    is_anothers: (
        bool  # made under one name and signed with another, and nobody confirmed that as a correction
    )
    version: int  # in Teams
    saved_at: float
    sent_at: float  # by the student's clock; 0 if nothing tells
    files_digest: str
    work_digest: str  # the same when the same work is saved or packed again

    @classmethod
    def read(
        cls,
        found: FoundRun,
        manifest: store.Manifest,
        signed: str,
        made_as: str,
        version: int,
        packed_at: object,
        confirmed: list[str],
    ) -> "SentRun":
        texts: list[Json] = []
        for name, stored in ((reviews.REVIEWS, formats.REVIEWS), (reviews.REPORT, formats.REPORT)):
            with suppress(DocAssistError):
                texts.append(stored.read(found.folder / name))
        saved_at = max((_time(each.pop("saved_at", "")) for each in texts), default=0)
        files = {path.name: text_digest(path.read_bytes()) for path in sorted(found.folder.glob("*.*"))}
        own = {name: text_digest(code) for name, code in store.own_files(found.folder).items()}
        code = [files.get(name) for name in (store.CODE, store.EXTRAS_CODE, store.RESULTS, store.CHUNKS)]
        is_corrected = {exact(signed), exact(made_as)} <= set(map(exact, confirmed))
        is_anothers = bool(signed and made_as) and exact(signed) != exact(made_as) and not is_corrected
        made_as = confirmed[0] if is_corrected else made_as
        described = manifest.model_dump(exclude={"student", "person"})
        work = digest(str([signed, is_corrected, described, texts, code, own]))
        sent_at = max(_time(packed_at), saved_at)
        whole = digest(str(files | own))
        return cls(found, manifest, signed, made_as, is_anothers, version, saved_at, sent_at, whole, work)

    def as_attempt(self) -> Attempt:
        attempt = Attempt(self.signed, self.made_as, self.manifest.run_id, self.manifest.workbook_id)
        if self.is_anothers:
            attempt.flags["made_by_another"] = (
                f"Próbę wykonano jako: {self.made_as}. Podpisano ją: {self.signed}."
            )
        return attempt

    def code(self) -> Code:
        folder = self.found.folder
        extras = folder / store.EXTRAS_CODE
        return Code(
            (folder / store.CODE).read_bytes().decode("latin-1"),
            extras.read_bytes().decode("latin-1") if extras.is_file() else None,
            {name: content.decode("latin-1") for name, content in store.own_files(folder).items()},
        )

    @property
    def path(self) -> str:
        return "/".join(self.found.place)

    def rank(self, saved: Submission) -> list[float]:
        """Complete first; among those a checkpoint run, one on a model, an experiment; then the latest."""
        effort = [
            not saved.problems,
            bool(saved.reviews),
            not saved.run.problems,
            -1 if self.manifest.notebook == EXPERIMENT else self.manifest.mode == "checkpoint",
        ]
        return [
            *map(float, effort),
            _time(self.manifest.started_at),
            self.saved_at,
            self.version,
            self.sent_at,
        ]


def _time(text: object) -> float:
    try:
        return min(max(datetime.fromisoformat(str(text)).timestamp(), 0), 2**33)
    except (ValueError, OverflowError, OSError):
        return 0
