"""The bank of turns with planted faults, and the diagnoses of a student's own cases."""

import json
import random
import re
from collections import Counter

import pytest

from docassist.errors import StorageError
from helpers import STUDENT, reference_run
from m5_exercises import check_submission, save_review
from students import answered_run, sound
from warsztat import paths
from warsztat.course.diagnoses import DIAGNOSES, model_reviews
from warsztat.course.puzzles import GRADED, PRACTICE, draw, read_bank
from warsztat.grading.keys import Key, read_key
from warsztat.handin import cells, reviews
from warsztat.handin.answers import model_review
from warsztat.handin.submission import read_submission
from warsztat.runs.corpus import corpus
from warsztat.views.puzzles import pointers, show_puzzles
from warsztat.views.reviews import show_model_review
from warsztat.workbook.copies import write_workbook

BANK = read_bank(GRADED)
SOLUTIONS = read_key(BANK.id).solutions


def fewest_diagnoses(bank, solutions):
    hands = [draw(bank, str(seed)).numbers for seed in range(2000)]
    assert {len({bank.puzzles[number].message for number in hand}) for hand in hands} == {8}
    assert len(set(map(frozenset, hands))) > 0.99 * len(hands)
    return min(len({solutions[number].diagnosis for number in hand}) for hand in hands)


def test_every_student_draws_at_least_four_diagnoses():
    assert {len({SOLUTIONS[number].diagnosis for number in mix}) for mix in BANK.mixes} == {4}
    assert fewest_diagnoses(BANK, SOLUTIONS) == 4


def test_bank_without_mixes_is_drawn_from_by_chance(tmp_path):
    (path := tmp_path / "bank.json").write_text(
        json.dumps({"format_version": 1} | BANK.model_dump(exclude={"mixes"}))
    )
    assert fewest_diagnoses(read_bank(path), SOLUTIONS) < 4


def test_key_of_another_shape_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("warsztat.grading.keys.KEYS", tmp_path)
    (tmp_path / "abc.json").write_text('{"format_version": 1}', encoding="utf-8")
    with pytest.raises(StorageError, match=r"abc\.json nie jest kluczem"):
        read_key("abc")


def test_every_question_comes_with_every_diagnosis_once():
    pairs = Counter(
        (puzzle.message, solution.diagnosis) for puzzle, solution in zip(BANK.puzzles, SOLUTIONS, strict=True)
    )
    assert pairs == {(puzzle.message, diagnosis): 1 for puzzle in BANK.puzzles for diagnosis in DIAGNOSES}
    practice = read_bank(PRACTICE).puzzles
    assert {each.solution.diagnosis for each in practice} == set(DIAGNOSES)
    assert not {each.message for each in practice} & {each.message for each in BANK.puzzles}


def test_each_turn_has_one_diagnosis_and_can_be_pointed_to():
    solved = [
        *zip(BANK.puzzles, SOLUTIONS, strict=True),
        *((each, each.solution) for each in read_bank(PRACTICE).puzzles),
    ]
    turns = {json.dumps(puzzle.result): solution.diagnosis for puzzle, solution in solved}
    for puzzle, solution in solved:
        assert turns[json.dumps(puzzle.result)] == solution.diagnosis
        assert 0 < len(pointers(puzzle).keys() & solution.pointers) <= len(pointers(puzzle)) / 3


def test_students_copy_holds_neither_the_key_nor_its_maker(tmp_path):
    copy = write_workbook(tmp_path / "student")
    assert not (copy / "prowadzacy").exists()
    assert {
        each["solution"]
        for each in json.loads((copy / GRADED.relative_to(paths.WORKBOOK)).read_bytes())["puzzles"]
    } == {None}
    assert not [name for name in DIAGNOSES if f'"{name}"' in GRADED.read_text("utf-8")]


