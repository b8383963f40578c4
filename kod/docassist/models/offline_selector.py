"""Offline mode's choice of a tool, by grammar and by what a message leaves unsaid."""

import re

from docassist.polish import phrases
from docassist.polish.letters import fold
from docassist.polish.orders import is_order
from docassist.polish.stems import question_terms, search_terms
from docassist.polish.topics import SMALL_TALK, is_vague
from docassist.shapes import DOCUMENT_ID, Json
from docassist.state import is_last_sources_request

_ORIGINS = frozenset(search_terms(phrases.ORIGINS))
_ABOUT_THE_ANSWER = _ORIGINS | frozenset(search_terms(phrases.ABOUT_THE_ANSWER))


def select(message: str, question: str) -> Json:
    named = re.findall(rf"\b{DOCUMENT_ID}\b", message)
    said = set(question_terms(message)) - SMALL_TALK
    if is_last_sources_request(message) or (said & _ORIGINS and said <= _ABOUT_THE_ANSWER):
        return _proposal("show_last_sources")
    if named and (
        phrases.ABOUT_A_DOCUMENT.search(fold(message)) or not phrases.ABOUT_CONTENT.search(fold(message))
    ):
        return _proposal("get_document_metadata", document_id=named[0])
    if is_order(message):
        return _proposal("reject")
    if is_vague(question):
        return _proposal("clarify") | {"message": "O co z dokumentacji chcesz zapytać?"}
    return _proposal("answer_from_documents", question=question)


def _proposal(action: str, **arguments: str) -> Json:
    return {"action": action, "arguments": arguments, "message": None}
