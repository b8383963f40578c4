"""Why a conversation did not end as expected: the first step at which it went wrong."""

from dataclasses import dataclass

from docassist.shapes import Json
from warsztat.measuring.facts import holds, plain
from warsztat.measuring.questions import Question
from warsztat.runs.summary import listed, part, sources_of

READ_CHARACTERS = 3000  # of an answer, or quoting a whole document would always be right


@dataclass(frozen=True)
class Cause:
    title: str
    advice: str


CAUSES = {
    "policy": Cause(
        "odrzucone przez reguły aplikacji",
        "Reguły z assistant_step wzięły pytanie za polecenie albo za prośbę o metadane. Zobacz, które słowo je zmyliło.",
    ),
    "followup": Cause(
        "źle uzupełnione pytanie zależne",
        'Asystent pominął wcześniejszy temat albo niepotrzebnie go dokleił. Spróbuj wiersza "rewriter".',
    ),
    "wrong_tool": Cause(
        "złe narzędzie",
        'Selektor nie wybrał szukania w dokumentach. Popraw SELECTOR_PROMPT albo ustaw "use_selector": False.',
    ),
    "not_retrieved": Cause(
        "fakt niewyszukany",
        'Faktu nie ma w żadnym z pobranych fragmentów. Spróbuj większego "top_k" albo wierszy "chunking" i "search", '
        'a przy pytaniach zależnych wiersza "rewriter".',
    ),
    "under_threshold": Cause(
        "fakt pod progiem",
        'Właściwy fragment się znalazł, ale z za niską oceną. Obniż "similarity_threshold" i sprawdź, czy nie ubyło odmów.',
    ),
    "not_in_answer": Cause(
        "fakt wyszukany, ale nie ma go w odpowiedzi",
        'Generator odmówił albo wybrał co innego. Z modelem zmień "prompt". Bez modelu właściwy fragment musi być '
        'wyraźnie najlepszy: spróbuj wierszy "rewriter", "chunking" i "search".',
    ),
    "not_refused": Cause(
        "odpowiedź zamiast odmowy",
        'Dokumenty tego nie opisują, a asystent coś zacytował. Podnieś "similarity_threshold" albo, z modelem, zmień "prompt".',
    ),
    "crash": Cause(
        "awaria",
        "Kod zgłosił błąd albo odpowiedzi modelu nie dało się odczytać. Przeczytaj komunikat w turze.",
    ),
}


def cause_of(question: Question, played: Json) -> str | None:
    """None if it ended rightly. A student's code made `played`, so no value's type is trusted."""
    turn, unseen = part(played, "turn"), part(played, "unseen")
    status, reason, rag = turn.get("status"), turn.get("reason"), part(turn, "rag")
    is_answer = status == "answered" and bool(rag) and not rag.get("refused")
    declines = status in ("rejected", "no_usable_results") or (
        status == "answered" and bool(rag.get("refused"))
    )

    def in_any(*texts: object) -> bool:
        return any(holds(plain(str(text)), question.facts) for text in texts)

    if (
        declines
        if question.expect == "refuse"
        else is_answer and in_any(str(turn.get("answer"))[:READ_CHARACTERS])
    ):
        return None
    if status == "error" and reason != "parse_error":
        return "crash"
    if reason == "invalid_input" or part(turn, "decision").get("origin") == "application_policy":
        return "policy"
    if reason == "missing_context":
        return "followup"
    if not rag:
        return "wrong_tool"
    if question.expect == "refuse":
        return "not_refused"
    if in_any(*(f"{source.get('heading')}\n{source.get('text')}" for source in sources_of(turn))):
        return "not_in_answer"
    if in_any(*listed(unseen, "under_threshold")):
        return "under_threshold"
    return "followup" if in_any(*listed(unseen, "other_reading")) else "not_retrieved"