def test_one_command_makes_a_fresh_bank_and_keeps_the_old_key(workbook):
    made = json.loads(workbook.m5("zagadki", "--json").stdout)
    keys = {
        path.stem: Key.model_validate_json(path.read_bytes()).solutions
        for path in (workbook.root / "prowadzacy/klucze").iterdir()
    }
    assert keys.keys() == {BANK.id, made["bank"]}
    assert len(keys[BANK.id]) == len(keys[made["bank"]])
    assert keys[BANK.id] != keys[made["bank"]]
    fresh = read_bank(workbook.root / GRADED.relative_to(paths.WORKBOOK))
    assert min(len({keys[fresh.id][number].diagnosis for number in mix}) for mix in fresh.mixes) == 4

    talks = workbook.root / "prowadzacy/zagadki.toml"
    talks.write_text(talks.read_text("utf-8").replace('figure = "180 dni"', 'figure = "181 dni"'), "utf-8")
    refused = workbook.m5("zagadki")
    assert (refused.returncode, "zagadki.toml, wiersz 8" in refused.stderr) == (2, True)

    talks.write_text(re.sub("(?m)^message = .*", 'message = "Ile?"', talks.read_text("utf-8")), "utf-8")
    assert "każda z innym pytaniem" in workbook.m5("zagadki").stderr


def test_puzzles_differ_between_students_and_stay_with_each(m):
    first, other, corrected = (
        reference_run(m, name).manifest.puzzles for name in ("Żaneta Testwoa", "Jan Inny", STUDENT)
    )
    assert first == corrected != other
    assert len({BANK.puzzles[number].message for number in first.numbers}) == 8


def test_puzzles_can_be_answered_in_a_cell(capsys):
    run = answered_run(STUDENT, guess="")
    assert "Nie rozwiązano zagadek: 1, 2," in str(check_submission(run.folder))
    assert "Zagadka 8" in show_puzzles(run.folder)
    cells.keep_puzzles(
        run.folder, {1: {"Diagnoza": " Selektor.", "wskazanie": "decision.action"}, 2: {"diagnoza": "model"}}
    )
    assert "Nie ma diagnozy „model”" in capsys.readouterr().out
    assert "nowszy tekst niż zapisana wersja (zagadki)" in str(check_submission(run.folder))
    assert save_review(run.folder, run.results, reviews.saved_reviews(run))
    assert next(iter(reviews.saved_puzzles(run).values())) == {
        "diagnoza": "selektor",
        "wskazanie": "decision.action",
    }


def test_model_reviews_fit_the_pilot_results_and_not_other_ones(m, run):
    assert [case for case in run.by_case if model_review(run, case, corpus(run))] == list(model_reviews())
    offline = reference_run(m, mode="offline")
    assert model_review(offline, "tura_2", corpus(offline)) is None


def test_model_review_comes_after_the_answer_and_fixes_the_diagnosis(run, capsys):
    assert show_model_review(run.folder, "tura_2") is None
    assert "Najpierw napisz" in capsys.readouterr().out
    written = {
        case: sound(case, result, random.Random(1)) | {"diagnoza": "generator"}
        for case, result in run.by_case.items()
    }
    cells.keep_reviews(run.folder, written)
    assert model_reviews()["tura_2"].wniosek in show_model_review(run.folder, "tura_2")
    written["tura_2"]["diagnoza"] = "selektor"
    save_review(run.folder, run.results, written)
    assert read_submission(run).answers["tura_2"].diagnosis == "generator"


@pytest.mark.parametrize("path", sorted(paths.NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.name)
def test_no_notebook_names_the_faulty_cases(path):
    cells = [
        cell
        for cell in json.loads(path.read_bytes())["cells"]
        if "oceny" not in cell["metadata"].get("tags", [])
    ]
    texts = ["".join(cell["source"]) for cell in cells]
    naming = [text for text in texts if "tura_2" in text or "tura_3" in text]
    # R8 is about mending one of them, and says so first.
    assert ["zdradza diagnozę" in text for text in naming] == [True] * path.name.startswith("R8")
