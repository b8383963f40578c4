"""An instructor changes the course: other documents and cases, a new tool, a new stage."""

import json
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from helpers import REFERENCE, STUDENT, TEMPLATE, Workbook, module_with, read_rows, reference_run
from test_release import SAMPLES
from warsztat import paths
from warsztat.course.description import STAGES
from warsztat.course.lessons import LESSONS
from warsztat.course.notebooks import handed_out
from warsztat.grading.store.rubric import RubricError, read_rubric
from warsztat.workbook.copies import shipped_files

MANUAL = """# Rowery miejskie

## Wypożyczenie roweru

Rower wypożyczysz, skanując kod na kierownicy. Pierwsze 20 minut jazdy jest bezpłatne.

## Zwrot roweru

Rower zwracasz w dowolnej stacji. Zamek zamyka się po dwóch sygnałach dźwiękowych.

## Reklamacje

Reklamację składa się w aplikacji w ciągu 14 dni.
"""
CASES = """[[r6]]
id = "wypozyczenie"
conversation = "dialog"
message = "Jak wypożyczyć rower?"

[[r6]]
id = "zrodla"
conversation = "dialog"
message = "Pokaż źródła."

[[r6]]
id = "reklamacja"
message = "Jak złożyć reklamację?"
look_at = "Czy w sources jest DOC-ROWERY-003?"
"""
NOTEBOOKS = {path.name for path in paths.NOTEBOOKS.glob("*.ipynb")}
RECORD = ["nagraj", "--wzorzec", "--tryb", "offline", "--wynik", "dane/checkpointy/klasa.json", "--zastap"]


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")


def append(path, text):
    path.write_text(f"{path.read_text('utf-8')}\n{text}", "utf-8")


def problems(workbook):
    """Each problem's file, the text of the line that it names, and what it says."""
    done = workbook.m5("kurs", "--json")
    found = json.loads(done.stdout)["problems"]
    assert done.returncode == bool(found)
    return [
        (
            each["file"],
            (workbook.root / each["file"]).read_text("utf-8").split("\n")[each["line"] - 1],
            each["problem"],
        )
        for each in found
    ]


def fill_in(cells):
    cells["student"].source = f"STUDENT = {STUDENT!r}"
    assert re.findall(r'"(\w+)": \{', cells["reviews"].source) == ["wypozyczenie", "zrodla", "reklamacja"]
    evidence = '"dowod": "status=answered; brak DOC-ROWERY-002 w sources"'
    cells["reviews"].source = cells["reviews"].source.replace('"dowod": "UZUPEŁNIJ"', evidence)
    assert '"koszty"' in cells["report"].source
    for name in ("reviews", "report"):
        cells[name].source = cells[name].source.replace("UZUPEŁNIJ", "Opis.")


