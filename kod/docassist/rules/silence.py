"""Recognising a sentence that says the sources are silent: "dokumentacja nie podaje X"."""

import re

from docassist.polish.letters import fold
from docassist.rules.markup import without_labels
from docassist.text import squeeze

# The patterns read folded text, so they have no diacritics.
_SOURCE = (
    r"(?:dokumentacj\w+|fragment\w*|zrodl\w+|podreczni\w+|instrukcj\w+|material\w*|kontek\w+|teks\w+"
    r"|dowod\w*|dokumen(?:ty?|cie|tach|tow)|dane|danych|opis\w{0,3}|notat\w+|informacj\w+)"
)
_WHICH = (
    r"(?:(?:podan|dostepn|dostarczon|przekazan|znalezion|zalaczon|przytoczon|posiadan|powyzsz|udostepnion"
    r"|pobran|otrzyman|zebran|przedstawion)\w+|te[nj]?|ta|tych|tym|sam[ae]?|zad\w+|ze?|mi)"
)
_SOURCES = rf"(?:{_WHICH} ){{0,3}}{_SOURCE}(?: {_SOURCE})?(?: (?!nie |brak)\w+){{0,2}}?"
_MANUAL = r"(?:dokumentacj[ai]|fragment(?:y|ach)?|zrodla(?:ch)?|podrecznik(?:u)?|kontekst)"
_FACTS = (
    r"(?:(?:zadn|dokladn|szczegolow|konkretn|wystarczajac|tak)\w+ )?"
    r"(?:informacj\w+|danych|wzmian\w+|dowod\w+|szczegol\w+|odpowiedzi|opisu|instrukcji)"
)
_SETTLE = r"(?:ustalic|ocenic|stwierdzic|okreslic|odpowiedziec)"
_TELLS = (
    r"(?:podaj|opisuj|mowi|wspomina|okresla|wyjasnia|precyzuj|wskazuj|informuj|omawia|wymienia|odpowiada"
    rf"|potwierdza|porusza|pozwala\w* {_SETTLE})\w*"
)
_TOLD = r"(?:podan|opisan|okreslon|wspomnian|wyjasnion|wskazan|omowion|wymienion)"
_LACKS = rf"(?:brak(?:uje)?|nie (?:ma|znal[ae]z\w+|znajduje|widze|{_TOLD}o|wynika))"
_ABOUT = r"(?=\W*$|,| (?:o|na|do|w|co|dotycz\w+|potwierdz\w+|pozwal\w+|jak|czy|ile)\b)"
_OPENING = r"^\W*(?:(?:niestety|jednak|natomiast|ale|przykro mi|uwaga)\W+)*"
_WORDINGS = [
    # dokumentacja nie podaje
    rf"{_OPENING}{_SOURCES} (?:nie (?:{_TELLS}|zawiera\w*(?= {_FACTS}))|milcz\w+)(?: {_FACTS})?",
    rf"{_OPENING}(?:{_WHICH} )*{_MANUAL}(?: \w+)? nie (?:zawiera|obejmuj)\w*",
    # w dokumentacji nie ma
    rf"{_OPENING}(?:we?|ze?|na podstawie) {_SOURCES},? (?:{_LACKS} {_FACTS}|nie (?:mozna|moge|da sie) {_SETTLE})",
    rf"{_OPENING}(?:we?|ze?) (?:{_WHICH} )*{_MANUAL}(?: \w+)? {_LACKS}",
    # brak danych o
    rf"{_OPENING}(?:{_LACKS}|nie (?:mam|posiadam))(?: jest)?(?: we? {_SOURCES})? {_FACTS}{_ABOUT}",
    rf"{_OPENING}nie (?:wiadomo|wiem|{_TOLD}o|znalazl[ae]m)\b",
    rf"{_OPENING}nie (?:moge|potrafie|umiem) {_SETTLE}",
    # ceny nie podano w dokumentacji
    rf"\bnie (?:(?:jest|sa|zostal\w*) )?(?:{_TOLD}\w+|ma(?: {_FACTS})?|znal[ae]z\w+) we? (?:{_WHICH} )*{_MANUAL}\b",
    rf"\b{_MANUAL} nie {_TELLS}(?=\W*$)",
]
_SILENCE = "|".join(_WORDINGS)


def missing_topic(sentence: str) -> str | None:
    """What the sentence says is not covered (folded), or None if it says no such thing."""
    text = squeeze(fold(without_labels(sentence)).replace("*", ""))
    # The long pattern is slow, to compile and to run.
    match = re.search(_SILENCE, text) if re.search(r"\bnie |brak|milcz", text) else None
    return None if match is None else f"{text[: match.start()]} {text[match.end() :]}".strip()
