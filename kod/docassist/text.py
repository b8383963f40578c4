"""Small helpers for text in any language."""

import re
import unicodedata

# `moj_m5` takes these from here.
from docassist.polish.letters import fold as fold
from docassist.polish.letters import words as words


def printable(text: str) -> str:
    """File names, PDF text and replies can hold lone surrogates, which no terminal or file accepts."""
    return text.encode("utf-8", "replace").decode("utf-8")


def without_controls(text: str) -> str:
    """Control characters in a document or a reply would otherwise drive the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "", text)


def is_visible(text: str) -> bool:
    """False for spaces of any width, none included, and for control characters and lone accents."""
    return any(unicodedata.category(sign) not in ("Zs", "Zl", "Zp", "Cc", "Cf", "Mn") for sign in text)


def to_text(value: object) -> str:
    """A field that a person filled in with anything; a list becomes one item a line."""
    if isinstance(value, list | tuple):
        return "\n".join(map(str, value))
    return "" if value is None else str(value).strip()


def squeeze(text: str) -> str:
    """Replace each run of white space with one space."""
    return " ".join(text.split())


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def slug(text: str, limit: int = 30) -> str:
    """A piece of a file name that is safe on every system."""
    return re.sub(r"[^a-z0-9_]+|_{2,}", "-", fold(text))[:limit].strip("-_") or "x"
