"""Work belongs to an id and to one notebook's line of runs, never to a likeness of names."""

import json
import os
import subprocess
import zipfile

import pytest

from classroom import grade_class, lay_out
from docassist.errors import SettingsError
from helpers import STUDENT, finish, reference_run
from m5_exercises import confirm_name, pack_submission
from semester import edited
from students import answered_run, summary
from warsztat.handin.packing import NotPackedError, pack
from warsztat.runs import drafts, people, store
from warsztat.runs.current import experiment, open_or_start
from warsztat.runs.summary import run_notes
from warsztat.views import name_change, review_form
from warsztat.views.name_change import ask_about_name

KASIA, KATARZYNA = "Kasia Wójcik", "Katarzyna Wójcik"


def texts_of(run):
    return drafts.read_draft(run.folder).texts


def reopened(run):
    return store.open_run(run.folder)


def side_b(m, student=STUDENT):
    return store.open_run(experiment(m, student, "B", repeats=1, new=True, mode="offline")[0])


def test_experiment_and_r6_keep_their_own_texts_and_packages(m, run):
    r6_texts, trial = texts_of(finish(run)), side_b(m)
    assert (texts_of(trial), trial.manifest.puzzles) == ({}, run.manifest.puzzles)
    drafts.keep(finish(trial).folder, {"tura_3": {"wniosek": "Z eksperymentu."}})
    assert texts_of(reference_run(m)) == r6_texts
    drafts.keep(run.folder, {"tura_3": {"wniosek": "Z R6."}})
    assert texts_of(side_b(m))["tura_3"]["wniosek"] == "Z eksperymentu."
    names = [pack(each.folder).path.name for each in (run, trial)]
    assert names == ["M5_R6_zaneta-testowa.zip", "M5_eksperyment_zaneta-testowa.zip"]


@pytest.mark.parametrize("answer", [None, people.ANOTHER])
def test_like_name_shares_nothing(m, answer):
    anna = finish(reference_run(m, "Anna Nowak"))
    if answer:
        confirm_name("Hanna Nowak", answer)
    assert open_or_start(m, "Hanna Nowak", "6_ksiazka") != anna.folder
    side_b(m, "Anna Nowak")
    assert experiment(m, "Hanna Nowak", "B", repeats=1, play=False) == []
    hanna = reference_run(m, "Hanna Nowak")
    assert texts_of(hanna) == {}
    assert hanna.manifest.puzzles != anna.manifest.puzzles
    assert ('osoba "Hanna Nowak" poprawka' in " ".join(run_notes(hanna))) == (answer is None)
    drafts.keep(hanna.folder, {"tura_1": {"wniosek": "Hanny."}})
    assert open_or_start(m, "anna  nowak", "6_ksiazka") == anna.folder
    assert texts_of(reference_run(m, "Anna Nowak")) == texts_of(anna)
    assert people.name_change("Anna Nowak") is None
    with pytest.raises(NotPackedError, match="podpisana „Anna Nowak”"):
        pack(anna.folder, "Hanna Nowak")
    assert not list(anna.folder.glob("*.zip"))


def test_late_correction_brings_the_texts_and_the_puzzles(m):
    kasia, later = answered_run(KASIA), reference_run(m, KATARZYNA)
    drafts.keep(later.folder, {"tura_1": {"wniosek": "Pisane przed odpowiedzią."}})
    ask_about_name(people.name_change(KATARZYNA)).children[1].children[0].click()
    expected = texts_of(kasia)
    displaced, expected["tura_1"]["wniosek"] = expected["tura_1"]["wniosek"], "Pisane przed odpowiedzią."
    for run in (reopened(later), reference_run(m, KATARZYNA)):
        assert {key: fields for key, fields in texts_of(run).items() if key != drafts.RIVALS} == expected
        assert drafts.read_draft(run.folder).rivals() == [("tura_1", "wniosek", displaced)]
        assert (run.manifest.line, run.manifest.puzzles) == (kasia.manifest.line, kasia.manifest.puzzles)
    assert people.name_change(KATARZYNA) is None
    assert pack(kasia.folder).path.name == "M5_R6_katarzyna-wojcik.zip"


def test_question_stands_over_the_empty_form_and_its_answer_closes_that_form(m, monkeypatch):
    shown = []
    for view in (name_change, review_form):
        monkeypatch.setattr(view, "display", shown.append)
    reference_run(m, KASIA)
    review_form.review_form(reference_run(m, KATARZYNA).folder, KATARZYNA)
    question, form = shown
    question.children[1].children[0].click()
    assert form.state["is_replaced"]  # its puzzles are no longer hers


def test_folder_opened_before_the_name_was_typed_takes_that_name(m):
    early = open_or_start(m, "UZUPEŁNIJ", "6_ksiazka")
    drafts.keep(early, {"raport": {"granice": "Z komórki."}})
    folder = open_or_start(m, KASIA, "6_ksiazka")
    assert (store.run_folders(), folder.name.endswith("__kasia-wojcik")) == ([folder], True)
    assert drafts.read_draft(folder).texts == {"raport": {"granice": "Z komórki."}}


