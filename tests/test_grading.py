import csv
import json
import stat
import zipfile

import openpyxl
import pytest

from classroom import (
    RUBRIC_1,
    SOLUTION,
    doing,
    edit_manifest,
    grade_class,
    lay_out,
    moodle,
    reseal,
    submit,
    unzipped,
    zipped,
)
from docassist.errors import DocAssistError
from docassist.folders import FOLDERS
from helpers import TEMPLATE, module_with, reference_run
from warsztat.grading.scoring.copying import find_copies
from warsztat.grading.store.rubric import read_rubric
from warsztat.handin.packing import pack

FORMULA = '=HYPERLINK("x")<script>alert(1)</script>'
CARELESS = SOLUTION.replace('"metadan" in message.lower()', '"metadan" in message')


def whole_class():
    link = zipfile.ZipInfo("moj_m5.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    nested = submit("Głęboka Praca").read_bytes()
    for _ in range(5):
        nested = zipped({"dalej.zip": nested})

    forged = submit("Podmienione Wyniki").parent
    results = forged / "functional_tests.jsonl"
    results.write_text(
        results.read_text("utf-8").replace("show_last_sources", "answer_from_documents"), "utf-8"
    )
    reseal(forged)
    older = submit("Starszy Warsztat").parent
    edit_manifest(older, lambda manifest: manifest["fingerprints"].update(documents="inne"))
    live = submit("Kilka Prób", mode="offline").parent
    edit_manifest(
        live, lambda manifest: manifest.update(mode="ollama", started_at="2099-01-01T00:00:00+00:00")
    )
    attempts = [submit("Kilka Prób", CARELESS), submit("Kilka Prób"), pack(live).path]
    unreviewed = reference_run(module_with(CARELESS), "Kilka Prób").folder
    in_workbook = submit("Cały Warsztat").parent
    first_of_the_name = submit("Imię Wspólne")
    namesake = submit("Imię Wspólne", words_of="druga osoba").parent
    edit_manifest(namesake, lambda manifest: manifest.update(workbook_id="inny-komputer"))
    no_reviews = unzipped(submit("Bez Ocen"), "bez ocen/")
    del no_reviews["bez ocen/oceny.json"]

    return {
        moodle("Anna Wzorowa", 1): submit("Wzorowa Anna"),
        "Stary Moodle_2_assignsubmission_file_/p.zip": submit("Pseudonim Inny"),
        "Płaski Moodle_3_assignsubmission_file_p.ZIP": submit("Płaski Moodle", CARELESS, evidence="działa"),
        moodle("Jan Bliźniak", 4): submit("Jan Bliźniak"),
        moodle("Jan Bliźniak", 5): submit("Jan Bliźniak", words_of="drugi"),
        moodle("Tylko Pdf", 6, "praca.pdf"): b"%PDF",
        moodle("Ucięty Zip", 7): submit("Ucięty Zip").read_bytes()[:900],
        **{f"Kilka Prób/M5/Version {n}/p.zip": path for n, path in enumerate(attempts, 1)},
        **{f"Kilka Prób/M5/Version 4/{path.name}": path for path in unreviewed.glob("[!.]*")},
        **unzipped(submit("Rozpakowana Praca"), "rozpakowana/"),
        "mac.zip": zipped(unzipped(submit("Z Maca"), "a/b/") | {"__MACOSX/a/b/._manifest.json": b"\0"}),
        "warsztat.zip": zipped(
            {"m5/kod/moj_m5.py": TEMPLATE, "m5/dane/x.md": "x", "m5/.venv/x.zip": "x"}
            | {f"m5/wyniki/p/{path.name}": path for path in in_workbook.iterdir()}
        ),
        **no_reviews,
        "podmienione.zip": pack(forged).path,
        "starszy.zip": pack(older).path,
        "wspolne1.zip": first_of_the_name,
        "wspolne2.zip": pack(namesake).path,
        "autor.zip": submit("Autor Tekstu"),
        "kopista.zip": submit("Kopista Tekstu", words_of="Autor Tekstu"),
        "zepsute_r1.zip": submit(
            "Zepsute R1", swap_code=SOLUTION + "def begin_turn(state):\n    return 1 / 0\n"
        ),
        "formula.zip": submit(FORMULA, evidence=FORMULA),
        "poza.zip": zipped({"../poza.txt": "x"}),
        "dowiazanie.zip": zipped({link: "gdzie/indziej"}),
        "wielki.zip": zipped({"manifest.json": b" " * 6_000_000}),
        "gleboki.zip": nested,
        "notatki.txt": b"x",
    }


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("grupa")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(FOLDERS, "runs", root / "wyniki")
        (root / "pobrane.zip").write_bytes(zipped(whole_class()))
    return grade_class(root / "pobrane.zip", root / "oceny")


@pytest.fixture(scope="module")
def students(graded):
    return {
        each["student"]: each for each in json.loads((graded.folder / "oceny.json").read_bytes())["students"]
    }


@pytest.mark.parametrize(
    ("student", "points", "flags"),
    [
        ("Anna Wzorowa", 20, []),
        ("Stary Moodle", 20, ["identity_differs"]),
        ("Płaski Moodle", 16.74, []),
        ("Jan Bliźniak", 20, ["same_name"]),
        ("Imię Wspólne", 20, ["same_name"]),
        ("Kilka Prób", 20, ["several_attempts"]),
        ("Rozpakowana Praca", 20, []),
        ("Z Maca", 20, []),
        ("Cały Warsztat", 20, []),
        ("Bez Ocen", 14, ["incomplete"]),
        ("Podmienione Wyniki", 19.45, ["results_not_reproduced"]),
        ("Starszy Warsztat", 20, []),
        ("Autor Tekstu", 20, ["copied_text"]),
        ("Kopista Tekstu", 20, ["copied_text"]),
        ("Zepsute R1", 20, ["results_not_reproduced"]),
        ("Tylko Pdf", None, ["not_graded"]),
        ("Ucięty Zip", None, ["not_graded"]),
        ("poza.zip", None, ["not_graded"]),
    ],
)
def test_points_and_flags(students, student, points, flags):
    found = students[student]
    assert (found["points"], found["flags"]) == (points, flags)
    assert found["status"] == ("ungraded" if points is None else "graded")
    assert all(score["reasons"] for score in found["scores"] if score["points"] < score["max_points"])


def test_namesakes_stay_two_and_the_latest_complete_attempt_counts(graded, students):
    names = [grade.identity.name for grade in graded.grades]
    assert (names.count("Jan Bliźniak"), names.count("Imię Wspólne"), names.count("Kilka Prób")) == (2, 2, 1)
    assert "Version 2" in students["Kilka Prób"]["attempt"]
    assert "Dodatkowa próba" in (graded.folder / students["Kilka Prób"]["feedback"]).read_text("utf-8")


def test_nothing_is_dropped_without_its_cause(graded):
    causes = {path.split("/")[1]: cause for path, cause in graded.skipped}
    expected = {
        "poza.zip": "poza folder",
        "dowiazanie.zip": "dowiązanie",
        "wielki.zip": "ponad 5 MB",
        "gleboki.zip": "zagnieżdżone",
        "notatki.txt": "to nie jest praca",
        "Tylko Pdf_6_assignsubmission_file": "to nie jest praca",
        "Ucięty Zip_7_assignsubmission_file": "uszkodzony",
    }
    assert causes.keys() == expected.keys()
    assert all(expected[name] in cause for name, cause in causes.items())


def test_students_text_stays_text(graded, students):
    content = (graded.folder / "oceny.csv").read_bytes()
    rows = list(csv.reader(content.decode("utf-8-sig").splitlines(), delimiter=";"))
    assert content.startswith(b"\xef\xbb\xbf")
    assert {row[0]: row[2] for row in rows}.items() >= {"Płaski Moodle": "16,74", "Tylko Pdf": ""}.items()
    assert not any(cell.startswith("=") for row in rows for cell in row)
    cells = [cell for row in openpyxl.load_workbook(graded.folder / "oceny.xlsx").active for cell in row]
    assert {cell.data_type for cell in cells if cell.value == FORMULA} == {"s"}
    assert 16.74 in [cell.value for cell in cells]
    assert "Autor Tekstu" not in (graded.folder / students["Kopista Tekstu"]["feedback"]).read_text("utf-8")


def test_class_page_in_a_browser(graded, page):
    dialogs = []
    page.on("dialog", lambda dialog: (dialogs.append(dialog.message), dialog.dismiss()))
    page.goto((graded.folder / "oceny.html").as_uri())
    first_points = page.locator("#class tbody tr td:nth-child(2)").first
    page.get_by_role("button", name="Punkty").click()
    assert first_points.inner_text() == "nieoceniona"
    page.get_by_role("button", name="Punkty").click()
    assert first_points.inner_text() == "20 / 20"
    assert "Prośba o metadane" in page.locator("#chart").inner_text()
    page.get_by_role("link", name="HYPERLINK").click()
    assert FORMULA in page.locator("details[open]").inner_text()
    assert dialogs == []


@pytest.fixture
def small_class(tmp_path):
    entries = {
        moodle("Anna Wzorowa", 123): submit("Anna Wzorowa", CARELESS),
        moodle("Tylko Pdf", 6, "a.pdf"): b"x",
    }
    return lay_out(tmp_path / "prace", entries)


def test_corrections_and_edited_tables_survive_regrading(small_class):
    output = small_class / "oceny"
    grade_class(small_class, output)
    corrections = output / "korekty.csv"
    typed = (
        corrections.read_text("utf-8-sig")
        .replace("Wzorowa;;", "Wzorowa;-1,5;Słaby raport")
        .replace("Pdf;;", "Pdf;7;")
    )
    corrections.write_text("Moje korekty\n\n" + typed, "utf-8-sig")
    (output / "oceny.csv").write_text("moje notatki", "utf-8")
    lay_out(small_class, {"nowa.zip": submit("Nowa Osoba")})
    for _ in range(2):
        graded = grade_class(small_class, output)
        assert [(each.points, each.comment) for each in graded.grades] == [
            (18.24, "Słaby raport"),
            (20, ""),
            (7, ""),
        ]
    assert [path.read_text("utf-8") for path in output.glob("oceny_zmienione*")] == ["moje notatki"]
    corrections.write_text(typed.replace("-1,5", "dużo"), "utf-8")
    with pytest.raises(DocAssistError, match="wiersz 2: „dużo”"):
        grade_class(small_class, output)


@pytest.mark.parametrize(
    ("header", "separator", "maximum", "expected", "flags"),
    [
        ("Identifier|Name|Grade|Maximum Grade|Feedback comments", ",", "100.00", "98.70", []),
        ("identyfikator|Nazwa|Ocena|Maksymalna ocena|Komentarz zwrotny", ",", "10,00", "9,87", []),
        ("IDENTYFIKATOR|Nazwa|OCENA|Maksymalna ocena|Komentarz zwrotny", ";", "10", "9,87", []),
        (
            "Identifier|Name|Note|Maximum Grade|Feedback comments",
            "\t",
            "10,0",
            "9,87",
            ["--kolumna-ocena", "note"],
        ),
    ],
)
def test_moodle_worksheet(workbook, small_class, tmp_path, header, separator, maximum, expected, flags):
    rows = [
        ["Tytuł"],
        header.split("|"),
        *([f"Uczestnik{n}", " A, B ", "", maximum, "Było."] for n in (123, 6, 23)),
        [],
    ]
    with (tmp_path / "arkusz.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    done = workbook.m5(
        "ocen",
        small_class,
        "--wynik",
        tmp_path / "o",
        "--rubryka",
        RUBRIC_1,
        "--uznaj-reszte",
        "--moodle",
        tmp_path / "arkusz.csv",
        *flags,
    )
    assert done.returncode == 0, done.stderr
    filled = list(
        csv.reader((tmp_path / "o/moodle.csv").read_text("utf-8-sig").splitlines(), delimiter=separator)
    )
    assert filled[2][4].startswith("Było. Warsztat M5: Etap R6 9,74/10")
    rows[2][2], rows[2][4] = expected, filled[2][4]
    assert filled == rows


def test_rubric_as_people_save_it(tmp_path):
    (tmp_path / "r.toml").write_bytes('[Punkty]\r\n\r\nR6 = "7,5"\r\n"Próba" = 1\r\n'.encode("utf-8-sig"))
    assert read_rubric(tmp_path / "r.toml").points == {"r6": 7.5, "proba": 1}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[punkty]\nr6 = 2,5", "wiersz 2.*kropki"),
        ("[punkty]\nr99 = 1", "r99"),
        ("[punkty]\nr6 = -1", "od 0"),
        ("r6 = 1", "sekcje"),
        ("", "żadnych punktów"),
        ("format_version = 4", "nowsza wersja"),
    ],
)
def test_bad_rubric_is_explained(tmp_path, text, cause):
    (tmp_path / "r.toml").write_text(text, "utf-8")
    with pytest.raises(DocAssistError, match=cause):
        read_rubric(tmp_path / "r.toml")


