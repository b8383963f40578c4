"""The Polish words that change how a claim is meant. All patterns are for folded text."""

import re

from warsztat.evidence.claim import Place

CLAUSE_BREAK = re.compile(
    r"([;\n!?|]|(?<!\bnp)(?<!\btj)(?<!\bok)(?<!\btzn)(?<!\bpor)\.(?!\w)|[,:()—–→]| - |[-=]>"
    r"|\b(?:i|a|oraz|ani|lub|albo|ale|lecz|bo|wiec|czyli|choc|chociaz|mimo|jednak|natomiast"
    r"|poniewaz|gdyz|dlatego)\b)"
)
LIST_BREAKS = (",", ":", "(", "i", "oraz", "ani", "lub", "albo", "czyli", "-", "–", "—", "→", "->")
SENTENCE_BREAKS = (";", "\n", "!", "?", "|", ".")

_WOULD = r"\w*(?:l|la|lo|ly|li)by[ms]?|by|gdyby\w*|powin\w+|nalez\w+"
UNREAL_BEFORE = re.compile(
    rf"\b(?:{_WOULD}|zamiast|oczekiw\w+|oczekuj\w+|spodziew\w+|mial\w* (?:byc|zostac|\w+c)|jesli"
    rf"|jezeli|trzeba|wymaga\w*"
    r"|expected|mogl\w+|zanim|zamieni\w+|myli\w+|domysln(?:y|ym|ie|ego)|przed /?(?:clear|reset\w+))\b"
    r"|\b(?:czy|moze|niz|przed|np\.?|odroznieniu od|przeciwienstwie do)(?: \w+)? ?$"
)
UNREAL_AFTER = re.compile(rf"^ ?(?:\w+ ){{0,2}}(?:{_WOULD}|oznacza\w*|znaczy|dotyczy|sluzy)\b")
AS_EXPECTED = re.compile(
    r"\b(?:zgodn\w+ z oczekiwan\w+|(?:tak )?jak (?:powin|oczekiw|nalez|sie spodziew)\w*(?: byc)?)"
)
BACK_TO_FACTS = re.compile(
    r"\b(?:jest|sa|bylo|mamy|wyszlo|widac|dostal\w*|otrzyma\w+|wybra[ln]\w*|faktyczn\w+)\b"
)
NEEDED = re.compile(
    r"\b(?:potrzebn\w+|wlasciw[yae]\w*|poprawn[yae]\w*|prawidlow[yae]\w*|leps\w+|brakujac\w+"
    r"|pominiet\w+|wymagan\w+|szukan\w+)"
)

