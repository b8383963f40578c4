"""What `m5 eksport` writes. The server that it writes is tested in test_exported_server.py."""

import io
import json
import sys
import tomllib
import zipfile
from importlib import metadata

import docx
import grimp
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from docassist.errors import DocAssistError
from helpers import EXTRAS_SOLUTION, STUDENT, WITH_REWRITER, extras_with, module_with, solution_of
from warsztat import paths
from warsztat.exporting import contents, writing
from warsztat.exporting.contents import SERVER, Export, gather
from warsztat.exporting.keys import masked
from warsztat.exporting.writing import write_folder, zipped
from warsztat.measuring.defaults import PROJECT_DOCUMENTS, PROJECT_QUESTIONS
from warsztat.measuring.measure import measure
from warsztat.measuring.report import Report
from warsztat.measuring.store import keep
from warsztat.student.own_files import imported_names

KEY = "sk-proj-" + "aB3dE5gH7jK9" * 4
REWRITER = EXTRAS_SOLUTION + WITH_REWRITER


def student(code="", extras=""):
    module = module_with(f"{solution_of(6)}\n{code}")
    vars(module)["__extras__"] = extras_with(extras)
    return module


@pytest.fixture
def documents(tmp_path):
    (folder := tmp_path / "teksty").mkdir()
    (folder / "rower.md").write_text("# Rower\n\nRower stoi w piwnicy.", "utf-8")
    return folder


@pytest.fixture
def questions(tmp_path):
    path = tmp_path / f"pytania {STUDENT}.csv"
    rows = [
        "pytanie;fakty",
        *(f"Gdzie stoi rower{'?' * count};piwnicy" for count in range(1, 4)),
        "Kto?;nikt",
    ]
    path.write_text("\n".join(rows), "utf-8")
    return path


def readme_of(module, documents):
    return gather(module, documents).files["README.md"].decode()


def test_readme_gives_the_hidden_half_only_once_it_was_asked_for(documents, questions):
    assert "Brak wyników" in readme_of(student(), documents)
    measured = measure(student(), questions, documents)
    Report.of(measured).write_page()
    text = readme_of(student(), documents)
    assert "| wszystkie | 3 z 4 (75%" in text
    assert "| ukryta połowa" not in text
    assert "`python serwer.py --tryb offline`" in text
    assert STUDENT not in text
    assert "Akademii" not in text
    (final := Report.of(measured, is_final=True)).write_page()
    assert f"| ukryta połowa | {final.rate.describe()} |" in readme_of(student(), documents)


def test_readme_gives_no_figure_of_other_code_or_documents(documents, questions):
    measure(student(), questions, documents)
    assert gather(student(), documents).measurements == [1]
    refused = [gather(each, documents) for each in (student(code="X = 1"), student(extras="X = 1"))]
    (documents / "rower.md").write_text("# Rower\n\nRower stoi w garażu.", "utf-8")
    refused.append(gather(student(), documents))
    for export, cause in zip(refused, ["innej wersji kodu"] * 2 + ["innych dokumentów"], strict=True):
        assert export.measurements == []
        assert "Brak wyników" in export.files["README.md"].decode()
        assert cause in export.notes[-1]


def test_readme_names_the_models_of_each_figure(documents, questions, server):
    measure(student(extras=REWRITER), questions, documents, **server.options(), max_tokens=99)
    text = readme_of(student(extras=REWRITER), documents)
    flags = "--tryb ollama --model testowy --limit-tokenow 99 --tryb-przepisywania ollama --model-przepisywania testowy"
    assert f"`python serwer.py {flags}`" in text
    assert "127.0.0.1:8000" in text
    assert server.url not in text


