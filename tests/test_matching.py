"""People are matched by an id, by an exact and unique name, or by asking. Moodle's formats are as its source has them."""

import html
import json

import pytest

from classroom import moodle, unzipped
from docassist.errors import DocAssistError
from semester import HEADER, correct, download, feedback_folders, from_home, points, protocol, rows_of, sheet
from students import NO_GUARD, grade_unread, hand_in
from warsztat.grading.grader import grade_class


def usos_grades(out):
    return [row[3] for row in rows_of(out / "usos.csv", ";")]


@pytest.mark.parametrize(
    ("sent", "listed"),
    [
        ("Anna Kos", "Anna Nowak-Kos"),
        ("Ewa Los", "Ewa Łoś"),
        ("Marek Jan", "Jan Marek"),
        ("Anna Kos", "Anna Maria Kos"),
    ],
)
def test_like_name_gets_no_grade_until_the_instructor_says_so(tmp_path, out, sent, listed):
    graded = grade_unread(hand_in(sent), out, usos=protocol(tmp_path / "p.csv", listed))
    assert (usos_grades(out), graded.missing) == ([""], [])
    assert f"Brak wiersza w protokole USOS dla: {sent}." in graded.warnings
    [question] = graded.questions
    assert (grade_class(None, out, answers={question.id: "nie"}).missing, usos_grades(out)) == (
        [listed],
        [""],
    )
    grade_class(None, out, answers={question.id: "tak"})
    graded = grade_class(None, out, usos=protocol(tmp_path / "nowy.csv", listed, "Ktoś Nowy"))
    assert (usos_grades(out), graded.questions) == (["5", ""], [])


def test_script_answers_for_namesakes(workbook, tmp_path, out):
    entries = {
        moodle("Jan Kos", 1): from_home("Jan Kos"),
        moodle("Jan Kos", 2): from_home("Jan Kos", "inny", code=NO_GUARD),
    }
    grade_unread(download(tmp_path, entries), out, usos=protocol(tmp_path / "p.csv", "Jan Kos", "Jan Kos"))
    first, second = (each["id"] for each in json.loads((out / "oceny.json").read_bytes())["questions"])
    workbook.m5("ocen", "--wynik", out, "--odpowiedz", f"{first}=102", f"{second}=102")
    assert usos_grades(out) == ["", ""]
    workbook.m5("ocen", "--wynik", out, "--odpowiedz", f"{second}=101")
    assert usos_grades(out) == ["3", "5"]
    assert "PYTANIE=ODPOWIEDŹ" in workbook.m5("ocen", "--wynik", out, "--odpowiedz", first).stderr
    with pytest.raises(DocAssistError, match="Nie ma pytania"):
        grade_class(None, out, answers={"usos-0": "tak"})


def test_namesakes_in_teams_stay_two_until_called_one(tmp_path, out):
    def teams(version, work):
        return download(tmp_path, {f"Jan Kos/M5/Version {version}/p.zip": work})

    grade_unread(teams(1, from_home("Jan Kos")), out)
    assert len(grade_unread(teams(2, from_home("Jan Kos")), out).grades) == 1
    graded = grade_unread(teams(1, from_home("Jan Kos", "inny komputer", code=NO_GUARD)), out)
    assert [grade.points == 20 for grade in graded.grades] == [True, False]
    assert len(grade_class(None, out, answers={graded.questions[0].id: "tak"}).grades) == 1


def group_sheet(path, *people):
    rows = ([f"Participant {number}", name, "", "20", "", group] for number, name, group in people)
    return sheet(path, [*HEADER, "Group"], *rows)


def test_groups_get_their_own_grades_and_feedback_under_their_own_ids(tmp_path, out):
    entries = {
        moodle("Grupa 1 zespół 2", 4): from_home("Anna Pilna"),
        moodle("Grupa 2 zespół 1", 1): from_home("Jan Drugi", code=NO_GUARD),
        "Default group_assignsubmission_file/p.zip": from_home("Ewa Sama"),
    }
    people = [
        (1, "Anna Pilna", "Grupa 1 zespół 2"),
        (2, "Ola Cicha", "Grupa 1 zespół 2"),
        (3, "Jan Drugi", "Grupa 2 zespół 1"),
    ]
    people += [
        (4, "Ktoś Obcy", "Grupa 3"),
        (5, "Ewa Sama", "Default group"),
        (6, "Iza Luźna", "Default group"),
    ]
    graded = grade_unread(download(tmp_path, entries), out, moodle=group_sheet(tmp_path / "a.csv", *people))
    assert [row[2] for row in rows_of(out / "moodle.csv")] == [
        "20.00",
        "20.00",
        "11.03",
        "",
        "20.00",
        "20.00",
    ]
    assert [grade.flags.keys() - {"copied_text"} for grade in graded.grades] == [set()] * 3
    assert feedback_folders(out) == [
        "Grupa 1 zespół 2_4_assignsubmission_file_",
        "Grupa 2 zespół 1_1_assignsubmission_file_",
    ]
    assert "nie ma stron dla: Default group" in graded.warnings[-1]


