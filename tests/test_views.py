import itertools
import re

import pytest

from docassist.errors import StorageError
from docassist.runs import new_run
from helpers import REPORT, STUDENT, finish, reference_run
from warsztat import formats
from warsztat.course.description import STAGES
from warsztat.course.puzzles import GRADED, PRACTICE, read_bank
from warsztat.handin import cells
from warsztat.handin.packing import pack
from warsztat.handin.submission import check_submission
from warsztat.runs import drafts
from warsztat.runs.scenarios import run_scenarios
from warsztat.views.puzzles import describe_puzzle
from warsztat.views.review_form import ReviewForm
from warsztat.views.reviews import show_reviews
from warsztat.views.turn import board, describe_turn, show_turn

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
    assert all("walidacja" in board(describe_turn(result), {"answer": ""}) for result in results)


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
    for view in (show_turn(result), board(describe_turn(result), [MARKUP]), show_reviews(run.folder)):
        assert "&lt;script&gt;" in view
        assert "<script>" not in view


def test_place_of_a_source_stands_beside_its_id(pilot_results):
    result = pilot_results["tura_1"] | {"sources": [{"chunk_id": "DOC-A-001", "place": "a.pdf, s. 3"}]}
    assert "a.pdf, s. 3" in show_turn(result)
    assert "a.pdf, s. 3" in board(describe_turn(result), [])


def test_puzzle_claims_no_earlier_turn_or_chunk_that_it_lacks():
    puzzle = read_bank(PRACTICE).puzzles[0]
    for has_them in (True, False):
        changes = {"earlier": "Co to?" if has_them else "", "is_documented": has_them}
        shown = describe_puzzle(puzzle.model_copy(update=changes))
        assert ("Poprzednie pytanie" in shown["board"]) == ("ma fragment" in shown["truth"]) == has_them


def test_puzzle_after_clear_is_a_new_conversation():
    shown = describe_puzzle(read_bank(PRACTICE).puzzles[0].model_copy(update={"earlier": "/clear"}))["board"]
    assert "nowa rozmowa" in shown
    assert "/clear" not in shown


def test_long_message_is_folded_and_its_length_is_told():
    long = [each for each in read_bank(GRADED).puzzles if len(each.message) > 2000]
    assert long
    for puzzle in long:
        shown = str(describe_puzzle(puzzle)["board"])
        in_sight = re.sub(r"</summary>.*?</details>", "", shown, flags=re.DOTALL)
        assert f"liczba znaków: {len(puzzle.message)}" in in_sight
        assert puzzle.message in shown
        assert puzzle.message[:400] not in in_sight


NUMBERS = itertools.count(1)


def edit(key, name, text, *made_on, writer="A"):
    versions = [drafts.version_of(each) for each in made_on]
    return {
        "writer": writer,
        "number": next(NUMBERS),
        "key": key,
        "name": name,
        "text": text,
        "made_on": versions,
    }


def conclusions(run):
    """The one in the field, and then its rivals."""
    draft = drafts.read_draft(run.folder)
    return [draft.texts["tura_1"]["wniosek"], *(text for _, _, text in draft.rivals())]


def test_form_shares_the_draft_with_cells_and_asks_before_packing_gaps(run):
    texts = {"obserwacja": "Tekst.", "dowod": "turn_number=1", "wniosek": "Tekst."}
    ReviewForm(run, STUDENT).receive(
        {"edits": [edit(case, *each) for case in run.by_case for each in texts.items()]}
    )
    reopened = ReviewForm(run, STUDENT)
    reopened.receive({"action": "pack"})
    assert "Nie utworzono paczki" in reopened.state["outcome"]
    cells.keep_report(run.folder, REPORT)
    reopened.receive({"action": "pack"})
    assert "bez diagnozy: 11 z 11. Nierozwiązane zagadki: 8 z 8." in reopened.state["question"]
    assert not list(run.folder.glob("*.zip"))
    reopened.receive({"action": "pack_anyway"})
    assert "Plik do oddania" in reopened.state["outcome"]
    assert reopened.state["package"]["is_current"]
    assert check_submission(run.folder)["complete"]
    reopened.receive({"edits": [edit("tura_1", "wniosek", "Inny.", "Tekst.")]})
    assert (reopened.state["package"]["is_current"], reopened.state["outcome"]) == (False, "")


