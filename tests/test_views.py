import pytest

from helpers import REPORT, STUDENT
from warsztat.evidence import weigh_evidence
from warsztat.handin.submission import check_submission
from warsztat.runs import current, drafts
from warsztat.runs.conversation import Conversation
from warsztat.student.loader import load_module
from warsztat.views.chat import Chat, talk
from warsztat.views.review_form import ReviewForm
from warsztat.views.reviews import evidence_pieces, show_reviews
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


def test_every_piece_that_the_form_inserts_is_confirmed(pilot_results):
    for result in pilot_results.values():
        pieces = evidence_pieces(result)
        verdicts = {text: weigh_evidence(text, result).verdict for text in (*pieces, "; ".join(pieces))}
        assert verdicts == dict.fromkeys(verdicts, "confirmed")


def test_text_from_anyone_is_escaped(run, workbook):
    source = dict.fromkeys(("chunk_id", "score", "heading", "text"), MARKUP)
    result = run.results[0] | {"answer": MARKUP, "sources": [source], "decision": {MARKUP: {MARKUP: MARKUP}}}
    drafts.keep(run.folder, {"tura_1": {"dowod": MARKUP}, "raport": {"granice": MARKUP}})
    chat = talk(load_module(workbook.solve().student_file), "/debug", MARKUP)
    for view in (show_turn(result), show_reviews(run.folder), chat):
        assert "&lt;script&gt;" in view
        assert "<script>" not in view


def test_form_shares_the_draft_with_cells_and_survives_a_restart(run):
    form = ReviewForm(run, STUDENT)
    for case_id in run.by_case:
        form.fields[case_id]["obserwacja"].value = form.fields[case_id]["wniosek"].value = "Tekst."
        form.insert(case_id, evidence_pieces(run.by_case[case_id])[0])
    reopened = ReviewForm(run, STUDENT)
    assert not reopened.save()
    current.keep_report(run.folder, REPORT)
    reopened.hand_in()
    assert "Plik do oddania" in reopened.outcome.value
    assert check_submission(run.folder)["complete"]


def test_chat_keeps_the_message_when_a_mode_is_unavailable(m, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    conversation = Conversation(m)
    chat = Chat(conversation, "offline", {})
    chat.mode.value, chat.message.value = "openai", "Jak zatrzymać usługę?"
    chat.submit()
    assert (chat.message.value, conversation.state["turn_number"]) == ("Jak zatrzymać usługę?", 0)
    chat.mode.value, chat.top_k.value = "offline", 1
    chat.submit()
    assert len(conversation.state["last_sources"]) == 1
