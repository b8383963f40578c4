"""tests/samples holds files saved by each released format. They are never regenerated; a new format adds a folder."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from docassist.errors import DocAssistError
from docassist.files import FORMAT_VERSION
from docassist.models.checkpoint import read_checkpoint
from warsztat.evaluation.calibration import read_claims
from warsztat.evaluation.cases import read_cases
from warsztat.evaluation.database import open_database
from warsztat.evaluation.report import EvaluationReport
from warsztat.grading.grader import grade_class
from warsztat.handin.packing import pack
from warsztat.handin.submission import check_submission
from warsztat.runs import drafts, store
from warsztat.views.turn import show_turn


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def sample(request, tmp_path):
    copy = shutil.copytree(Path(__file__).parent / "samples" / f"v{request.param}", tmp_path / "sample")
    shutil.unpack_archive(copy / "praca.zip", copy / "proba")  # a submission is a run without its draft
    return copy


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
    assert list(grade.flags) == ["adjusted"]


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
    path.write_text(
        json.dumps(json.loads(path.read_bytes()) | {"format_version": FORMAT_VERSION + 1}), "utf-8"
    )
    return path


@pytest.mark.parametrize("name", ["manifest.json", "oceny.json", "raport.json"])
def test_newer_run_file_is_refused(sample, name):
    make_newer(sample / "proba" / name)
    assert "nowsza wersja" in check_submission(sample / "proba")["problems"][0]


def test_newer_files_are_refused_and_left_alone(sample):
    with closing(sqlite3.connect(sample / "ewaluacja.sqlite")) as connection:
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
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
