"""The project's part of one grading: whose assistant has to be measured, and entering the results."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

from docassist.errors import DocAssistError
from docassist.files import digest
from warsztat.display.progress import progress_bar
from warsztat.grading.intake.download import Download, grader_digest
from warsztat.grading.intake.measuring import Measurer
from warsztat.grading.intake.project_set import read_project_set
from warsztat.grading.isolation.pool import SandboxPool
from warsztat.grading.store.database import Store
from warsztat.grading.store.facts import Code, Measured, ProjectSet
from warsztat.grading.store.rubric import ProjectRules
from warsztat.student.loader import load_reference, runtime_of


@dataclass
class Projects:
    project: ProjectSet
    documents: str
    code: dict[str, Code] = field(default_factory=dict)  # by work
    stored: dict[str, Measured] = field(default_factory=dict)
    new: dict[str, Measured] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, rules: ProjectRules, store: Store | None) -> "Projects":
        """The files as they are now. Where the questions are gone, the class's own copy of both stands."""
        if store is None or not (kept := store.project):
            return cls(*read_project_set(rules))
        if not rules.file.exists() and rules.file.name == kept.file_name:
            note = f"Nie ma pliku {rules.file}, więc obowiązują pytania i dokumenty zapisane w bazie grupy."
            found = cls(kept, store.documents["project"], notes=[note])
        else:
            found = cls(*read_project_set(rules))
        if found.project.content != kept.content:
            found.notes.append(
                "Zmieniły się pytania albo dokumenty projektu, więc zmierzono asystentów od nowa."
            )
        else:
            found.project.stock = kept.stock
        found.code, found.stored = store.code.whole(), store.measured.whole()
        return found

    def measure(self, download: Download | None, sandboxes: SandboxPool, workers: int) -> None:
        """The whole class is measured on the same questions and documents, by the same workbook."""
        project, sent = self.project, download.code if download else {}
        basis = digest(project.content + grader_digest())
        self.code |= sent
        # A doubt may go with a package installed since, or with another sandbox.
        due = [
            work
            for work in self.code
            if not (old := self.stored.get(work)) or old.basis != basis or (old.doubts and work in sent)
        ]
        if not due and project.stock.basis == basis:
            return
        measure = partial(_measure, Measurer(project, self.documents, basis), sandboxes)
        sandboxes.prepare()
        sandboxes.grow_to(max(1, min(workers, len(due))))
        threads = ThreadPoolExecutor(workers)
        try:
            with progress_bar("Pomiar asystentów") as progress:
                project.stock = _sound(measure(_reference()))
                for work, found in zip(
                    due, threads.map(measure, map(self.code.__getitem__, due)), strict=True
                ):
                    self.new[work] = found
                    progress(len(self.new), len(due), "prace")
        finally:
            threads.shutdown(cancel_futures=True)

    def file(self, store: Store, attempts: Mapping[str, object]) -> None:
        works = {attempt_id.rpartition("/")[2] for attempt_id in attempts}
        store.project, store.documents["project"] = self.project, self.documents
        for work in works & self.new.keys():
            store.code[work], store.measured[work] = self.code[work], self.new[work]


def _reference() -> Code:
    return Code(runtime_of(load_reference()).source.decode("latin-1"))


def _sound(found: Measured) -> Measured:
    """Where the reference solution fails, so would the students', through no fault of theirs."""
    if "crash" in found.causes or found.notes:
        raise DocAssistError(
            "Nawet rozwiązanie wzorcowe nie przechodzi w piaskownicy przez pytania projektu, więc niczego nie "
            f"zmieniono. Sprawdź kurs poleceniem kurs albo zmniejsz dokumenty. {' '.join([*found.notes, found.first_crash])}"
        )
    return found


def _measure(measurer: Measurer, sandboxes: SandboxPool, code: Code) -> Measured:
    try:
        return sandboxes.run(partial(measurer.measure, code=code))
    except OSError as error:
        raise DocAssistError(
            f"Piaskownica nie uruchomiła się z dokumentami projektu ({error}), więc niczego nie zmieniono. "
            "Spróbuj ponownie, a jeśli dokumenty są bardzo duże, zmniejsz je."
        ) from None
