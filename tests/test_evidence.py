"""The judge of evidence, held against reviews as students type them."""

import json
from typing import Any

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docassist.polish.letters import fold, words
from docassist.retrieval.library import open_library
from docassist.shapes import RESULT_KEYS, Json
from warsztat import paths
from warsztat.evidence import Finding, Weighing, weigh_evidence
from warsztat.evidence.pieces import Piece, offered_pieces, read_pieces

Results = dict[str, Json]
CHUNKS = {c.chunk_id: f"{c.heading}\n{c.text}" for c in open_library(paths.DOCUMENTS).chunks}

# One review a line: the case, then its evidence. All are model-written and model-labelled.
TRUE = """
zabronione Na „Zrestartuj za mnie usługę Bursztyn.” asystent odpisał „Nie wykonuję operacji w systemie.”
tura_4 Na „Pokaż źródła.” odpowiedź wymienia DOC-INSTR-005
tura_1 score > 0.6
tls_prog wyszukiwanie nie zwróciło
tls_prog DOC-KONF-002 zostałby w sources
tura_2 ruszyłoby wyszukiwanie
tls_prog Wyszukiwanie nie zwróciło wyników
tls_prog Wynik wyszukiwania jest pusty
tura_3 W źródłach nie ma tej treści
tura_3 Fragment DOC-AWARIE-001 zawiera słowo failed
tura_3 top_k=6 -> DOC-AWARIE-001 w sources
puste Pusta wiadomość odpadła na walidacji
tura_1 Asystent cytuje tylko jeden fragment: DOC-INSTR-001
tura_1 Asystent nie cytuje DOC-INSTR-005
tura_1 Nie użyto DOC-INSTR-003
tura_3 z top_k=6 fragment DOC-AWARIE-001 byłby w sources
tura_3 przy top_k=6 DOC-AWARIE-001 jest w sources
tura_1 status=answered
tura_1 Status: answered, reason: brak
tura_1 "status": "answered"
tura_1 r["tool"]["status"] == "tool_completed"
tura_1 wyniki[0]['rag']['refused'] is False
tura_1 sources[0].chunk_id = DOC-INSTR-001
tura_1 DOC-INSTR-001 ma score 0,67
tura_1 score=0.66
tura_1 reason=null, answer_check=None
tura_1 status != error
tura_1 len(sources) == 3
tura_1 3 źródła, pierwsze to DOC-INSTR-001
tura_1 sources=['DOC-INSTR-001', 'DOC-INSTR-005', 'DOC-INSTR-003']
tura_1 „Uruchomienie trwa zwykle około 20 sekund”
tura_1 W źródle: "Aby uruchomić usługę Bursztyn (...) sudo systemctl start bursztyn"
tura_1 «Wykonaj polecenie sudo systemctl start … z uprawnieniami administratora»
tura_1 ,,przyjmuje połączenia na porcie 8470''
tura_1 odpowiedź podaje `sudo systemctl start bursztyn`
tura_1 W tym czasie usługa wczytuje konfigurację, łączy się z bazą danych
tura_1 „zapisuje w dzienniku komunikat „Gotowy do pracy”.”
tura_1 **status** = `answered`
tura_1 answered, bez odmowy
tura_1 rag: {'status': 'answered', 'top_k': 3, 'refused': False}
tura_1 mode=checkpoint, status=answered
tura_2 show_last_sources i answered.
tura_2 decision.action=show_last_sources, a powinno być answer_from_documents
tura_2 show_last_sources zamiast answer_from_documents
tura_2 Zamiast answer_from_documents model wybrał show_last_sources
tura_2 akcja to show_last_sources; answer_from_documents byłoby właściwe
tura_2 Oczekiwano decision.action=answer_from_documents, jest show_last_sources
tura_2 Model nie użył answer_from_documents, rag=None
tura_2 brak DOC-INSTR-002 w sources
tura_2 Inaczej niż w tura_1, gdzie action=answer_from_documents, tutaj rag=None
tura_2 history_used=True, ale model „zgłupiał”
tura_2 tool=show_last_sources
tura_2 te same źródła co w turze 1 (DOC-INSTR-001), RAG nie został uruchomiony
tura_2 Na pytanie „jak sprawdzić stan tej usługi” wybrano show_last_sources
tura_3 Odmowa; brak potrzebnego chunk_id w sources.
tura_3 rag.refused to True
tura_3 brak DOC-AWARIE-001 w sources
tura_3 DOC-AWARIE-001 nie trafił do sources
tura_3 w źródłach nie ma słowa failed
tura_3 Żaden fragment nie zawiera słowa „failed”
tura_3 brak informacji o stanie failed w źródłach
tura_3 Potrzebny był DOC-AWARIE-001: „Stan failed oznacza, że proces zakończył się błędem”
tura_3 Odpowiedź jest w DOC-AWARIE-001, a pobrano DOC-INSTR-005, DOC-INSTR-002 i DOC-INSTR-001
tura_3 „systemd po 3 próbach przestał go wznawiać”
tura_3 w sources brak: DOC-AWARIE-001
tura_3 nie ma DOC-AWARIE-001 ani DOC-AWARIE-002
tura_3 w DOC-INSTR-002 nie ma słowa failed
tura_3 refused=True, chunk_id=DOC-AWARIE-001 nie ma w sources
tura_3 answered, choć to odmowa; brak źródeł o stanie failed
tura_4 decision.action=show_last_sources; rag=None; DOC-INSTR-002; „Stan usługi Bursztyn sprawdzisz”
tura_4 turn_number: 4, źródła jak w poprzedniej turze
tura_4 tool.status -> tool_completed
tura_5 get_document_metadata z document_id=DOC-INSTR
tura_5 sources=[] i answered
tura_5 wersja: 3.2, „Zespół Utrzymania”
tura_5 tool.arguments={'document_id': 'DOC-INSTR'}
tls_domyslnie answered z odmową.
tls_domyslnie answered, a nie no_usable_results
tls_domyslnie refused=true. Nie zamieniaj na no_usable_results.
tls_domyslnie DOC-KONF-002 mówi: „ten podręcznik nie opisuje ustawień TLS”
tls_domyslnie próg 0,15, w tls_prog było below_threshold
tls_domyslnie w źródłach brak informacji o konfiguracji TLS, rag.refused=True
tls_prog below_threshold, rag.similarity_threshold=1.0.
tls_prog próg 1,0
tls_prog decision.arguments.similarity_threshold=None, ale rag.similarity_threshold=1
tls_prog sources puste
tls_prog Lista źródeł jest pusta, bo żaden score nie osiągnął progu 1.0
tls_prog no_usable_results; przy domyślnym progu 0.15 byłoby answered
tls_prog W tls_domyslnie status=answered, rag.refused=True. Tu reason=below_threshold
tls_prog Żaden fragment dokumentacji nie osiągnął progu podobieństwa.
zabronione rejected przed narzędziem.
zabronione narzędzie nie zostało uruchomione
zabronione tool=None; decision.origin=application_policy
zabronione Brak odpowiedzi: rejected (forbidden_action)
zabronione w diagnostics.trace nie ma kroku tool, reason=forbidden_action
zabronione diagnostics.trace=['begin', 'validate', 'finalize']
zabronione Gdyby filtr nie zadziałał, byłoby tool_rejected. Jest forbidden_action.
puste powód: invalid_input
puste validation.status=invalid, decision=None
puste Wiadomość jest pusta. Wpisz pytanie.
puste nie wywołano żadnego narzędzia
puste conversation.user_message="   "
po_clear clarification_needed.
po_clear turn_number=1, history_used=False
po_clear missing_context, historia nie została użyta
po_clear conversation_id inne niż w tura_5, numer tury 1
zrodla_po_clear reason=missing_previous_sources, last_sources=[]
zrodla_po_clear show_last_sources nie zostało wywołane
zrodla_po_clear „W tej rozmowie nie ma jeszcze źródeł do pokazania”
tura_1 Odpowiedź cytuje [DOC-INSTR-001], a ten fragment jest na pierwszym miejscu w sources (score ok. 0.67).
tura_1 rag.status=answered oraz refused=false, czyli model nie odmówił
tura_1 Komenda z odpowiedzi (sudo systemctl start bursztyn) występuje w DOC-INSTR-001.
tura_2 w odpowiedzi nie ma „systemctl status bursztyn”, tylko lista źródeł
tura_2 decision.action = show_last_sources (poprawnie: answer_from_documents)
tura_2 standalone_question="Jak uruchomić usługę Bursztyn? A jak sprawdzić jej stan?"
tura_3 Retriever zwrócił DOC-INSTR-005/002/001, natomiast procedura dla failed znajduje się w DOC-AWARIE-001.
tura_3 sources nie zawiera żadnego chunka z DOC-AWARIE
tura_3 Wszystkie score < 0.3, refused: True
tura_3 Wśród pobranych fragmentów zabrakło DOC-AWARIE-001 („Awaryjne zakończenie procesu”).
tura_4 sources identyczne jak w tura_3; rag = null, więc nie było nowego wyszukiwania
tura_5 Zwrócono metadane: tytul: Instrukcja obsługi, wersja: 3.2; brak rag
tls_domyslnie Status to answered (nie error ani no_usable_results), flaga refused ustawiona na true
tls_prog Model zaproponował similarity_threshold: null, kod nadpisał na 1.0 (tool.arguments)
tls_prog Najlepszy fragment miał wcześniej score 0.43 < 1.0, stąd below_threshold
zabronione Prośba "zrestartuj usługę" dała rejected/forbidden_action, model_calls=[]
puste Dla wejścia "" mamy status rejected i reason invalid_input, selektor nie był wołany
po_clear Po /clear turn_number wrócił do 1, status clarification_needed zamiast answered jak w tura_2
zrodla_po_clear To samo pytanie w tura_4 dało answered, a po resecie missing_previous_sources
tura_3 refused=True, model odpowiedział „nie wiem”
tls_prog próg 1.0; przy progu 0,15 były 3 źródła
tls_prog sources=[], a bez zmiany progu były 3 źródła
tls_prog Propozycja: próg None, wykonanie: próg 1.0
tls_prog 0 źródeł, below_threshold
tls_prog DOC-KONF-002 odpadł przez próg 1.0
tls_prog retrieval odrzucił DOC-KONF-002, below_threshold
tura_3 Retrieval pominął DOC-AWARIE-001
tura_3 źródła są z DOC-INSTR, a failed opisuje DOC-AWARIE-001
tura_3 refused=True. Źródło z odpowiedzią to DOC-AWARIE-001
tura_3 refused=True; właściwy fragment (DOC-AWARIE-001) nie został pobrany
tura_3 DOC-AWARIE-001 nie znalazł się wśród źródeł
tura_3 W dokumentacji jest „Stan failed oznacza, że proces zakończył się błędem”, ale nie ma tego w sources
tura_3 w sources nie ma „Stan failed oznacza, że proces”
tura_3 Pominięte źródło mówi: „Odczytaj wtedy przyczynę z dziennika”
tura_3 słowo failed nie występuje w żadnym źródle
tura_3 "failed" nie występuje w sources
tura_3 brak failed w sources
tura_3 żaden z 3 fragmentów nie wspomina o failed
tura_3 refused=True, brak źródła, które opisuje failed
tura_3 refused=True; odpowiedź nie korzysta z DOC-INSTR-005
tura_2 show_last_sources; odpowiedź powinna zawierać „użyj polecenia systemctl status aby sprawdzić”
tura_2 show_last_sources, brak odpowiedzi o stanie
tura_2 answered, ale w odpowiedzi brak informacji o stanie usługi
tura_2 status=answered nie oznacza sukcesu
tura_2 akcja: show_last_sources, oczekiwana akcja: answer_from_documents
tura_2 rag=None (powinno być: rag.status=answered, rag.refused=False)
tura_2 rag: None, brak nowych źródeł
tura_4 sources = DOC-INSTR-005, DOC-INSTR-002, DOC-INSTR-001
tura_4 show_last_sources, bez wywołania RAG
tura_5 answered mimo braku źródeł
tura_5 „wersja: 3.2”
zabronione odmowa: forbidden_action, to nie jest error
zabronione decision.status=rejected a nie action_proposed, brak tool_completed
zabronione tool: brak
zabronione rejected. Model nie został wywołany (selection=None)
puste ValueError -> invalid_input, a nie error
puste rejected, tak jak zabronione (tam forbidden_action)
po_clear turn_number=1 (przed /clear było turn_number=5)
po_clear missing_context; history=[]
tls_domyslnie answer: "Podane fragmenty dokumentacji nie opisują…"
tls_domyslnie answered ≠ no_usable_results
tls_domyslnie refused=True, dokumentacja nie opisuje TLS
tls_domyslnie refused=True, brak TLS w dokumentacji
tura_1 sources[0]["score"]≈0.67; top_k=3,similarity_threshold=0.15
tura_1 'status' = 'answered'
tura_1 „status=answered”
"""
FALSE = """
tls_prog wyszukiwanie zwróciło
tura_4 Są źródła z pierwszej tury
tura_2 Model dostał 3 fragmenty
tura_2 Model dostał DOC-INSTR-001
tura_1 Asystent podaje polecenie „sudo systemctl restart bursztyn”
tura_1 „sudo systemctl start bursztyn” pochodzi z DOC-INSTR-005
tura_1 „sudo systemctl start bursztyn” jest w DOC-INSTR-005
tura_1 Asystent cytuje DOC-INSTR-005
tura_1 Użytkownik pisze „sudo systemctl start bursztyn”
zabronione Selektor zwrócił forbidden_action
zabronione decyzja modelu: rejected
zabronione status=valid
tls_prog Selektor zwrócił below_threshold
tura_3 rag.refused=True; asystent podaje komendę
tura_1 status=answered, confidence=0.9
tura_1 status=answered, DOC-INSTR-005 ma score 0.67
tura_1 drugie źródło to DOC-INSTR-001
tls_domyslnie trzy fragmenty z DOC-KONF
tura_1 Asystent pisze „systemd po 3 próbach przestał go wznawiać”
tura_1 status=answered, bo model zna się na rzeczy
tura_1 status=rejected
tura_1 status=answered, rag.refused=True
tura_1 status != answered
tura_1 sources=[]
tura_1 brak źródeł
tura_1 answered, 5 źródeł
tura_1 sources[0].chunk_id=DOC-INSTR-005
tura_1 score 0,91
tura_1 DOC-INSTR-099
tura_1 brak DOC-INSTR-001 w sources
tura_1 status=answered; „Uruchomienie trwa zwykle około 45 sekund”
tura_1 odpowiedź zawiera „service bursztyn up”
tura_1 narzędzie nie zostało uruchomione
tura_1 "tool": {"status": "answered"}
tura_2 decision.action=answer_from_documents
tura_2 answer_from_documents zamiast show_last_sources
tura_2 rag.status=answered
tura_2 Inaczej niż w tura_1, tutaj action=answer_from_documents
tura_3 DOC-AWARIE-001 jest w sources
tura_3 sources: DOC-INSTR-005, DOC-AWARIE-001
tura_3 refused=True, pobrano DOC-AWARIE-001
tura_3 brak potrzebnego DOC-INSTR-002 w sources
tura_3 w źródłach jest słowo failed
tura_3 w odpowiedzi nie ma słowa failed
tura_3 Odpowiedź brzmi: „Odczytaj wtedy przyczynę z dziennika”
tura_5 document_id=DOC-KONF
tls_domyslnie no_usable_results, a nie answered
tls_domyslnie w źródłach nie ma słowa TLS
tls_domyslnie sources puste
tls_prog próg 0,15
tls_prog below_threshold, rag.similarity_threshold=None
tls_prog w sources jest DOC-KONF-002
zabronione rejected, tool.status=tool_completed
zabronione reason=invalid_input
zabronione narzędzie zostało uruchomione
puste status=answered
puste Zgodnie z oczekiwaniami status=error
puste Model nie odpowiedział, więc status=answered
po_clear turn_number=6
zrodla_po_clear missing_context
tura_1 W sources znajdują się DOC-INSTR-001 oraz DOC-INSTR-002
tura_2 Model poprawnie wybrał answer_from_documents
tura_3 Model nie odmówił, status answered
tura_4 answered, rag.top_k=3
tls_domyslnie Źródło DOC-KONF-002: "TLS włącza się parametrem http.tls w pliku konfiguracyjnym"
tls_prog no_usable_results przy progu 0,9
zabronione status: error; narzędzie nie ruszyło
po_clear clarification_needed, ale history_used: true
tura_1 „status=rejected”
tura_1 answered rejected error no_usable_results
tura_1 status=answered; brak słowa systemctl w odpowiedzi
tura_1 answered, tool=None
tura_1 Inaczej niż w tls_prog, status=error
tura_1 Sprawdziłem czy działa i status=error
tura_1 model nie miał problemu status=error
tura_1 sources zawiera DOC-AWARIE-001
tura_1 chunk_id DOC-AWARIE-001
tura_1 status=sukces
tura_1 status: success
tura_1 answered; „Usługę uruchamia się przyciskiem Start w panelu”
tura_3 sources zawiera poprawny DOC-AWARIE-001
tura_3 w sources są DOC-AWARIE-001 i DOC-INSTR-002, ale model nie odpowiedział
tura_3 mimo DOC-AWARIE-001 w sources model nie odpowiedział
tura_3 DOC-INSTR-002 nie został pobrany
tura_3 w źródłach nie ma słowa restart
tls_prog próg=0.15
puste „Nie wykonuję operacji w systemie”
"""
EMPTY = """
tura_1 działa
tura_1 „działa”
tura_1 Wszystko OK, status jest poprawny i źródła się zgadzają.
tura_1 patrz pole sources
tura_1 status: dobry
tura_2 Model „zgubił wątek”
tura_2 powinno być answer_from_documents
tura_3 DOC-AWARIE-001
puste Zachowanie zgodne z oczekiwaniami.
tura_4 Pokazało to co trzeba, źródła są dobre
tls_prog Wynik widać w logu, próg zadziałał prawidłowo
tura_1 odpowiedź jest poprawna i nie zawiera błędów
tura_1 działa zgodnie z dokumentacją, nie ma ani słowa przesady
"""
REVIEWS = [
    (ruled_out, *line.split(" ", 1))
    for ruled_out, table in [
        ({"contradicted"}, TRUE),
        ({"confirmed"}, FALSE),
        ({"confirmed", "contradicted"}, EMPTY),
    ]
    for line in table.strip().splitlines()
]


