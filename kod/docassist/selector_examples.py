"""How a message is put to the selector, with worked examples. They suit any documents."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from docassist.replies import example_turns
from docassist.shapes import HistoryEntry, Json
from docassist.text import shorten, squeeze
from docassist.tools import TOOLS

# Each action, and the kind of message that calls for it.
KINDS = {name: tool.kind for name, tool in TOOLS.items()} | {"clarify": "vague", "reject": "order"}
_SHOWN_ANSWER_LENGTH = 80  # of an earlier answer: enough to tell its subject


@dataclass(frozen=True)
class Example:
    message: str
    action: str = "answer_from_documents"
    arguments: Json = field(default_factory=dict)
    history: list[HistoryEntry] = field(default_factory=list)
    standalone_question: str | None = None


_EARLIER = [HistoryEntry(user="Ile trwa gwarancja?", assistant="Dwa lata.", topic=None)]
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


def describe_message(
    message: str,
    history: list[HistoryEntry],
    state_summary: Mapping[str, object],
    standalone_question: str | None = None,
) -> str:
    """Labelled lines, with the message last. Given one JSON object, a small model loses the message in it."""
    lines = [
        f"Wcześniej: {squeeze(entry['user'])} → {shorten(squeeze(entry['assistant']), _SHOWN_ANSWER_LENGTH)}"
        for entry in history
    ]
    if history or any(state_summary.values()):
        lines.append(f"Stan: {json.dumps(state_summary, ensure_ascii=False)}")
    if standalone_question and standalone_question != message:
        lines.append(f"Z kontekstem: {squeeze(standalone_question)}")
    return "\n".join([*lines, f"Wiadomość: {squeeze(message)}"])


def _exchange(example: Example) -> tuple[str, Json]:
    summary = {"has_last_sources": True, "last_document_ids": ["DOC-DRUK"], "completed_turns": 1}
    said = describe_message(
        example.message, example.history, summary if example.history else {}, example.standalone_question
    )
    return said, {"kind": KINDS[example.action], "action": example.action, "arguments": example.arguments}


SELECTOR_EXAMPLES = example_turns(map(_exchange, EXAMPLES))