def test_readme_says_what_was_recorded_or_invented(tmp_path):
    singles = [row for row in PROJECT_QUESTIONS.read_bytes().splitlines() if b'"single"' in row]
    (few := tmp_path / "pytania.jsonl").write_bytes(b"\n".join(singles[:2]))
    measured = measure(student(extras=REWRITER), few)
    measured.setup.rewriter = {
        "origin": "checkpoint",
        "source": "recorded",
        "model": "m",
        "created_at": "2026",
    }
    keep(measured)
    text = readme_of(student(extras=REWRITER), PROJECT_DOCUMENTS)
    for said in ("nie dotyczy samego `python serwer.py`", "która nie istnieje", "fakty napisał model"):
        assert said in text


def test_only_the_assistant_and_what_it_reads_are_taken(documents, tmp_path):
    for name, text in {".env": KEY, "pytania.csv": "pytanie;fakty", "pusty.md": ""}.items():
        (documents / name).write_text(text, "utf-8")
    export = gather(student(), documents)
    assert {name.split("/")[0] for name in export.files} == {
        *("README.md", "requirements.txt", ".gitignore", "serwer.py", "serving"),
        *("moj_m5.py", "moje_dodatki.py", "docassist", "docassist.toml", "dokumenty"),
    }
    assert [name for name in export.files if name.startswith("dokumenty")] == ["dokumenty/rower.md"]
    assert not [name for name in export.files if name.endswith(".pyc")]
    for place in (tmp_path, paths.WORKBOOK):
        assert not [name for name, content in export.files.items() if str(place).encode() in content]
    with zipfile.ZipFile(io.BytesIO(zipped(export))) as archive:
        assert {
            name.removeprefix("moj-asystent/"): archive.read(name) for name in archive.namelist()
        } == export.files


def test_a_folder_that_holds_the_students_results_is_refused(documents):
    with pytest.raises(DocAssistError, match="Twoje wyniki"):
        gather(student(), documents.parent)


def test_a_key_in_the_code_is_masked(documents):
    export = gather(student(extras=f"KLUCZ = {KEY!r}  # żółw"), documents)
    assert "KLUCZ = '[ukryty klucz]'  # żółw" in export.files["moje_dodatki.py"].decode()
    assert "moje_dodatki.py usunięto klucz" in export.notes[0]


def test_a_key_in_a_document_stops_the_export(documents):
    (documents / "a.html").write_text(f"<p>Opis strony.</p><!-- {KEY} -->", "utf-8")
    (packed := docx.Document()).add_paragraph(f"Klucz to {KEY}")
    packed.save(documents / "b.docx")
    with pytest.raises(DocAssistError, match=r"klucz API: a\.html, b\.docx\."):
        gather(student(), documents)


def test_what_counts_as_a_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", own := "0123456789abcdef" * 2)
    for key in (KEY, own, "gsk_" + "aB3d" * 12, "hf_" + "aBcD" * 8, "AIza" + "Sy9x" * 8):
        assert masked(f"klucz: {key}.") == "klucz: [ukryty klucz]."
    for text in (
        "sk-xxxxxxxxxxxxxxxxxxxxxxxx",
        "/sk-telecom-wyniki-za-2024-rok",
        "hf_hub_download_with_retries",
    ):
        assert masked(text) == text


def test_packages_that_the_code_imports_are_listed_once(documents):
    export = gather(student(extras="def later():\n    import pandas, yaml, csv, numpy"), documents)
    assert export.files["requirements.txt"].decode().endswith("# dla Twojego kodu\npandas\n")


def test_code_that_needs_the_workbook_is_refused(documents):
    with pytest.raises(DocAssistError, match=r"moje_dodatki\.py importuje warsztat"):
        gather(student(extras="from warsztat import paths"), documents)


def test_files_that_the_code_names_go_with_it_unless_they_hold_a_key(tmp_path, documents, monkeypatch):
    monkeypatch.setattr(contents, "_CODE", code := tmp_path / "kod")
    code.mkdir()
    for name, text in {"prompt.txt": "Krótko.", "klucz.txt": KEY, "notatki.txt": STUDENT}.items():
        (code / name).write_text(text, "utf-8")
    export = gather(student(extras="PLIKI = 'prompt.txt', 'klucz.txt'"), documents)
    assert {"prompt.txt", "klucz.txt", "notatki.txt"} & export.files.keys() == {"prompt.txt"}
    assert "Pominięto plik kod/klucz.txt" in export.notes[0]


