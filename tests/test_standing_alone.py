"""`docassist` outside the workbook: no import cycle, no folder that it was not told of, no dictionary for routing."""

import json
import os
import shutil
import subprocess
import sys
from graphlib import CycleError, TopologicalSorter

import grimp
import pytest

from docassist.errors import SettingsError
from docassist.folders import read_folders
from helpers import TEMPLATE, solution_of
from warsztat.paths import DOCUMENTS, WORKBOOK


def import_order(package):
    """Raises CycleError. Importing `a.b.c` from outside `a.b` runs `a/b/__init__.py` too."""
    graph = grimp.build_graph(package, cache_dir=None)

    def with_packages(names):
        return {each for each in graph.modules for name in names if f"{name}.".startswith(f"{each}.")}

    needs = {}
    for module in graph.modules:
        named = graph.find_modules_directly_imported_by(module)
        needs[module] = named | (with_packages(named) - with_packages([module]))
    return list(TopologicalSorter(needs).static_order())


def test_no_import_cycle():
    order = import_order("docassist")
    assert order.index("docassist.shapes") < order.index("docassist.tools")


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": "import knot.b", "b.py": "def later():\n    import knot.a"},
        {"a.py": "import knot.inner.b", "inner/__init__.py": "import knot.a", "inner/b.py": ""},
        {"__init__.py": "import knot.a\nNAME = 1", "a.py": "from knot import NAME"},
    ],
)
def test_a_cycle_would_be_found(tmp_path, monkeypatch, files):
    (tmp_path / "knot/inner").mkdir(parents=True)
    for name, source in ({"__init__.py": ""} | files).items():
        (tmp_path / "knot" / name).write_text(source, "utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(CycleError):
        import_order("knot")


def test_only_validation_reaches_the_dictionary():
    graph = grimp.build_graph("docassist", include_external_packages=True, cache_dir=None)
    graph.remove_import(importer="docassist.rag", imported="docassist.validation.answering")
    users = {name.removeprefix("docassist.") for name in graph.find_downstream_modules("morfeusz2")}
    others = {name for name in users if not name.startswith(("validation.", "rules."))}
    assert others == {"polish.morphology", "polish.roots", "polish.words"}


PROGRAM = """
import json, os, sys

def note_writing(event, details):
    if event == "os.mkdir" or (event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)):
        written.append(os.path.abspath(details[0]))

written = []
sys.addaudithook(note_writing)
sys.modules["morfeusz2"] = sys.modules["warsztat"] = None
sys.path.insert(0, "")
import moj_m5 as m

def ask(message="Jak uruchomić usługę?", **options):
    m.configure("", **options)
    result = m.assistant_step(message, m.new_state())
    return f"{result['status']}: {result['answer']}"

try:
    said = eval(sys.argv[1])
except ValueError as error:
    said = f"{type(error).__name__}: {error}"
print(json.dumps([said, written]))
"""


@pytest.fixture
def folder(tmp_path):
    root = tmp_path / "mój asystent"
    shutil.copytree(WORKBOOK / "kod/docassist", root / "docassist")
    (root / "moj_m5.py").write_text(f"{TEMPLATE}\n\n{solution_of(6)}", "utf-8")
    shutil.copytree(DOCUMENTS, root / "teksty")
    # Not Markdown, so the workbook would keep this folder's index in the user's cache.
    (root / "teksty/rower.html").write_text("<h1>Rower</h1><p>Rower stoi w piwnicy.</p>", "utf-8")
    return root


def alone(folder, expression):
    """What the expression gives in a new process, and the paths that the process wrote to."""
    home = dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(folder.parent / "dom"))
    command = [sys.executable, "-IB", "-c", PROGRAM, expression]
    done = subprocess.run(command, cwd=folder, env=os.environ | home, capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout)


def test_it_answers_from_the_given_folder_and_writes_nothing(folder):
    said, written = alone(folder, "ask('Gdzie stoi rower?', mode='offline', documents_dir='teksty')")
    assert said.startswith("answered: Rower stoi w piwnicy.")
    assert written == []


def test_it_writes_only_where_it_is_told(folder):
    (folder / "docassist.toml").write_text('documents = "teksty"\nresults = "proby"', "utf-8")
    said, written = alone(folder, "ask(mode='offline', output_dir=m.new_run('Ola', 'a'))")
    assert "DOC-INSTR-001" in said
    assert any(path.endswith("slady_tur.jsonl") for path in written)
    assert all(path.startswith(str(folder / "proby")) for path in written)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("ask()", "Wskaż plik w ustawieniu checkpoint albo wybierz tryb"),
        ("ask(mode='offline')", "error: Wskaż folder z dokumentami w ustawieniu documents_dir."),
        ("ask(checkpoint='pilotaz')", "W ustawieniu checkpoint podaj ścieżkę pliku."),
        ("m.new_run('Ola', 'a')", "SettingsError: Nie wskazano folderu na wyniki."),
        ("ask(mode='offline', documents_dir='teksty', validate=True)", "potrzebują słownika morfeusz2"),
        ("ask('wycisz alarmy', mode='offline')", "rejected: "),
    ],
)
def test_what_it_lacks_is_named_and_routing_lacks_nothing(folder, expression, expected):
    said, written = alone(folder, expression)
    assert expected in said
    assert written == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [("documents = ", "TOML"), ("dokumenty = 'a'", "nieznane pole dokumenty"), ("results = 1", "tekstem")],
)
def test_a_wrong_file_of_folders_is_explained(tmp_path, text, cause):
    (tmp_path / "docassist.toml").write_text(text, "utf-8")
    with pytest.raises(SettingsError, match=cause):
        read_folders(tmp_path / "docassist.toml")