def test_second_course_goes_from_a_new_copy_to_grades(tmp_path, workbook):
    assert Workbook(paths.WORKBOOK).m5("nowy", tmp_path / "mój kurs", "--prowadzacy").returncode == 0
    course = Workbook(tmp_path / "mój kurs")
    data = course.root / "dane"
    shutil.rmtree(data / "dokumenty")
    (data / "dokumenty").mkdir()
    (data / "dokumenty/DOC-ROWERY.md").write_text(MANUAL, "utf-8")
    (data / "scenariusze.toml").write_text(CASES, "utf-8")
    append(data / "kurs.toml", '[[report]]\nname = "koszty"\nlabel = "Koszty"\nprompt = "Ile to kosztuje?"')

    found = problems(course)
    assert ("dane/scenariusze.toml", 'message = "Jak wypożyczyć rower?"') in [each[:2] for each in found]
    assert any(file == "notebooks/R1_tura.ipynb" and "bursztyn = false" in text for file, _, text in found)
    script = [sys.executable, "-X", "utf8", course.root / "prowadzacy/odswiez_checkpoint.py"]
    refused = subprocess.run(script, capture_output=True, encoding="utf-8", check=False).stderr
    assert ("nagraj --wzorzec" in refused, "Traceback" in refused) == (True, False)

    assert ("dane/omowienia.toml", 'id = "tura_1"') in [each[:2] for each in found]
    (data / "omowienia.toml").unlink()
    edit(data / "kurs.toml", "bursztyn = true", "bursztyn = false")
    assert course.m5(*RECORD).returncode == 0
    assert problems(course) == []
    assert course.m5("nowy", tmp_path / "dla grupy").returncode == 0
    student = Workbook(tmp_path / "dla grupy").solve()
    given = {path.name: path.read_text("utf-8") for path in (student.root / "notebooks").iterdir()}
    assert given.keys() == NOTEBOOKS
    assert not re.search("tura_\\d|tls_|TLS|zapasowa|Bursztyn", given["R6_integracja.ipynb"])
    assert "DOC-ROWERY" in "".join(student.execute("00_start.ipynb").values())
    outputs = student.execute("R6_integracja.ipynb", fill_in)
    assert "nagranie trybu offline" in outputs["run"]
    assert "3 z 3" in outputs["save"]

    assert student.m5("oddaj", student.runs[0]).returncode == 0
    [package] = student.runs[0].glob("*.zip")
    [grade] = json.loads(course.m5("ocen", package, "--wynik", "oceny", "--json").stdout)["students"]
    assert (grade["failed_checks"], grade["flags"], grade["waived"]) == ({"R6": []}, [], ["diagnozy"])
    assert set(grade["evidence"].values()) == {"confirmed"}

    files = sorted(path for place in ("dane", "notebooks") for path in shipped_files(student.root / place))
    before = [path.read_bytes() for path in files]
    (student.root / "kod/docassist/policy.py").write_text("# starsza wersja", "utf-8")
    assert Workbook(paths.WORKBOOK).m5("aktualizuj", student.root).returncode == 0
    assert [path.read_bytes() for path in files] == before
    assert {path.name for path in (student.root / "notebooks").glob("*.ipynb")} == given.keys()
    assert student.m5("sprawdz", "R6").returncode == 0
    refusal = course.m5("aktualizuj", workbook.root)
    assert (refusal.returncode, "a tutaj inny" in refusal.stderr) == (2, True)

    edit(data / "dokumenty/DOC-ROWERY.md", "14 dni", "30 dni")
    assert [line for _, line, _ in problems(course)] == ['message = "Jak złożyć reklamację?"']

    append(data / "scenariusze.toml", '[[r6]]\nid = "kask"\nmessage = "Czy potrzebny jest kask?"')
    assert "inną listę przypadków" in course.m5("ocen", package, "--wynik", "oceny").stderr
    assert "innej liście przypadków" in course.m5("ocen", package, "--wynik", "inne").stdout
    assert "rozdaj poleceniem nowy" in course.m5("aktualizuj", student.root).stdout
    assert [path.read_bytes() for path in files] == before


def test_lessons_have_the_shipped_documents_scenarios_and_checkpoints():
    shipped = [
        *shipped_files(paths.DOCUMENTS),
        *shipped_files(paths.CHECKPOINTS),
        paths.DATA / "scenariusze.toml",
    ]
    copies = {path.relative_to(LESSONS): path.read_bytes() for path in shipped_files(LESSONS)}
    differing = [
        path for path in shipped if copies.pop(path.relative_to(paths.DATA), None) != path.read_bytes()
    ]
    assert (differing, list(copies)) == ([], []), "copy the change to dane/lekcje"


def with_nothing_shipped_left(course):
    data = course.root / "dane"
    for folder in ("dokumenty", "checkpointy"):
        shutil.rmtree(data / folder)
        (data / folder).mkdir()
    (data / "dokumenty/DOC-ROWERY.md").write_text(MANUAL, "utf-8")
    (data / "scenariusze.toml").write_text(CASES, "utf-8")
    (data / "omowienia.toml").unlink()
    edit(data / "kurs.toml", "bursztyn = true", "bursztyn = false")
    assert course.m5(*RECORD).returncode == 0
    return course


def endings(run):
    rows = read_rows(run / "functional_tests.jsonl")
    return [(row["case_id"], row["status"], row["reason"], row["answer"]) for row in rows]


