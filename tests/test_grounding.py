"""A source mark stands on the document's own words, whatever a model writes."""

import json

import pytest

from docassist.generator import REFUSAL, STOCK_PROMPT, answer_request, read_answer
from docassist.passages import excerpt, passages_of
from docassist.record import TurnRecord

COMMAND = "sudo bursztynctl cache clear --old"
LEAD = "Gdy dysk jest pełny, zwolnij miejsce poleceniem:"
BLOCK = f"{LEAD}\n\n```bash\n{COMMAND}\n```"
CHUNK = f"Panel pokazuje zajętość dysku. {BLOCK}\n\nCzyszczenie trwa około 5 minut."
QUOTATION = f"{BLOCK}\n\n[DOC-A-001]"
QUESTION = "Co zrobić, gdy dysk jest pełny?"


def sources(score=0.5):
    return [{"chunk_id": "DOC-A-001", "heading": "Dysk", "text": CHUNK, "score": score}]


def shown(said, score=0.5):
    return read_answer(json.dumps({"quote": LEAD, "found": True, "answer": said}), sources(score), QUESTION)


@pytest.mark.parametrize(
    "said",
    [
        f"Zwolnij miejsce: `{COMMAND}`.",
        f"Miejsce zwolnisz poleceniem {COMMAND}.",
        f"Free some space with the command `{COMMAND}`.",
    ],
)
def test_mark_follows_the_documents_words_and_not_the_models(said):
    answer = shown(f"{said} [DOC-B-007]")
    label = "Source" if said.startswith("Free") else "Źródło"
    assert (answer.text, answer.passages) == (f"{said}\n\n{label}:\n\n{QUOTATION}", [BLOCK])


@pytest.mark.parametrize(
    "said",
    [
        "Nie musisz nic robić, system poradzi sobie automatycznie.",
        "Otwórz ustawienia, wybierz zakładkę Język i zapisz zmiany.",
        f"Zwolnij miejsce poleceniem `d{COMMAND}`.",
        f"Zwolnij miejsce poleceniem d{COMMAND}.",
        f"Zwolnij miejsce poleceniem {COMMAND} --force.",
        "Zwolnij miejsce poleceniem `sudo bursztynctl cache clear`.",
        "Zwolnij miejsce poleceniem:\n```\nrm -rf /var\n```",
        "Free some space with the command `rm -rf /var`.",
    ],
)
def test_invention_or_altered_command_leaves_the_quotation_alone(said):
    assert shown(said).text == QUOTATION
    assert shown(said, score=0.16).text == REFUSAL


def test_stored_answer_that_names_its_chunk_is_held_to_the_same():
    def stored(text):
        return read_answer(json.dumps({"answer": text, "refused": False}), sources(), QUESTION).text

    assert stored("Kup nowy serwer. [DOC-A-001]") == QUOTATION
    assert stored("Kup nowy serwer. [DOC-B-007]") == "Kup nowy serwer."


def test_steps_stay_together_and_a_row_keeps_its_columns():
    steps, head = "1. Otwórz panel.\n2. Kliknij Zapisz.", "| Kod | Opis |\n|---|---|\n"
    text = (
        f"Wstęp. Zrób tak:\n\n{steps}\n\n{head}| 1 | raz |\n| 2 | dwa |\n| 3 | trzy |\n\nKoniec.\n\n{steps}"
    )
    passages = passages_of(text)
    rows = ["| 1 | raz |", "| 2 | dwa |", "| 3 | trzy |"]
    assert [each.text for each in passages] == ["Wstęp.", f"Zrób tak:\n\n{steps}", *rows, "Koniec.", steps]
    assert excerpt(text, [passages[4], passages[2]]) == f"{head}{rows[0]}\n{rows[2]}"


@pytest.mark.parametrize(
    ("prompt", "question", "language"),
    [
        (STOCK_PROMPT, QUESTION, "po polsku"),
        (STOCK_PROMPT, "Co oznacza błąd file not found?", "po polsku"),
        (STOCK_PROMPT, "What do I do when the disk is full?", "po angielsku"),
        (f"{STOCK_PROMPT} Answer in English.", QUESTION, "chyba że instrukcja wskazuje inny"),
    ],
)
def test_format_demands_polish_only_of_a_polish_question_with_the_stock_prompt(m, prompt, question, language):
    assert m.ANSWER_PROMPT == STOCK_PROMPT
    rules = answer_request(prompt, TurnRecord(question), question, sources()).messages[0]["content"]
    assert language in rules
    assert ("po polsku" in rules) == (language == "po polsku")
