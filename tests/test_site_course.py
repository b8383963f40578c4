"""The site is the same course: the same results, and a plain word on what a browser cannot do."""

import ast
import json
import re
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest
from playwright.sync_api import expect

from docassist.host import Host
from docassist.retrieval.library import open_library
from helpers import EXTRAS_SOLUTION, REFERENCE, TEMPLATE, WITH_REWRITER
from test_own_documents import word
from test_real_documents import SAMPLES
from warsztat import paths
from warsztat.host.browser import Browser
from warsztat.host.excerpt import EXCERPT_FILE, NO_DICTIONARY, NOTE
from warsztat.workbook.copies import write_workbook
from website import errors_of, text_of

NOTEBOOKS = sorted(path.name for path in (paths.WORKBOOK / "notebooks").glob("*.ipynb"))
COMMAND = re.compile(
    r"\bpy\w* start\.py|\bm5 [a-z]|pip install|ollama (pull|serve)|[Ww] terminalu|opcj\w+ --|[Uu]staw zmienną środowisk"
)
# Identifiers, dates, times taken, and Python's own words, which change with its version.
VARYING = re.compile(
    r"(?<=[a-z]-)[0-9a-f]{12}\b|\d{4}-\d\d-\d\d([_T ][\d:+-]+)?|\d+[.,]\d+ s\b|seconds\S* [\d.e-]+|a container or "
)
START = "00_start.ipynb"
NEVER_ON_THE_SITE = (
    "kod/docassist/host.py",  # a desktop's advice, which the browser's replaces
    "kod/docassist/polish/morphology.py",  # where the excerpt stands in for Morfeusz
    "sprawdz/warsztat/cli/",
    "sprawdz/warsztat/workbook/",
    "sprawdz/warsztat/exporting/readme.py",  # of a project that runs on a computer
)
READING = """
import json
from docassist.retrieval.library import open_library
found = open_library(WORKBOOK / "moje")
chunks = [[each.chunk_id, each.heading, each.text] for each in found.chunks]
print(json.dumps([chunks, {each.file_name: each.cause for each in found.skipped}]))
"""
MEASURING = """
from warsztat.labs.project import ProjectLab
ProjectLab(m, WORKBOOK / "moje", WORKBOOK / "{}").measure()
"""
QUESTIONS = [
    ("pytanie", "fakty", "oczekiwanie"),
    ("Co jedzą jeże?", "ślimaki", ""),
    ("Kiedy śpią żaby?", "zimą", ""),
    ("Jaki płaz jest na liście?", "kumak", ""),
    ("O której otwiera się basen?", "", "odmowa"),
]
CHART = "application/vnd.vegalite.v5+json"


def shown(*cells):
    return re.sub(r"(?s)<style.*?</style>|<[^<>]*>", " ", text_of(*cells))


def results_of(cells):
    """Each cell's words and charts."""
    results = {}
    for cell in (each for each in cells if "outputs" in each):
        text = shown(cell).replace(NOTE, "")
        charts = [each["data"][CHART] for each in cell["outputs"] if CHART in each.get("data", {})]
        results[cell["id"]] = (VARYING.sub("", " ".join(text.split())), charts)
    return results


@pytest.mark.parametrize("name", [name for name in NOTEBOOKS if name != "R6_integracja.ipynb"])
def test_solved_notebook_gives_the_desktops_results(site, workbook, name):
    workbook.solve(REFERENCE).solve_extras(EXTRAS_SOLUTION + WITH_REWRITER)
    with ThreadPoolExecutor() as meanwhile:
        on_desktop = meanwhile.submit(workbook.execute, name)
        tab = site.open(query=f"lab/index.html?path=notebooks/{name}")
        for file in (workbook.student_file, workbook.extras_file):
            tab.write(f"kod/{file.name}", file.read_text("utf-8"))
        cells = tab.run(name)
        on_desktop.result()
    saved = json.loads((workbook.root / "notebooks" / name).read_bytes())["cells"]
    assert errors_of(*cells) == []
    assert results_of(cells) == results_of(saved)
    assert not COMMAND.search(shown(*cells))
    assert (NOTE in text_of(*cells)) == name.startswith("R7_")
    charts = sum(len(charts) for _, charts in results_of(cells).values())
    expect(tab.page.locator(".jp-RenderedVegaCommon5 :is(canvas, svg.marks)")).to_have_count(charts)


def run_anew(tab, code):
    """What the code shows in the start notebook, in place of its last cell."""
    tab.page.evaluate(
        """(code) => jupyterapp.shell.currentWidget.content.widgets.findLast((cell) => cell.model.type === "code")
            .model.sharedModel.setSource(code)""",
        f"# own\n{code}",
    )
    return shown(*tab.run(START, "# own", "# own"))


