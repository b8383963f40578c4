"""The class's page, and each student's feedback, also as a ZIP for Moodle's bulk upload."""

import io
import re
import zipfile
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from docassist.files import digest, write_atomically, writing
from docassist.shapes import Json
from docassist.text import slug
from warsztat.course.description import MAIN_STAGE, STAGES
from warsztat.course.diagnoses import model_reviews
from warsztat.display.html import Html, render, render_in_parts
from warsztat.grading.grade import FLAG_NAMES, Grade, signed
from warsztat.grading.scoring.graded_class import ScoredClass
from warsztat.grading.store.database import transaction
from warsztat.measuring.causes import CAUSES
from warsztat.tables.sheets import polish_number

FEEDBACK = "informacje_zwrotne"
_CHARTED_CHECKS = 10
_SHOWN_PARTNERS = 3
_SHARED = {
    "number": polish_number,
    "signed": signed,
    "flag_names": FLAG_NAMES,
    "causes": CAUSES,
}


@dataclass(frozen=True)
class DetailsReader:
    """A work's HTML is large, so each is read when it is needed."""

    folder: Path

    def __call__(self, grade: Grade) -> Html:
        with transaction(self.folder, writes=False) as store:
            return Html(store.details.get(grade.attempt_id or "", ""))


def feedback_path(grade: Grade) -> str:
    return f"{FEEDBACK}/{slug(grade.identity.name, 40)}_{digest(grade.identity.key)[:6]}.html"


def write_feedback(folder: Path, scored: ScoredClass, details: DetailsReader) -> list[str]:
    """Returns a warning if some pages could not go into the ZIP. A work that waits gets a page with no points."""
    with writing(folder / FEEDBACK):
        (folder / FEEDBACK).mkdir(exist_ok=True)
    packed, unplaced = io.BytesIO(), []
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for grade in scored.grades:
            path = folder / feedback_path(grade)
            page = old = path.read_bytes() if path.exists() else b""
            if not (old and grade.standing and not grade.work and grade.points == grade.standing.points):
                page = render(
                    "grading/templates/feedback.html", grade=grade, details=details, **_SHARED
                ).encode("utf-8")
            if page != old:
                write_atomically(path, page, durable=False)
            if grade.status == "pending":
                continue
            for number, name in (recipients := _recipients(grade, scored)).items():
                # Moodle splits this name at its underscores.
                own = re.sub(r'[_/\\:*?"<>|]', " ", name).strip(" .") or "student"
                archive.writestr(f"{own}_{number}_assignsubmission_file_/informacja_zwrotna.html", page)
            unplaced += [grade.identity.name] * (
                not recipients and bool(grade.members or grade.identity.origin == "moodle")
            )
        if archive.namelist() or (folder / f"{FEEDBACK}.zip").exists():
            archive.close()
            write_atomically(folder / f"{FEEDBACK}.zip", packed.getvalue(), durable=False)
    warning = f"W pliku {FEEDBACK}.zip nie ma stron dla: {', '.join(unplaced)}. "
    warning += "Moodle przyjmuje je tylko pod numerem grupy, a te prace go nie mają. Wyślij je osobno."
    return [warning] if unplaced else []


def _recipients(grade: Grade, scored: ScoredClass) -> dict[str, str]:
    """Feedback goes back under the number that the work came with: in an assignment for groups, the group's."""
    if number := grade.identity.moodle_id:
        return {number: grade.identity.name}
    return grade.members if scored.worksheet and "group" not in scored.worksheet.roll.sheet.columns else {}


def wrong_diagnoses(grades: list[Grade]) -> list[Json]:
    """For each case and each kind of puzzle that somebody got wrong: how many, and what they said. The worst first."""
    said: dict[tuple[str, str], list[str]] = defaultdict(list)  # an empty text for a right answer
    for grade in grades:
        for case, answer in grade.answers.items():
            if answer.diagnosis and answer.is_diagnosis_right is not None and case in model_reviews():
                said[case, model_reviews()[case].diagnoza[0]].append(
                    "" if answer.is_diagnosis_right else answer.diagnosis
                )
        for puzzle in (puzzle for puzzle in grade.puzzles if puzzle.given):
            said["zagadki", puzzle.expected].append("" if puzzle.is_right else puzzle.given)
    rows = [
        {
            "place": place,
            "expected": expected,
            "all": len(given),
            "wrong": wrong.total(),
            "given": wrong.most_common(3),
        }
        for (place, expected), given in said.items()
        if (wrong := Counter(filter(None, given)))
    ]
    return sorted(rows, key=lambda row: -row["wrong"] / row["all"])


def _side_by_side(grade: Grade, by_key: dict[str, Grade], suspicions: Json) -> list[Json]:
    partners = list(suspicions["code"].get(grade.identity.key, {}).items())[:_SHOWN_PARTNERS]
    return [{"other": by_key[key], "functions": names} for key, names in partners]


def student_page(
    grade: Grade, grades: list[Grade], suspicions: Json, details: DetailsReader, *, hides_names: bool
) -> Html:
    """The instructor's view of one student."""
    pairs = _side_by_side(grade, {each.identity.key: each for each in grades}, suspicions)
    return render(
        "grading/templates/one_student.html",
        grade=grade,
        pairs=pairs,
        details=details,
        hides_names=hides_names,
        **_SHARED,
    )


def write_class_page(
    path: Path, grades: list[Grade], suspicions: Json, details: DetailsReader, **about: object
) -> None:
    failed = Counter(
        f"{stage}: {c.title}" for g in grades for stage, checks in g.failures.items() for c in checks
    )
    by_key = {grade.identity.key: grade for grade in grades}
    parts = render_in_parts(
        "grading/templates/class.html",
        details=details,
        main_stage=STAGES[MAIN_STAGE].name,
        most_failed=failed.most_common(_CHARTED_CHECKS),
        mistakes=wrong_diagnoses(grades),
        pairs={key: _side_by_side(grade, by_key, suspicions) for key, grade in by_key.items()},
        feedback_path=feedback_path,
        **_SHARED,
        **about,
    )
    write_atomically(path, (part.encode("utf-8", "replace") for part in parts), durable=False)
