"""Grades are a function of the class's store: no path, folder, zone or other process changes them."""

import json
import shutil
import threading
from pathlib import Path

import openpyxl
import pytest

from classroom import moodle
from docassist.errors import DocAssistError
from helpers import Workbook
from semester import (
    LATE,
    ON_TIME,
    RUBRIC,
    correct,
    download,
    edited,
    from_home,
    points,
    protocol,
    reworded,
    rows_of,
    rubric,
    sheet,
    timed_sheet,
)
from students import NO_GUARD, grade_unread, hand_in, mark, marks_of, summary
from warsztat.grading.course import DEFAULT_RUBRIC
from warsztat.grading.grader import grade_class
from warsztat.grading.store.rubric import read_rubric
from warsztat.marking.desk import Desk

SAMPLES = Path(__file__).parent / "samples"
ANNA = moodle("Anna Pilna", 1)


@pytest.fixture
def timed(tmp_path):
    return lambda sent: timed_sheet(tmp_path / "arkusz.csv", (1, "Anna Pilna", sent))


@pytest.fixture
def first(tmp_path, out, timed):
    """Anna's work, sent on time and graded."""
    work = hand_in("Anna Pilna").read_bytes()
    grade_unread(
        download(tmp_path, {ANNA: work}), out, rubric=rubric(tmp_path / "r.toml"), moodle=timed(ON_TIME)
    )
    return work


def test_nothing_outside_the_store_moves_a_grade(workbook, tmp_path, out, timed):
    given = download(tmp_path, {ANNA: hand_in("Anna Pilna")})
    arguments = (
        "--rubryka",
        rubric(tmp_path / "r.toml"),
        "--moodle",
        timed("16 January 2030, 00:30"),
        "--uznaj-reszte",
    )
    workbook.m5("ocen", given, "--wynik", out, *arguments, env={"TZ": "Europe/Warsaw"})
    assert points(out) == {"Anna Pilna": 18}
    for path in (tmp_path / "arkusz.csv", tmp_path / "r.toml", out / "korekty.csv", out / "moodle.csv"):
        path.unlink()
    (workbook.root / "dane/rubryka.toml").write_text("[punkty]\nr6 = 1", "utf-8")
    (workbook.root / "dane/omowienia.toml").unlink()
    moved = out.rename(tmp_path / "gdzie indziej")
    said = workbook.m5("ocen", "--wynik", moved, env={"TZ": "America/New_York"}).stdout
    assert (points(moved), "Zmienione" in said) == ({"Anna Pilna": 18}, False)
    assert rows_of(moved / "moodle.csv")[0][2] == "18.00"


def test_students_clock_is_read_in_the_zone_of_the_class(workbook, tmp_path, out):
    work = edited(
        hand_in("Anna Pilna"), zgloszenie=lambda each: each.update(packed_at="2030-01-15T23:30:00+00:00")
    )
    arguments = (
        download(tmp_path, {"a.zip": work}),
        "--rubryka",
        rubric(tmp_path / "r.toml"),
        "--uznaj-reszte",
    )
    for zone, given in (("Europe/Warsaw", arguments), ("UTC", ())):
        workbook.m5("ocen", *given, "--wynik", out, env={"TZ": zone})
        assert points(out) == {"Anna Pilna": 18}
    in_london = rubric(
        tmp_path / "r.toml", '[termin]\nkoniec = 2030-01-15\nkara_za_dzien = 0.1\nstrefa = "Europe/London"'
    )
    assert grade_class(None, out, rubric=in_london).grades[0].points == 20


def test_edited_rubric_file_is_named_and_not_used(first, tmp_path, out):
    (tmp_path / "r.toml").write_text(RUBRIC.replace("r6 = 4", "r6 = 14"), "utf-8")
    graded = grade_class(None, out)
    assert (graded.grades[0].points, "r.toml się zmienił" in str(graded)) == (20, True)
    changed = grade_class(None, out, rubric=tmp_path / "r.toml").changes
    assert list(map(str, changed)) == [
        "Anna Pilna: 20 pkt, ocena 5 → 30 pkt, ocena 5 (inna rubryka lub opis kursu)"
    ]


def test_rubric_with_points_alone_is_scored_by_todays_rules(tmp_path):
    (path := tmp_path / "r.toml").write_text(
        RUBRIC[RUBRIC.index("[punkty]") : RUBRIC.index("\n[dowody]")], "utf-8"
    )
    assert read_rubric(path) == read_rubric(DEFAULT_RUBRIC)
    path.write_text(f"format_version = 2\n{path.read_text('utf-8')}", "utf-8")
    assert read_rubric(path).mandatory == []  # as its author meant it then