_FOUND = r"(?:pobra|znal|zwroc|trafi|wybra|wywola|uruchom|wykona|pojawi|wystep|zawier|wspomin|opisuj)\w*"
_WHERE = (
    r"(?:w|we|wsrod|na liscie|do) (?:\w+(?:ch|ym|ej) )?(?:sources|zrod\w+|odpowiedzi|answer"
    r"|wynik\w+|kontek\w+|polu \w+)"
)
_FILLER = (
    rf"(?:{_FOUND}|{_WHERE}|ma|jest|bylo|byl|zostal\w*|sie|tu|tam|tez|nawet|w ogole|zadn\w+"
    rf"|potrzebn\w+|wlasciw\w+"
    r"|oczekiwan\w+|kluczow\w+|fragment\w*|chunk\w*|dokument(?:u|em)?|slow\w*|wyraz\w*|fraz\w*"
    r"|tekstu|zdania|terminu"
    r"|ciagu|cytatu|informacji|wzmianki|nic|o|na temat|dotyczac\w+|stanie|stanu|konfiguracji|akcji"
    r"|narzedzia|statusu?)"
)
_NEGATION = r"\b(?:nie|brak|brakuje|brakowalo|zabraklo|bez|pomin(?:al|ela|ieto)|not)\b"
ANY_NEGATION = re.compile(rf"{_NEGATION}|\b(?:zad(?:en|n\w+)|poza|pominiet\w+|nieobecn\w+|zgubi\w+)\b")
NEGATION_BEFORE = re.compile(rf"{_NEGATION}(?: {_FILLER}){{0,7}} ?$")
NEGATION_ADJACENT = re.compile(r"\b(?:nie|nie ma) ?$")
NEGATION_AFTER = re.compile(
    rf"^ ?(?:{_WHERE} )?(?:w ogole |sie |tu |tam )?(?:(?:nie (?:ma|bylo|(?:zostal\w* "
    rf"|jest )?(?!zawier|wspomin|opisuj){_FOUND}"
    rf"|wsz\w+|jest(?= w ))|brak|brakuje|(?:zostal\w* )?pominiet\w+|nieobecn\w+"
    rf"|not in sources)(?: sie)?(?: ?$| (?:w|we|do|wsrod|na|przez)\b)"
    r"|(?:jest )?poza (?:sources|zrod|top))"
)
AS_LOCATION = re.compile(r"\b(?:w|we|z|ze|wedlug|wg)(?: (?:fragmen|chunk|dokumen|zrodl[eu])\w*)? ?$")
MISSED = re.compile(r"\b(?:odrzuc|odpad|odfiltr|odci[ae]|przegap|przeocz|wypad)\w+")
IN_SOURCES = re.compile(
    r"\b(?:jest|sa|znalazl\w* sie|trafil\w*) (?:w|do) (?:sources|zrod)|(?:sources|zrodla"
    r"|zrodlach) (?:jest|sa|zawiera\w*)\b"
)

CITING = re.compile(
    r"\b(?:cytat\w*|cytuje|brzmi|zawiera\w*|mowi|pisze|napisal\w*|podaje|odpowiedzial\w*|odpowiada"
    r"|slow[oa]|fraz\w|komunikat\w*"
    r"|zaczyna sie od|w (?:odpowiedzi|answer|sources|zrodl\w+)(?: (?:jest|mamy|pada|widac|stoi))?"
    r"|(?:odpowiedz|answer|fragment|zrodlo)(?= ?:))[ :]*$"
)
VERBATIM = re.compile(r"\b(?:cytat\w*|cytuje|brzmi|zawiera\w*|slow[oa]|fraz\w)[ :]*$")
PLACES: dict[Place, str] = {
    "sources": r"sources|zrod\w+|pobra\w+|retriev\w+|kontek\w+|zwrocon\w+|znalezion\w+|chunk_id"
    r"|zad(?:en|nym) (?:z (?:\w+ )?)?(?:fragmen|chunk)\w+",
    "answer": r"answer|odpowiedz\w*",
    "question": r"\w*pytani\w+|\w*pyta\w*|wiadomosc\w*|uzytkownik\w*"
    r"|standalone_question|user_message|prosb\w+",
    "documents": r"dokumentacj\w+|dokumentach|korpus\w*",
}
PLACE = re.compile("|".join(rf"\b(?P<{place}>{words})\b" for place, words in PLACES.items()))

PREPOSITION = re.compile(r"\b(?:w|do|wsrod) (?:\w+(?:ym|ej|ch) )?$")

CASE_NAME = re.compile(r"\b\w+_\w+|(?:(?<=\bw )|(?<=jak )|(?<=niz )|(?<=przypadku )|(?<=scenariuszu ))\w+")
NUMBERED_TURN = re.compile(r"\btur(?:a|y|ze|e)[ _]?(\d)\b")
SOME_OTHER_CASE = re.compile(
    r"\b(?:poprzedni\w*|wczesniej\w*|nastepn\w+|kolejn\w+|pozniej\w*|(?:pierwsz|drugi|trzeci|inn"
    r"|tamt)\w+ (?:tur|przypad|scenariusz|pytani)\w+)"
)
RELATIVE = re.compile(r"^ ?(?:gdzie|tam|(?:w )?ktor\w+)\b")
HERE = re.compile(r"\b(?:tu|tutaj|teraz|tym razem|w tej turze|w tym (?:wyniku|przypadku))\b")
