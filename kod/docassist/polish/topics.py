"""What a message is about, once the words that only frame it are gone."""

from docassist.polish import phrases
from docassist.polish.orders import is_order
from docassist.polish.stems import question_terms, search_terms

SMALL_TALK = frozenset(search_terms(phrases.SMALL_TALK))
_NO_TOPIC = frozenset(search_terms(phrases.NO_TOPIC))


def topic_terms(text: str) -> set[str]:
    return set(question_terms(text)) - SMALL_TALK


def is_vague(question: str) -> bool:
    """It names nothing to look for, and nothing to do."""
    return set(question_terms(question)) <= SMALL_TALK | _NO_TOPIC and not is_order(question)
