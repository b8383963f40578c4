"""Reviews follow the student from run to run, and the hand-in names all that will cost points."""

import json
import zipfile

import pytest

from classroom import grade_class
from helpers import REPORT, STUDENT, finish, reference_run, solution_of
from m5_exercises import check_submission, pack_submission, save_integration_report
from students import answered_run
from warsztat.runs import drafts, store


def texts_of(run):
    return drafts.read_draft(run.folder).texts


@pytest.mark.parametrize(
    ("before", "after"), [("Żaneta Testwoa", STUDENT), ("Zaneta", STUDENT), (STUDENT, "testowa zaneta")]
)
def test_corrected_name_keeps_the_reviews(m, before, after):
    first = finish(reference_run(m, before))
    assert texts_of(reference_run(m, after)) == texts_of(first)


def test_new_run_takes_the_newest_text_of_each_field(m, run):
    drafts.keep(run.folder, {"tura_1": {"obserwacja": "pierwsza", "wniosek": "pierwszy"}})
    experiment = reference_run(m, mode="offline")
    drafts.keep(experiment.folder, {"tura_1": {"wniosek": "z eksperymentu"}})
    drafts.keep(run.folder, {"tura_1": {"obserwacja": "poprawiona"}})
    assert texts_of(reference_run(m))["tura_1"] == {"obserwacja": "poprawiona", "wniosek": "z eksperymentu"}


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
    drafts.keep(run.folder, {"raport": {"blad_modelu": "Dopisane po zapisie."}})
    checklist = check_submission(run.folder)
    assert (checklist["complete"], bool(pack_submission(run.folder))) == (True, True)
    for said in (str(checklist), capsys.readouterr().out):
        last = said.split("to może kosztować punkty:")[1].strip().splitlines()
        assert [line.split()[1:4] for line in last] == [
            ["Kod", "tej", "próby"],
            ["W", "raporcie", "nie"],
            ["Szkic", "ma", "nowszy"],
        ]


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
