"""`m5 przywroc` on another computer."""

import json
import shutil
from pathlib import Path

import nbformat
import pytest

from classroom import unzipped, zipped
from docassist.folders import FOLDERS
from helpers import STUDENT, TEMPLATE, finish, reference_run
from semester import edited
from students import answered_run
from warsztat import paths
from warsztat.handin.newest import saved_texts
from warsztat.handin.packing import pack, package_state
from warsztat.handin.restoring import restore_work
from warsztat.handin.unpacking import NotRestoredError
from warsztat.runs import drafts, people, store
from warsztat.runs.current import open_or_start
from warsztat.website.archives import read_folder

SAMPLES = Path(__file__).parent / "samples"
R6 = "R6_integracja.ipynb"


@pytest.fixture
def package():
    return pack(answered_run(STUDENT).folder).path


@pytest.fixture
def restore(package, tmp_path, monkeypatch):
    """Into an untouched workbook's own files."""
    root = tmp_path / "inny komputer"
    store.write_files(root, {"kod/moj_m5.py": TEMPLATE.encode()})
    shutil.copytree(paths.NOTEBOOKS, root / "notebooks")
    monkeypatch.setattr(FOLDERS, "runs", root / "wyniki")

    def restored(content):
        (file := tmp_path / "praca.zip").write_bytes(
            content if isinstance(content, bytes) else content.read_bytes()
        )
        with monkeypatch.context() as patch:
            patch.setattr(paths, "WORKBOOK", root)
            patch.setattr(paths, "NOTEBOOKS", root / "notebooks")
            return restore_work(file)

    restored.root = root
    return restored


def filled(texts):
    return {key: {name: text for name, text in fields.items() if text} for key, fields in texts.items()}