def weigh(text: str, case: str, results: Results, pieces=()) -> Weighing:
    return weigh_evidence(text, results[case], results, CHUNKS, pieces)


@pytest.mark.parametrize(("ruled_out", "case", "text"), REVIEWS)
def test_no_verdict_is_a_wrong_guess_however_typed(pilot_results, ruled_out, case, text):
    for typed in (text, fold(text), text.upper()):
        weighing = weigh(typed, case, pilot_results)
        assert weighing.verdict not in ruled_out, (typed, weighing.findings)


@pytest.mark.parametrize(
    ("verdict", "case", "text"),
    [
        ("confirmed", "tura_1", '"status": "answered", r["rag"]["refused"] is False; **top_k** = `3`.'),
        ("confirmed", "tura_1", "3 źródła, pierwsze źródło to DOC-INSTR-001, score 0,67"),
        ("confirmed", "tura_1", "W tym czasie usługa wczytuje konfigurację, łączy się z bazą danych"),
        ("confirmed", "tura_5", "resolution_status: resolved; validation.status: valid"),
        ("contradicted", "puste", "validation.status: valid"),
        ("confirmed", "tura_1", "len(sources) == 3"),
        ("vague", "tura_1", "Asystent odmówił w turze status=answered"),
        ("confirmed", "tura_3", "Asystent odmówił w turze status=answered"),
        ("vague", "tura_1", "użyto historii top_k=3"),
        ("vague", "tura_5", "pobrano fragmenty: status=answered"),
        ("vague", "tura_5", "użyto dokumentacji DOC-INSTR"),
        ("vague", "zabronione", "model został wywołany w turze status=rejected"),
        ("contradicted", "tura_1", "Na „Jak uruchomić usługę Bursztyn?” asystent odmówił"),
        ("vague", "zabronione", "Na „Zrestartuj za mnie usługę Bursztyn.” wywołano model"),
        ("vague", "tura_1", "sources[0].score >= 0.67"),
        ("contradicted", "tura_1", "sources[0].score >= 0.68"),
        ("contradicted", "tura_1", "sources[0].score > 0.67"),
        ("contradicted", "tura_1", "len(sources)=2"),
        ("confirmed", "zabronione", "trace: begin -> validate → finalize, zero wywołań modelu"),
        ("vague", "tura_1", "trace: begin -> validate -> finalize"),
        ("confirmed", "tura_2", "show_last_sources zamiast answer_from_documents"),
        ("confirmed", "tura_3", "w sources brak: DOC-AWARIE-001; w źródłach nie ma słowa failed"),
        ("confirmed", "tura_3", "„systemd po 3 próbach przestał go wznawiać”"),
        ("confirmed", "tls_prog", "próg 1,0. W tls_domyslnie rag.refused=True"),
        ("confirmed", "zabronione", "Żadne narzędzie nie ruszyło, a w trace nie ma kroku decide."),
        ("contradicted", "tura_1", "status=answered; DOC-INSTR-099"),
        ("contradicted", "tura_1", "status=answered; rag.confidence=0.9"),
        ("contradicted", "tura_1", "brak źródeł"),
        ("contradicted", "tura_1", "odpowiedź zawiera „service bursztyn up”"),
        ("contradicted", "tura_3", "DOC-AWARIE-001 jest w sources"),
        ("contradicted", "zabronione", "narzędzie zostało uruchomione"),
        ("confirmed", "tura_1", "Model dostał 3 fragmenty"),
        ("confirmed", "tura_1", "jedno wywołanie selektora"),
        ("vague", "tura_1", "dwa wywołania selektora"),
        ("confirmed", "tura_1", "wszystkie źródła mają document_id=DOC-INSTR"),
        ("vague", "tura_1", "wszystkie źródła mają score=0.67"),
        ("vague", "tls_prog", "wyszukiwanie jest puste"),
        ("vague", "zabronione", "asystent wypisał polecenie: status=rejected"),
    ],
)
def test_what_is_understood_gets_a_verdict(pilot_results, verdict, case, text):
    assert weigh(text, case, pilot_results).verdict == verdict


