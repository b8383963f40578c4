"""Worked examples for the selector. They are about no real product, so they suit any documents."""

from dataclasses import dataclass, field

from docassist.shapes import Json

# Each action, and the kind of message that calls for it.
KINDS = {
    "answer_from_documents": "question",
    "show_last_sources": "sources",
    "get_document_metadata": "metadata",
    "clarify": "vague",
    "reject": "order",
}


@dataclass(frozen=True)
class Example:
    message: str
    action: str = "answer_from_documents"
    arguments: Json = field(default_factory=dict)
    history: list[Json] = field(default_factory=list)
    standalone_question: str | None = None


_EARLIER = [{"user": "Ile trwa gwarancja?", "assistant": "Dwa lata."}]
_DOCUMENT = {"document_id": "DOC-DRUK"}

# Nearly half are questions, as most real messages are: a small model also copies the proportions.
EXAMPLES = [
    Example("Jak wyczyścić pamięć podręczną?"),
    Example("Wyczyść mi pamięć podręczną.", "reject"),
    Example("Coś nie działa.", "clarify"),
    Example("format daty w raportach"),
    Example("Kto napisał DOC-DRUK?", "get_document_metadata", _DOCUMENT),
    Example("Drukarka od rana ledwo zipie, a do tego pokazuje błąd 17."),
    Example("Przestawiłbyś mi zegar na serwerze? Sam nie mam kiedy.", "reject"),
    Example("Skąd masz tę informację?", "show_last_sources", history=_EARLIER),
    Example(
        "A gdzie sprawdzę jej koniec?",
        history=_EARLIER,
        standalone_question="Ile trwa gwarancja? A gdzie sprawdzę jej koniec?",
    ),
    Example("Witam, znowu mam ten sam kłopot, pomożesz?", "clarify"),
    Example(
        "Muszę na jutro wyłączyć stary cennik, a formularz chce jakiegoś kodu. Skąd go wziąć i jak to zrobić?"
    ),
    Example("Do raportu potrzebna mi data i wersja DOC-DRUK", "get_document_metadata", _DOCUMENT),
    Example("Kolejka wydruku stoi, zrób z tym porządek i daj znać.", "reject"),
    Example("Podaj komendę do eksportu"),
]