@pytest.mark.heavy
def test_released_course_gains_lessons_that_end_as_in_the_shipped_one(source, tmp_path):
    course, today = with_nothing_shipped_left(source), Workbook(paths.WORKBOOK)
    for missing_in_the_release in (course.root / "notebooks", course.root / "dane/lekcje"):
        shutil.rmtree(missing_in_the_release)
    with zipfile.ZipFile(SAMPLES / "94748d1/warsztat.zip") as release:
        release.extractall(course.root, [name for name in release.namelist() if name.startswith("notebooks")])
    assert today.m5("aktualizuj", course.root).returncode == 0
    assert problems(course) == []
    assert course.m5("nowy", tmp_path / "dla grupy").returncode == 0
    student = Workbook(tmp_path / "dla grupy").solve().solve_extras()

    for stage in (STAGES[2], STAGES[7]):
        outputs = "".join(student.execute(stage.notebook).values())
        assert ("Traceback" in outputs, "ROWERY" in outputs) == (False, False)
        [played] = [run for run in student.runs if f"{stage.number}_cwiczenie" in run.name]
        assert endings(played) == endings(reference_run(module_with(""), stage=stage.number).folder)
    assert "bm25: pominięty ['DOC-" in "".join(student.execute("R8_wyszukiwanie.ipynb").values())

    def sign(cells):
        for cell in cells.values():
            cell.source = cell.source.replace('STUDENT = "UZUPEŁNIJ"', f"STUDENT = {STUDENT!r}")

    assert "tura_2" in "".join(student.execute("R6_eksperyment.ipynb", sign).values())
    experiment = next(run for run in student.runs if "eksperyment" in run.name)
    assert [case for case, *_ in endings(experiment)] == ["wypozyczenie", "zrodla", "reklamacja"]


@pytest.mark.heavy
def test_copy_that_was_handed_out_without_lessons_gains_them(source, tmp_path):
    assert with_nothing_shipped_left(source).m5("nowy", tmp_path / "dla grupy").returncode == 0
    student = Workbook(tmp_path / "dla grupy")
    shutil.rmtree(student.root / "dane/lekcje")
    for name in NOTEBOOKS - {"00_start.ipynb", "R6_integracja.ipynb"}:
        (student.root / "notebooks" / name).unlink()
    assert "R1_tura.ipynb" in Workbook(paths.WORKBOOK).m5("aktualizuj", student.root).stdout

    student.execute("R1_tura.ipynb")
    assert student.m5("scenariusze", "--etap", "R1", "--student", STUDENT).returncode == 0
    assert [endings(run) for run in student.runs] == [
        endings(reference_run(module_with(""), stage=1).folder)
    ] * 2
    assert student.m5("ewaluacja", "--tryb", "checkpoint", "--powtorzenia", "1").returncode == 0


def test_shipped_course_is_consistent_and_its_notebooks_are_as_handed_out(workbook):
    assert problems(workbook) == []
    for path in (workbook.root / "notebooks").glob("*.ipynb"):
        assert handed_out(path) == json.loads(path.read_bytes())


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("kurs.toml", 'title = "Historia"', "title = 2", "ma być tekstem"),
        ("kurs.toml", "main_stage = 6", "main_stage = 9", "nie ma etapu"),
        ("kurs.toml", 'flow = "followup"', 'flow = "inny"', "nie ma przebiegu"),
        ("kurs.toml", 'notebook = "R3_zrodla_i_stan.ipynb"', 'notebook = "R3.ipynb"', "nie ma notatnika"),
        ("scenariusze.toml", 'id = "tura_4"', 'id = "tura_1"', "się powtarza"),
        ("scenariusze.toml", 'id = "tls_prog"', "id = „tls_prog”", "zapis TOML"),
        ("scenariusze.toml", 'commands = ["/clear"]', 'komendy = ["/clear"]', "nieznane pole komendy"),
        (
            "scenariusze.toml",
            'focus = ["threshold", "prog", "sources", "zrode"]',
            'focus = ["DOC-NIEMA-001"]',
            "DOC-NIEMA-001",
        ),
        ("scenariusze.toml", "options = { similarity_threshold = 1.0 }", "options = { prog = 1.0 }", "prog"),
        ("scenariusze.toml", 'commands = ["/clear"]', 'commands = ["/claer"]', "nie ma komendy"),
        ("kurs.toml", "bursztyn = true", "bursztyn = True", "małymi literami"),
        ("rubryka.toml", "r2 = 0", "r12 = 0", "r12"),
    ],
)
def test_fault_is_named_with_its_file_and_line(workbook, file, old, new, said):
    edit(workbook.root / "dane" / file, old, new)
    found_file, line, text = problems(workbook)[0]
    assert (found_file, line.partition("  #")[0]) == (f"dane/{file}", new)
    assert said in text


