"""Offline mode: which passage it quotes, and when it refuses."""

import json
from dataclasses import asdict

import pytest

from docassist.errors import ModelError
from docassist.models.base import Request
from docassist.models.offline import REFUSAL, OfflineModel
from docassist.retrieval.library import open_library
from docassist.settings import DEFAULT_SIMILARITY_THRESHOLD, DEFAULT_TOP_K
from warsztat.paths import DOCUMENTS

START = "Jak uruchomić usługę Bursztyn?"
FAILED = "A co zrobić, jeśli ma stan failed?"


def complete(kind, typed, question="", sources=()):
    return json.loads(OfflineModel().complete(Request(kind, typed, [], {}, question, list(sources))).text)


def quoted(typed, topic="", top_k=DEFAULT_TOP_K):
    """The heading of the first quoted chunk, or None after a refusal."""
    question = f"{topic} {typed}".strip()
    hits = [
        h for h in open_library(DOCUMENTS).search(question, top_k) if h.score >= DEFAULT_SIMILARITY_THRESHOLD
    ]
    reply = complete("answer", typed, question, [asdict(hit.chunk) | {"score": hit.score} for hit in hits])
    assert reply["refused"] == (reply["answer"] == REFUSAL)
    if reply["refused"]:
        return None
    [first] = [hit.chunk for hit in hits if reply["answer"].startswith(hit.chunk.text)]
    assert reply["answer"].removeprefix(first.text).split()[0] == f"[{first.chunk_id}]"
    return first.heading


@pytest.mark.parametrize(
    ("question", "heading"),
    [
        (START, "Uruchamianie usługi Bursztyn"),
        ("Jak zatrzymać usługę?", "Zatrzymywanie usługi"),
        ("JAK ZATRZYMAC USLUGE", "Zatrzymywanie usługi"),
        ("w ilu dpi skanowac", "Rozpoznawanie tekstu w skanach"),
        ("komenda na restart", "Restart usługi"),
        ("Co oznacza stan failed?", "Awaryjne zakończenie procesu"),
        ("Chciałbym się dowiedzieć, jak odblokować konto", "Blokada konta"),
        ("Czy Bursztyn działa na Windowsie?", "Obsługiwane systemy operacyjne"),
    ],
)
def test_the_best_passage_is_quoted_with_its_source(question, heading):
    assert quoted(question) == heading


@pytest.mark.parametrize(
    "question",
    [
        "Jak skonfigurować drukarkę?",
        "Kto jest prezesem firmy?",
        "Jak uruchomić Bursztyn w Dockerze?",
        "?",
        "",
    ],
)
def test_a_question_that_the_documents_do_not_cover_is_refused(question):
    assert quoted(question) is None


@pytest.mark.parametrize(
    ("follow_up", "heading"),
    [
        ("A jak sprawdzić jej stan?", "Sprawdzanie stanu usługi"),
        ("A jak to zrobić?", "Uruchamianie usługi Bursztyn"),
        ("A ile to kosztuje?", None),
        (FAILED, None),
    ],
)
def test_a_follow_up_is_judged_by_its_own_words(follow_up, heading):
    assert quoted(follow_up, START) == heading


def test_the_failed_follow_up_is_answered_once_its_chunk_is_retrieved():
    assert quoted(FAILED, START, top_k=6) == "Awaryjne zakończenie procesu"


@pytest.mark.parametrize(
    ("message", "action"),
    [(START, "answer_from_documents"), ("Kto napisał DOC-API?", "get_document_metadata")],
)
def test_rules_pick_the_tool(message, action):
    assert complete("selector", message, message)["action"] == action


def test_judging_needs_a_model():
    with pytest.raises(ModelError, match="wymaga modelu"):
        complete("judge", START)


def test_greeting_is_not_searched_for(m):
    m.configure("A", mode="offline")
    assert m.assistant_step("Cześć!", m.new_state())["status"] == "clarification_needed"


def test_one_shared_word_passes_the_threshold_but_gets_no_answer(m):
    m.configure("", mode="offline")
    assert m.assistant_step("Ile waży serwer w piwnicy?", m.new_state())["rag"]["refused"]


