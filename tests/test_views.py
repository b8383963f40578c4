import time

import pytest

from docassist.errors import StorageError
from helpers import REPORT, STUDENT, reference_run
from warsztat import formats
from warsztat.handin import cells
from warsztat.handin.submission import check_submission
from warsztat.runs import drafts
from warsztat.views.review_form import ReviewForm
from warsztat.views.reviews import show_reviews
from warsztat.views.turn import describe_turn, show_turn

MARKUP = "<script>alert(1)</script>"


@pytest.mark.parametrize(
    ("case_id", "last_step"),
    [
        ("puste", "walidacja"),
        ("zabronione", "zakres"),
        ("po_clear", "kontekst"),
        ("tura_2", "narzędzie"),
        ("tls_prog", "wyszukiwanie"),
        ("tura_1", "generator"),
    ],
)
def test_picture_shows_where_the_turn_ended(pilot_results, case_id, last_step):
    assert describe_turn(pilot_results[case_id])["last_step"] == last_step


def with_one_value_replaced(value, odd):
    yield odd
    if isinstance(value, dict):
        for key, child in value.items():
            yield from (value | {key: changed} for changed in with_one_value_replaced(child, odd))
    elif isinstance(value, list) and value:
        yield from ([changed, *value[1:]] for changed in with_one_value_replaced(value[0], odd))


@pytest.mark.parametrize("odd", [5, "x", None, [1], {"a": 1}])
def test_picture_is_drawn_whatever_a_student_put_in_a_field(pilot_results, odd):
    _, *results = with_one_value_replaced(pilot_results["tura_1"], odd)
    assert all("walidacja" in show_turn(result) for result in results)


@pytest.mark.parametrize("odd", [None, 7, "x", [7], {"a": 1}])
def test_picture_is_drawn_whatever_is_in_the_answer_check(m, odd):
    m.configure("", mode="offline", validate=True)
    result = m.assistant_step("Jak zatrzymać usługę?", m.new_state())
    assert "Pierwsza odpowiedź" in show_turn(result)
    for check in with_one_value_replaced(result["answer_check"], odd):
        assert "walidacja" in show_turn(result | {"answer_check": check})


def test_source_without_a_score_is_shown_without_one(pilot_results):
    view = show_turn(pilot_results["tura_1"] | {"sources": [{"chunk_id": "DOC-A-001"}]})
    assert "DOC-A-001" in view
    assert 'class="bar"' not in view
    assert "0.67" in show_turn(pilot_results["tura_1"])


def test_text_from_anyone_is_escaped(run):
    source = dict.fromkeys(("chunk_id", "score", "heading", "text"), MARKUP)
    result = run.results[0] | {"answer": MARKUP, "sources": [source], "decision": {MARKUP: {MARKUP: MARKUP}}}
    drafts.keep(run.folder, {"tura_1": {"dowod": MARKUP}, "raport": {"granice": MARKUP}})
    for view in (show_turn(result), show_reviews(run.folder)):
        assert "&lt;script&gt;" in view
        assert "<script>" not in view


def edit(key, name, text, at=None, result=None):
    return {"key": key, "name": name, "text": text, "at": at or time.time() * 1000, "result": result}


def test_form_shares_the_draft_with_cells_and_survives_a_restart(run):
    texts = {"obserwacja": "Tekst.", "dowod": "turn_number=1", "wniosek": "Tekst."}
    ReviewForm(run, STUDENT).receive(
        {"edits": [edit(case, *each) for case in run.by_case for each in texts.items()]}
    )
    reopened = ReviewForm(run, STUDENT)
    reopened.receive({"action": "pack"})
    assert "Nie zapisano raportu" in reopened.state["outcome"]
    cells.keep_report(run.folder, REPORT)
    reopened.receive({"action": "pack"})
    assert "Plik do oddania" in reopened.state["outcome"]
    assert check_submission(run.folder)["complete"]


def test_late_edit_does_not_overwrite_a_newer_one(run):
    form = ReviewForm(run, STUDENT)
    form.receive(
        {"edits": [edit("tura_1", "wniosek", "nowszy", 2000), edit("tura_1", "wniosek", "starszy", 1000)]}
    )
    assert drafts.read_draft(run.folder).texts["tura_1"]["wniosek"] == "nowszy"


def test_form_does_not_call_a_refused_write_saved(run, monkeypatch):
    def refuse(*_):
        raise StorageError("Na dysku brakuje miejsca.")

    form = ReviewForm(run, STUDENT)
    monkeypatch.setattr(formats.DRAFT, "write", refuse)
    form.receive({"edits": [edit("tura_1", "wniosek", "tekst")]})
    assert (form.state["written_at"], form.state["error"]) == ({}, "Na dysku brakuje miejsca.")


def test_confirmed_review_is_not_marked_again_in_the_next_run(m, run):
    drafts.keep(run.folder, {"tura_2": {"wniosek": "Zły wybór."}})
    form = ReviewForm(reference_run(m, mode="offline"), STUDENT)
    assert form.state["changed"] == ["tura_2"]
    form.receive({"action": "confirm", "key": "tura_2"})
    assert (
        ReviewForm(reference_run(m, mode="offline"), STUDENT).state["changed"] == form.state["changed"] == []
    )
