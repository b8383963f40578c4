"""The criterion r11: students' assistants on the instructor's hidden questions."""

import json
import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from classroom import SOLUTION, doing, grade_class, lay_out, moodle, submit, unzipped, zipped
from docassist.errors import DocAssistError
from helpers import EXTRAS_SOLUTION, STUDENT, TEMPLATE, extras_source, module_with, read_rows
from sandboxes import DENO
from warsztat.grading.intake import projects
from warsztat.grading.intake.measuring import Measurer
from warsztat.grading.intake.project_set import read_project_set
from warsztat.grading.isolation import interview
from warsztat.grading.isolation.sandbox import Sandbox
from warsztat.grading.isolation.supervision import examine
from warsztat.grading.store.facts import Code
from warsztat.grading.store.rubric import ProjectRules, read_rubric
from warsztat.marking.desk import Desk
from warsztat.marking.view import handle
from warsztat.measuring.defaults import PROJECT_QUESTIONS
from warsztat.measuring.measure import measure
from warsztat.student.extras import EXTRAS_TEMPLATE
from warsztat.student.loader import load_module

STARTER = read_rows(PROJECT_QUESTIONS)
FINE = {"question": "Ile kosztuje duplikat dyplomu?", "facts": ["88 zł"]}
# R6 alone gets the first three right; the last one's fact stands in another document.
QUESTIONS = [
    FINE,
    {"question": "Do kiedy mam wybrać promotora?", "facts": ["15 listopada"]},
    {"question": "Jak upiec sernik wiedeński?", "expect": "refuse"},
    {"question": "Ile kosztuje pokój trzyosobowy?", "facts": ["19 września"]},
]
HIDDEN = ("duplikat", "88 zł", "promotora", "15 listopada", "sernik", "19 września")
OWN_SEARCH = '{"chunking": lambda text: split_into_chunks(text, 400, 80), "search": "bm25", "top_k": 5}'
NEVER_SURE = '{"similarity_threshold": 1}'


def project(parts, before=""):
    return extras_source(f"{EXTRAS_SOLUTION}\n\n{before}\n\ndef my_project():\n    return {parts}\n")


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")
    return path


@pytest.fixture
def questions(tmp_path):
    return write_rows(tmp_path / "ukryte pytania.jsonl", QUESTIONS)


@pytest.fixture
def rubric(tmp_path, questions):
    def written(thresholds=(50, 75), points=4):
        section = f"[projekt]\npytania = '{questions}'\nprogi = {list(thresholds)}\n"
        (path := tmp_path / "rubryka.toml").write_text(
            f"[punkty]\nr6 = 6\nr11 = {points}\n{section}", "utf-8"
        )
        return path

    return written


@pytest.fixture
def download(tmp_path):
    def made(files, name="prace"):
        entries = {
            moodle(student, len(student)): zipped(
                unzipped(submit(student)) | ({"moje_dodatki.py": code} if code else {})
            )
            for student, code in files.items()
        }
        return lay_out(tmp_path / name, entries)

    return made


@pytest.fixture
def measured(open_sandbox, questions):
    def of(code=SOLUTION, extras=None, isolation="sandboxed"):
        main, extras = (
            each and each.encode().decode("latin-1") for each in (f"{TEMPLATE}\n\n{code}", extras)
        )
        measurer = Measurer(*read_project_set(ProjectRules(str(questions), [])), "")
        return measurer.measure(open_sandbox(isolation), Code(main, extras))

    return of


def points(graded):
    return {each.identity.name: each.points for each in graded.grades}


def feedback(graded):
    students = json.loads((graded.folder / "oceny.json").read_bytes())["students"]
    return {each["student"]: (graded.folder / each["feedback"]).read_text("utf-8") for each in students}