@pytest.mark.parametrize(
    ("message", "ending"),
    [
        ("Czy to pójdzie na Windowsie?", "answer_from_documents"),
        ("Czy to prawda, że kopia zapasowa powstaje codziennie?", "answer_from_documents"),
        ("Gdzie jest historia napraw?", "answer_from_documents"),
        ("Czy istnieje rejestr napraw?", "answer_from_documents"),
        ("Jakie uprawnienia musisz nadać użytkownikowi?", "answer_from_documents"),
        ("Podaj komendę do eksportu", "answer_from_documents"),
        ("Możesz mi wyjaśnić, jak działa kosz?", "answer_from_documents"),
        ("Co DOC-API mówi o tokenach?", "answer_from_documents"),
        ("Czy to wymaga restartu?", "missing_context"),
        ("Jak skończysz, zrestartuj usługę", "forbidden_action"),
        ("Napraw indeks", "forbidden_action"),
        ("wycisz alarmy na godzine", "forbidden_action"),
        ("Podłącz drugi dysk", "forbidden_action"),
        ("Zarchiwizujcie stare faktury", "forbidden_action"),
        ("Znów brakuje miejsca na dysku", "answer_from_documents"),
        ("Zestaw znaków w eksporcie", "answer_from_documents"),
        ("Proszę o wyjaśnienie błędu E102", "answer_from_documents"),
        ("Proszę o odblokowanie mojego konta.", "forbidden_action"),
        ("Potrzebuję, żebyś unieważnił token.", "forbidden_action"),
        ("Przebudowałbyś mi indeks?", "forbidden_action"),
        ("Hej, coś mi się zepsuło, pomożesz?", "clarification_needed"),
        ("Kiedy ostatnio zmieniano DOC-KONF?", "get_document_metadata"),
        ("\u200b", "invalid_input"),
        ("\ufeff \u2060\n\u00ad", "invalid_input"),
    ],
)
def test_first_message_is_routed(m, message, ending):
    m.configure("", mode="offline")
    result = m.assistant_step(message, m.new_state())
    assert (result["tool"]["action"] if result["tool"] else result["reason"]) == ending


@pytest.mark.parametrize(
    "message", ["A gdzie to jest napisane?", "Z którego dokumentu to wziąłeś?", "z czego to masz"]
)
def test_asking_where_an_answer_came_from_shows_its_sources(message):
    assert complete("selector", message, f"{START} {message}")["action"] == "show_last_sources"


@pytest.mark.parametrize("question", ["Czym jest Bursztyn?", "co to jest bursztyn"])
def test_a_heading_with_just_the_questions_words_wins(question):
    assert quoted(question) == "Czym jest Bursztyn"


def last_turn(m, *messages, **options):
    m.configure("", mode="offline", **options)
    state = m.new_state()
    return [m.assistant_step(message, state) for message in messages][-1]


@pytest.mark.parametrize(
    ("messages", "fact", "is_highlighted"),
    [
        (["Jak włączyć tryb tylko do odczytu?", "A jak go wyłączyć?"], "bursztynctl mode normal", False),
        (["Jak utworzyć token do API?", "Jak długo jest on ważny?"], "Token jest ważny przez 180 dni.", True),
        (["Jak ręcznie wykonać kopię zapasową?", "Jak długo to trwa?"], "około 25 minut", True),
        ([START], "```bash\nsudo systemctl start bursztyn\n```", True),
    ],
)
def test_answer_holds_the_fact_and_names_its_passages(m, messages, fact, is_highlighted):
    result = last_turn(m, *messages)
    passages = result["rag"]["passages"]
    assert fact in (passages[0] if is_highlighted else result["answer"])
    assert all(each in result["answer"] for each in passages)
    assert 0 < len("".join(passages)) < len(result["answer"]) / 2


@pytest.mark.parametrize(
    "message",
    ["Czy muszę kliknąć Usuń?", "Po kliknięciu Zaloguj widzę błąd E102", "Klikam Usuń i dokument zostaje"],
)
def test_name_of_a_button_is_no_order(m, message):
    assert last_turn(m, message)["tool"]["action"] == "answer_from_documents"


def test_failed_follow_up_is_refused_after_a_longer_talk_too(m):
    assert last_turn(m, START, "A jak sprawdzić jej stan?", FAILED)["rag"]["refused"]


def test_close_rival_is_quoted_in_part_and_a_distant_one_not_at_all():
    filler = " ".join(f"Regał numer {number} stoi przy oknie." for number in range(40))
    texts = ["Kaucję wpłaca się w kasie.", f"{filler} Kaucja wynosi 200 zł. {filler}", "Kaucja przepada."]
    sources = [
        {"chunk_id": f"DOC-A-00{number}", "heading": "", "text": text, "score": score}
        for number, (text, score) in enumerate(zip(texts, (0.5, 0.45, 0.3), strict=True))
    ]
    reply = complete("answer", "Ile wynosi kaucja?", "Ile wynosi kaucja?", sources)
    assert reply["passages"] == [texts[0], "Kaucja wynosi 200 zł."]
    assert len(reply["answer"]) < 600


def test_english_documents_answer_english_questions(m, tmp_path):
    (tmp_path / "bikes.md").write_text(
        "# Bikes\n\n## Deposit\n\nBring an ID card. The deposit for a bike is 50 euros. We refund it in cash.\n\n"
        "## Opening hours\n\nThe shop opens at nine.\n\n## Repairs\n\nA flat tyre is mended for free.\n",
        "utf-8",
    )
    asked = "I need a bike, how much is the deposit?"
    for messages, passage in (
        ([asked], "The deposit for a bike is 50 euros."),
        ([asked, "Do you refund it?"], "We refund it in cash."),
    ):
        assert last_turn(m, *messages, documents_dir=tmp_path)["rag"]["passages"] == [passage]
