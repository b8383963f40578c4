"""A class over a semester: late work, deadlines, lists, and downloads as they really come."""

import shutil
from datetime import datetime
from pathlib import Path

import pytest

from classroom import SOLUTION, lay_out, moodle, zipped
from docassist.errors import DocAssistError
from helpers import REFERENCE, solution_of
from semester import HEADER, RUBRIC, edited, feedback_folders, points, rows_of, sheet
from students import answered_run, hand_in, summary
from students import grade_unread as grade_class
from warsztat import paths
from warsztat.grading.export import outputs
from warsztat.grading.scoring.similar_code import find_similar, functions_in
from warsztat.grading.store.lateness import read_moment
from warsztat.handin.packing import pack

SAMPLES = Path(__file__).parent / "samples/1f644fa"


@pytest.fixture
def two(tmp_path):
    entries = {
        moodle("Anna Pilna", 1): hand_in("Anna Pilna"),
        moodle("Jan Leniwy", 2): hand_in("Jan Leniwy", guess=""),
    }
    return lay_out(tmp_path / "prace", entries)


def test_late_zip_joins_the_class_and_a_resubmission_replaces_its_author(two, out):
    grade_class(two, out)
    grade_class(hand_in("Ola Spóźniona"), out)
    assert points(out) == {"Anna Pilna": 20, "Jan Leniwy": 12.5, "Ola Spóźniona": 20}
    grade_class(hand_in("Jan Leniwy"), out)
    grade_class(two, out)
    assert points(out) == {"Anna Pilna": 20, "Jan Leniwy": 20, "Ola Spóźniona": 20}
    assert summary(out)["Jan Leniwy"]["moodle_id"] == "2"
    (two / moodle("Anna Pilna", 1)).write_bytes(b"PK")
    grade_class(two, out)
    assert (points(out)["Anna Pilna"], summary(out)["Anna Pilna"]["flags"]) == (20, ["unreadable_attempt"])


def test_another_rubric_runs_no_code_and_is_remembered(two, out, tmp_path, monkeypatch):
    grade_class(two, out)
    monkeypatch.setattr("warsztat.grading.isolation.pool.Sandbox", None)
    (rubric := tmp_path / "r.toml").write_text(
        "format_version = 2\n[punkty]\nr6 = 1\nzagadki = 1\n[skala]\nprogi = [40, 50, 70, 80, 90]", "utf-8"
    )
    for source, given in ((two, rubric), (None, None)):
        grade_class(source, out, rubric=given)
        assert [(each["points"], each["grade"]) for each in summary(out).values()] == [(2, 5), (1, 3.5)]


def test_class_graded_by_the_release_is_kept_when_a_late_zip_joins(out):
    shutil.copytree(SAMPLES / "oceny", out)
    for _ in range(2):
        grade_class(hand_in("Ola Spóźniona"), out)
        assert points(out) == {
            "Żaneta Testowa": 20 + 1.5,
            "Ola Spóźniona": 20,
        }  # with the sample's correction


def test_deadline_goes_by_moodles_time_and_honours_extensions(tmp_path, out):
    times = {
        "Na Czas": "Friday, 15 January 2027, 11:59 PM",
        "Minuta Później": "sobota, 16 stycznia 2027, 00:00",
        "Miesiąc Później": "poniedziałek, 15 lutego 2027, 10:00",
        "Ma Zgodę": "Monday, 18 January 2027, 9:00 AM",
    }
    entries = {moodle(name, number): hand_in(name) for number, name in enumerate(times, 1)}
    rows = [[f"Participant {n}", name, "", "20", "", sent] for n, (name, sent) in enumerate(times.items(), 1)]
    worksheet = sheet(
        tmp_path / "a.csv",
        [*HEADER, "Last modified (submission)"],
        *rows,
        ["Participant 9", "Nic Nie Oddał", "", "20", "", "-"],
    )
    due = "[termin]\nkoniec = 2027-01-15\nkara_za_dzien = 0.1\nnajwieksza_kara = 0.5\n"
    due += '[przedluzenia]\n"ma zgodę" = "20.01.2027 12:00"\nNikt = 2027-01-20'
    (rubric := tmp_path / "r.toml").write_text(RUBRIC + due, "utf-8")
    graded = grade_class(lay_out(tmp_path / "prace", entries), out, rubric=rubric, moodle=worksheet)
    assert points(out) == {"Na Czas": 20, "Minuta Później": 18, "Miesiąc Później": 10, "Ma Zgodę": 20}
    assert (graded.missing, graded.warnings[:1]) == (
        ["Nic Nie Oddał"],
        ["Przedłużenie dla „Nikt” nie pasuje do nikogo z grupy."],
    )
    assert "Spóźnienie -2. Razem 18/20." in rows_of(out / "moodle.csv")[1][4]