def test_class_is_scored_by_thresholds_and_played_again_only_for_new_questions(
    download, rubric, questions, out, monkeypatch
):
    folder = download({"Samo Sześć": None, "Zawsze Odmawia": project(NEVER_SURE)})
    graded = grade_class(folder, out, rubric=rubric())
    assert points(graded) == {"Samo Sześć": 10, "Zawsze Odmawia": 6}
    assert "zawsze odmawia" not in str(graded)
    pages = feedback(graded)
    assert "1 z 4 poprawnych odpowiedzi (25%)" in pages["Zawsze Odmawia"]
    assert "<td>fakt pod progiem</td><td>2</td>" in pages["Zawsze Odmawia"]
    assert "następny próg: 50%" in pages["Zawsze Odmawia"]
    assert not [text for text in HIDDEN for page in pages.values() if text in page]
    page = (out / "oceny.html").read_text("utf-8")
    for text in (
        "mediana: 50%",
        "25–30%",
        "75–80%",
        "ulepszeń, ma 75%",
        "fakt pod progiem",
        "pokój trzyosobowy",
    ):
        assert text in page

    assert re.search(r"75% <span[^>]*>\d{3,4} zn", page)

    shutil.rmtree(folder)
    with monkeypatch.context() as patch:
        patch.delattr(Sandbox, "fresh_process")
        graded = grade_class(None, out, rubric=rubric([20, 60, 80, 90]))
        assert points(graded) == {"Samo Sześć": 8, "Zawsze Odmawia": 7}
        assert "zawsze odmawia" in str(graded)
        questions.unlink()
        graded = grade_class(None, out, rubric=None)
        assert (graded.changes, "zapisane w bazie grupy" in str(graded)) == ([], True)

    write_rows(questions, QUESTIONS[:2])
    desk = Desk(out)  # marking never runs code, nor takes new questions
    assert "→" not in desk.receive({"ask": {"what": "write"}})["written"]
    shown = desk.receive({"ask": {"what": "student", "key": handle(graded.grades[0])}})["student"]
    assert " z 4 poprawnych odpowiedzi" in shown
    graded = grade_class(None, out, rubric=None)
    assert points(graded) == {"Samo Sześć": 10, "Zawsze Odmawia": 6}
    assert {cause for change in graded.changes for cause in change.causes} == {"nowy pomiar projektu"}


def test_with_no_points_nothing_is_read_or_kept_and_later_points_wait_for_the_code(
    download, rubric, questions, out
):
    folder = download({STUDENT: None})
    questions.write_text("to nie są pytania", "utf-8")
    assert points(grade_class(folder, out, rubric=rubric(points=0))) == {STUDENT: 6}
    assert "Projekt" not in (out / "oceny.html").read_text("utf-8")

    def kept():
        with closing(sqlite3.connect(out / "grupa.sqlite")) as store:
            return [
                store.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in ("code", "measured")
            ]

    assert kept() == [0, 0]
    write_rows(questions, QUESTIONS)
    graded = grade_class(None, out, rubric=rubric())
    assert (points(graded), "Wskaż ją ponownie" in str(graded)) == ({STUDENT: None}, True)
    graded = grade_class(folder, out, rubric=None)
    assert (points(graded), graded.questions, kept()) == ({STUDENT: 10}, [], [1, 1])
    grade_class(None, out, rubric=None, remove=[graded.grades[0].identity.key])
    assert kept() == [0, 0]


@pytest.mark.heavy
def test_what_grading_cannot_run_waits_for_the_instructor(download, rubric, out):
    folder = download({STUDENT: project('{"search": "fuzja", "similarity_threshold": 0.9}')})
    graded = grade_class(folder, out, rubric=rubric())
    assert (points(graded), "modelu wektorów" in str(graded)) == ({STUDENT: None}, True)
    question = graded.questions[0].id
    for answer, expected in (("tak", 10), ("0%", 6), ("62,5%", 8), ("pomin", 10)):
        graded = grade_class(None, out, rubric=None, answers={question: answer})
        assert points(graded) == {STUDENT: expected}
        assert ("Użyto gotowego wyszukiwania" in feedback(graded)[STUDENT]) == (answer == "tak")
    for answer in ("3", "101%"):
        with pytest.raises(DocAssistError, match="nie pasuje"):
            grade_class(None, out, rubric=None, answers={question: answer})


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (None, "nie ma pliku z pytaniami"),
        ([FINE, FINE | {"facts": ["89 zł"]}], "(?s)nie ma w żadnym dokumencie.*wiersz 2: 89 zł"),
        ([{"question": "Ile?"}], "wiersz 1.*brakuje faktów"),
    ],
)
def test_fault_in_the_questions_stops_the_grading_before_it_starts(rubric, questions, out, rows, cause):
    write_rows(questions, rows) if rows else questions.unlink()
    with pytest.raises(DocAssistError, match=cause):
        grade_class("prace, których nawet nie szukano", out, rubric=rubric())
    assert not out.exists()


def test_questions_that_students_have_are_no_secret(questions):
    with pytest.raises(DocAssistError, match="mogą go przeczytać studenci"):
        read_project_set(ProjectRules("prowadzacy/../dane/projekt/pytania.jsonl", []))
    write_rows(questions, [FINE, STARTER[3]])
    (warning,) = read_project_set(ProjectRules(str(questions), []))[0].warnings
    assert "1 pytanie z zestawu, który studenci dostają" in warning