def test_instructors_notebook(workbook, small_class):
    assert "Co dalej" in workbook.execute("../prowadzacy/ocenianie.ipynb")["grade"]
    small_class.rename(workbook.root / "prace")
    assert "Czekają na Ciebie: 1" in workbook.execute("../prowadzacy/ocenianie.ipynb")["grade"]


def test_plain_folders_lose_nobody(tmp_path):
    def from_own_computer(student):
        folder = submit(student).parent
        edit_manifest(folder, lambda manifest: manifest.update(workbook_id=student))
        return pack(folder).path

    original = submit("Autor Pracy")
    entries = {
        "autor/p.zip": original,
        "inny/p.zip": original,
        "grupa/Ola/Wersja 1/p.zip": from_own_computer("Ola Pierwsza"),
        "grupa/Ewa/Wersja 1/p.zip": from_own_computer("Ewa Druga"),
        "g1/Anna Ta Sama/M5/Version 1/p.zip": submit("Anna Ta Sama"),
        "g2/Anna Ta Sama/M5/Version 1/p.zip": submit("Anna Ta Sama", words_of="inna"),
        "g2/Anna Ta Sama/M5/Version 2/p.zip": b"PK",
        "wyniki/zepsuty.zip": b"PK",
    }
    grades = grade_class(lay_out(tmp_path / "prace", entries), tmp_path / "o").grades
    assert [(grade.identity.name, list(grade.flags)) for grade in grades] == [
        ("Anna Ta Sama", ["same_name"]),
        ("Anna Ta Sama", ["unreadable_attempt", "same_name"]),
        ("Autor Pracy", ["several_attempts"]),
        ("Ewa Druga", []),
        ("Ola Pierwsza", []),
        ("wyniki/zepsuty.zip", ["not_graded"]),
    ]
    assert all(path in grades[2].flags["several_attempts"] for path in ("autor/p.zip", "inny/p.zip"))


