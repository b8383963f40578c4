"""tests/samples holds files saved by each release. They are never regenerated; a new release adds a folder."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from docassist.errors import DocAssistError
from docassist.models.checkpoint import read_checkpoint
from helpers import reference_run
from warsztat.course.puzzles import read_bank
from warsztat.evaluation.calibration import read_claims
from warsztat.evaluation.cases import read_cases
from warsztat.evaluation.database import open_database
from warsztat.evaluation.report import EvaluationReport
from warsztat.grading.grader import grade_class
from warsztat.grading.keys import read_key
from warsztat.grading.store.rubric import read_rubric
from warsztat.handin.packing import pack
from warsztat.handin.submission import check_submission, read_submission
from warsztat.runs import drafts, store
from warsztat.views.turn import show_turn


def unpacked(release, tmp_path):
    copy = shutil.copytree(Path(__file__).parent / "samples" / release, tmp_path / release)
    shutil.unpack_archive(copy / "praca.zip", copy / "proba")  # a submission is a run without its draft
    return copy


@pytest.fixture
def sample(tmp_path):
    return unpacked("1f644fa", tmp_path)


@pytest.fixture
def later(tmp_path, monkeypatch):
    """94748d1, with the puzzle bank and the key that its run was made on."""
    copy = unpacked("94748d1", tmp_path)
    for name in ("zagadki", "grupa", "nagranie"):
        shutil.unpack_archive(copy / f"{name}.zip", copy / name)
    monkeypatch.setattr("warsztat.grading.keys.KEYS", copy / "zagadki/prowadzacy/klucze")
    return copy


def test_run_with_diagnoses_and_puzzles_opens_whole(later):
    saved = read_submission(run := store.open_run(later / "proba"))
    assert (saved.problems, len(run.results)) == ([], 11)
    assert [saved.reviews["tura_2"][name] for name in ("diagnoza", "pierwsza_diagnoza")] == ["selektor"] * 2
    assert saved.answers["tura_3"].pieces == "brak DOC-AWARIE-001 w sources; rag.refused=True"
    bank, given = read_bank(later / "zagadki/dane/zagadki/oceniane.json"), run.manifest.puzzles
    assert (bank.id, len(bank.puzzles), len(bank.mixes)) == (given.bank, 108, 50)
    key = read_key(bank.id).solutions
    assert [each["diagnoza"] for each in saved.puzzles.values()] == [key[n].diagnosis for n in given.numbers]
    draft, stored = drafts.read_draft(run.folder), json.loads((run.folder / "szkic.json").read_bytes())
    assert draft.texts["tura_1"]["wniosek"] == "To zdanie jest tylko w szkicu."
    assert (draft.texts, draft.written_at) == (stored["texts"], stored["written_at"])
    assert pack(run.folder).path.is_file()


def test_rubric_of_version_2_opens(later):
    rubric = read_rubric(later / "rubryka.toml")
    assert (rubric.points["r6"], rubric.max_points, rubric.due.penalty_a_day) == (5, 20, 0.1)


def test_recorded_checkpoint_replays(later, m):
    run = reference_run(m, checkpoint=later / "nagranie/klasa.json")
    assert "error" not in [result["status"] for result in run.results]


def test_run_opens_whole(sample):
    run = store.open_run(sample / "proba")
    assert (run.problems, len(run.results)) == ([], 11)
    assert all(show_turn(result) for result in run.results)
    assert set(check_submission(run.folder)["evidence"].values()) == {"confirmed"}
    assert drafts.read_draft(run.folder).texts["tura_1"]["wniosek"] == "Koordynator domknął turę."
    assert pack(run.folder).path.is_file()


def test_submission_is_graded_with_its_rubric_and_corrections(sample):
    [grade] = grade_class(sample / "praca.zip", sample / "oceny", rubric=sample / "rubryka.toml").grades
    assert (grade.automatic_points, grade.points, grade.comment) == (20, 21.5, "Trafne wnioski.")
    assert list(grade.flags) == ["not_rescored", "adjusted"]


def test_checkpoint_database_cases_and_claims_open(sample, m):
    m.configure("A", checkpoint=sample / "checkpoint.json")
    assert "systemctl start" in m.assistant_step("Jak uruchomić usługę Bursztyn?", m.new_state())["answer"]
    with open_database(sample / "ewaluacja.sqlite") as database:
        report = EvaluationReport(database.outcomes(1), {"model": {"source": "model_written"}}, sample)
    assert report.as_json()["sets"]["tuning"]["valid_after_repair"]["hits"] == 3
    assert (len(read_cases(sample / "przypadki.jsonl")), len(read_claims(sample / "twierdzenia.jsonl"))) == (
        7,
        2,
    )


def make_newer(path):
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"format_version": 99}), "utf-8")
    return path


@pytest.mark.parametrize("name", ["manifest.json", "oceny.json", "raport.json"])
def test_newer_run_file_is_refused(sample, name):
    make_newer(sample / "proba" / name)
    assert "nowsza wersja" in check_submission(sample / "proba")["problems"][0]


def test_newer_files_are_refused_and_left_alone(sample):
    with closing(sqlite3.connect(sample / "ewaluacja.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 99")
    draft = make_newer(sample / "proba/szkic.json").read_bytes()
    make_newer(sample / "oceny/oceny.json")
    for use in (
        lambda: drafts.keep(sample / "proba", {"tura_1": {"wniosek": "x"}}),
        lambda: read_checkpoint(make_newer(sample / "checkpoint.json")),
        lambda: open_database(sample / "ewaluacja.sqlite").__enter__(),
        lambda: grade_class(sample / "praca.zip", sample / "oceny"),
    ):
        with pytest.raises(DocAssistError, match="nowsza wersja"):
            use()
    assert (sample / "proba/szkic.json").read_bytes() == draft


def test_files_resaved_by_a_windows_editor_still_open(sample):
    for path in (sample / "proba").iterdir():
        path.write_bytes(path.read_text("utf-8").replace("\n", "\r\n").encode("utf-8-sig") + b"\r\n")
    assert check_submission(sample / "proba")["complete"]
