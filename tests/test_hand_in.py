"""Reviews follow the student from run to run, and the hand-in names all that will cost points."""

import json
import zipfile

import pytest

from classroom import grade_class
from helpers import REPORT, STUDENT, finish, reference_run, solution_of
from m5_exercises import check_submission, pack_submission, save_integration_report
from students import answered_run
from warsztat.handin.packing import pack, package_state
from warsztat.runs import drafts, store


def texts_of(run):
    return drafts.read_draft(run.folder).texts


def test_new_run_takes_the_newest_text_of_each_field(m, run):
    drafts.keep(run.folder, {"tura_1": {"obserwacja": "pierwsza", "wniosek": "pierwszy"}})
    second = reference_run(m, mode="offline")
    drafts.keep(second.folder, {"tura_1": {"wniosek": "z drugiej"}})
    drafts.keep(run.folder, {"tura_1": {"obserwacja": "poprawiona"}})
    assert texts_of(reference_run(m))["tura_1"] == {"obserwacja": "poprawiona", "wniosek": "z drugiej"}


def test_mark_stands_exactly_while_the_result_differs_from_the_reviewed_one(m, run):
    drafts.keep(run.folder, {"tura_2": {"wniosek": "Zły wybór."}, "puste": {"wniosek": "Dobrze."}})
    modes = ["offline", "offline", "checkpoint", "offline"]
    runs = [reference_run(m, mode=mode) for mode in modes]
    assert [drafts.read_draft(each.folder).changed for each in runs] == [
        ["tura_2"],
        ["tura_2"],
        [],
        ["tura_2"],
    ]
    drafts.keep(runs[-1].folder, {"tura_2": {"wniosek": "Teraz dobry wybór."}})
    later = [reference_run(m, mode=mode) for mode in ("offline", "checkpoint")]
    assert [drafts.read_draft(each.folder).changed for each in later] == [[], ["tura_2"]]


def test_every_cost_is_named_last_though_the_work_is_complete(capsys):
    run = answered_run(STUDENT, solution_of(6).replace("message.lower()", "message"))
    (run.folder / "szkic.json").unlink()
    save_integration_report(
        run.folder, {name: REPORT[name] for name in ("granice", "dowody", "przekazanie_do_M6")}
    )
    checklist = check_submission(run.folder)  # the optional fields of the report cost nothing
    assert (checklist["complete"], bool(pack_submission(run.folder))) == (True, True)
    for said in (str(checklist), capsys.readouterr().out):
        last = said.split("to może kosztować punkty:")[1].strip().splitlines()
        assert [line.split()[1:4] for line in last] == [["Kod", "tej", "próby"]]


def packed(path, name):
    with zipfile.ZipFile(path) as archive:
        return archive.read(name).decode("utf-8")


@pytest.mark.parametrize(
    ("key", "name", "text", "file"),
    [
        ("tura_1", "wniosek", "Dopisane później.", "oceny.json"),
        ("puste", "diagnoza", "generator", "oceny.json"),
        ("raport", "granice", "Dopisane później.", "raport.json"),
        (None, "wskazanie", "rag.refused", "oceny.json"),
    ],
)
def test_package_is_old_after_an_edit_until_packing_takes_it(run, key, name, text, file):
    assert package_state(finish(run)).path is None
    path = pack(run.folder).path
    before = packed(path, file).count(text)
    assert (package_state(run).path, package_state(run).is_current) == (path, True)
    drafts.keep(run.folder, {key or run.manifest.puzzles.names[0]: {name: text}})
    assert (package_state(run).is_current, "nieaktualna" in package_state(run).line) == (False, True)
    assert packed(pack(run.folder).path, file).count(text) == before + 1
    assert package_state(run).is_current


def test_edit_that_is_taken_back_leaves_the_package_current(run):
    path, before = pack(finish(run).folder).path, texts_of(run)["tura_1"]["wniosek"]
    for text in ("Inaczej.", before):
        drafts.keep(run.folder, {"tura_1": {"wniosek": text}})
    assert package_state(run).is_current
    path.write_bytes(path.read_bytes()[:500])
    assert package_state(run).path is None


def test_unfinished_edit_neither_stops_the_package_nor_gets_into_it(run):
    edits = {"tura_1": {"wniosek": "Jeszcze UZUPEŁNIJ", "obserwacja": "Nowa obserwacja."}}
    drafts.keep(finish(run).folder, edits)
    package = pack(run.folder)
    assert "UZUPEŁNIJ" not in packed(package.path, "oceny.json")
    assert "Nowa obserwacja." in packed(package.path, "oceny.json")
    assert "tura_1: wniosek" in str(package)
    assert "tura_1: wniosek" in package_state(run).line
    assert texts_of(run)["tura_1"]["wniosek"] == "Jeszcze UZUPEŁNIJ"


def test_sound_work_has_no_costs():
    assert check_submission(answered_run(STUDENT).folder)["costs"] == []


def test_no_placeholder_goes_into_the_runs_files(m):
    run = finish(reference_run(m, "UZUPEŁNIJ"))
    save_integration_report(run.folder, REPORT | {"uwagi": "UZUPEŁNIJ"})
    with zipfile.ZipFile(pack_submission(run.folder, STUDENT)) as archive:
        stored = [archive.read(name).decode("utf-8") for name in archive.namelist() if ".json" in name]
    assert "UZUPEŁNIJ" not in "".join(stored)


def test_what_packs_can_be_graded(m, run, tmp_path, capsys):
    with (finish(run).folder / "surowe_wyniki.jsonl").open("a", encoding="utf-8") as file:
        file.write(json.dumps({"answer": "x" * store.MAX_RUN_FILE}) + "\n")
    assert grade_class(pack_submission(run.folder), tmp_path / "oceny").grades[0].status == "graded"

    step = m.assistant_step
    m.assistant_step = lambda *args, **options: step(*args, **options) | {"dane": "x" * 500_000}
    assert pack_submission(finish(reference_run(m)).folder) is None
    assert "ponad 5 MB" in capsys.readouterr().out