@pytest.mark.parametrize("is_edited", [False, True])
def test_update_replaces_a_rubric_that_was_never_edited(source, tmp_path, is_edited):
    shutil.unpack_archive(SAMPLES / "1f644fa/warsztat.zip", old := tmp_path / "stara")
    for name in ("sprawdz", "dane"):
        (old / name).mkdir()
    (old / "dane/rubryka.toml").write_bytes(
        (SAMPLES / "1f644fa/rubryka.toml").read_bytes() + b"#" * is_edited
    )
    assert ("Twoja rubryka" in source.m5("aktualizuj", old).stdout) == is_edited
    assert read_rubric(old / "dane/rubryka.toml").points["r6"] == (10 if is_edited else 4)
    [found] = json.loads(
        Workbook(old).m5("ocen", hand_in("Jan Słaby", NO_GUARD), "--wynik", "o", "--json").stdout
    )["students"]
    assert (found["status"], found["changes"][0]["criterion"]) == ("pending", "obowiazkowe")


def test_writing_from_the_marking_page_loses_nothing_of_a_grading(tmp_path, out, timed):
    grade_unread(download(tmp_path, {ANNA: hand_in("Anna Pilna")}), out, rubric=rubric(tmp_path / "r.toml"))
    done, replies = threading.Event(), []

    def press_w():
        while not done.is_set():
            replies.append(Desk(out).receive({"ask": {"what": "write"}}))

    (marker := threading.Thread(target=press_w)).start()
    try:
        grade_unread(
            download(tmp_path, {moodle("Jan Drugi", 2): hand_in("Jan Drugi")}), out, moodle=timed(LATE)
        )
    finally:
        done.set()
        marker.join()
    assert all("written" in reply for reply in replies)
    assert (points(out)["Anna Pilna"], rows_of(out / "moodle.csv")[0][2], len(points(out))) == (
        10,
        "10.00",
        2,
    )


@pytest.mark.parametrize("gives_old_worksheet", [False, True])
def test_resubmission_does_not_get_the_time_of_the_first_attempt(
    first, tmp_path, out, timed, gives_old_worksheet
):
    again = download(tmp_path, {ANNA: reworded(first, "tura_1", str.upper)})
    graded = grade_unread(again, out, moodle=timed(ON_TIME) if gives_old_worksheet else None)
    assert (graded.grades[0].status, graded.questions[0].id[:4]) == ("pending", "czas")
    assert list(map(str, grade_class(None, out, moodle=timed(LATE)).changes)) == [
        "Anna Pilna: czeka na prowadzącego → 10 pkt, ocena 3 (czas oddania, decyzja prowadzącego)"
    ]


@pytest.mark.parametrize(("answer", "expected"), [("tak", 20), ("2030-01-17T08:00", 16)])
def test_instructor_can_say_when_it_arrived(first, tmp_path, out, answer, expected):
    grade_unread(download(tmp_path, {ANNA: reworded(first, "tura_1", str.upper)}), out)
    with pytest.raises(DocAssistError, match="nie pasuje do pytania"):
        grade_class(None, out, answers={"czas-*": "wczoraj"})
    assert grade_class(None, out, answers={"czas-*": answer}).grades[0].points == expected


@pytest.mark.parametrize("later", ["nothing", "broken", "same", "repacked"])
def test_later_upload_does_not_make_an_earlier_attempt_late(first, tmp_path, out, timed, later):
    repacked = edited(first, zgloszenie=lambda each: each.update(packed_at="2030-01-20T09:00:00+00:00"))
    content = {"broken": b"PK", "same": first, "repacked": repacked}.get(later)
    graded = grade_class(content and download(tmp_path, {ANNA: content}), out, moodle=timed(LATE))
    assert (graded.grades[0].points, graded.changes) == (20, [])


def test_stale_worksheet_is_not_trusted_for_a_resubmission_when_the_first_had_no_time(tmp_path, out, timed):
    work = hand_in("Anna Pilna").read_bytes()
    grade_unread(download(tmp_path, {ANNA: work}), out, rubric=rubric(tmp_path / "r.toml"))
    again = download(tmp_path, {ANNA: reworded(work, "tura_1", str.upper)})
    assert grade_unread(again, out, moodle=timed(ON_TIME)).grades[0].status == "pending"
    assert grade_class(None, out, answers={"czas-*": "2030-01-17T08:00"}).grades[0].points == 16