@pytest.mark.parametrize(
    "written",
    [
        "2027-02-03 14:05",
        "3.02.2027 14:05",
        "środa, 3 lutego 2027, 14:05",
        "Wednesday, February 3, 2027, 2:05 PM",
    ],
)
def test_dates_as_people_and_moodle_write_them(written):
    assert read_moment(written) == datetime.fromisoformat("2027-02-03 14:05")


@pytest.mark.parametrize("written", ["-", "", "jutro", "15 janvier 2027, 23:00", "23:59"])
def test_part_of_a_date_is_no_date(written):
    assert read_moment(written) is None


@pytest.mark.parametrize("encoding", ["utf-8", "cp1250"])
def test_usos_protocol_is_filled_and_keeps_what_is_there(two, out, tmp_path, encoding):
    lay_out(two, {f"{name}.zip": hand_in(name) for name in ("Ewa Wpisana", "Adam Częsty")})
    people = [
        ["Anna", "Pilna", ""],
        ["JAN", "Leniwy", ""],
        ["Ewa", "Wpisana", "4"],
        ["Adam", "Częsty", ""],
        ["Adam", "Częsty", ""],
        ["Łucja", "Żadna", ""],
    ]
    rows = [[str(number), *person] for number, person in enumerate(people)]
    protocol = sheet(
        tmp_path / "p.csv",
        ["os_id", "imie", "nazwisko", "Mój termin"],
        *rows,
        separator=";",
        encoding=encoding,
    )
    with pytest.raises(DocAssistError, match="--usos-ocena"):
        grade_class(two, out, usos=protocol)
    graded = grade_class(
        two, out, usos=protocol, usos_columns={"grade": "mój termin"}, usos_encoding=encoding
    )
    assert [row[3] for row in rows_of(out / "usos.csv", ";", encoding)] == ["5", "3,5", "4", "", "", ""]
    assert graded.missing == ["Łucja Żadna"]
    assert ["Adam Częsty" in graded.warnings[-1], "Ewa Wpisana" in graded.warnings[-2]] == [True, True]


def test_column_named_later_adds_to_the_remembered_protocol(two, out, tmp_path):
    header, person = ["os_id", "imie", "nazwisko", "Mój termin", "Uwagi"], ["1", "Anna", "Pilna", "", ""]
    protocol = sheet(tmp_path / "p.csv", header, person, separator=";", encoding="cp1250")
    grade_class(two, out, usos=protocol, usos_columns={"grade": "mój termin"}, usos_encoding="cp1250")
    assert rows_of(out / "usos.csv", ";", "cp1250")[0][3:] == ["5", ""]
    grade_class(None, out, usos_columns={"comment": "uwagi"})
    grade, comment = rows_of(out / "usos.csv", ";", "cp1250")[0][3:]
    assert (grade, "20" in comment) == ("5", True)


def test_class_list_shows_who_sent_nothing(two, out, tmp_path):
    listed = sheet(
        tmp_path / "l.csv",
        ["Grupa 3"],
        ["Lp.", "STUDENT"],
        ["1", "Pilna Anna"],
        [],
        ["2", "Ktoś Nieobecny"],
        separator=";",
    )
    assert "Brak pracy: Ktoś Nieobecny." in str(grade_class(two, out, class_list=listed))
    assert rows_of(out / "oceny.csv", ";")[-1][:2] == ["Ktoś Nieobecny", "brak pracy"]


