"""A graded class and the files that it is written to."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from docassist.files import digest, now, write_atomically
from docassist.shapes import Json
from docassist.text import without_controls
from warsztat.grading.export import moodle, pages, spreadsheets, usos
from warsztat.grading.export.cells import Cells
from warsztat.grading.export.corrections import add_new_students
from warsztat.grading.export.project import project_overview
from warsztat.grading.grade import Grade
from warsztat.grading.intake import corrections
from warsztat.grading.isolation.sandbox import ISOLATED, PROTECTION
from warsztat.grading.scoring.graded_class import ScoredClass
from warsztat.grading.scoring.history import GradeChange, as_reported, find_changes
from warsztat.grading.scoring.questions import Question
from warsztat.grading.scoring.suspicions import flag_suspicions
from warsztat.grading.store.database import DATABASE, Store, transaction
from warsztat.grading.store.released import CLASS_FORMAT, STATE, SUMMARY

PAGE = "oceny.html"
_KEPT_VERSIONS = 5  # of a table: a grading that fails halfway must not make the last one look edited


@dataclass(repr=False)
class GradedClass:
    folder: Path
    scored: ScoredClass
    notes: list[str] = field(default_factory=list)
    changes: list[GradeChange] = field(default_factory=list)

    @property
    def grades(self) -> list[Grade]:
        return self.scored.grades

    @property
    def missing(self) -> list[str]:
        return self.scored.missing

    @property
    def warnings(self) -> list[str]:
        return self.scored.warnings

    @property
    def questions(self) -> list[Question]:
        return self.scored.questions.open

    @property
    def is_sandboxed(self) -> bool:
        return self.scored.setup.isolation in ISOLATED

    @property
    def protection(self) -> str:
        return PROTECTION.get(self.scored.setup.isolation, "")

    @property
    def skipped(self) -> list[tuple[str, str]]:
        """Paths and causes."""
        return [each for download in self.scored.setup.skipped.values() for each in download]

    @property
    def headline(self) -> str:
        count = [grade.status for grade in self.grades].count
        return (
            f"Ocenione prace: {count('graded')}. Czekają na Ciebie: {count('pending')}. "
            f"Nieocenione: {count('ungraded')}. Pominięte pliki: {len(self.skipped)}."
        )

    def __repr__(self) -> str:
        lines = [self.headline, *self.notes]
        lines += [
            f"  nieoceniona – {each.identity.name}: {each.flags.get('not_graded', '')}"
            for each in self.grades
            if each.status == "ungraded"
        ]
        lines += ["Zmienione oceny:" if self.changes else "", *(f"  {change}" for change in self.changes)]
        lines.append(f"Brak pracy: {', '.join(self.missing)}." if self.missing else "")
        lines += [self.protection, *(f"Uwaga: {warning}" for warning in self.warnings)]
        grade, mark = (f'python start.py {name} --wynik "{self.folder}"' for name in ("ocen", "oznacz"))
        if self.questions:
            lines += ["Pytania do Ciebie:", *(f"  {question}" for question in self.questions)]
            lines.append(f"Odpowiedz poleceniem: {grade} --odpowiedz {self.questions[0].id}=…")
            kind, count = Counter(each.id.partition("-")[0] for each in self.questions).most_common(1)[0]
            lines += [f'Na wszystkie pytania jednego rodzaju naraz: --odpowiedz "{kind}-*=…"'] * (count > 1)
        if waiting := sum(len(each.to_review) for each in self.grades):
            lines += [
                f"Odpowiedzi do przeczytania: {waiting}. Do tego czasu ich autorzy nie dostają ocen.",
                f"Oceń je poleceniem: {mark}",
                f"albo uznaj wszystkie bez czytania: {grade} --uznaj-reszte",
            ]
        lines.append(f"Otwórz: {self.folder / PAGE}")
        return without_controls("\n".join(filter(None, lines)))

    def as_json(self) -> Json:
        return {
            "format_version": CLASS_FORMAT.version,
            "graded_at": now(),
            "sandboxed": self.is_sandboxed,
            "isolation": self.protection,
            "rubric": self.scored.rubric.points,
            "students": [grade.as_json() | {"feedback": pages.feedback_path(grade)} for grade in self.grades],
            "missing": self.missing,
            "skipped": [{"path": path, "cause": cause} for path, cause in self.skipped],
            "questions": [each.as_json() for each in self.scored.questions.asked.values()],
            "grade_changes": list(map(vars, self.changes)),
            "notes": self.notes,
            "warnings": self.warnings,
        }

    def write(self) -> None:
        """The caller holds the folder's lock."""
        reported = as_reported(self.scored)
        # Before the files, so that no value of ours is ever on disk without the store knowing it.
        with transaction(self.folder) as store:
            suspicions = store.cache["suspicions"] = flag_suspicions(
                self.grades, store.cache.get("suspicions", {})
            )
            tables, typed = self._tables(store), store.corrections.whole()
            for name, content in tables.items():
                self._keep_if_edited(store, name, digest(content))
            before = store.reported.whole()
            self.changes = find_changes(before, reported)
        add_new_students(self.folder, self.grades, typed)
        for name, content in tables.items():
            write_atomically(self.folder / name, content)
        details = pages.DetailsReader(self.folder)
        self.warnings.extend(pages.write_feedback(self.folder, self.scored, details))
        pages.write_class_page(
            self.folder / PAGE,
            self.grades,
            suspicions,
            details,
            graded=self,
            overview=project_overview(self.scored),
        )
        CLASS_FORMAT.write(self.folder / SUMMARY, self.as_json())
        # An earlier release reads this file first, and so refuses the class rather than spoils it.
        CLASS_FORMAT.write(self.folder / STATE, {"store": DATABASE})
        with transaction(self.folder) as store:
            store.reported.update({key: each for key, each in reported.items() if before.get(key) != each})
            for key in before.keys() - reported.keys():
                del store.reported[key]

    def _tables(self, store: Store) -> dict[str, bytes]:
        scored, cells = self.scored, Cells(store.written)
        rows = spreadsheets.class_rows(self.grades, scored.rubric, self.missing)
        tables = {"oceny.csv": spreadsheets.as_csv(rows), "oceny.xlsx": spreadsheets.as_xlsx(rows)}
        for matching, name, fill, title, option in (
            (scored.worksheet, moodle.FILE_NAME, moodle.fill_worksheet, "w arkuszu Moodle", "--moodle"),
            (scored.protocol, usos.FILE_NAME, usos.fill_protocol, "w protokole USOS", "--usos"),
        ):
            if matching:
                tables[name] = fill(matching, cells, self.warnings)
                if matching.unplaced:
                    self.warnings.append(f"Brak wiersza {title} dla: {', '.join(matching.unplaced)}.")
            elif (self.folder / name).exists():
                self.warnings.append(
                    f"Plik {name} pochodzi z poprzedniego oceniania. Odświeży go opcja {option}."
                )
        return tables

    def _keep_if_edited(self, store: Store, name: str, new: str) -> None:
        """Notes typed straight into a generated table must not vanish with the next grading."""
        path, ours = self.folder / name, [*store.written.get(name, []), new]
        if path.is_file() and (found := digest(content := path.read_bytes())) in ours:
            ours.insert(-1, found)  # it stays ours for as long as it cannot be replaced
        elif path.is_file():
            copy = write_atomically(path.with_stem(f"{path.stem}_zmienione_{found[:6]}"), content)
            self.warnings.append(
                f"Plik {path.name} zmieniono ręcznie, więc zachowano go jako {copy.name}. "
                f"Do ocen wliczają się tylko oznaczenia i wpisy z {corrections.FILE_NAME}."
            )
        store.written[name] = ours[-_KEPT_VERSIONS:]
