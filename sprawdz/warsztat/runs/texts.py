"""The fields that a student writes, and when one counts as filled in."""

import re
from collections.abc import Iterable, Mapping

from docassist.polish.letters import fold, words
from docassist.text import to_text

PLACEHOLDER = "UZUPEŁNIJ"
MAX_FIELD_LENGTH = 20_000

Fields = dict[str, str]

# What a review can hold beside the handbook's three texts.
DIAGNOSIS = "diagnoza"
FIRST_DIAGNOSIS = "pierwsza_diagnoza"  # as it stood when the model review was shown; that one is graded
PIECES = "wskazane"  # the clicked evidence, a JSON list
POINTER = "wskazanie"  # of a puzzle: the one field or chunk that shows its diagnosis

_SHOUTED = re.compile(r"(?<![^\W_])UZUPE[ŁL]NIJ(?![^\W_])")
# In lower case it is an ordinary verb, unless it stands alone, in brackets or before a colon.
_QUIET = re.compile(
    r"^[^\w\n]*uzupelnij[^\w\n]*$|[\[(<{] *uzupelnij( \w+)?[ .!]*[\])>}]|\buzupelnij *:", re.MULTILINE
)
_BLANK = re.compile(r"[\W_]*+(uzupe[łl]nij[\W_]*+)?", re.IGNORECASE)
_PLACEHOLDER_NAMES = {"", "imie nazwisko", "imie i nazwisko", "twoje imie i nazwisko", "student"}


def has_placeholder(text: str) -> bool:
    return "uzupe" in text.lower() and bool(_SHOUTED.search(text) or _QUIET.search(fold(text)))


def is_blank(text: str) -> bool:
    """Nothing of the student's own: empty, dots or the bare placeholder."""
    return bool(_BLANK.fullmatch(text))


def is_placeholder_name(student: str) -> bool:
    return has_placeholder(student) or " ".join(words(student.replace("_", " "))) in _PLACEHOLDER_NAMES


def read_fields(given: object, names: Iterable[str]) -> Fields:
    """The known fields as text, under whatever spelling ("Dowód"); unknown ones are kept as they are."""
    known = {fold(name): name for name in names}
    pairs = given.items() if isinstance(given, Mapping) else [("tekst", given)]
    return {known.get("_".join(words(str(key))), str(key)): to_text(value) for key, value in pairs}


def unfinished(fields: Mapping[str, str], required: Iterable[str], optional: Iterable[str] = ()) -> list[str]:
    """What is left to do, one phrase a field."""
    left = []
    for name in (*required, *(name for name in optional if fields.get(name))):
        text = fields.get(name, "")
        if len(text) > MAX_FIELD_LENGTH:
            left.append(f"{name} (ponad {MAX_FIELD_LENGTH} znaków)")
        elif has_placeholder(text):
            left.append(f"{name} (zostało {PLACEHOLDER})")
        elif is_blank(text) and name in required:
            left.append(f"{name} (puste pole)")
    return left
