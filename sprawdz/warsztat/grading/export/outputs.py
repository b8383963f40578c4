"""A graded class and the files that it is written to."""

from dataclasses import dataclass, field
from pathlib import Path

from docassist.files import digest, now, write_atomically
from docassist.shapes import Json
from docassist.text import without_controls
from warsztat.grading.export import corrections, moodle, pages, rolls, spreadsheets
from warsztat.grading.export.corrections import Adjustments
from warsztat.grading.intake.discovery import Skipped
from warsztat.grading.isolation.sandbox import PROTECTION
from warsztat.grading.scoring.grade import Grade
from warsztat.grading.scoring.rubric import Rubric
from warsztat.grading.store.formats import CLASS_FILE
from warsztat.grading.store.register import SUMMARY, Register

PAGE = "oceny.html"
_KEPT_VERSIONS = 5  # of a table: a grading that fails halfway must not make the last one look edited


@dataclass(repr=False)
class GradedClass:
    register: Register
    grades: list[Grade]
    rubric: Rubric
    corrections: Adjustments
    missing: list[str] = field(default_factory=list)  # on a list, but without a submission
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    digests: dict[str, str] = field(default_factory=dict)

    @property
    def folder(self) -> Path:
        return self.register.folder

    @property
    def isolation(self) -> str:
        return self.register.state.isolation

    @property
    def protection(self) -> str:
        return PROTECTION.get(self.isolation, "")

    @property
    def skipped(self) -> list[Skipped]:
        return [each for download in self.register.state.skipped.values() for each in download]

    @property
    def headline(self) -> str:
        graded = sum(grade.points is not None for grade in self.grades)
        return f"Ocenione prace: {graded}. Nieocenione: {len(self.grades) - graded}. Pominięte pliki: {len(self.skipped)}."

    def __repr__(self) -> str:
        lines = [self.headline, *self.notes]
        lines += [
            f"  nieoceniona – {g.identity.name}: {g.flags['not_graded']}"
            for g in self.grades
            if g.points is None
        ]
        if self.missing:
            lines.append(f"Brak pracy: {', '.join(self.missing)}.")
        lines += [self.protection, *(f"Uwaga: {warning}" for warning in self.warnings), pages.PROPOSAL]
        if waiting := sum(len(grade.to_review) for grade in self.grades):
            lines.append(f"Odpowiedzi, których automat nie umiał ocenić: {waiting}.")
        lines.append(f"Otwórz: {self.folder / PAGE}")
        lines.append(f'Odpowiedzi ocenisz poleceniem: python start.py oznacz --wynik "{self.folder}"')
        return without_controls("\n".join(filter(None, lines)))

    def as_json(self) -> Json:
        return {
            "format_version": CLASS_FILE.version,
            "graded_at": now(),
            "sandboxed": self.isolation == "sandboxed",
            "isolation": self.protection,
            "rubric": self.rubric.points,
            "students": [grade.as_json() | {"feedback": pages.feedback_path(grade)} for grade in self.grades],
            "missing": self.missing,
            "skipped": [{"path": each.path, "cause": each.cause} for each in self.skipped],
            "warnings": self.warnings,
            "digests": self.digests,
        }

    def write(self, filled: dict[str, bytes]) -> None:
        """`filled` holds the platforms' own sheets, by file name."""
        rows = spreadsheets.class_rows(self.grades, self.rubric, self.missing)
        tables = {"oceny.csv": spreadsheets.as_csv(rows), "oceny.xlsx": spreadsheets.as_xlsx(rows), **filled}
        for name, option in ((moodle.FILE_NAME, "--moodle"), (rolls.USOS_FILE, "--usos")):
            if name not in filled and (self.folder / name).exists():
                self.warnings.append(
                    f"Plik {name} pochodzi z poprzedniego oceniania. Odświeży go opcja {option}."
                )
        written = self.register.state.written
        for name, content in tables.items():
            self.digests[name] = digest(content)
            self._keep_if_edited(self.folder / name, [*written.get(name, []), self.digests[name]])
        self.register.save()  # before the tables, so that none of ours is ever on disk without its digest
        self.corrections.add_new_students(self.grades)
        for name, content in tables.items():
            write_atomically(self.folder / name, content)
        self.warnings += pages.write_feedback(self.folder, self.grades)
        suspicions = self.register.state.suspicions
        page = pages.class_page(self.grades, suspicions, graded=self, protection=self.protection)
        write_atomically(self.folder / PAGE, page.encode("utf-8"), durable=False)
        CLASS_FILE.write(self.folder / SUMMARY, self.as_json())

    def _keep_if_edited(self, path: Path, ours: list[str]) -> None:
        """Notes typed straight into a generated table must not vanish with the next grading."""
        if path.is_file() and (found := digest(content := path.read_bytes())) in ours:
            ours.insert(-1, found)  # it stays ours for as long as it cannot be replaced
        elif path.is_file():
            copy = write_atomically(path.with_stem(f"{path.stem}_zmienione_{found[:6]}"), content)
            self.warnings.append(
                f"Plik {path.name} zmieniono ręcznie, więc zachowano go jako {copy.name}. "
                f"Do ocen wliczają się tylko oznaczenia i wpisy z {corrections.FILE_NAME}."
            )
        self.register.state.written[path.name] = ours[-_KEPT_VERSIONS:]