def test_time_that_may_be_a_later_uploads_does_not_make_work_late_unasked(tmp_path, out, timed):
    grade_unread(download(tmp_path, {ANNA: hand_in("Anna Pilna")}), out, rubric=rubric(tmp_path / "r.toml"))
    grade_class(None, out, moodle=timed(LATE))
    assert grade_class(download(tmp_path, {ANNA: b"PK"}), out).grades[0].status == "pending"
    assert grade_class(None, out, answers={"czas-*": "2030-01-10"}).grades[0].points == 20


def test_time_of_a_repeated_upload_does_not_excuse_a_later_version(first, tmp_path, out, timed):
    grade_class(None, out, moodle=timed(ON_TIME.replace("10:00", "11:00")))
    grade_unread(download(tmp_path, {ANNA: reworded(first, "tura_1", str.upper)}), out)
    assert grade_class(None, out, moodle=timed(LATE)).grades[0].status == "pending"


def test_copy_sent_by_mail_does_not_hide_moodles_time(tmp_path, out, timed):
    work = from_home("Anna Pilna")
    source = download(tmp_path, {ANNA: work, "z poczty.zip": work})
    [grade] = grade_unread(source, out, rubric=rubric(tmp_path / "r.toml"), moodle=timed(LATE)).grades
    assert (grade.status, "several_attempts" in grade.flags) == ("pending", False)
    assert grade_class(None, out, answers={"czas-*": "2030-01-20T10:00"}).grades[0].points == 10


def test_late_resubmission_of_as_good_a_work_offers_the_one_sent_in_time(first, tmp_path, out, timed):
    again = download(tmp_path, {ANNA: reworded(first, "tura_1", str.upper)})
    graded = grade_unread(again, out, moodle=timed(LATE))
    [question] = graded.questions
    assert (graded.grades[0].points, "weaker_resubmission" in graded.grades[0].flags) == (10, True)
    assert grade_class(None, out, answers={question.id: list(question.choices)[1]}).grades[0].points == 20


def test_worksheet_given_again_with_the_download_dates_it(tmp_path, out, timed):
    grade_class(
        download(tmp_path, {"a.txt": b"x"}), out, rubric=rubric(tmp_path / "r.toml"), moodle=timed(LATE)
    )
    graded = grade_unread(download(tmp_path, {ANNA: hand_in("Anna Pilna")}), out, moodle=timed(LATE))
    assert graded.grades[0].points == 10


def test_polish_heading_of_the_time(tmp_path, out):
    header = [
        "Identyfikator",
        "Imię i nazwisko",
        "Ocena",
        "Maksymalna ocena",
        "Ostatnia modyfikacja (przesłane rozwiązanie)",
    ]
    worksheet = sheet(
        tmp_path / "a.csv",
        header,
        ["Uczestnik1", "Anna Pilna", "", "20,00", "środa, 16 stycznia 2030, 10:00"],
    )
    grade_unread(
        download(tmp_path, {ANNA: hand_in("Anna Pilna")}),
        out,
        rubric=rubric(tmp_path / "r.toml"),
        moodle=worksheet,
    )
    assert rows_of(out / "moodle.csv")[0][2] == "18,00"


def test_extension_covers_one_of_two_namesakes(tmp_path, out):
    entries = {moodle("Jan Kos", number): from_home("Jan Kos", f"dom {number}") for number in (1, 2)}
    due = rubric(tmp_path / "r.toml")
    due.write_text(f'{due.read_text("utf-8")}[przedluzenia]\n"Jan Kos" = 2030-01-25', "utf-8")
    worksheet = timed_sheet(tmp_path / "a.csv", (1, "Jan Kos", LATE), (2, "Jan Kos", LATE))
    graded = grade_unread(download(tmp_path, entries), out, rubric=due, moodle=worksheet)
    assert [grade.status for grade in graded.grades] == ["pending", "pending"]
    assert [grade.points for grade in grade_class(None, out, answers={"termin-*": "moodle-2"}).grades] == [
        10,
        20,
    ]


def test_points_for_an_unreadable_zip_are_not_added_to_a_later_one(tmp_path, out):
    grade_class(download(tmp_path, {ANNA: b"PK"}), out)
    correct(out, "Anna Pilna", "15")
    assert grade_class(None, out).grades[0].points == 15
    [grade] = grade_unread(download(tmp_path, {ANNA: hand_in("Anna Pilna")}), out).grades
    assert (grade.points, "correction_set_aside" in grade.flags) == (20, True)
    correct(out, "Anna Pilna", "-1")
    assert grade_class(None, out).grades[0].points == 19


