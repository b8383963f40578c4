"""No points go to what nobody read, and what can be copied cannot pass alone."""

import json
import shutil
from pathlib import Path

import pytest

from classroom import lay_out, moodle
from docassist.errors import DocAssistError
from helpers import Workbook
from semester import HEADER, download, edited, points, protocol, rows_of, rubric, sheet
from students import hand_in, mark, marks_of, nouns, prose, sound, summary
from warsztat.course.diagnoses import model_reviews
from warsztat.course.puzzles import GRADED, read_bank
from warsztat.grading.course import DEFAULT_RUBRIC
from warsztat.grading.grader import grade_class
from warsztat.grading.store.rubric import read_rubric

SAMPLES = Path(__file__).parent / "samples"
READ = ["tura_2", "tura_3", "raport.granice", "raport.dowody", "raport.przekazanie_do_M6"]


def no_puzzles_answered(package):
    return edited(package, oceny=lambda saved: saved.update(zagadki={}))


def test_unread_work_waits_and_no_grade_leaves(tmp_path, out):
    work = download(
        tmp_path, {moodle("Ola Losowa", 1): no_puzzles_answered(hand_in("Ola Losowa", texts=nouns))}
    )
    worksheet = sheet(tmp_path / "a.csv", HEADER, ["Participant 1", "Ola Losowa", "", "20", ""])
    grade_class(work, out, moodle=worksheet, usos=protocol(tmp_path / "p.csv", "Ola Losowa"))
    [found] = summary(out).values()
    assert [found[name] for name in ("status", "points", "grade", "automatic_points")] == [
        "pending",
        None,
        None,
        8,
    ]
    assert found["to_review"] == READ
    assert rows_of(out / "moodle.csv")[0][2:] == ["", "20", ""]
    assert rows_of(out / "usos.csv", ";")[0][3] == ""
    assert "/ 20" not in (out / found["feedback"]).read_text("utf-8")
    assert not (out / "informacje_zwrotne.zip").exists()

    for question in READ[:2]:
        mark(out, "Ola Losowa", question, points=0)
    assert grade_class(None, out).grades[0].to_review == READ[2:]
    for question in READ[2:]:
        mark(out, "Ola Losowa", question)
    [grade] = grade_class(None, out).grades
    assert (grade.status, grade.points, grade.school_grade) == ("graded", 9.64, 2)
    assert rows_of(out / "moodle.csv")[0][2] == "9.64"


def test_what_can_be_copied_is_at_most_two_fifths():
    found = read_rubric(DEFAULT_RUBRIC)
    assert (
        sum(each for name, each in found.points.items() if name not in ("zagadki", "oceny", "raport"))
        <= 0.4 * found.max_points
    )


def test_accepting_the_rest_is_one_step_that_can_be_undone(workbook, out):
    def grade(*flags):
        done = workbook.m5("ocen", "--wynik", out, *flags)
        assert done.returncode == 0, done.stderr
        return done.stdout

    grade_class(hand_in("Anna Pilna"), out)
    mark(out, "Anna Pilna", "raport.granice", points=0)
    assert "--cofnij uznanie-1" in grade("--uznaj-reszte")
    assert points(out) == {"Anna Pilna": 19}
    mark(out, "Anna Pilna", "tura_2", comment="Dobrze.")
    assert "19 pkt, ocena 5 → czeka na prowadzącego (oznaczenia)" in grade("--cofnij", "uznanie-1")
    assert [key.split("/")[1] for key in marks_of(out).marks] == ["raport.granice", "tura_2"]


def test_rubric_names_what_is_read_and_the_rest_can_be_marked(tmp_path, out):
    own = rubric(tmp_path / "r.toml", '[czytane]\nodpowiedzi = ["puste", "raport.blad_modelu"]')
    assert grade_class(hand_in("Anna Pilna"), out, rubric=own).grades[0].to_review == [
        "puste",
        "raport.blad_modelu",
    ]
    mark(out, "Anna Pilna", "tura_2", points=0)
    assert grade_class(None, out, accept_rest=True).grades[0].points == 19.32
    for listed, cause in (
        ('["tura_9"]', "nie ma odpowiedzi „tura_9”"),
        ('["puste"]', "„raport” daje tylko człowiek"),
    ):
        with pytest.raises(DocAssistError, match=cause):
            grade_class(None, out, rubric=rubric(own, f"[czytane]\nodpowiedzi = {listed}"))


def test_checked_piece_earns_its_points_whatever_stands_beside_it(tmp_path, out):
    def wordy(case, result, chance):
        return sound(case, result, chance) | {
            "dowod": f"Moim zdaniem widać to tutaj; {model_reviews()[case].dowod}"
        }

    entries = {"a.zip": hand_in("Z Prozą", texts=wordy), "b.zip": hand_in("Sama Proza", texts=prose)}
    grades = grade_class(download(tmp_path, entries), out).grades
    assert [grade.automatic_points for grade in grades] == [12, 14]
    assert set(grades[1].evidence.values()) == {"vague"}