def test_correction_costs_no_solved_puzzle(m):
    reference_run(m, KASIA)
    solved = answered_run(KATARZYNA)
    confirm_name(KATARZYNA, people.CORRECTION)
    assert reference_run(m, KATARZYNA).manifest.puzzles == solved.manifest.puzzles


def test_among_several_people_a_correction_says_whose_and_can_be_taken_back(m):
    kasia, jan, later = (reference_run(m, name) for name in (KASIA, "Jan Inny", KATARZYNA))
    with pytest.raises(SettingsError, match="--dawniej"):
        confirm_name(KATARZYNA, people.CORRECTION)
    confirm_name(KATARZYNA, people.CORRECTION, "Jan Inny")
    confirm_name(KATARZYNA, people.ANOTHER)
    assert reopened(later).manifest.line != jan.manifest.line
    assert reopened(later).manifest.puzzles != jan.manifest.puzzles
    confirm_name(KATARZYNA, people.CORRECTION, KASIA)
    assert reopened(later).manifest.line == kasia.manifest.line


def test_filling_in_the_name_asks_nothing_and_happens_once(m):
    unsigned = finish(reference_run(m, "UZUPEŁNIJ"))
    assert open_or_start(m, STUDENT, "6_ksiazka") == unsigned.folder
    signed = reference_run(m)
    assert people.name_change(STUDENT) is None
    assert (texts_of(signed), signed.manifest.puzzles) == (texts_of(unsigned), unsigned.manifest.puzzles)
    assert pack_submission(unsigned.folder, "Jan Inny") is None
    assert pack_submission(unsigned.folder, STUDENT)
    assert texts_of(reference_run(m, "Jan Inny")) == {}


def test_released_runs_get_their_lines(m, run):
    runs = [finish(run), side_b(m), reference_run(m, "Żaneta Testwoa")]
    for each in runs:
        old = each.manifest.model_dump(exclude={"person", "notebook"}) | {"format_version": 1}
        (each.folder / store.MANIFEST).write_text(json.dumps(old), "utf-8")
    (run.folder.parent / people.PEOPLE).unlink()
    assert len({reopened(each).manifest.line for each in runs}) == 3
    assert texts_of(reference_run(m)) == texts_of(run)
    assert people.name_change("Żaneta Testwoa").earlier == [STUDENT]


def test_script_answers_in_the_terminal(workbook):
    workbook.solve().m5("scenariusze", "--student", KASIA)
    run = finish(store.open_run(workbook.runs[0]))
    refused = workbook.m5("oddaj", run.folder.name, "--student", KATARZYNA)
    assert (refused.returncode, f'osoba "{KATARZYNA}" poprawka' in refused.stdout) == (1, True)
    assert workbook.m5("osoba", KATARZYNA, "poprawka").returncode == 0
    packed = json.loads(workbook.m5("oddaj", run.folder.name, "--student", KATARZYNA, "--json").stdout)
    with zipfile.ZipFile(packed["zip"]) as archive:
        assert json.loads(archive.read("zgloszenie.json"))["names"] == [KASIA, KATARZYNA]


@pytest.mark.skipif(os.name != "posix", reason="Ten test wymaga pseudoterminala.")
def test_person_at_the_terminal_is_asked(workbook):
    workbook.solve().m5("scenariusze", "--student", KASIA)
    run = finish(store.open_run(workbook.runs[0]))
    ours, theirs = os.openpty()
    os.write(ours, b"p\n")
    command = workbook.command("oddaj", run.folder.name, "--student", KATARZYNA)
    ended = subprocess.run(command, stdin=theirs, stdout=theirs, cwd=workbook.root, timeout=120, check=False)
    said = os.read(ours, 100_000).decode("utf-8", "replace")
    os.close(ours), os.close(theirs)
    assert (ended.returncode, "czy inna osoba?" in said) == (0, True)


@pytest.mark.parametrize("has_new_run", [False, True])
def test_grader_asks_about_a_corrected_name_and_flags_only_an_unconfirmed_one(m, tmp_path, out, has_new_run):
    run = answered_run(KASIA)
    first = pack(run.folder).path
    confirm_name(KATARZYNA, people.CORRECTION)
    second = pack((reference_run(m, KATARZYNA) if has_new_run else run).folder, KATARZYNA).path
    like = edited(first, zgloszenie=lambda signed: signed.update(student="Basia Wójcik"))
    works = lay_out(tmp_path / "prace", {"a.zip": first, "b.zip": second, "c.zip": like})
    grade_class(works, out)
    assert [name for name, each in summary(out).items() if "made_by_another" in each["flags"]] == [
        "Basia Wójcik"
    ]
    [question] = json.loads((out / "oceny.json").read_bytes())["questions"]
    assert KASIA in question["text"]
    assert KATARZYNA in question["text"]
    grade_class(works, out, answers={question["id"]: "tak"})
    assert set(summary(out)) == {KATARZYNA, "Basia Wójcik"}


def test_experiment_sent_later_does_not_count_in_place_of_r6(m, tmp_path, out):
    run = answered_run(STUDENT, mode="offline")
    entries = {"r6.zip": pack(run.folder).path, "dodatek.zip": pack(finish(side_b(m)).folder).path}
    grade_class(lay_out(tmp_path / "prace", entries), out)
    assert "r6.zip" in str(summary(out)[STUDENT]["attempt"])
