"""Letters and words."""

import re
import unicodedata

_COMBINING_MARKS = re.compile("[\u0300-\u036f]")


def fold(text: str) -> str:
    """Lower-case and drop diacritics, so that "Usługę" and "usluge" compare equal."""
    if text.isascii():
        return text.lower()
    # "ł" is a letter of its own in Unicode, not "l" with a mark.
    return _COMBINING_MARKS.sub("", unicodedata.normalize("NFKD", text.casefold())).replace("ł", "l")


def composed(text: str) -> str:
    """macOS and some PDF files store "ś" as two characters; a dictionary knows only the single one."""
    return unicodedata.normalize("NFC", text)


def words(text: str) -> list[str]:
    """The folded words of a text."""
    return re.findall(r"\w+", fold(text))


def counted(number: int, one: str, few: str, many: str) -> str:
    """A number with its noun in the right form: 1 plik, 2 pliki, 5 plików."""
    is_few = number % 10 in (2, 3, 4) and number % 100 not in (12, 13, 14)
    return f"{number} {one if number == 1 else few if is_few else many}"