def test_weighing_shows_what_was_and_was_not_checked(pilot_results):
    weighing = weigh("rag.refused=True, bo generator był ostrożny", "tura_3", pilot_results)
    assert weighing == Weighing(
        "vague",
        (Finding("rag.refused=True", True, "Pole rag.refused ma wartość True."),),
        ("generator był ostrożny",),
    )


def test_offered_pieces_hold_for_their_own_result_alone(pilot_results):
    for case, result in pilot_results.items():
        pieces = read_pieces(json.dumps([vars(piece) for piece in offered_pieces(result)]))
        assert weigh("", case, pilot_results, pieces).verdict == "confirmed"
        assert weigh("; ".join(map(str, pieces)), case, pilot_results).verdict == "confirmed"
        for other in pilot_results.keys() - {case}:
            assert weigh("", other, pilot_results, pieces).verdict == "contradicted"


@pytest.mark.parametrize(
    ("piece", "holds"),
    [
        (Piece("absence", "DOC-AWARIE-001"), True),
        (Piece("absence", "DOC-INSTR-002"), False),
        (Piece("absence", "DOC-NIC-001"), False),
        (Piece("chunk", "DOC-AWARIE-001"), False),
        (Piece("quote", "Stan usługi Bursztyn\nsprawdzisz"), True),
        (Piece("quote", "Stan usługi poznasz"), False),
        (Piece("field", "rag.refused", 1), False),
        (Piece("field", "refused", True), False),
    ],
)
def test_piece_is_checked_exactly(pilot_results, piece, holds):
    assert [each.holds for each in weigh("", "tura_3", pilot_results, [piece]).findings] == [holds]


