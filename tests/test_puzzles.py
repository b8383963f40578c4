"""The bank of turns with planted faults, and the diagnoses of a student's own cases."""

import json
import os
import random
import re
import runpy
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from docassist.errors import StorageError
from docassist.generator import read_answer
from docassist.models.checkpoint import read_checkpoint
from helpers import STUDENT, reference_run
from m5_exercises import check_submission, save_review
from puzzle_guessers import scores
from students import answered_run, sound
from warsztat import paths
from warsztat.authoring.puzzles.banks import make_banks
from warsztat.authoring.puzzles.dealing import Dealer
from warsztat.authoring.puzzles.recorded import recorded_answers
from warsztat.authoring.puzzles.talks import read_talks
from warsztat.authoring.puzzles.verdicts import is_refusal
from warsztat.course.diagnoses import DIAGNOSES, model_reviews
from warsztat.course.puzzles import GRADED, PRACTICE, Assignment, draw, read_bank
from warsztat.grading.course import own_banks
from warsztat.grading.keys import Key, read_key
from warsztat.grading.scoring import criteria
from warsztat.grading.scoring.puzzles import mark_puzzles
from warsztat.grading.store.facts import SolvedPuzzle, Work
from warsztat.handin import cells, reviews
from warsztat.handin.answers import model_review
from warsztat.handin.submission import read_submission
from warsztat.runs.corpus import corpus
from warsztat.views.puzzles import pointers, show_puzzles
from warsztat.views.reviews import show_model_review
from warsztat.workbook.copies import write_workbook

SAMPLES = Path(__file__).parent / "samples"
BANK = read_bank(GRADED)
SOLUTIONS = read_key(BANK.id).solutions
FAULTS = runpy.run_path(str(paths.WORKBOOK / "prowadzacy/usterki.py"))["FAULTS"]


@pytest.fixture(scope="module")
def private():
    return make_banks(FAULTS, random.Random(7))


@pytest.fixture(params=["shipped", "private"])
def made(request, private):
    return (BANK, SOLUTIONS) if request.param == "shipped" else (private.graded, private.key.solutions)


def earned(solved):
    return sum(part.weight * part.credit for part in criteria._puzzles(solved))


def fewest_diagnoses(bank, solutions):
    hands = [draw(bank, str(seed)).numbers for seed in range(2000)]
    assert {len({bank.puzzles[number].message for number in hand}) for hand in hands} == {8}
    assert len(set(map(frozenset, hands))) > 0.99 * len(hands)
    return min(len({solutions[number].diagnosis for number in hand}) for hand in hands)


def test_one_guess_everywhere_earns_at_most_a_quarter():
    assert fewest_diagnoses(BANK, SOLUTIONS) >= 4
    for seed in range(1000):
        hand = [SOLUTIONS[number] for number in draw(BANK, str(seed)).numbers]
        for guess in DIAGNOSES:
            assert (
                earned([SolvedPuzzle(each.diagnosis, guess, True, each.also) for each in hand]) <= 0.25 + 1e-9
            )


def test_either_defensible_diagnosis_earns_the_points():
    hands = (draw(BANK, str(seed)).numbers for seed in range(100))
    numbers = next(hand for hand in hands if any(SOLUTIONS[n].also for n in hand))
    given = [(SOLUTIONS[n].accepted[-1], SOLUTIONS[n].pointers[0]) for n in numbers]
    work = Work({}, [], {}, {}, Assignment(bank=BANK.id, numbers=numbers), given, {})
    assert earned(mark_puzzles(work, own_banks(is_new_class=True))) == pytest.approx(1)


def test_released_bank_opens_whole_and_the_shipped_one_is_known_as_public(tmp_path):
    shutil.unpack_archive(SAMPLES / "94748d1/zagadki.zip", tmp_path)
    stored = json.loads((tmp_path / "dane/zagadki/oceniane.json").read_bytes())
    bank = read_bank(tmp_path / "dane/zagadki/oceniane.json")
    assert [each.result for each in bank.puzzles] == [each["result"] for each in stored["puzzles"]]
    assert (bank.mixes, bank.is_public) == (stored["mixes"], False)

    del stored["mixes"]
    (path := tmp_path / "bank.json").write_text(json.dumps(stored | {"id": "1e72c1f8"}))
    assert (read_bank(path).is_public, read_bank(path).mixes) == (True, [[]])
    assert (read_key("1e72c1f8").is_public, len(read_key("1e72c1f8").solutions)) == (True, 108)
    assert own_banks(is_new_class=False) == {}
    assert own_banks(is_new_class=True).keys() >= {BANK.id, "1e72c1f8"}


def test_key_of_another_shape_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("warsztat.grading.keys.KEYS", tmp_path)
    (tmp_path / "abc.json").write_text('{"format_version": 1}', encoding="utf-8")
    with pytest.raises(StorageError, match=r"abc\.json nie jest kluczem"):
        read_key("abc")


def test_bank_has_many_questions_of_every_kind(made):
    bank, solutions = made
    assert len({puzzle.message for puzzle in bank.puzzles}) == len(bank.puzzles) >= 150
    assert {each.diagnosis for each in solutions} == set(DIAGNOSES)
    solved = list(zip(bank.puzzles, solutions, strict=True))
    right = [puzzle.result for puzzle, solution in solved if solution.diagnosis == "poprawnie"]
    assert sum(map(is_refusal, right)) >= 5
    assert {"forbidden_action", "invalid_input"} <= {result["reason"] for result in right}
    assert sum(puzzle.result["conversation"]["history_used"] for puzzle in bank.puzzles) >= 20
    practice = read_bank(PRACTICE).puzzles
    assert {each.solution.diagnosis for each in practice} == set(DIAGNOSES)
    assert not {each.message for each in practice} & {each.message for each in bank.puzzles}