def test_code_that_worked_at_home_is_not_accused(tmp_path):
    codes = {
        "Brak Modułu": doing("import moja_pomoc"),
        "Brak Pliku": doing("open('wyniki/debug.log', 'ab').close()"),
        "Wolny Kod": doing("import time; time.sleep(2.5)", "'TLS' in str(user_message)"),
    }
    entries = {f"{name}.zip": submit(name, swap_code=code) for name, code in codes.items()}
    grades = grade_class(lay_out(tmp_path / "prace", entries), tmp_path / "o").grades
    assert [(grade.points, list(grade.flags)) for grade in grades] == [(None, ["not_graded"])] * 2 + [
        (20, ["not_comparable"])
    ]


def test_instructors_edits_never_go_wrong_silently(small_class, tmp_path):
    output, worksheet = tmp_path / "o", tmp_path / "arkusz.csv"
    worksheet.write_text("Identifier,Grade,Maximum Grade\nParticipant 123,,10\nParticipant 6,,10\n", "utf-8")
    grade_class(small_class, output, moodle=worksheet)
    clean = (output / "korekty.csv").read_text("utf-8-sig")
    (output / "korekty.csv").write_text(clean.replace("Wzorowa;;", 'Wzorowa;;"Świetnie'), "utf-8")
    with pytest.raises(DocAssistError, match="wiersz 2: niedomknięty"):
        grade_class(small_class, output)

    (output / "korekty.csv").write_text(clean.replace("Wzorowa;;", "Wzorowa;12;") + "ktos-inny;;1;", "utf-8")
    said = str(grade_class(small_class, output))
    assert all(warning in said for warning in ("poza skalę", "„ktos-inny” nie pasuje"))
    (output / "moodle.csv").write_text("moje", "utf-8")
    grade_class(small_class, output, moodle=worksheet)
    assert [path.read_text("utf-8") for path in output.glob("*_zmienione_*")] == ["moje"]


def test_stock_phrases_are_not_copying():
    terse = {
        f"tura_{n}": {
            "obserwacja": f"Przypadek tura_{n} kończy się statusem answered.",
            "wniosek": "Wszystko działa zgodnie z planem.",
        }
        for n in range(11)
    }
    assert find_copies({"a": terse, "b": terse}) == {}


def test_run_on_the_recording_is_reproduced_on_it(tmp_path):
    [grade] = grade_class(submit("Ola Nagrana", checkpoint="smollm3"), tmp_path / "oceny").grades
    assert grade.flags == {}


def test_run_on_other_documents_is_weighed_against_them_and_accuses_nobody(tmp_path):
    manual = "# Kuchnia\n\n## Sernik\n\nCiasto piecze się godzinę w niskiej temperaturze.\n"
    folder = lay_out(tmp_path / "dokumenty", {"DOC-KUCHNIA.md": manual.encode()})
    package = submit("Ola Własna", documents_dir=folder, evidence="brak DOC-KUCHNIA-001 w sources")
    (folder / "DOC-KUCHNIA.md").unlink()
    [grade] = grade_class(package, tmp_path / "oceny").grades
    assert (grade.evidence["tura_1"], list(grade.flags)) == ("confirmed", ["not_comparable"])
