"""Telling English from Polish. "I", "a", "on" and "go" are words of both, so Polish rules misread English."""

import re

from docassist.polish.letters import composed, words

# Polish seldom or never has these.
_ONLY_ENGLISH = frozenset(
    """the an and or but of in at for from with about into than then if when where what which who why how
    is are were be been am does did has have had can cannot could should would will must not there this that
    these those its they them their you your our my need""".split()
)
FUNCTION_WORDS = _ONLY_ENGLISH | frozenset("a i to do on by it we me was as so no s t many much".split())
_ONLY_POLISH = frozenset(
    """jak co czy gdzie kiedy ile jest sa sie nie w z ze na od po dla przy przez lub albo oraz ale aby
    oznacza znaczy""".split()
)
_POLISH_SPELLING = re.compile(r"[ąćęłńóśźż]\w*")


def is_english(text: str) -> bool:
    """By its small words, so a Polish question that cites a long English error message can be mistaken."""
    said = words(text)
    polish = sum(word in _ONLY_POLISH for word in said) + len(_POLISH_SPELLING.findall(composed(text)))
    return sum(word in _ONLY_ENGLISH for word in said) > 2 * polish