def test_only_the_whole_turn_gives_the_diagnosis_away(made):
    """Some is unavoidable: a turn that stopped early cannot be the generator's fault. `-s` prints the figures."""
    bank, solutions = made
    print(found := scores(bank.puzzles, solutions))
    assert max(found["status"], found["length"], found["wording"]) < 2 * found["chance"]
    assert found["whole_turn"] > 3 * found["chance"]


def test_classifier_finds_the_leak_in_the_released_bank(tmp_path):
    shutil.unpack_archive(SAMPLES / "94748d1/zagadki.zip", tmp_path)
    key = Key.model_validate_json(next(tmp_path.glob("prowadzacy/klucze/*")).read_bytes())
    print(found := scores(read_bank(tmp_path / "dane/zagadki/oceniane.json").puzzles, key.solutions))
    assert found["status"] > 0.4


def test_public_key_is_of_no_use_for_a_private_bank(private):
    public = {puzzle.message: each for puzzle, each in zip(BANK.puzzles, SOLUTIONS, strict=True)}
    pairs = [
        (public[puzzle.message], own)
        for puzzle, own in zip(private.graded.puzzles, private.key.solutions, strict=True)
        if puzzle.message in public
    ]
    print(share := sum(known.diagnosis in own.accepted for known, own in pairs) / len(pairs))
    assert share < 0.28
    assert not [own for known, own in pairs if known.recorded_from and own.recorded_from]


def test_real_models_faults_are_as_it_wrote_them(made):
    bank, solutions = made
    real = [(p, s) for p, s in zip(bank.puzzles, solutions, strict=True) if s.recorded_from]
    assert "generator" in {solution.diagnosis for _, solution in real}
    for puzzle, _ in real:
        sources = puzzle.result["sources"]
        assert puzzle.result["answer"] in [
            read_answer(stored.text, sources, puzzle.message).text
            for _, stored in recorded_answers()
            if stored.message == puzzle.message and stored.chunks.keys() == {s["chunk_id"] for s in sources}
        ]


@pytest.mark.parametrize("diagnosis", sorted(set(DIAGNOSES) - {"poprawnie"}))
def test_fault_that_does_not_show_or_is_another_parts_makes_no_puzzle(diagnosis):
    talks = read_talks()
    others = [replace(each, diagnosis=diagnosis) for each in FAULTS if each.diagnosis != diagnosis]
    dealer = Dealer(talks, others, random.Random(1))
    assert not list(dealer.planted(dealer.subject(talks[0])))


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
    assert not (copy / "sprawdz/warsztat/authoring").exists()
    assert {each.solution for each in read_bank(copy / GRADED.relative_to(paths.WORKBOOK)).puzzles} == {None}
    assert not [name for name in (*DIAGNOSES, "smollm3") if f'"{name}"' in GRADED.read_text("utf-8")]
    assert GRADED.stat().st_size < 2000 * len(BANK.puzzles)


def test_one_command_makes_a_bank_from_released_talks_and_keeps_the_old_keys(workbook):
    talks, keys = workbook.root / "prowadzacy/zagadki.toml", workbook.root / "prowadzacy/klucze"
    released = (SAMPLES / "94748d1/zagadki.toml").read_text("utf-8")
    talks.write_text(released.replace('figure = "180 dni"', 'figure = "181 dni"'), "utf-8")
    before = {path.stem for path in keys.iterdir()}
    made = json.loads(workbook.m5("zagadki", "--json").stdout)
    assert {path.stem for path in keys.iterdir()} == before | {made["bank"]} > {BANK.id, "1e72c1f8"}
    assert (made["skipped"], made["puzzles"] >= 90) == ([8], True)
    fresh = read_bank(workbook.root / GRADED.relative_to(paths.WORKBOOK))
    key = Key.model_validate_json((keys / f"{fresh.id}.json").read_bytes())
    assert (fresh.is_public, key.is_public) == (False, False)
    assert fewest_diagnoses(fresh, key.solutions) >= 4

    talks.write_text(re.sub("(?m)^message = .*", 'message = "Ile?"', released), "utf-8")
    refused = workbook.m5("zagadki")
    assert (refused.returncode, "każda z innym pytaniem" in refused.stderr) == (2, True)
    talks.write_text(released.replace('figure = "180 dni"\n', ""), "utf-8")
    assert "zagadki.toml, wiersz 6: brakuje pola figure" in workbook.m5("zagadki").stderr
    assert read_bank(workbook.root / GRADED.relative_to(paths.WORKBOOK)).id == fresh.id


def test_recording_grows_and_its_old_replies_stay(workbook, server):
    def record(model, question):
        command = [sys.executable, workbook.root / "prowadzacy/nagraj_zagadki.py", model, question]
        return subprocess.run(
            command, env=os.environ | {"OLLAMA_HOST": server.url}, capture_output=True, check=False
        )

    assert b"smollm3" in record(server.model, "Kiedy jest okno serwisowe?").stderr
    (path := workbook.root / "prowadzacy/zagadki_nagranie.json").unlink()
    questions = ["Kiedy jest okno serwisowe?", "Ile wynosi RTO?"]
    assert [record(server.model, question).returncode for question in questions] == [0, 0]
    assert [reply.message for reply in read_checkpoint(path).replies] == questions


def test_puzzles_differ_between_students_and_stay_with_each(m):
    first, other, again = (reference_run(m, name).manifest.puzzles for name in (STUDENT, "Jan Inny", STUDENT))
    assert first == again != other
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
