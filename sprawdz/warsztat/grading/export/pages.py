"""The class's page, and each student's feedback, also as a ZIP for Moodle's bulk upload."""

import io
import re
import zipfile
from collections import Counter, defaultdict
from pathlib import Path

from docassist.files import write_atomically, writing
from docassist.shapes import Json
from warsztat.course.description import MAIN_STAGE, STAGES
from warsztat.course.diagnoses import model_reviews
from warsztat.display.html import Html, render
from warsztat.grading.scoring.grade import FLAG_NAMES, Grade, signed
from warsztat.grading.store.register import file_stem
from warsztat.tables.sheets import polish_number

FEEDBACK = "informacje_zwrotne"
PROPOSAL = "Punkty automatyczne to propozycja. Trafność obserwacji, wniosków i raportu ocenia prowadzący."
_CHARTED_CHECKS = 10
_SHOWN_PARTNERS = 3
_SHARED = {
    "number": polish_number,
    "signed": signed,
    "proposal": PROPOSAL,
    "flag_names": FLAG_NAMES,
    "html": Html,
}


def feedback_path(grade: Grade) -> str:
    return f"{FEEDBACK}/{file_stem(grade.identity)}.html"


def write_feedback(folder: Path, grades: list[Grade]) -> list[str]:
    """Returns a warning if some pages could not go into the ZIP."""
    with writing(folder / FEEDBACK):
        (folder / FEEDBACK).mkdir(exist_ok=True)
    packed, unplaced = io.BytesIO(), []
    with zipfile.ZipFile(packed, "w") as archive:
        for grade in grades:
            path = folder / feedback_path(grade)
            page = old = path.read_bytes() if path.exists() else b""
            # Release 1.0's page holds details that we no longer have.
            if not (old and grade.found.released_scores):
                page = render("grading/templates/feedback.html", grade=grade, **_SHARED).encode("utf-8")
            if page != old:
                write_atomically(path, page, durable=False)
            for participant, name in (recipients := _recipients(grade)).items():
                # Moodle splits this name at its underscores.
                own = re.sub(r'[_/\\:*?"<>|]', " ", name).strip(" .") or "student"
                archive.writestr(f"{own}_{participant}_assignsubmission_file_/informacja_zwrotna.html", page)
            unplaced += [grade.identity.name] if grade.identity.moodle_id and not recipients else []
        if archive.namelist() or (folder / f"{FEEDBACK}.zip").exists():
            archive.close()
            write_atomically(folder / f"{FEEDBACK}.zip", packed.getvalue(), durable=False)
    warning = f"W pliku {FEEDBACK}.zip nie ma stron dla: {', '.join(unplaced)}. "
    warning += "To mogą być grupy; podaj aktualny arkusz w opcji --moodle."
    return [warning] if unplaced else []


def _recipients(grade: Grade) -> dict[str, str]:
    """Without the worksheet, a folder's number is trusted only where the work is signed with the folder's name."""
    identity = grade.identity
    is_own = identity.is_blind or (grade.signed and "identity_differs" not in grade.flags)
    return grade.members or ({identity.moodle_id: identity.name} if identity.moodle_id and is_own else {})


def wrong_diagnoses(grades: list[Grade]) -> list[Json]:
    """For each case and each kind of puzzle that somebody got wrong: how many, and what they said. The worst first."""
    said: dict[tuple[str, str], list[str]] = defaultdict(list)  # an empty text for a right answer
    for work in (grade.found.work for grade in grades if grade.found.work):
        for case, answer in work.answers.items():
            if answer.diagnosis and answer.is_diagnosis_right is not None and case in model_reviews():
                said[case, model_reviews()[case].diagnoza[0]].append(
                    "" if answer.is_diagnosis_right else answer.diagnosis
                )
        for puzzle in (puzzle for puzzle in work.puzzles or [] if puzzle.given):
            said["zagadki", puzzle.expected].append("" if puzzle.given == puzzle.expected else puzzle.given)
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


def student_page(grade: Grade, grades: list[Grade], suspicions: Json) -> Html:
    """The instructor's view of one student."""
    pairs = _side_by_side(grade, {each.identity.key: each for each in grades}, suspicions)
    return render("grading/templates/one_student.html", grade=grade, pairs=pairs, **_SHARED)


def class_page(grades: list[Grade], suspicions: Json, **about: object) -> Html:
    failed = Counter(
        f"{stage}: {c.title}" for g in grades for stage, checks in g.failures.items() for c in checks
    )
    by_key = {grade.identity.key: grade for grade in grades}
    return render(
        "grading/templates/class.html",
        main_stage=STAGES[MAIN_STAGE].name,
        most_failed=failed.most_common(_CHARTED_CHECKS),
        mistakes=wrong_diagnoses(grades),
        pairs={key: _side_by_side(grade, by_key, suspicions) for key, grade in by_key.items()},
        feedback_path=feedback_path,
        **_SHARED,
        **about,
    )