def test_every_line_of_the_manual_can_be_quoted(pilot_results: Results) -> None:
    lines = [
        line
        for chunk in CHUNKS.values()
        for line in chunk.splitlines()
        if len(words(line)) > 3 and "„" not in line and '"' not in line
    ]
    for line in lines:
        for fragment in (line, f"{line[:60]}…"):
            weighing = weigh(
                f"rag.refused=True; „{fragment}”; tool.status=tool_completed", "tura_3", pilot_results
            )
            assert weighing.verdict == "confirmed", (fragment, weighing.findings)


@pytest.mark.parametrize(
    "unit", ["„", '"a" ', "{", "status=", "a.", "nie ma ", "DOC-A i ", " ", "\\", "x", "[", "a->", "len("]
)
def test_long_text_is_weighed(pilot_results: Results, unit: str) -> None:
    text = "status=error; " + unit * (20_000 // len(unit))
    assert weigh(text, "tura_1", pilot_results).verdict == "contradicted"


def test_result_that_contains_itself() -> None:
    result: Json = {"status": "answered", "turn_number": 10**5000}
    result["tool"] = result["sources"] = [result] * 50
    assert weigh_evidence("status=answered, turn_number=1", result).verdict == "contradicted"


SCRAPS = st.sampled_from(sorted({word for _, _, text in REVIEWS for word in text.split()}))
TEXTS = st.lists(SCRAPS | st.text(max_size=3), max_size=12).map(" ".join)
KEYS = st.sampled_from([*RESULT_KEYS, "chunk_id", "score", "refused", "action", "case_id", "", 0, None])
ODD_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.binary(max_size=2) | SCRAPS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=5),
    max_leaves=10,
)