def test_groups_grade_goes_to_its_members_and_never_to_a_stranger(tmp_path, out):
    download = lay_out(tmp_path / "prace", {moodle("Grupa A", 12): hand_in("Anna Pilna")})
    people = [(3, "Anna Pilna", "Grupa A"), (4, "Jan Drugi", "Grupa A"), (12, "Ktoś Obcy", "Grupa B")]
    rows = [[f"Participant {number}", name, "", "10", "", group] for number, name, group in people]
    grade_class(download, out)
    grade_class(download, out, moodle=sheet(tmp_path / "bez.csv", HEADER, *(row[:-1] for row in rows)))
    assert [row[2] for row in rows_of(out / "moodle.csv")] == ["", "", ""]
    [grade] = grade_class(download, out, moodle=sheet(tmp_path / "a.csv", [*HEADER, "Group"], *rows)).grades
    assert ([row[2] for row in rows_of(out / "moodle.csv")], grade.flags) == (["10.00", "10.00", ""], {})
    assert feedback_folders(out) == ["Grupa A_12_assignsubmission_file_"]


def test_what_the_instructor_changed_in_moodle_stays(two, out, tmp_path):
    lay_out(two, {moodle("Ewa Trzecia", 3): hand_in("Ewa Trzecia")})
    names = ["Anna Pilna", "Jan Leniwy", "Ewa Trzecia"]
    grade_class(
        two,
        out,
        moodle=sheet(
            tmp_path / "a.csv",
            HEADER,
            *([f"Participant {n}", name, "", "20", ""] for n, name in enumerate(names, 1)),
        ),
    )
    anna, jan, ewa = rows_of(out / "moodle.csv")
    anna[4], jan[2], ewa[4] = f"Wstęp. {anna[4]} Brawo!", "15.00", ewa[4].replace("Etap R6", "Twój kod")
    corrections = (out / "korekty.csv").read_text("utf-8-sig").replace("Pilna;;", "Pilna;-1;Za długo")
    (out / "korekty.csv").write_text(corrections, "utf-8")
    graded = grade_class(None, out, moodle=sheet(tmp_path / "b.csv", HEADER, anna, jan, ewa))
    new_anna, *others = rows_of(out / "moodle.csv")
    assert (new_anna[2], others) == ("19.00", [jan, ewa])
    assert new_anna[4].startswith("Wstęp. Warsztat M5:")
    assert new_anna[4].endswith("Korekta prowadzącego -1. Razem 19/20. Za długo Brawo!")
    assert sorted(warning.partition(":")[0] for warning in graded.warnings[1:]) == sorted(names)


@pytest.mark.parametrize(
    ("scale", "expected"),
    [
        ("2\n3\n3.5\n4\n4.5\n5", ["5", "3.5"]),
        ("ndst (2,0)\ndst (3,0)\ndst+ (3,5)\nbdb (5,0)", ["bdb (5,0)", "dst+ (3,5)"]),
        ("nzal\nzal", ["zal", "zal"]),
        ("C\nB\nA", ["", ""]),
    ],
)
def test_blind_marking_on_a_scale(tmp_path, out, scale, expected):
    entries = {
        moodle("Uczestnik", 1): hand_in("Anna Pilna"),
        moodle("Uczestnik", 2): hand_in("Jan Leniwy", guess=""),
    }
    worksheet = sheet(
        tmp_path / "a.csv",
        ["Identyfikator", "Ocena", "Scale"],
        *([f"Uczestnik {n}", "", scale] for n in (1, 2)),
    )
    graded = grade_class(lay_out(tmp_path / "prace", entries), out, moodle=worksheet)
    assert [grade.flags.keys() - {"copied_text"} for grade in graded.grades] == [set(), set()]
    assert [row[1] for row in rows_of(out / "moodle.csv")] == expected
    assert len(graded.warnings[1:]) == expected.count("")


def test_teams_working_files_double_nobody(tmp_path, out):
    work = hand_in("Anna Pilna")
    download = zipped(
        {"Submitted files/Anna Pilna/M5/Version 1/p.zip": work, "Working files/Anna Pilna/M5/p.zip": work}
    )
    graded = grade_class(lay_out(tmp_path, {"teams.zip": download}) / "teams.zip", out)
    assert [(grade.identity.key, grade.flags) for grade in graded.grades] == [("teams-Anna Pilna", {})]