@pytest.mark.parametrize(
    ("before", "faulty"),
    [
        ("[Obowiazkowe]", 'sprawdzenia = ["answer_question"]'),
        ('[obowiazkowe]\nkara = 0.3\n[termin]\nkoniec = "2027-01-15 23:59"', "kara = 0.1"),
        ("[skala]", "progi = [50, 60]"),
        (
            '[termin]\nkoniec = "2027-01-15 23:59"\n[przedluzenia]\n"A B" = "2027-01-16 12:00"',
            '"A C" = "jutro"',
        ),
        ("[skala]", "progi = [50, 60"),
    ],
)
def test_fault_in_the_rubric_is_found_by_its_line(tmp_path, before, faulty):
    text = f"format_version = 2\n[punkty]\nr6 = 4\n{before}\n{faulty}\n"
    (tmp_path / "r.toml").write_text(text, "utf-8")
    with pytest.raises(RubricError) as caught:
        read_rubric(tmp_path / "r.toml")
    assert text.splitlines()[caught.value.problem.line - 1] == faulty


def test_new_tool_is_one_declaration(workbook, server):
    declaration = """class Word(Arguments):
    word: str = Field(description="słowo")


_DECLARED = [
    Tool("spell", "spelling", "Literuje słowo.", Word, lambda _, word: tool_output("answered", None, "-".join(word))),"""
    edit(workbook.root / "kod/docassist/tools.py", "_DECLARED = [", declaration)
    server.answer = lambda _: json.dumps({"action": "spell", "arguments": {"word": "kot"}})
    chat = workbook.solve().m5(
        "czat",
        "--tryb",
        "ollama",
        "--model",
        "testowy",
        typed="Przeliteruj kot",
        env={"OLLAMA_HOST": server.url},
    )
    assert "k-o-t" in chat.stdout
    assert "spell: Literuje słowo." in server.requests[0]["messages"][0]["content"]
    assert {"spell", "spelling", "word"} <= set(re.findall(r"\w+", str(server.requests[0]["format"])))
    assert workbook.m5("sprawdz", "R4", "R5", "R6").returncode == 0


def test_new_stage_needs_only_its_own_files_and_the_description(workbook):
    root = workbook.root
    (root / "kod/docassist/shout.py").write_text("def shout(text):\n    return text.upper()\n", "utf-8")
    ready = "\nfrom docassist import shout as ready_shout\n\n\ndef shout(text):\n    return ready_shout.shout(text)\n"
    (root / "dane/moj_m5.szablon").write_text(TEMPLATE + ready, "utf-8")
    (root / "sprawdz/warsztat/checks/r12.py").write_text(
        """from warsztat.checks.bench import same
from warsztat.checks.registry import checks

@checks("shout")
def is_loud(bench):
    same("wynik", bench.call("shout", "a"), "A")
""",
        "utf-8",
    )
    (root / "dane/sprawdzenia/r12.toml").write_text(
        '[hints]\nshout = ["a", "b", "c"]\n[checks.is_loud]\ntitle = "Krzyczy"\nmistake = "Za cicho."',
        "utf-8",
    )
    shutil.copy(root / "notebooks/00_start.ipynb", root / "notebooks/R12.ipynb")
    stage = (
        'number = 12\ntitle = "Krzyk"\nnotebook = "R12.ipynb"\nfunctions = ["shout"]\nflow = "plain_question"'
    )
    append(root / "dane/kurs.toml", f"[[stages]]\n{stage}")
    append(root / "dane/scenariusze.toml", '[[r12]]\nid = "okno"\nmessage = "Kiedy jest okno serwisowe?"')
    edit(root / "dane/rubryka.toml", "r7 = 0", "r12 = 2")
    assert problems(workbook) == []
    assert "DOC-INSTR-007" in workbook.m5("scenariusze", "--wzorzec", "--etap", "R12").stdout
    workbook.solve(f"{REFERENCE}\ndef shout(text):\n    return text")
    assert "Za cicho." in workbook.m5("sprawdz", "R12").stdout