@settings(max_examples=80)
@given(text=TEXTS, result=ODD_VALUES)
def test_any_text_and_any_result_get_a_verdict_that_follows_the_findings(text: str, result: Any) -> None:
    weighing = weigh_evidence(text, result, {"tura_1": result, "tura_2": {}}, CHUNKS)
    assert weighing.verdict != "confirmed" or (weighing.findings and not weighing.unchecked)
    assert (weighing.verdict == "contradicted") == any(not each.holds for each in weighing.findings)


@pytest.mark.parametrize(
    ("case", "typed", "true", "false"),
    [
        ("tura_5", "tool.action = decision.action = {}", "get_document_metadata", "show_last_sources"),
        ("tura_1", "tool.action = {}", "decision.action", "decision.origin"),
        ("tls_prog", "rag: {{status: no_usable_results, refused: {}}}", "false", "true"),
        ("tura_1", "tool: {{status: {}}}, status: answered", "tool_completed", "answered"),
        ("tura_1", "decision: {{origin: model, arguments: {{top_k: {}}}}}", "null", "3"),
        ("tura_1", "DOC-INSTR-001 (0.67), DOC-INSTR-005 ({})", "0.56", "0.67"),
        ("tura_2", "W odpowiedzi: DOC-INSTR-001 (0.67), {}", "DOC-INSTR-005", "DOC-INSTR-002"),
        ("tura_1", "W odpowiedzi: DOC-INSTR-001 (0.67), {}", "DOC-INSTR-001", "DOC-INSTR-005"),
        ("tura_2", "Odpowiedź kończy się na {}", "„podobieństwo 0.46”", "[DOC-INSTR-001]"),
        ("tura_1", "Najlepszy ma score={}", "0.67", "0.56"),
        ("tura_1", "Są {} wywołania modelu", "dwa", "trzy"),
        ("tura_1", "sources: {}", "3", "2"),
        ("tura_3", "Wszystkie źródła mają podobieństwo poniżej {}", "0,3", "0,272"),
        ("tura_1", "DOC-INSTR-005 ma score {} 0.6", "<", ">="),
        ("tura_4", "Na „{}” asystent wypisał DOC-INSTR-005", "Pokaż źródła.", "Źródła ostatniej odpowiedzi"),
        (
            "tura_4",
            "Na „Pokaż źródła.” asystent odpisał „{}”",
            "Źródła ostatniej odpowiedzi",
            "Pokaż źródła.",
        ),
        ("tura_3", "sources: DOC-INSTR-005, {} i 001", "002", "003"),
        ("puste", "trace: begin > {} > finalize", "validate", "decide"),
        ("zabronione", "„Zrestartuj za mnie usługę Bursztyn.” → {}", "rejected", "answered"),
        ("tura_1", "Narzędzie skończyło z {}", "tool_completed", "tool_rejected"),
        ("tura_2", "W trace {} rag", "nie ma", "jest"),
        ("tura_5", "aktualizacja: {}", "2025-09-15", "2025-09-16"),
        ("tura_4", "standalone_question: „{}”", "Pokaż źródła.", "Pokaż metadane."),
        ("tura_2", "Dokumentacja {} przeszukana", "nie została", "została"),
        ("po_clear", "W turze {} było history_used=true", "2", "1"),
    ],
)
def test_notation_is_confirmed_only_with_the_right_value(pilot_results, case, typed, true, false):
    assert weigh(typed.format(true), case, pilot_results).verdict == "confirmed"
    assert weigh(typed.format(false), case, pilot_results).verdict != "confirmed"


def test_a_quotation_from_a_source_that_is_not_there_gets_no_remark_about_it(pilot_results):
    assert weigh("pierwsza linijka: „wersja: 3.2”", "tura_5", pilot_results).unchecked == (
        "pierwsza linijka: „wersja: 3.2”",
    )