@pytest.mark.parametrize("encoding", ["utf-8", "cp852"])
def test_polish_names_in_a_zip_without_the_flag(tmp_path, out, encoding):
    raw = "Łukasz Żółć".encode(encoding)
    download = zipped({moodle("x" * len(raw), 1): hand_in("Łukasz Żółć")}).replace(b"x" * len(raw), raw)
    [grade] = grade_class(lay_out(tmp_path, {"p.zip": download}) / "p.zip", out).grades
    assert (grade.identity.name, grade.flags) == ("Łukasz Żółć", {})


def test_no_escape_character_reaches_the_terminal(workbook, tmp_path):
    lay_out(tmp_path, {"\x1b[2Jp.zip": zipped({"../\x1b[31mx": "x"})})
    done = workbook.m5("ocen", tmp_path / "\x1b[2Jp.zip", "--wynik", tmp_path / "o")
    assert (done.returncode, "poza folder" in done.stderr, "\x1b" in done.stdout + done.stderr) == (
        2,
        True,
        False,
    )


def test_very_long_cell_is_read(two, out, tmp_path):
    worksheet = sheet(tmp_path / "a.csv", HEADER, ["Participant 1", "Anna Pilna", "", "20", "x" * 200_000])
    grade_class(two, out, moodle=worksheet)
    assert rows_of(out / "moodle.csv")[0][2] == "20.00"


def test_untouched_table_is_not_called_edited_after_a_failed_grading(two, out, monkeypatch):
    grade_class(two, out)
    write = outputs.write_atomically

    def open_in_excel(path, content, **options):
        if path.suffix == ".xlsx":
            raise DocAssistError("Plik jest otwarty.")
        return write(path, content, **options)

    with monkeypatch.context() as patch:
        patch.setattr(outputs, "write_atomically", open_in_excel)
        for number in range(7):
            with pytest.raises(DocAssistError, match="otwarty"):
                grade_class(hand_in(f"Osoba {number}"), out)
    assert (grade_class(None, out).warnings[1:], list(out.glob("*zmienione*"))) == ([], [])


def test_similar_code_and_a_borrowed_run_are_flags_and_cost_nothing(tmp_path, out):
    own = solution_of(1, 4, 6)
    other_way = solution_of(
        1, 4, 6, source=(paths.WORKBOOK / "prowadzacy/rozwiazania/inna_droga.py").read_text("utf-8")
    )
    borrowed = answered_run("Anna Autorka", own)
    entries = {"a.zip": pack(borrowed.folder).path}
    entries["b.zip"] = edited(
        entries["a.zip"], zgloszenie=lambda signed: signed.update(student="Jan Pożyczył")
    )
    codes = {
        "Ewa Przepisała": own.replace("spec[", "opis[").replace("spec ", "opis "),
        "Ola Sama": other_way,
        "Iza Listing": SOLUTION,
    }
    entries |= {f"{name}.zip": hand_in(name, code) for name, code in codes.items()}
    grade_class(lay_out(tmp_path / "prace", entries), out)
    found = summary(out)
    assert {name for name in found if "similar_code" in found[name]["flags"]} == {
        "Anna Autorka",
        "Jan Pożyczył",
        "Ewa Przepisała",
    }
    assert "Próbę wykonano jako: Anna Autorka" in found["Jan Pożyczył"]["flag_details"]["made_by_another"]
    assert "shared_run" in found["Anna Autorka"]["flags"]
    assert set(points(out).values()) == {20}
    assert "Kod obok kodu: Anna Autorka" in (out / "oceny.html").read_text("utf-8")
    assert "Anna Autorka" not in (out / found["Ewa Przepisała"]["feedback"]).read_text("utf-8")


def test_form_that_many_arrive_at_is_not_suspicious():
    functions = functions_in(REFERENCE.encode(), ["validate_tool_call", "execute_tool_call"])
    assert len(find_similar(dict.fromkeys("ab", functions))) == 2
    assert find_similar(dict.fromkeys("abcdefgh", functions)) == {}
