"""Names. An exact one can tell who somebody is; a like one can only suggest whom to ask about."""

from docassist.polish.letters import composed, words
from docassist.text import squeeze


def exact(name: str) -> str:
    """Letter case and spacing aside. "Ewa Los" is not "Ewa Łoś", nor "Marek Jan" "Jan Marek"."""
    return squeeze(composed(name).casefold())


def loose(name: str) -> str:
    """Without diacritics and the order of words."""
    return "-".join(sorted(words(name.replace("_", " "))))


def are_alike(one: str, other: str) -> bool:
    first, second = set(words(one)), set(words(other))
    return bool(first and second) and (first <= second or second <= first or len(first & second) > 1)