def test_requirements_cover_what_is_imported_in_the_workbooks_ranges():
    lines = (SERVER / "requirements.txt").read_text("utf-8").splitlines()
    listed = {Requirement(line) for line in lines if not line.startswith("#")}
    project = tomllib.loads((paths.WORKBOOK / "pyproject.toml").read_text("utf-8"))["project"]
    assert listed <= set(
        map(Requirement, [*project["dependencies"], *project["optional-dependencies"]["dev"]])
    )

    imported = {
        *grimp.build_graph("docassist", include_external_packages=True, cache_dir=None).modules,
        *(name for path in SERVER.rglob("*.py") for name in imported_names(path.read_bytes())),
    }
    optional = {
        "morfeusz2",
        "transformers",
        "huggingface_hub",
        "pydantic_core",
    }  # the last comes with pydantic
    needed = {name.split(".")[0] for name in imported} - {
        "docassist",
        "serving",
        *sys.stdlib_module_names,
        *optional,
    }
    packages, names = metadata.packages_distributions(), {each.name for each in listed}
    assert [name for name in needed if not names & set(map(canonicalize_name, packages[name]))] == []


def project_of(**files):
    return Export({name.replace("_", "/") + ".md": text.encode() for name, text in files.items()}, [], [])


def texts_in(folder):
    return {path.stem: path.read_text("utf-8") for path in folder.rglob("*.md")}


def test_a_second_export_replaces_only_what_the_first_wrote(tmp_path, documents):
    root = write_folder(project_of(a="1", dokumenty_b="1"), tmp_path / "projekt", documents)
    (root / "moje.md").write_text("moje", "utf-8")
    write_folder(project_of(a="2", dokumenty_c="2"), root, documents)
    assert texts_in(root) == {"a": "2", "c": "2", "moje": "moje"}


@pytest.mark.parametrize("name", ["a.md", "nowy.md", "dokumenty/dodany.md"])
def test_an_edited_export_is_left_alone(tmp_path, documents, name):
    root = write_folder(project_of(a="1", dokumenty_b="1"), tmp_path / "projekt", documents)
    (root / name).write_text("moje", "utf-8")
    before = texts_in(root)
    with pytest.raises(DocAssistError, match=name):
        write_folder(project_of(a="2", nowy="2"), root, documents)
    assert texts_in(root) == before


def test_an_interrupted_export_is_finished_by_the_next(tmp_path, documents, monkeypatch):
    root = write_folder(project_of(a="1", b="1"), tmp_path / "projekt", documents)

    def write_one(path, content, **_):
        path.write_bytes(content)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(writing, "write_atomically", write_one)
        with pytest.raises(KeyboardInterrupt):
            write_folder(project_of(a="2", b="2"), root, documents)
    assert texts_in(write_folder(project_of(a="3", b="3"), root, documents)) == {"a": "3", "b": "3"}


def test_a_place_that_is_taken_is_refused(tmp_path, documents):
    (file := tmp_path / "plik").touch()
    for target in (tmp_path, file, file / "projekt", documents / "projekt", paths.DATA / "projekt" / "nowy"):
        with pytest.raises(DocAssistError):
            write_folder(project_of(a="1"), target, documents)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["plik", "teksty"]


def test_command_writes_nothing_until_the_assistant_is_written(workbook, tmp_path):
    done = workbook.m5("eksport", tmp_path / "projekt", "--json")
    assert done.returncode == 1
    assert "assistant_step nie jest jeszcze napisana" in json.loads(done.stdout)["error"]
    assert not (tmp_path / "projekt").exists()
