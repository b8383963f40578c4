"""Typed evidence as clauses. The vocabulary is closed: one word from outside it, and a clause is not read."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from docassist.polish.letters import composed, fold
from docassist.shapes import DECISION_STATUSES, REASONS, STATUSES, STEPS, TOOL_STATUSES
from docassist.tools import TOOLS
from warsztat.evidence.facts import Path

TERMS = {*STATUSES, *REASONS, *DECISION_STATUSES, *TOOL_STATUSES, *TOOLS}
TERMS |= {"application_policy", "application_state", "fixed_flow_r3", "resolved", "valid", "invalid"}
LITERALS = {"none": None, "null": None, "true": True, "false": False, "prawda": True, "falsz": False}
EMPTY = ("pusty", "pusta", "puste")
ID = r"doc-[a-z]+(?:-\d+)?"
NUMBER = r"-?\d{1,12}(?:[.,]\d{1,12})?"

# A word's meaning, and the words that have it. They are folded, and a star stands for any ending.
_VOCABULARY = {
    "filler": """w we na do od sie to jest sa byl byla bylo byly ma maja mamy zosta* widac pole pola polu wartosc* wynik*
        tura tury turze zakonczyl* skonczyl* status* zawiera* znajduj* znalazl* wystepuj* pada lista liscie liste
        wsrod tez takze rowniez juz wcale ogole tu tutaj ten ta tej tym asystent uzytkownik mowi podaje pisze brzmi
        tlumaczy informuje cytat cytuj* powoluje doslownie slow slowami tekst* tresc* komunikat* polecenie komend*
        akcj* dostal* dostaje powod* wiadomosc wejscie prosba nowego chunk* diagnostics flaga odpisal* wypisal*
        wymienia odsyla liczy wprost poszl*""",
    "happened": "uruchom* uruchami* wywola* wykonan* uzyt* uzyto ruszyl* pobran* trafil* wrocil* zwrocon*",
    "not": "nie zaden zadn*",
    "lack": "brak brakuje zabraklo zero pust*",
    "and": "a i oraz ale lecz choc chociaz mimo jednak natomiast tyle czyli wiec bo dlatego stad",
    "and not": "bez zamiast ani",
    "and if": "z ze przy",  # "z top_k=6" may be a supposition
    "all": "wszystkie",
    "only": "tylko",
    "starts": "zaczyna",
    "ends": "konczy",
    "0": "pierwsz* najlepsz*",
    "1": "drugi*",
    "2": "trzeci*",
    "model": "model modelu selektor*",
    "sources": "sources zrod* fragment*",
    "answer": "answer odpowiedz odpowiedzi*",
    "documents": "dokumentacj*",
    "tool": "tool narzedzi*",
    "rag": "rag wyszukiwani*",
    "decision": "decision decyzj* wybra* zaproponowa* propozycj*",
    "validation": "walidacj*",
    "trace": "trace slad* kroki krokow",
    "history": "histori*",
    "refusal": "odmow*",
    "word": "slowo slowa",
    "step": "krok kroku",
    "rejected": "odrzucon* odpadl*",
}
_MEANINGS = {word: meaning for meaning, words in _VOCABULARY.items() for word in words.split()}
_PLACES = set("sources answer documents tool rag decision validation trace history refusal".split())
_COUNTS = {"jeden": "1", "jedno": "1", "dwa": "2", "trzy": "3", "cztery": "4", "piec": "5"}
_ALIASES = {"powod": "reason", "akcja": "action", "numer": "turn_number"}
_ALIASES |= dict.fromkeys(("prog", "progu", "progiem"), "similarity_threshold")
_ALIASES |= dict.fromkeys(("podobienstwo", "podobienstwem"), "score")

# Every repetition is possessive or bounded, so the time is linear in the text.
_QUOTED = r"""„(?:[^„”"“]|„[^„”]*+”)*+[”"“]|["“][^"“”]*+["”]|«[^«»]*+»|'[^']*+'"""
_TOKEN = re.compile(
    r"len\((?P<sized>[\w.]++)\) *+==? *+(?P<length>\d{1,12})\b|(?P<steps>\w++(?: *+(?:->|→) *+\w++)++)|"
    rf"(?P<quote>{_QUOTED}|(?<!\w)`\w[^`=:\s]*+ [^`=:\n]*+`)|(?P<id>{ID}\b)|(?P<count>{NUMBER}\b)|(?P<word>\w++)"
    r"|(?P<stop>[;|\n!]|\.(?!\S))|(?P<colon>:\s*+)|(?P<pause>[,(){}\[\]/–—]|(?<!\S)-(?!\S))|(?P<other>(?!\.\w)[^\s`*])"
)
_FIELD = re.compile(
    r"""(?P<path>["']?\w++(?:["']?\]?(?:\.|\[["']?)\w++){0,8}+["']?\]?)[`*]*+"""
    r"(?: *+(?P<sign>==?|!=) *+| *+: *+| (?:is|to|jest|wynosi|ma wartosc|rown[yae]m?|ustawion[yaeo]m? na) | )[`*]*+"
    rf"(?P<value>{_QUOTED}|\[[^\[\]]*+\]|\{{\}}?|{NUMBER}(?!\w)|\w[\w-]*+)"
)


@dataclass(frozen=True)
class Atom:
    kind: str  # field, length, term, id, quote, word, step, steps or count
    text: str  # folded; for a field, its value
    path: Path = ()
    differs: bool = False  # a field with !=


@dataclass
class Clause:
    typed: str = ""
    opening: str = ""  # the mark or the conjunction before it
    atoms: list[Atom] = field(default_factory=list)
    meanings: set[str] = field(default_factory=set)  # of its other words; "?" stands for an unknown one
    cases: set[str] = field(default_factory=set)

    @property
    def places(self) -> set[str]:
        places = self.meanings & _PLACES
        if not (places or self.atoms):
            return self.meanings & {"model"}
        return {"decision"} if self.atoms and places == {"decision", "tool"} else places

    @property
    def rank(self) -> int | None:
        """The position among the sources that it names."""
        return next((int(meaning) for meaning in self.meanings if meaning.isdigit()), None)

    @property
    def is_read(self) -> bool:
        # "Tylko" can be checked only before a count.
        unknown = {"?"} if any(atom.kind == "count" for atom in self.atoms) else {"?", "only"}
        return not self.meanings & unknown and len(self.places) <= 1 and len(self.cases) <= 1

    @property
    def is_whole(self) -> bool:
        """Whether a colon after it starts a new clause, unlike in "w sources brak: DOC-A"."""
        return bool(self.atoms) or "refusal" in self.meanings

    @property
    def negated(self) -> bool:
        return bool(self.meanings & {"not", "and not"}) != ("lack" in self.meanings)


def read_sentences(text: str, fields: Collection[str], cases: Collection[str]) -> Iterator[list[Clause]]:
    """`fields` are the names that the result has, and `cases` the run's case ids, folded."""
    text = composed(text)
    # Letter for letter, so that a span of one is a span of the other.
    folded = text.translate({ord(sign): new for sign in set(text) if len(new := fold(sign)) == 1})
    sentence, start = [Clause()], 0
    for meaning, atom, at, end in _tokens(f"{folded}\n;", fields, cases):
        is_break = meaning in ("stop", "pause") or (meaning == "colon" and sentence[-1].is_whole)
        if is_break or meaning.startswith("and"):
            sentence[-1].typed = text[start:at].strip()
            start = end if is_break or meaning == "and" else at
            sentence.append(Clause(opening=f"{text[at:start]} "))
        if meaning == "stop":
            yield [clause for clause in sentence if clause.typed]
            sentence = [Clause()]
        elif atom:
            sentence[-1].atoms.append(atom)
        elif meaning == "case":
            sentence[-1].cases.add(folded[at:end])
        elif meaning not in ("pause", "colon", "and"):
            sentence[-1].meanings.add(meaning)


def _tokens(
    text: str, fields: Collection[str], cases: Collection[str]
) -> Iterator[tuple[str, Atom | None, int, int]]:
    position, naming = 0, None
    while token := _TOKEN.search(text, position):
        kind, said, atom = str(token.lastgroup), token[0], None
        position = token.end()
        if (pair := _FIELD.match(text, token.start())) and (atom := _field(pair, fields)):
            position = pair.end()
        elif kind == "length":
            atom = Atom(kind, token[kind], tuple(token["sized"].split(".")))
        elif naming and kind in ("word", "quote"):  # "słowo failed", "krok decide"
            atom = Atom(naming, said)
        elif kind in ("quote", "id", "count", "steps"):
            atom = Atom(kind, said)
        elif said in TERMS:
            atom = Atom("term", said)
        elif said in STEPS and _meaning(said) == "?":
            atom = Atom("step", said)
        elif said in _COUNTS:
            atom = Atom("count", _COUNTS[said])
        elif kind == "word":
            kind = "case" if said in cases and "_" in said else _meaning(said)
            atom = Atom("term", kind) if kind in TERMS else None
        naming = kind if not atom and kind in ("word", "step") else None
        yield "?" if kind == "other" else "atom" if atom else kind, atom, token.start(), position


def _meaning(word: str) -> str:
    forms = (word, *(f"{word[:end]}*" for end in range(min(len(word), 12), 3, -1)))
    return next((_MEANINGS[form] for form in forms if form in _MEANINGS), "?")


def _field(pair: re.Match[str], fields: Collection[str]) -> Atom | None:
    """Without an equals sign, two words make a field only if one is a field's name and the other no prose."""
    keys, value = [_ALIASES.get(key, key) for key in re.findall(r"\w+", pair["path"])], pair["value"]
    # A quotation that only starts with a name.
    if pair["path"][0] in "\"'" and pair["path"][-1] not in "\"']":
        return None
    path = tuple(keys[1:] if keys[1:] and keys[0] in ("r", "wynik", "result") else keys)
    is_code = (
        value in TERMS
        or value in LITERALS
        or value in EMPTY
        or value[0] in "[{"
        or re.fullmatch(NUMBER, value)
    )
    is_marked = ":" in pair[0] and (len(path) > 1 or value[0] in "\"'")
    if pair["sign"] or (path[-1] in fields and (is_code or is_marked)):
        return Atom("field", value, path, pair["sign"] == "!=")
    return None