@pytest.mark.parametrize("case", ["tura_2", "puste"])
def test_marked_answer_that_changed_waits_again_beside_the_old_one(tmp_path, out, case):
    grade_unread(download(tmp_path, {ANNA: (work := hand_in("Anna Pilna"))}), out)
    mark(out, "Anna Pilna", case, points=0, comment="To nie wynika ze źródeł.")
    [grade] = grade_class(
        download(tmp_path, {ANNA: reworded(work, case, lambda text: text[:-1])}), out
    ).grades
    assert (grade.status, grade.to_review) == ("pending", [case])
    [group] = Desk(out).receive({"ask": {"what": "question"}})["view"]["groups"]
    for text in ("dostała 0 pkt", "To nie wynika ze źródeł.", grade.answers[case].texts["wniosek"] + "."):
        assert text in group["replaced"]


def test_weaker_resubmission_is_flagged_and_the_better_one_can_be_chosen(tmp_path, out):
    grade_unread(download(tmp_path, {ANNA: hand_in("Anna Pilna")}), out)
    graded = grade_unread(download(tmp_path, {ANNA: hand_in("Anna Pilna", NO_GUARD)}), out)
    assert ("weaker_resubmission" in graded.grades[0].flags, graded.changes[0].causes) == (
        True,
        ["liczy się inna próba"],
    )
    [question] = graded.questions
    assert grade_class(None, out, answers={question.id: list(question.choices)[1]}).grades[0].points == 20


def test_person_can_be_removed(first, out):
    assert "poza listą" in str(grade_class(None, out, remove=["moodle-1"]))
    assert summary(out) == {}


def workbook_of(path, rows):
    book = openpyxl.Workbook()
    for row in [["Semestr zimowy"], [], *rows]:
        book.active.append(row)
    book.save(path)
    return path


def test_files_as_polish_excel_saves_them(tmp_path, out):
    work = download(tmp_path, {"a.zip": hand_in("Żaneta Łoś")})
    listed = sheet(
        tmp_path / "l.csv",
        ["Imię", "Nazwisko"],
        ["Żaneta", "Łoś"],
        ["Śćibor", "Źle"],
        separator=";",
        encoding="cp1250",
    )
    in_excel = workbook_of(
        tmp_path / "p.xlsx", [["os_id", "imie", "nazwisko", "ocena"], [7, "Żaneta", "Łoś", None]]
    )
    graded = grade_unread(work, out, class_list=listed, usos=in_excel)
    assert (graded.missing, rows_of(out / "usos.csv", ";")[-1]) == (
        ["Śćibor Źle"],
        ["7", "Żaneta", "Łoś", "5"],
    )
    header, key = ["Klucz", "Student", "Punkty dodatkowe", "Komentarz"], graded.grades[0].identity.key
    workbook_of(out / "korekty.xlsx", [header, [key, "", -2.5, "Za długo"]])
    assert grade_class(None, out).grades[0].points == 17.5
    sheet(out / "korekty.csv", header, [key, "", "-1", "Gęślą jaźń"], separator=";", encoding="cp1250")
    with pytest.raises(DocAssistError, match="różne korekty"):
        grade_class(None, out)
    workbook_of(out / "korekty.xlsx", [header, [key, "", -1, "Gęślą jaźń"]])
    assert "Liczą się oba pliki" in str(grade_class(None, out, usos=in_excel, usos_encoding="cp1250"))
    assert rows_of(out / "usos.csv", ";", "cp1250")[-1][1] == "Żaneta"
    (out / "korekty.xlsx").unlink()
    [grade] = grade_class(
        None, out, usos=protocol(tmp_path / "p.csv", "Żaneta Łoś", encoding="cp1250")
    ).grades
    assert (grade.points, grade.comment) == (19, "Gęślą jaźń")
    assert rows_of(out / "usos.csv", ";", "cp1250") == [["101", "Żaneta", "Łoś", "5"]]


GIVEN = {"Adam Uszkodzony": 11, "Ewa Przedłużona": 12.5, "Jan Spóźniony": 11.88, "Żaneta Testowa": 18.5}