def test_endless_loops_and_what_a_browser_cannot_do(site):
    tab = site.open()
    looping = f"{TEMPLATE}\n\n{REFERENCE}\ndef unsupported_numbers(claim, evidence):\n    while True: pass\n"
    tab.write("kod/moj_m5.py", looping)
    tab.run(START, last="nb.start")
    report = run_anew(tab, "from sprawdz_moj_m5 import sprawdz_etap; print(sprawdz_etap(m, 7))")
    assert "Kod działa zbyt długo" in report
    assert f"wiersz {len(looping.splitlines())}" in report

    layers = "nb.show_layers(m, 'Żyrafa je liście.', {'Żyrafa nie je liści.': False})"
    assert "unsupported_numbers: Kod działa zbyt długo" in run_anew(tab, layers)

    tab.write("kod/moj_m5.py", f"{TEMPLATE}\n\n{REFERENCE}")
    said = [
        run_anew(tab, code)
        for code in (
            "nb.talk(m, 'Jak zatrzymać usługę?', validate=True)",
            layers,
            "nb.talk(m, 'Jak zatrzymać usługę?', semantic=True)",
        )
    ]
    assert [NO_DICTIONARY in each for each in said] == [True, True, False]
    assert "nie działają w przeglądarce" in said[2]
    assert not re.search(f"{COMMAND.pattern}|Traceback|{NOTE}", " ".join([report, *said]))


def test_uploaded_documents_are_read_and_measured_as_on_a_desktop(site, workbook, tmp_path):
    (folder := tmp_path / "moje").mkdir()
    with zipfile.ZipFile(SAMPLES / "sites.zip") as sites:
        (folder / "strona.html").write_bytes(sites.read("sphinx-furo/instalacja.html"))
    (folder / "niedbała.html").write_bytes("<h1>Żaby</h1><ul><li>kumak<li>ropucha</ul><p>Śpią zimą.".encode())
    (folder / "wniosek.pdf").write_bytes((SAMPLES / "form.pdf").read_bytes())
    (folder / "notatka.md").write_bytes("---\ntytul: Jeże\n---\n# Jeże\nJedzą ślimaki.".encode())
    expected = [[each.chunk_id, each.heading, each.text] for each in open_library(folder).chunks]
    (folder / "pismo.docx").write_bytes(word())
    (folder / "stare.odt").write_bytes(b"x")

    (csv := tmp_path / "pytania.csv").write_bytes("\r\n".join(map(";".join, QUESTIONS)).encode("cp1250"))
    sheets = openpyxl.Workbook()
    for row in QUESTIONS:
        sheets.active.append(row)
    sheets.save(xlsx := tmp_path / "pytania.xlsx")
    measured = json.loads(workbook.solve(REFERENCE).m5("zmierz", csv, "--dokumenty", folder, "--json").stdout)
    assert 0 < measured["right"] < measured["cases"]

    tab = site.open()
    tab.write("kod/moj_m5.py", workbook.student_file.read_text("utf-8"))
    tab.upload(csv, xlsx)
    tab.page.evaluate("() => jupyterapp.serviceManager.contents.save('moje', {type: 'directory'})")
    tab.command("filebrowser:go-to-path", path="moje")
    tab.upload(*folder.iterdir())
    tab.run(START, last="nb.start")
    chunks, skipped = json.loads(run_anew(tab, READING))
    assert chunks == expected
    assert skipped == {
        "pismo.docx": "Tego formatu nie da się odczytać w przeglądarce, więc zapisz dokument jako PDF.",
        "stare.odt": "Ten format nie jest obsługiwany. Otwórz plik w edytorze tekstu i zapisz go jako .pdf.",
    }
    for file in (csv, xlsx):
        report = run_anew(tab, MEASURING.format(file.name))
        assert f"{measured['right']} z {measured['cases']}" in report
        assert "pismo.docx: Tego formatu" in report


@pytest.mark.heavy
def test_the_stored_excerpt_is_what_morfeusz_says_today(workbook):
    """If this fails, run prowadzacy/odswiez_slownik.py."""
    subprocess.run(
        [sys.executable, "-X", "utf8", workbook.root / "prowadzacy/odswiez_slownik.py"], check=True
    )
    fresh = json.loads((workbook.root / EXCERPT_FILE.relative_to(paths.WORKBOOK)).read_bytes())
    assert fresh["words"] == json.loads(EXCERPT_FILE.read_bytes())["words"]


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_no_notebook_sends_a_student_to_a_terminal(name):
    cells = json.loads((paths.WORKBOOK / "notebooks" / name).read_bytes())["cells"]
    assert [found[0] for cell in cells if (found := COMMAND.search("".join(cell["source"])))] == []


def texts_outside_terminals(node):
    """Every text in the code, but for docstrings and the arguments of `in_terminal`."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if not (is_docstring or (isinstance(node, ast.Call) and ast.unparse(node.func).endswith("in_terminal"))):
        for child in ast.iter_child_nodes(node):
            yield from texts_outside_terminals(child)


def test_no_message_sends_a_student_on_the_site_to_a_terminal(tmp_path):
    student_copy = write_workbook(tmp_path)
    found = [
        (place, text)
        for package in ("kod/docassist", "sprawdz/warsztat")
        for file in (student_copy / package).rglob("*.py")
        if not (place := file.relative_to(student_copy).as_posix()).startswith(NEVER_ON_THE_SITE)
        for text in texts_outside_terminals(ast.parse(file.read_bytes()))
        if COMMAND.search(text)
    ]
    assert found == []


def test_the_browser_has_its_own_words_for_all_the_advice():
    assert {name for name in vars(Host) if not name.startswith("_")} <= set(vars(Browser))