def test_edit_that_arrives_late_or_twice_changes_nothing(run):
    first, second = edit("tura_1", "wniosek", "a", ""), edit("tura_1", "wniosek", "ab", "", "a")
    other = edit("tura_1", "wniosek", "abc", "ab", writer="B")
    ReviewForm(run, STUDENT).receive({"edits": [second, first, other, second]})
    assert conclusions(run) == ["abc"]


def test_two_writers_who_go_on_typing_leave_one_text_each(m, run):
    edits = [
        edit("tura_1", "wniosek", "a", ""),
        edit("tura_1", "wniosek", "b", "", writer="B"),
        edit("tura_1", "wniosek", "aa", "", "a"),
        edit("tura_1", "wniosek", "bb", "", "b", writer="B"),
    ]
    ReviewForm(run, STUDENT).receive({"edits": edits})
    assert conclusions(run) == conclusions(reference_run(m)) == ["bb", "aa"]


@pytest.mark.parametrize("keep", [drafts.keep, drafts.keep_from_cell])
def test_cell_collides_with_the_form_and_not_with_itself(run, keep, capsys):
    for text in ("raz", "dwa"):
        keep(run.folder, {"tura_1": {"wniosek": text}})
    assert conclusions(run) == ["dwa"]
    ReviewForm(run, STUDENT).receive({"edits": [edit("tura_1", "wniosek", "z formularza", "dwa")]})
    keep(run.folder, {"tura_1": {"wniosek": "trzy"}})
    assert conclusions(run) == ["trzy", "z formularza"]
    assert capsys.readouterr().out.count("pokazuje oba") == 1
    assert "z formularza" in show_reviews(run.folder)


def test_form_does_not_call_a_refused_write_saved(run, monkeypatch):
    def refuse(*_):
        raise StorageError("Na dysku brakuje miejsca.")

    form = ReviewForm(run, STUDENT)
    monkeypatch.setattr(formats.DRAFT, "write", refuse)
    form.receive({"edits": [edit("tura_1", "wniosek", "tekst")]})
    assert (form.state["received"], form.state["error"]) == ({}, "Na dysku brakuje miejsca.")


def test_form_tells_true_evidence_from_evidence_to_the_point(run):
    drafts.keep(run.folder, {"tura_2": {"dowod": "turn_number=2"}, "tura_3": {"dowod": "rag.refused=True"}})
    said = ReviewForm(run, STUDENT).state["cases"]
    assert [said[case]["evidence"] for case in ("tura_1", "tura_2", "tura_3")] == ["", "beside", "confirmed"]
    assert "potwierdzony" not in said["tura_2"]["verdict"]


def test_own_words_beside_good_evidence_are_not_shown_as_a_fault(run):
    drafts.keep(finish(run).folder, {"puste": {"dowod": "reason=invalid_input; nic tu nie ma"}})
    pack(run.folder)
    said = ReviewForm(run, STUDENT).state["cases"]["puste"]["verdict"]
    assert '"card ok">Dowód sprawdzony częściowo. To wystarcza.' in said
    assert 'ok">sprawdzony częściowo' in show_reviews(run.folder)
    assert "puste: dowód sprawdzony częściowo" in str(check_submission(run.folder))


def test_browser_storage_is_apart_for_each_person_and_notebook(m, run):
    experiment = run_scenarios(m, STAGES[6], new_run(STUDENT, "6_eksperyment_przed"))
    runs = [run, experiment, reference_run(m), reference_run(m, student="Hanna Nowak")]
    own, other_notebook, next_run, other_person = (ReviewForm(each, None).content["storage"] for each in runs)
    assert own == next_run
    assert len({own, other_notebook, other_person}) == 3


def test_confirmed_review_is_not_marked_again_in_the_next_run(m, run):
    drafts.keep(run.folder, {"tura_2": {"wniosek": "Zły wybór."}})
    form = ReviewForm(reference_run(m, mode="offline"), STUDENT)
    assert form.state["changed"] == ["tura_2"]
    form.receive({"action": "confirm", "key": "tura_2"})
    assert (
        ReviewForm(reference_run(m, mode="offline"), STUDENT).state["changed"] == form.state["changed"] == []
    )