@pytest.fixture(params=["moved", "in place"])
def released(request, tmp_path, monkeypatch):
    """The class of 94748d1, with or without the files at the paths that it remembers."""
    shutil.unpack_archive(SAMPLES / "94748d1/grupa.zip", root := tmp_path / "grupa")
    shutil.unpack_archive(SAMPLES / "94748d1/zagadki.zip", tmp_path / "zagadki")
    monkeypatch.setattr("warsztat.grading.keys.KEYS", tmp_path / "zagadki/prowadzacy/klucze")
    if request.param == "in place":
        state = root / "oceny/stan.json"
        state.write_text(state.read_text("utf-8").replace("/kurs/grupa", root.as_posix()), "utf-8")
    return root


def test_released_class_is_migrated_whole_and_its_points_stand(released):
    out = released / "oceny"
    before = {path.relative_to(out): path.read_bytes() for path in out.rglob("*") if path.is_file()}
    for source, given in ((None, None), (released / "pobrane.zip", None), (None, released / "rubryka.toml")):
        graded = grade_class(source, out, rubric=given)
        assert (points(out), graded.changes, graded.missing) == (GIVEN, [], ["Olga Nieobecna"])
        assert graded.grades[3].all_comments == "tura_2 (-0,5 pkt): Za mało o selektorze | Za długi raport."
        assert "103;Ewa;Przedłużona;3,5" in (out / "usos.csv").read_text("cp1250")
        assert [row[2] for row in rows_of(out / "moodle.csv")] == ["18.50", "11.88", "12.50", "11.00", ""]
    assert {name: (out / "przed_migracja" / name).read_bytes() for name in before} == before
    assert (len(marks_of(out).marks), len(marks_of(out).splits)) == (3, 1)
    correct(out, "Żaneta Testowa", "0,5")
    mark(out, "Ewa Przedłużona", "puste", comment="Dopisane później.")
    graded = grade_class(None, out)
    assert (points(out), graded.grades[1].all_comments) == (
        GIVEN | {"Żaneta Testowa": 20},
        "puste: Dopisane później.",
    )


def test_mark_on_released_points_takes_what_that_answer_had_earned(released):
    grade_class(None, out := released / "oceny")
    mark(
        out, "Ewa Przedłużona", "tura_2", points=0
    )  # of the four criteria, only its diagnosis had earned anything
    mark(out, "Jan Spóźniony", "tura_3", points=0, comment="Inaczej.")  # the release took 1,55 for the same
    grades = grade_class(None, out).grades
    assert [round(grades[at].remarks[0].change, 2) for at in (1, 2)] == [-1, -1.55]


def test_class_on_the_shipped_bank_is_still_set_its_puzzles(tmp_path):
    shutil.copytree(SAMPLES / "1f644fa/oceny", out := tmp_path / "oceny")
    graded = grade_unread(download(tmp_path, {ANNA: hand_in("Anna Pilna")}), out, rubric=DEFAULT_RUBRIC)
    assert (graded.grades[0].points, graded.grades[0].scoring.waived) == (20, [])


def test_first_releases_points_are_questioned_when_another_early_work_comes(tmp_path):
    shutil.copytree(SAMPLES / "1f644fa/oceny", out := tmp_path / "oceny")
    source = download(tmp_path, {"poprawiona.zip": (SAMPLES / "1f644fa/praca.zip").read_bytes()})
    graded = grade_class(source, out)
    assert (graded.grades[0].points, [each.id[:5] for each in graded.questions]) == (21.5, ["praca"])
    assert grade_class(None, out, answers={"praca-*": "nie"}).grades[0].standing is None


def test_released_points_give_way_to_a_new_hand_in_or_another_rubric(released, tmp_path):
    out, own = released / "oceny", released / "rubryka.toml"
    again = download(
        tmp_path, {moodle("Żaneta Testowa", 1): reworded(SAMPLES / "94748d1/praca.zip", "tura_3", str.upper)}
    )
    grade_class(again, out, rubric=own)
    assert points(out) == GIVEN | {"Żaneta Testowa": None}
    assert summary(out)["Żaneta Testowa"]["to_review"] == [
        "tura_3",
        "raport.dowody",
        "raport.przekazanie_do_M6",
    ]
    own.write_text(own.read_text("utf-8").replace("r6 = 5", "r6 = 6"), "utf-8")
    for source in (None, released / "pobrane.zip"):
        graded = grade_unread(source, out, rubric=own)
        assert [grade.max_points for grade in graded.grades] == [21] * 4
        assert "2 dni po terminie" in graded.grades[2].flags["late"]
        assert graded.grades[2].remarks[0].comments == ["To nie wynika ze źródeł."]
