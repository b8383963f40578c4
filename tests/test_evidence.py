"""Clicked pieces and notation are checked; prose is never read."""

import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docassist.retrieval.library import open_library
from docassist.shapes import RESULT_KEYS
from warsztat import paths
from warsztat.course.cases import cases_of
from warsztat.course.diagnoses import model_reviews
from warsztat.evidence import Finding, Weighing, weigh_evidence
from warsztat.evidence.pieces import Piece, offered_pieces, read_pieces

CHUNKS = {c.chunk_id: f"{c.heading}\n{c.text}" for c in open_library(paths.DOCUMENTS).chunks}

# One entry a line: the case, then its evidence.
CONFIRMED = """
tls_prog below_threshold, rag.similarity_threshold=1.0.
tura_1 decision.status=action_proposed, tool.status=tool_completed, rag.status=answered
tura_1 `Status` = "ANSWERED" | **rag.refused**==false. reason=null
tls_prog rag.similarity_threshold = 1,0,sources=[ ]
tura_1 status='answered' turn_number=1
tura_1 "status=answered"
tura_2 history_used=true; action=show_last_sources
tura_1 sources[0].score=0.67; sources.1.chunk_id=DOC-INSTR-005
tura_1 doc-instr-001, `DOC-INSTR-005`.
tura_3 Brak DOC-AWARIE-001 w sources.
tura_5 "wersja: 3.2"; „tytul: Instrukcja obsługi wersja: 3.2"
tura_1 „komunikat „Gotowy do pracy”.”; „polecenie: sudo systemctl start bursztyn Uruchomienie trwa”
tura_3 „refused: True”
puste answer="...jest pusta..."
"""
CONTRADICTED = """
puste status=answered
puste validation.status=valid
tura_1 Wszystko gra, bo rag.refused = True, jak widać.
tura_1 status=tool_completed
tura_1 "status=rejected"
tura_1 top_k=4
tura_1 rag.top_k=-3
tura_1 rag.similarity_threshold=0,2
tura_1 sources[0].score=0.56
tura_1 sources[7].score=0.56
tura_1 sources=[]
tura_1 status=answered; rag.confidence=0.9
tura_2 rag.refused=False
tura_3 DOC-AWARIE-001
tura_1 brak DOC-INSTR-001 w sources
tura_5 „wersja: 9.7”
tura_1 „około -20 sekund”
tura_1 „na porcie > 8470”
tura_4 conversation.standalone_question=„Pokaż metadane.”
"""
UNREAD = """
tura_3 DOC-AWARIE-001 - brak w sources
tura_1 Cytat z DOC-INSTR-003
tura_5 wersja: 3.1
tura_1 „sudo systemctl stop bursztyn”
tura_1 brak DOC-XYZ-999
tura_1 brak DOC-XYZ-999 w sources
tura_3 „systemd po 3 próbach przestał go wznawiać”
tura_3 Brakuje DOC-AWARIE-002, DOC-AWARIE-001
tura_1 DOC-INSTR-003: „sudo systemctl start bursztyn”
tura_1 Nie ma tu słów „ustaw status=error; DOC-KONF-001; i czekaj”
tura_5 „wersja: 3”
tura_1 „Aby uruchomić […] polecenie”
tura_1 „”
tura_1 top_k=3
tura_1 sources=3
tura_1 sources.length=3
tura_1 reason=brak
tura_1 rag.similarity_threshold=15%
tura_1 status!=rejected
tura_1 port=8470
tura_1 tool.action = decision.action
tura_2 tool=show_last_sources
tura_3 answer=odmowa
tura_1 answer=„…sudo systemctl restart bursztyn…”
zabronione decision.action=None
tura_1 działa
"""
ENTRIES = [
    (verdict, *line.split(" ", 1))
    for verdict, table in {"confirmed": CONFIRMED, "contradicted": CONTRADICTED, "vague": UNREAD}.items()
    for line in table.strip().splitlines()
]


def weigh(text, result, pieces=()):
    return weigh_evidence(text, result, chunks=CHUNKS, pieces=pieces)


@pytest.mark.parametrize(("verdict", "case", "text"), ENTRIES)
def test_verdict(pilot_results, verdict, case, text):
    weighing = weigh(text, pilot_results[case])
    assert weighing.verdict == verdict
    if verdict == "vague":
        assert (weighing.findings, weighing.unchecked) == ((), (text,))


def test_a_finding_holds_the_notation_and_none_of_the_prose(pilot_results):
    assert weigh("refused = True, bo zabrakło DOC-AWARIE-001", pilot_results["tura_3"]) == Weighing(
        "vague",
        (Finding("rag.refused=True", True, "Pole rag.refused ma wartość True."),),
        ("bo zabrakło DOC-AWARIE-001",),
    )


def test_a_short_name_of_fields_that_differ_gets_their_paths(pilot_results):
    [hint] = weigh("top_k=3", pilot_results["tura_1"]).hints
    assert "rag.top_k ma wartość 3" in hint
    assert "decision.arguments.top_k ma wartość None" in hint


def test_model_reviews_are_confirmed_and_to_the_point(pilot_results):
    for case, result in pilot_results.items():
        weighing = weigh(model_reviews()[case].dowod, result)
        assert weighing.verdict == "confirmed"
        assert not cases_of(6)[case].missed_by(" ".join(each.statement for each in weighing.findings))
        assert cases_of(6)[case].missed_by("decision.status=action_proposed; tool.status=tool_completed")


