"""Small helpers for Polish text."""

import re
import unicodedata

_COMBINING_MARKS = re.compile("[\u0300-\u036f]")


def fold(text: str) -> str:
    """Lower-case and drop diacritics, so that "Usługę" and "usluge" compare equal."""
    # "ł" is a letter of its own in Unicode, not "l" with a mark.
    return _COMBINING_MARKS.sub("", unicodedata.normalize("NFKD", text.casefold())).replace("ł", "l")


def composed(text: str) -> str:
    """macOS and some PDF files store "ś" as two characters; a dictionary knows only the single one."""
    return unicodedata.normalize("NFC", text)


def printable(text: str) -> str:
    """File names, PDF text and replies can hold lone surrogates, which no terminal or file accepts."""
    return text.encode("utf-8", "replace").decode("utf-8")


def without_controls(text: str) -> str:
    """Control characters in a document or a reply would otherwise drive the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "", text)


def to_text(value: object) -> str:
    """A field that a person filled in with anything; a list becomes one item a line."""
    if isinstance(value, list | tuple):
        return "\n".join(map(str, value))
    return "" if value is None else str(value).strip()


def words(text: str) -> list[str]:
    """The folded words of a text."""
    return re.findall(r"\w+", fold(text))


def squeeze(text: str) -> str:
    """Replace each run of white space with one space."""
    return " ".join(text.split())


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def slug(text: str, limit: int = 30) -> str:
    """A piece of a file name that is safe on every system."""
    return re.sub(r"[^a-z0-9_]+|_{2,}", "-", fold(text))[:limit].strip("-_") or "x"


def counted(number: int, one: str, few: str, many: str) -> str:
    """A number with its noun in the right form: 1 plik, 2 pliki, 5 plików."""
    is_few = number % 10 in (2, 3, 4) and number % 100 not in (12, 13, 14)
    return f"{number} {one if number == 1 else few if is_few else many}"