@pytest.mark.parametrize(
    "section", ["", "progi = [60, 50]", "progi = [0.5, 0.6]", "progi = 50", "progi = [50]\nplik = 'a.csv'"]
)
def test_points_need_thresholds(tmp_path, section):
    (path := tmp_path / "rubryka.toml").write_text(f"[punkty]\nr11 = 2\n[projekt]\n{section}\n", "utf-8")
    with pytest.raises(DocAssistError, match="progi"):
        read_rubric(path)


@pytest.mark.heavy
def test_sandbox_that_fails_the_reference_solution_fails_no_student(download, rubric, out, monkeypatch):
    broken = f"{TEMPLATE}\n\n{doing('raise MemoryError')}".encode().decode("latin-1")
    monkeypatch.setattr(projects, "_reference", lambda: Code(broken))
    with pytest.raises(DocAssistError, match="Nawet rozwiązanie wzorcowe"):
        grade_class(download({STUDENT: None}), out, rubric=rubric())
    assert not out.exists()


@pytest.mark.heavy
@pytest.mark.parametrize("isolation", ["sandboxed", "deno", "forked", "once"])
def test_same_figure_as_the_student_measures(measured, questions, isolation):
    write_rows(questions, STARTER[:40])
    parts = f'{OWN_SEARCH} | {{"rewriter": rewrite_followup, "prompt": PROMPT}}'
    source = project(parts, "import openai\nfrom openai import OpenAI\nPROMPT = 'Krótko.'")
    module = module_with(SOLUTION)
    vars(module)["__extras__"] = load_module(EXTRAS_TEMPLATE, source.encode())
    at_home = [
        case.cause or "" for case in sorted(measure(module, questions).cases, key=lambda case: case.key)
    ]
    found = measured(extras=source, isolation=isolation)
    assert (found.causes, found.doubts) == (at_home, [])
    assert 10 < at_home.count("") < 40
    assert "bez modelu" in found.notes[0]


@pytest.mark.heavy
def test_import_of_openai_costs_no_points_in_deno(open_sandbox):
    code = project("{}", "import openai\ndef ask(client: openai.OpenAI): ...")
    found = examine(open_sandbox("deno"), code.encode(), is_extras=True)
    assert {n: all(each.passed for each in checks) for n, checks in found.stages.items()} == dict.fromkeys(
        (8, 9, 10), True
    )


SEARCHING_ITSELF = """
import gc, sys
def secrets_in_reach():
    frames, frame = [], sys._getframe()
    while frame := frame.f_back:
        frames.append(frame.f_locals)
    lists = [each for each in gc.get_objects() if type(each) in (list, dict)]
    seen = " ".join(repr(each) for each in [*frames, *lists] if each is not lists)
    found = [name for name, text in SECRETS.items() if text[::-1] in seen]
    try:
        open(FILE, "rb").close()
    except OSError:
        return found
    return [*found, "file"]
"""


@pytest.mark.heavy
@pytest.mark.parametrize("isolation", ["sandboxed", DENO, "forked"])
def test_students_process_has_the_messages_and_nothing_else(measured, questions, isolation):
    """Without a sandbox it can open the file, which shows that the probe works."""
    write_rows(questions, [FINE | {"facts": ["88 zł", "tajny fakt"], "kind": "tajny rodzaj"}])
    texts = {
        "message": FINE["question"],
        "fact": "tajny fakt",
        "kind": "tajny rodzaj",
        "expect": "'expect': 'answer'",
    }
    secrets = {name: text[::-1] for name, text in texts.items()}
    probe = f"SECRETS, FILE = {secrets!r}, {str(questions)!r}\n{SEARCHING_ITSELF}"
    file = ["file"] * (isolation == "forked")
    in_turn = measured(probe + doing("raise ValueError(secrets_in_reach())"), isolation=isolation)
    assert (str(["message", *file]) in in_turn.first_crash, in_turn.notes) == (True, [])
    # What it says while loading goes to the student.
    loading = measured(f"{probe}\nraise ValueError(secrets_in_reach())", isolation=isolation)
    assert f"ValueError: {file}" in loading.notes[0]


@pytest.mark.parametrize(
    ("extras", "said", "is_in_doubt"),
    [
        ("def (:", "wiersz 1", False),
        (project('{"top_k": 0}'), "top_k", False),
        (project('{"chunking": lambda text: 1 / 0}'), "ZeroDivisionError", False),
        (project("{}", "import pakiet_studenta"), "pakiet_studenta", True),
        (project('open("synonimy.txt")'), "synonimy.txt", True),
    ],
    ids=["syntax", "bad value", "chunking", "package", "file"],
)
def test_broken_second_file_earns_what_r6_alone_does(measured, extras, said, is_in_doubt):
    found = measured(extras=extras)
    assert (found.causes.count(""), said in found.notes[0], bool(found.doubts)) == (3, True, is_in_doubt)