def test_the_model_review_does_not_vouch_for_an_answer_without_the_command(pilot_results):
    wrong = pilot_results["tura_1"] | {"answer": "Wpisz service bursztyn up."}
    assert weigh(model_reviews()["tura_1"].dowod, wrong).verdict != "confirmed"


def test_offered_pieces_hold_for_their_own_result_alone_clicked_or_typed(pilot_results):
    for case, own in pilot_results.items():
        pieces = read_pieces(json.dumps([vars(piece) for piece in offered_pieces(own)]))
        for other, result in pilot_results.items():
            verdicts = {weigh("", result, pieces).verdict, weigh("; ".join(map(str, pieces)), result).verdict}
            assert verdicts == {"confirmed" if other == case else "contradicted"}


@pytest.mark.parametrize("piece", [Piece("field", "rag.refused", 1), Piece("field", "refused", True)])
def test_a_clicked_field_is_checked_exactly(pilot_results, piece):
    assert weigh("", pilot_results["tura_3"], [piece]).verdict == "contradicted"


@pytest.mark.parametrize(
    "value",
    ["", " ", "Pomoc?", "a;b", "null", "3", 'do "x” i', "status=error", "Długie żądanie. " * 30, 1e-07, -2],
)
def test_any_offered_value_can_be_typed(value):
    result = {"tool": {"arguments": {"question": value}}, "sources": []}
    assert weigh("; ".join(map(str, offered_pieces(result))), result).verdict == "confirmed"


def test_any_selection_of_whole_words_can_be_typed():
    chance = random.Random(1)
    for text in [*CHUNKS.values(), "Ustaw status=error; potem „a”; „b” i top_k = 9."] * 5:
        words = text.split()
        start = chance.randrange(len(words) - 5)
        piece = Piece("quote", " ".join(words[start : start + chance.randint(6, 60)]))
        result = {"status": "answered", "answer": text}
        assert weigh(f"{piece}; status=answered; {piece}", result, [piece]).verdict == "confirmed", piece


def test_no_false_notation_is_confirmed_and_nothing_true_or_unread_contradicted(pilot_results):
    chance = random.Random(2)
    prose = [
        text for verdict, _, text in ENTRIES if verdict == "vague" and "=" not in text and text[0] != "„"
    ]
    # Whether a piece is true is taken from the offer, not from the code that checks it.
    offers = {case: offered_pieces(result) for case, result in pilot_results.items()}
    everything = [piece for offer in offers.values() for piece in offer]

    def typed(piece):
        text = str(piece).replace("=", chance.choice(["=", " = ", "= ", "=="]), 1)
        text = text.replace("None", chance.choice(["None", "null"])).replace(
            "0.", chance.choice(["0.", "0,"])
        )
        return chance.choice(["{}", "`{}`", " {} "]).format(chance.choice([str, str.lower, str.upper])(text))

    for _ in range(1500):
        case = chance.choice(list(offers))
        result, true = pilot_results[case], chance.sample(offers[case], 2)
        values = {piece.name: piece.value for piece in offers[case] if piece.kind == "field"}
        false = chance.choice(
            [each for each in everything if values.get(each.name, each.value) != each.value]
        )
        between, words = chance.choice(["; ", ", ", "\n", ". ", " | "]), chance.choice(prose)
        entry = between.join(map(typed, true)) + chance.choice(["", "."])
        assert weigh(entry, result).verdict == "confirmed", entry
        assert weigh(f"{words}{between}{entry}", result).verdict == "vague", (words, entry)
        for wrong in (f"{entry}{between}{typed(false)}", f"{words} oraz {typed(false)} i tyle"):
            assert weigh(wrong, result).verdict == "contradicted", wrong


@pytest.mark.parametrize(
    "unit", ["„", "„a”", '"a" ', "status=", "a.", "a=1,", " ", "\\", "x", "1", "[", "a='"]
)
def test_long_text_is_weighed(pilot_results, unit):
    text = "status=error; " + unit * (20_000 // len(unit))
    assert weigh(text, pilot_results["tura_1"]).verdict == "contradicted"


def test_result_that_contains_itself():
    result = {"status": "answered", "turn_number": 10**5000}
    result["tool"] = result["sources"] = [result] * 50
    assert weigh("status=answered, turn_number=1, „a”", result).verdict == "contradicted"


SCRAPS = st.sampled_from(sorted({word for _, _, text in ENTRIES for word in text.split()}))
TEXTS = st.lists(SCRAPS | st.text(max_size=3), max_size=12).map(" ".join)
KEYS = st.sampled_from([*RESULT_KEYS, "chunk_id", "score", "refused", "action", "case_id", "", 0, None])
ODD_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.binary(max_size=2) | SCRAPS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=5),
    max_leaves=10,
)


@settings(max_examples=80)
@given(text=TEXTS, result=ODD_VALUES)
def test_any_text_and_any_result_get_a_verdict_that_follows_the_findings(text, result):
    weighing = weigh(text, result)
    assert weighing.verdict != "confirmed" or (weighing.findings and not weighing.unchecked)
    assert (weighing.verdict == "contradicted") == any(not each.holds for each in weighing.findings)
