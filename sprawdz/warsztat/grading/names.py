"""Names. An exact one (`belonging.exact`) can tell who somebody is; a like one only suggests whom to ask about."""

from docassist.polish.letters import words


def loose(name: str) -> str:
    """Without diacritics and the order of words."""
    return "-".join(sorted(words(name.replace("_", " "))))


def are_alike(one: str, other: str) -> bool:
    first, second = set(words(one)), set(words(other))
    return bool(first and second) and (first <= second or second <= first or len(first & second) > 1)