@pytest.mark.parametrize(
    "change",
    [
        lambda manifest: manifest.pop("puzzles"),
        lambda manifest: manifest.update(puzzles=None, asks_diagnoses=False, format_version=1),
        lambda manifest: manifest["puzzles"].update(bank="nieznany"),
        lambda manifest: manifest["puzzles"].update(numbers=[0] * 8),
        lambda manifest: manifest["puzzles"].update(numbers=list(range(8))),
    ],
)
def test_manifest_does_not_say_what_was_set(tmp_path, out, change):
    package = edited(no_puzzles_answered(hand_in("Jan Sprytny")), manifest=change)
    graded = grade_class(download(tmp_path, {"a.zip": package}), out, accept_rest=True)
    assert (graded.grades[0].status, graded.grades[0].automatic_points) == ("pending", 8)
    assert grade_class(None, out, answers={graded.questions[0].id: "zero"}).grades[0].points == 14


def test_work_from_a_copy_without_puzzles_waits_for_the_instructor(out):
    graded = grade_class(SAMPLES / "1f644fa/praca.zip", out, accept_rest=True)
    assert (graded.grades[0].points, list(graded.questions[0].choices)) == (None, ["zero", "pomin"])
    [grade] = grade_class(None, out, answers={"zagadki-*": "pomin"}).grades
    assert (grade.status, grade.scoring.waived, grade.max_points) == ("graded", ["diagnozy", "zagadki"], 20)
    assert grade_class(SAMPLES / "1f644fa/praca.zip", out).questions == []


def test_instructors_copy_has_a_private_bank_and_takes_no_other(source, tmp_path, out):
    assert read_bank(GRADED).is_public
    assert "klucz jest publiczny" in source.m5("nowy", tmp_path / "jawna").stdout
    assert source.m5("nowy", tmp_path / "moja", "--prowadzacy").returncode == 0
    own = Workbook(tmp_path / "moja")
    assert not read_bank(own.root / "dane/zagadki/oceniane.json").is_public
    assert "publiczny" not in own.m5("nowy", tmp_path / "dla-grupy").stdout

    package = hand_in("Jan Sprytny")
    for workbook in (own, source):  # the public key does not get in later, either
        [found] = json.loads(workbook.m5("ocen", package, "--wynik", out, "--uznaj-reszte", "--json").stdout)[
            "students"
        ]
        assert (found["status"], found["automatic_points"]) == ("pending", 8)
    assert "klucz jest publiczny" in str(grade_class(package, tmp_path / "z-jawnym"))


def test_class_keeps_its_key(workbook, tmp_path, out):
    work = lay_out(tmp_path / "prace", {"a.zip": hand_in("Anna Pilna")})
    grade_class(work, out, accept_rest=True)
    shutil.rmtree(workbook.root / "prowadzacy/klucze")
    assert (
        workbook.m5(
            "ocen", lay_out(work, {"b.zip": hand_in("Jan Drugi")}), "--wynik", out, "--uznaj-reszte"
        ).returncode
        == 0
    )
    assert points(out) == {"Anna Pilna": 20, "Jan Drugi": 20}


def test_students_page_has_no_words_meant_for_the_instructor(tmp_path, out):
    entries = {"a.zip": hand_in("Brak Pakietu", swap_code="import moja_pomoc"), moodle("Zły Plik", 2): b"PK"}
    grade_class(download(tmp_path, entries), out)
    for found in summary(out).values():
        page = (out / found["feedback"]).read_text("utf-8")
        assert "To nie jest zero" in page
        assert found["flag_details"]["not_graded"][-20:] not in page


def test_grading_stops_rather_than_runs_code_outside_a_sandbox(workbook, tmp_path, out):
    """Bubblewrap is blocked, as under AppArmor, and Deno's sandbox has nowhere to be set up."""
    (blocked := tmp_path / "bwrap").write_text("#!/bin/sh\nexit 1\n", "utf-8")
    blocked.chmod(0o755)
    package, nothing = hand_in("Anna Pilna"), {"PATH": str(tmp_path), "M5_CACHE_DIR": str(blocked)}
    stopped = workbook.m5("ocen", package, "--wynik", out, env=nothing)
    assert (stopped.returncode, "--bez-izolacji" in stopped.stderr, out.exists()) == (2, True, False)
    graded = json.loads(
        workbook.m5("ocen", package, "--wynik", out, "--bez-izolacji", "--json", env=nothing).stdout
    )
    assert (graded["sandboxed"], graded["students"][0]["automatic_points"]) == (False, 14)
