"""A file of questions, as people save it."""

import ast
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from docassist.files import digest
from docassist.polish.letters import fold
from docassist.shapes import Json
from docassist.text import printable, squeeze, to_text
from warsztat.measuring.facts import plain
from warsztat.tables.rows import read_records
from warsztat.tables.sheets import row_error

MAX_QUESTIONS = 5000
MAX_MESSAGES = 20

_COLUMNS = {
    "question": ["pytanie", "question", "pytania"],
    "messages": ["messages", "wiadomości", "rozmowa", "wcześniej"],
    "expect": ["expect", "oczekiwanie"],
    "facts": ["facts", "fakty", "fact", "fakt"],
    "kind": ["kind", "rodzaj"],
}
_HEADER = {"any": [*_COLUMNS["question"], *_COLUMNS["messages"]]}
_EXPECTED: dict[str, Literal["answer", "refuse"]] = {
    "answer": "answer",
    "odpowiedz": "answer",
    "refuse": "refuse",
    "odmowa": "refuse",
}


class Question(BaseModel):
    """A conversation. What is expected is about its last message."""

    line: int
    messages: list[str]
    expect: Literal["answer", "refuse"]
    facts: list[str]  # an answer must hold any one of them
    kind: str

    @property
    def key(self) -> str:
        return digest(json.dumps(self.messages))


def read_questions(path: Path) -> list[Question]:
    return [_question(path, *record) for record in read_records(path, _HEADER, _COLUMNS, MAX_QUESTIONS)]


def _question(path: Path, line: int, row: Json) -> Question:
    messages, last = _items(row["messages"]), row["question"]
    if (last := _items(last) if isinstance(last, list) else _items([last])) != messages[-1:]:
        messages += last
    facts, said = [fact for fact in _items(row["facts"]) if plain(fact)], to_text(row["expect"])
    expect = _EXPECTED.get(fold(said or ("answer" if facts else "")))
    if not 0 < len(messages) <= MAX_MESSAGES:
        raise row_error(
            path, line, f"wpisz pytanie (question) albo od 1 do {MAX_MESSAGES} wiadomości (messages)"
        )
    if said and not expect:
        raise row_error(
            path, line, f"nieznane oczekiwanie „{said}”. Wpisz odpowiedź (answer) albo odmowa (refuse)"
        )
    if not expect or (expect == "answer" and not facts):
        advice = "Wpisz, co ma paść w odpowiedzi, albo w polu oczekiwanie (expect) wpisz odmowa (refuse)"
        raise row_error(path, line, f"brakuje faktów (facts). {advice}")
    facts = facts if expect == "answer" else []
    return Question(
        line=line, messages=messages, expect=expect, facts=facts, kind=printable(to_text(row["kind"]))
    )


def _items(value: object) -> list[str]:
    """A list, or a cell that holds one: written out in brackets, or with a line or a | for each item."""
    if not isinstance(value, list):
        value = _written_list(text := to_text(value)) or re.split(r"[|\n]", text)
    return [printable(text) for item in value if (text := squeeze(_text(item)))]


def _written_list(text: str) -> list[object] | None:
    for parse in (json.loads, ast.literal_eval) if text.startswith("[") else ():
        with suppress(ValueError, SyntaxError, RecursionError, MemoryError, TypeError):
            if isinstance(items := parse(text), list):
                return items or [""]
    return None


def _text(item: object) -> str:
    match item:
        case {"role": role, "content": content}:  # as in a request to a chat model
            return to_text(content) if role == "user" else ""
    return to_text(item)
