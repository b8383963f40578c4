"""A graded class and the files that it is written to."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from docassist.files import FORMAT_VERSION, digest, now, read_json, write_atomically, write_json, writing
from docassist.shapes import Json
from docassist.text import slug
from warsztat.course.description import LABELS, MAIN_STAGE, STAGES
from warsztat.display.html import render
from warsztat.grading import adjustments, moodle, spreadsheets
from warsztat.grading.discovery import Skipped
from warsztat.grading.grade import FLAG_NAMES, Grade
from warsztat.grading.rubric import Rubric
from warsztat.grading.sandbox import PROTECTION
from warsztat.tables.sheets import polish_number
from warsztat.views.verdicts import verdict_chip

SUMMARY, PAGE, FEEDBACK = "oceny.json", "oceny.html", "informacje_zwrotne"
PROPOSAL = "Punkty automatyczne to propozycja. Trafność obserwacji, wniosków i raportu ocenia prowadzący."
_CHARTED_CHECKS = 10


@dataclass(repr=False)
class GradedClass:
    folder: Path
    grades: list[Grade]
    skipped: list[Skipped]
    rubric: Rubric
    isolation: str
    warnings: list[str] = field(default_factory=list)
    digests: dict[str, str] = field(default_factory=dict)

    @property
    def headline(self) -> str:
        graded = sum(grade.points is not None for grade in self.grades)
        return f"Ocenione prace: {graded}. Nieocenione: {len(self.grades) - graded}. Pominięte pliki: {len(self.skipped)}."

    def __repr__(self) -> str:
        lines = [self.headline]
        lines += [
            f"  nieoceniona – {g.identity.name}: {g.flags['not_graded']}"
            for g in self.grades
            if g.points is None
        ]
        lines += [PROTECTION[self.isolation], *(f"Uwaga: {warning}" for warning in self.warnings), PROPOSAL]
        lines.append(f"Otwórz: {self.folder / PAGE}")
        lines.append(
            f"Własne punkty i komentarze wpisz w {self.folder / adjustments.FILE_NAME} i oceń ponownie."
        )
        return "".join(sign for sign in "\n".join(lines) if sign.isprintable() or sign == "\n")

    def as_json(self) -> Json:
        return {
            "format_version": FORMAT_VERSION,
            "graded_at": now(),
            "sandboxed": self.isolation == "sandboxed",
            "isolation": PROTECTION[self.isolation],
            "rubric": self.rubric.points,
            "students": [grade.as_json() | {"feedback": feedback_path(grade)} for grade in self.grades],
            "skipped": [{"path": each.path, "cause": each.cause} for each in self.skipped],
            "warnings": self.warnings,
            "digests": self.digests,
        }

    def write(self, worksheet: bytes | None) -> None:
        rows = spreadsheets.class_rows(self.grades, self.rubric)
        tables = {"oceny.csv": spreadsheets.as_csv(rows), "oceny.xlsx": spreadsheets.as_xlsx(rows)}
        self.digests = dict(previous_summary(self.folder).get("digests", {}))
        if worksheet:
            tables[moodle.FILE_NAME] = worksheet
        elif (self.folder / moodle.FILE_NAME).exists():
            self.warnings.append(
                f"Plik {moodle.FILE_NAME} pochodzi z poprzedniego oceniania. Odświeży go opcja --moodle."
            )
        for name, content in tables.items():
            self._keep_if_edited(self.folder / name)
            write_atomically(self.folder / name, content)
            self.digests[name] = digest(content)
        details = {grade.identity.key: _render_details(grade) for grade in self.grades}
        shared = {"number": polish_number, "proposal": PROPOSAL, "details": details}
        with writing(self.folder / FEEDBACK):
            (self.folder / FEEDBACK).mkdir(exist_ok=True)
        for grade in self.grades:
            page = render("grading/feedback.html", grade=grade, **shared)
            write_atomically(self.folder / feedback_path(grade), page.encode("utf-8"), durable=False)
        failed = Counter(
            f"{stage}: {c.title}" for g in self.grades for stage, checks in g.failures.items() for c in checks
        )
        page = render(
            "grading/class.html",
            graded=self,
            protection=PROTECTION[self.isolation],
            main_stage=STAGES[MAIN_STAGE].name,
            flag_names=FLAG_NAMES,
            most_failed=failed.most_common(_CHARTED_CHECKS),
            feedback_path=feedback_path,
            **shared,
        )
        write_atomically(self.folder / PAGE, page.encode("utf-8"))
        write_json(self.folder / SUMMARY, self.as_json())

    def _keep_if_edited(self, path: Path) -> None:
        """Notes typed straight into a generated table must not vanish with the next grading."""
        if path.is_file() and digest(content := path.read_bytes()) != self.digests.get(path.name):
            copy = write_atomically(path.with_stem(f"{path.stem}_zmienione_{digest(content)[:6]}"), content)
            self.warnings.append(
                f"Plik {path.name} zmieniono ręcznie, więc zachowano go jako {copy.name}. "
                f"Do ocen wliczają się tylko wpisy z {adjustments.FILE_NAME}."
            )


def _render_details(grade: Grade) -> str:
    if grade.details is None:
        return ""
    verdicts = {case_id: verdict_chip(verdict) for case_id, verdict in grade.evidence.items()}
    return render("grading/details.html", grade=grade, verdicts=verdicts, labels=LABELS, **grade.details)


def previous_summary(folder: Path) -> Json:
    return read_json(folder / SUMMARY) if (folder / SUMMARY).exists() else {"students": []}


def feedback_path(grade: Grade) -> str:
    return f"{FEEDBACK}/{slug(grade.identity.name, 40)}_{digest(grade.identity.key)[:6]}.html"