@pytest.mark.parametrize("has_worksheet", [False, True])
def test_older_moodles_copies_of_a_groups_folder_raise_no_flag(tmp_path, out, has_worksheet):
    work, people = hand_in("Maria Lis"), [(1, "Maria Lis", "Zespół A"), (2, "Jan Nowak-Kos", "Zespół A")]
    entries = {
        f"{group}-{name}_{number}_assignsubmission_file_/p.zip": work for number, name, group in people
    }
    worksheet = group_sheet(tmp_path / "a.csv", *people) if has_worksheet else None
    graded = grade_unread(download(tmp_path, entries), out, moodle=worksheet)
    assert [(grade.identity.name, grade.points, grade.flags) for grade in graded.grades] == [
        ("Jan Nowak-Kos", 20, {}),
        ("Maria Lis", 20, {}),
    ]
    assert not has_worksheet or [row[2] for row in rows_of(out / "moodle.csv")] == ["20.00"] * 2


def test_same_files_under_two_names_are_still_flagged(tmp_path, out):
    work = unzipped(hand_in("Maria Lis"))
    entries = {
        moodle(name, n, file): content
        for n, name in enumerate(["Maria Lis", "Jan Nowak-Kos"])
        for file, content in work.items()
    }
    assert all("shared_run" in grade.flags for grade in grade_class(download(tmp_path, entries), out).grades)


def test_scale_as_moodle_exports_it(tmp_path, out):
    entries = {
        moodle("Anna Pilna", 1): hand_in("Anna Pilna"),
        moodle("Jan Słaby", 2): hand_in("Jan Słaby", NO_GUARD, guess=""),
    }
    rows = (
        [f"Participant {n}", name, "", "2 ndst   3   3.5   4   4.5   5 bdb"]
        for n, name in ((1, "Anna Pilna"), (2, "Jan Słaby"))
    )
    grade_unread(
        download(tmp_path, entries), out, moodle=sheet(tmp_path / "a.csv", [*HEADER[:3], "Scale"], *rows)
    )
    assert [row[2] for row in rows_of(out / "moodle.csv")] == ["5 bdb", "2 ndst"]


def test_comment_whose_entities_moodle_decoded_is_still_ours(tmp_path, out):
    work = download(tmp_path, {moodle("Anna Pilna", 1): hand_in("Anna Pilna")})
    grade_unread(
        work, out, moodle=sheet(tmp_path / "a.csv", HEADER, ["Participant 1", "Anna Pilna", "", "20", ""])
    )
    correct(out, "Anna Pilna", "-1", "próg > 1 & top_k")
    grade_class(None, out)
    exported = list(map(html.unescape, rows_of(out / "moodle.csv")[0]))
    correct(out, "Anna Pilna", "-2", "próg > 1 & top_k")
    graded = grade_class(None, out, moodle=sheet(tmp_path / "b.csv", HEADER, exported))
    [row] = rows_of(out / "moodle.csv")
    assert (points(out), row[2], row[4].count("Razem")) == ({"Anna Pilna": 18}, "18.00", 1)
    assert row[4].endswith("Razem 18/20. próg &gt; 1 &amp; top_k")
    assert not [warning for warning in graded.warnings if "komentarz" in warning]


def test_namesake_on_another_list_makes_the_name_unsure(tmp_path, out):
    listed = sheet(tmp_path / "l.csv", ["Student"], ["Jan Kos"], ["Jan Kos"])
    source = download(tmp_path, {moodle("Jan Kos", 1): hand_in("Jan Kos")})
    graded = grade_unread(source, out, usos=protocol(tmp_path / "p.csv", "Jan Kos"), class_list=listed)
    assert ([row[3] for row in rows_of(out / "usos.csv", ";")], graded.questions[0].id[:4]) == ([""], "usos")


def test_points_for_a_file_that_names_nobody_can_reach_the_protocol(tmp_path, out):
    listed = protocol(tmp_path / "p.csv", "Jan Kos")
    [grade] = grade_class(download(tmp_path, {"kos.zip": b"PK"}), out, usos=listed).grades
    correct(out, grade.identity.name, "20")
    grade_class(None, out, answers={"usos-*": "101"})
    assert rows_of(out / "usos.csv", ";")[0][3] == "5"


def test_broken_file_in_teams_is_not_given_to_a_namesake_unasked(tmp_path, out):
    broken = download(
        tmp_path, {"Jan Kos/M5/Version 1/p.zip": b"PK", "Ola Mak/M5/Version 1/p.zip": from_home("Ola Mak")}
    )
    for _ in range(2):
        assert len(grade_unread(broken, out).grades) == 2
    graded = grade_unread(download(tmp_path, {"Jan Kos/M5/Version 2/p.zip": from_home("Jan Kos")}), out)
    assert (len(graded.grades), [each.id[:5] for each in graded.questions]) == (3, ["osoba"])
    assert [each.points for each in grade_class(None, out, answers={"osoba-*": "tak"}).grades] == [20, 20]


def test_another_courses_moodle_number_is_another_person(tmp_path, out):
    grade_unread(download(tmp_path, {moodle("Jan Kos", 1): from_home("Jan Kos")}), out)
    grade_unread(download(tmp_path, {moodle("Ola Mak", 1): from_home("Ola Mak", code=NO_GUARD)}), out)
    assert points(out).keys() == {"Jan Kos", "Ola Mak"}
    assert points(out)["Jan Kos"] == 20