def files_in(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


WRAPPINGS = {
    "as packed": lambda package: package,
    "in a folder": lambda package: zipped(unzipped(package, "Praca Żanety/") | {"__MACOSX/._x": b"x"}),
    "with backslashes": lambda package: zipped(unzipped(package, "praca\\")),
    "in another ZIP": lambda package: zipped({"moodle/praca.zip": package.read_bytes()}),
}


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_work_comes_back_and_goes_on(m, package, restore, wrapping):
    home, early = store.open_run(package.parent), reference_run(m)
    restored = restore(WRAPPINGS[wrapping](package))
    assert (restored.student, restored.warnings) == (STUDENT, [])
    assert (restore.root / "kod/moj_m5.py").read_bytes() == (home.folder / store.CODE).read_bytes()
    assert (restored.kept / "kod/moj_m5.py").read_text("utf-8") == TEMPLATE
    assert open_or_start(m, STUDENT, "6_ksiazka") == restored.runs[0] != early.folder
    for run in (store.open_run(restored.runs[0]), reference_run(m)):
        assert drafts.read_draft(run.folder).texts == filled(saved_texts(home))
        for name in ("line", "puzzles", "workbook_id"):
            assert getattr(run.manifest, name) == getattr(home.manifest, name)
    assert people.name_change(STUDENT) is None
    assert saved_texts(store.open_run(pack(restored.runs[0]).path.parent)) == saved_texts(home)


@pytest.mark.parametrize("release", ["1f644fa", "94748d1"])
@pytest.mark.parametrize("name", ["praca.zip", "warsztat.zip"])
def test_hand_in_or_workbook_of_a_release_comes_back(m, restore, release, name):
    content = SAMPLES / release / "praca.zip"
    if name == "warsztat.zip":
        run = unzipped(content, "m5/wyniki/2026-01-01_120000-01__6_ksiazka__zaneta/")
        content = zipped(run | {"m5/kod/moj_m5.py": b"# nowszy", "m5/kod/docassist/turn.py": b"# stary"})
    [folder] = restore(content).runs
    assert open_or_start(m, STUDENT, "6_ksiazka") == folder
    assert drafts.read_draft(folder).texts["tura_1"]["wniosek"]
    assert pack(folder).path.name == "M5_R6_zaneta-testowa.zip"
    assert ((restore.root / "kod/moj_m5.py").read_bytes() == b"# nowszy") == (name == "warsztat.zip")
    assert not (restore.root / "kod/docassist").exists()


def test_restoring_again_keeps_what_was_written_since(package, restore):
    [first] = restore(package).runs
    drafts.keep(first, {"tura_1": {"wniosek": "Nowsze."}})
    (restore.root / "kod/moj_m5.py").write_text("# nowszy")
    again = restore(package)
    assert (again.kept / "kod/moj_m5.py").read_text() == "# nowszy"
    assert drafts.read_draft(first).texts["tura_1"]["wniosek"] == "Nowsze."
    assert first.name in again.warnings[0]


def test_another_bank_is_named(package, restore):
    other = edited(package, manifest=lambda manifest: manifest["puzzles"].update(bank="inny"))
    assert "inny bank zagadek" in str(restore(other))


def two_people(package):
    other = edited(
        package,
        manifest=lambda manifest: manifest.update(workbook_id="inny"),
        zgloszenie=lambda signed: signed.update(student="Jan Inny"),
    )
    (path := package.with_name("inna.zip")).write_bytes(other)
    return zipped(unzipped(package, "a/") | unzipped(path, "b/"))


BAD = {
    "nie jest archiwum ZIP": lambda package: package.read_bytes()[:3000],
    "nie ma próby": lambda _: zipped({"notatki.txt": b"x"}),
    "poza folder": lambda package: zipped(unzipped(package) | {"moje_pliki/../../x.py": b"x"}),
    "ponad 5 MB": lambda package: zipped(unzipped(package) | {"oceny.json": b" " * 6_000_000}),
    "nowsza wersja": lambda package: edited(package, manifest=lambda each: each.update(format_version=99)),
    "kilka plików ZIP": lambda package: zipped(dict.fromkeys(["a.zip", "b.zip"], package.read_bytes())),
    "kilku osób": two_people,
}


@pytest.mark.parametrize("cause", BAD)
def test_bad_archive_changes_nothing(package, restore, cause):
    before = files_in(restore.root)
    with pytest.raises(NotRestoredError, match=cause):
        restore(BAD[cause](package))
    assert files_in(restore.root) == before


def test_restored_notebook_opens_the_run_and_its_old_cell_undoes_nothing(workbook, tmp_path):
    solved = workbook.solve().student_file.read_bytes()
    workbook.m5("scenariusze", "--student", STUDENT)
    run = finish(store.open_run(workbook.runs[0]))
    notebook = nbformat.read(path := workbook.root / "notebooks" / R6, 4)
    cells = {cell.id: cell for cell in notebook.cells}
    cells["reviews"].source = cells["reviews"].source.replace("UZUPEŁNIJ", "Stary tekst z komórki.", 1)
    cells["run"].source = cells["run"].source.replace("NOWA_PROBA = False", "NOWA_PROBA = True")
    nbformat.write(notebook, path)
    sent = shutil.move(json.loads(workbook.m5("oddaj", run.folder.name, "--json").stdout)["zip"], tmp_path)
    texts = drafts.read_draft(run.folder).texts
    shutil.rmtree(workbook.root / "wyniki")
    shutil.copy(paths.NOTEBOOKS / R6, path)
    workbook.student_file.write_text(TEMPLATE, "utf-8")

    assert workbook.m5("przywroc", sent).returncode == 0
    outputs = workbook.execute(R6)
    assert "model nie był wywoływany" in outputs["run"]
    assert "są kompletne" in outputs["save"]
    assert (workbook.student_file.read_bytes(), drafts.read_draft(*workbook.runs).texts) == (solved, texts)
    assert "Stary tekst z komórki." in path.read_text("utf-8")


def backup_of(workbook_runs, files=(), **mark):
    """As the site makes it."""
    runs = {f"wyniki/{name}": content for name, content in read_folder(workbook_runs).items()}
    return runs | dict(files) | {"m5_kopia.json": json.dumps({"format_version": 1} | mark)}


def test_backup_comes_back_whole_and_once(m, package, restore):
    home = package.parent
    own = {"kod/moj_m5.py": b"# mine", "moje_pytania.csv": b"pytanie", "dane/checkpointy/moj.json": b"{}"}
    own |= {"wyniki/pomiary/1.json": b"{}", "wyniki/2020-01-01_120000-01__6_ksiazka__x/manifest.json": b"{"}
    backup = backup_of(home.parent, own)
    first = restore(zipped(backup))
    assert (first.student, first.warnings, first.runs[-1].name) == (STUDENT, [], home.name)
    assert all((restore.root / name).read_bytes() == content for name, content in own.items())
    assert package_state(store.open_run(first.runs[-1])).path.name == package.name
    assert people.name_change(STUDENT) is None

    before = files_in(restore.root)
    rezipped = {f"M5_kopia/{name}": content for name, content in backup.items()}
    assert "niczego" in str(restore(zipped(rezipped)))
    assert files_in(restore.root) == before

    drafts.keep(first.runs[-1], {"tura_1": {"wniosek": "Nowsze."}})
    later = reference_run(m)
    again = restore(zipped(backup))
    assert open_or_start(m, STUDENT, "6_ksiazka") == again.runs[-1]
    assert (len(store.run_folders()), later.folder.exists()) == (3, True)
    assert drafts.read_draft(again.runs[-1]).texts == drafts.read_draft(home).texts
    assert "Nowsze." in (again.kept / "wyniki" / home.name / drafts.DRAFT).read_text("utf-8")


def test_backup_made_before_any_run_comes_back(restore, tmp_path):
    restored = restore(zipped(backup_of(tmp_path / "nic", {"kod/moj_m5.py": b"# mine"})))
    assert (restored.as_json()["run"], restored.files) == (None, ["kod/moj_m5.py"])


def test_backup_leaves_the_course_alone_and_its_names_fit_windows(restore, tmp_path):
    store.write_files(restore.root, {"dane/kurs.toml": b"kurs"})
    refused = [
        "Sprawdz/x.py",
        "kod/docassist/turn.py",
        "start.py",
        "json.py",
        ".git/config",
        "dane/kurs.toml",
    ]
    refused += ["dane/rubryka.toml", "prowadzacy/klucze/x.json", "kod/moj_m5.py/x", "notebooks", "moje/a.md"]
    renamed = {
        "moje/A.md": "moje/A.md",
        "C:/co?.md": "C_/co_.md",
        "moje/aux.md": "moje/_aux.md",
        "kod./x": "kod_/x",
    }
    restored = restore(zipped(backup_of(tmp_path / "nic", dict.fromkeys([*refused, *renamed], b"x"))))
    assert sorted(restored.files) == sorted(renamed.values())
    assert all(name in restored.warnings[0] for name in refused)


@pytest.mark.parametrize(
    ("mark", "cause"), [({"format_version": 99}, "nowsza"), ({"edits": [1]}, "zły układ")]
)
def test_bad_backup_changes_nothing(package, restore, mark, cause):
    before = files_in(restore.root)
    with pytest.raises(NotRestoredError, match=cause):
        restore(zipped(backup_of(package.parent.parent, {"kod/moj_m5.py": b"# mine"}, **mark)))
    assert files_in(restore.root) == before
