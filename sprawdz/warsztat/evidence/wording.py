"""Forms of a text in which case, diacritics and punctuation make no difference."""

import re
from functools import lru_cache

from docassist.polish.letters import composed, fold

WORD = re.compile(r"[^\W_]+")
_ESCAPE = re.compile(r"\\u(0[0-9a-f]{3}|20[0-9a-f]{2})|\\[nrt]")
_ELLIPSIS = re.compile(r"…|\.\.\.?|\[[^\[\]]{0,30}\]")
_STEM_LENGTH = 5


def tidy(text: str) -> str:
    """Undo what pasting does: escapes from JSON or repr, decomposed letters, typographic hyphens."""
    text = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)) if escape[1] else " ", text)
    return composed(text).replace("\u2011", "-").replace("\u2010", "-")


def fold_in_place(text: str) -> str:
    """Fold letter for letter, so that a span of the result is also a span of the original."""
    folded = {ord(char): fold(char) for char in set(text)}
    return text.translate({code: new for code, new in folded.items() if len(new) == 1})


@lru_cache(maxsize=2048)
def plain(text: str) -> str:
    """Only the folded words, with one space between them."""
    return " ".join(WORD.findall(fold(tidy(text))))


def pieces(quotation: str) -> list[str]:
    """The plain stretches of a quotation between its ellipses and bracketed insertions."""
    return [piece for part in _ELLIPSIS.split(quotation) if (piece := plain(part))]


@lru_cache(maxsize=256)
def stems(plain_text: str) -> str:
    """A crude way to ignore inflection. Numbers stay whole."""
    cut = (word[:_STEM_LENGTH] if word.isalpha() else word for word in plain_text.split())
    return " ".join(word.rstrip("aeiouy") if len(word) > 3 else word for word in cut)


def has_quotation(plain_text: str, quotation: str) -> bool:
    """Word for word, or but for endings, since Polish bends a quotation to fit the sentence."""
    parts = pieces(quotation)
    if not parts:
        return False
    if len(parts) == 1 and " " not in parts[0]:
        return f" {parts[0]}" in f" {plain_text}"
    if all(part in plain_text for part in parts):
        return True
    stemmed = f" {stems(plain_text)} "
    return all(f" {stems(part)} " in stemmed for part in parts)