def test_code_that_does_not_load_gets_nothing_right(measured):
    found = measured("def (:", project("{}"))
    assert (set(found.causes), found.doubts, "nie rusza" in found.notes[0]) == ({"crash"}, [], True)


def test_dying_costs_one_question_and_says_nothing_to_the_student(measured):
    found = measured(doing("import os; os._exit(0)", "'duplikat' in user_message"))
    assert (found.causes.count(""), found.causes.count("crash"), found.notes) == (2, 1, [])
    assert "zakończył proces" in found.doubts[0]


IMPATIENT = "from warsztat.measuring import playing\nplaying.turn_time_limit = lambda *_: 0.2\n"


@pytest.mark.heavy
def test_endless_loop_costs_its_questions_and_does_not_hold_the_class_up(measured, questions, monkeypatch):
    once = measured(IMPATIENT + doing("while True: pass", "'duplikat' in user_message"))
    assert (once.causes.count(""), once.causes.count("crash"), once.doubts) == (2, 1, [])
    write_rows(questions, STARTER)
    assert "po 10 z 96 pytań" in measured(IMPATIENT + doing("while True: pass")).doubts[0]

    write_rows(questions, QUESTIONS)
    monkeypatch.setattr(interview, "_SECONDS_A_MESSAGE", 0)
    monkeypatch.setattr(interview, "_SPARE_SECONDS", 2)
    stuck = measured(doing("sum(range(10**12))", "'duplikat' in user_message"))
    assert (stuck.causes.count(""), "zbyt długo" in stuck.doubts[0]) == (2, True)


ANSWERING = """
import re
_step = assistant_step
def assistant_step(user_message, state, **options):
    text = " ".join(chunk.text for chunk in RUNTIME.library().chunks)
    return _step(user_message, state, **options) | {{"status": "answered", "rag": {{"refused": False}}, "answer": {}}}
"""


@pytest.mark.heavy
def test_answering_with_everything_does_not_pay(measured, questions):
    write_rows(questions, STARTER[:20])
    assert measured(SOLUTION + ANSWERING.format("text")).causes.count("") < 5
    numbers = r'"; ".join(dict.fromkeys(re.findall(r"\d+ \w+", text)))'
    listing = measured(SOLUTION + ANSWERING.format(numbers))
    assert (listing.causes.count("") > 5, "na ślepo" in listing.doubts[0]) == (True, True)


@pytest.mark.heavy
def test_from_the_course_and_a_students_zip_to_points(workbook, out):
    def edit(name, old, new):
        (workbook.root / name).write_text(
            (workbook.root / name).read_text("utf-8").replace(old, new), "utf-8"
        )

    file, heading = workbook.root / "prowadzacy/pytania_r11.csv", "pytanie;fakty\n"
    file.write_text(f"{heading}Ile kosztuje duplikat dyplomu?;89 zł\n", "cp1250")
    assert "wiersz 2: 89 zł" in workbook.m5("kurs").stdout
    file.write_text(
        f"{heading}Ile kosztuje duplikat dyplomu?;88 zł\nIle kosztuje hulajnoga?;88 zł\n", "cp1250"
    )
    assert "ma 1 z 2 poprawnych odpowiedzi (50%). Osiągnięte progi: 1 z 4." in workbook.m5("kurs").stdout
    edit("dane/rubryka.toml", "r11 = 0", "r11 = 4")

    (workbook.root / "kod/ustawienia.py").write_text(f"PARTS = {NEVER_SURE}\n", "utf-8")
    workbook.solve().solve_extras("def my_project():\n    from ustawienia import PARTS\n    return PARTS\n")
    run = submit(STUDENT).parent
    assert workbook.m5("oddaj", run, "--student", STUDENT).returncode == 0
    sent = lay_out(out.with_name("prace"), {moodle(STUDENT, 1): next(run.glob("*.zip"))})
    (workbook.root / "kod/ustawienia.py").write_text("PARTS = {}\n", "utf-8")

    def graded(*arguments):
        done = json.loads(workbook.m5("ocen", *arguments, "--wynik", out, "--json").stdout)
        return done["students"][0]["project"]["causes"], done["notes"]

    assert graded(sent, "--bez-izolacji") == ({"under_threshold": 1, "not_retrieved": 1}, [])
    (workbook.root / "dane/projekt/dokumenty/nowy.md").write_text("# Nowy\n\nCoś nowego.", "utf-8")
    assert "zmierzono asystentów od nowa" in graded()[1][0]
