"""Typed evidence as clauses. The vocabulary is closed: one word from outside it, and a clause is not read."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from docassist.polish.letters import composed, fold
from docassist.shapes import DECISION_STATUSES, REASONS, STATUSES, STEPS, TOOL_STATUSES
from docassist.tools import TOOLS
from warsztat.evidence.facts import Field, Path

TERMS = {*STATUSES, *REASONS, *DECISION_STATUSES, *TOOL_STATUSES, *TOOLS}
TERMS |= {"application_policy", "application_state", "fixed_flow_r3", "resolved", "valid", "invalid"}
LITERALS = {"none": None, "null": None, "true": True, "false": False, "prawda": True, "falsz": False}
EMPTY = ("pusty", "pusta", "puste")
ID = r"doc-[a-z]+(?:-\d+)?"
NUMBER = r"-?\d{1,12}(?:[.,]\d{1,12})?"

# A word's meanings, and the words that have them. They are folded, and a star stands for any ending.
_VOCABULARY = {
    "filler": """w we na do od sie to jest sa byl byla bylo byly ma maja mamy zosta* widac pole pola polu wartosc* wyniku
        tura tury turze zakonczyl* skonczyl* status* zawiera* znajduj* znalazl* wystepuj* pada lista liscie liste
        wsrod tez takze rowniez juz wcale ogole tu tutaj ten ta tej tym brzmi doslownie chunk* diagnostics flaga
        dostal* dostaj* liczy wprost poszl* faktycznie rzeczywiscie pochodz* odpowiada mial* m.in. teraz wlasnie
        jeszcze nadal""",
    # Only a quotation, an id or a value beside one of these says which one is meant.
    "thing": "wynik* cytat slow slowami tekst* tresc* komunikat* polecenie komend* akcj* powod* wiadomosc wejscie prosba nowego",
    "says": """mowi podaje pisze tlumaczy informuje cytuj* zacytowan* powoluje odsyla odpisal* wypisal* napisal*
        wymienia pokazuj*""",
    "assistant": "asystent",
    "user": "uzytkownik",
    "happened": """uruchom* uruchami* wywol* wykonan* wykonal* uzyt* uzyl* korzystal* ruszyl* odbyl* pobran* trafil*
        wolan*""",
    "happened+returned": "wrocil* zwroc*",
    "not": "nie zaden zadn*",
    "lack": "brak brakuje zabraklo zero",
    "empty": "pust*",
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
    "model": "model modelu",
    "model+selector": "selektor* selector*",  # one of the model's two jobs
    "sources": "sources zrod* fragment*",
    "answer": "answer odpowiedz odpowiedzi*",
    "documents": "dokumentacj*",
    "tool": "tool narzedzi*",
    "rag": "rag wyszukiwa* przeszuk* szukani* retrieval*",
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
_PARTS = set("sources tool rag decision history refusal model".split())  # a turn may lack these
_PLACES = _PARTS - {"model"} | {"answer", "documents", "validation", "trace"}
_COUNTS = {"jeden": "1", "jedno": "1", "dwa": "2", "trzy": "3", "cztery": "4", "piec": "5"}
_ALIASES = {"powod": "reason", "akcja": "action", "numer": "turn_number"}
_ALIASES |= dict.fromkeys(("prog", "progu", "progiem", "threshold"), "similarity_threshold")
_ALIASES |= dict.fromkeys(("podobienstwo", "podobienstwem"), "score")
_SIGNS = {"==": "=", "ponizej": "<", "powyzej": ">"}
_MOST_BRACES = 8
_CONDITIONAL = re.compile(r"l[aoiy]?by(?:m|s|smy|scie)?$")

# Every repetition is possessive or bounded, so the time is linear in the text.
_QUOTED = r"""„(?:[^„”"“]|„[^„”]*+”)*+[”"“]|["“][^"“”]*+["”]|«[^«»]*+»|'[^']*+'"""
_TOKEN = re.compile(
    r"len\((?P<sized>[\w.]++)\) *+==? *+(?P<length>\d{1,12})\b|(?P<steps>[a-z_]++(?: *+(?:-?>|→) *+[a-z_]++)++)|"
    rf"(?<!\w )na (?P<asked>{_QUOTED})|"  # "Na „…” asystent odpisał „…”"
    rf"(?P<quote>{_QUOTED}|(?<!\w)`\w[^`=:\s]*+ [^`=:\n]*+`)|(?P<id>\[{ID}\]|{ID}\b)|(?P<count>{NUMBER}\b)"
    r"|tur(?:a|ze|y) (?P<turn>\d{1,3})\b|(?P<word>m\.in\.|\w++)|(?P<stop>[;|\n!]|\.(?!\S))|(?P<colon>:\s*+)"
    r"|(?P<arrow>→|[-=]>)|(?P<pause>[,(){}\[\]/–—+]|(?<!\S)-(?!\S))|(?P<other>(?!\.\w)[^\s`*])"
)
_FIELD = re.compile(
    r"""(?P<path>["']?\w++(?:["']?\]?(?:\.|\[["']?)\w++){0,8}+["']?\]?)[`*]*+"""
    r"(?: *+(?P<sign>[=<>]=?|!=|ponizej|powyzej) *+| *+: *+"
    r"| (?:is|to|jest|wynosi|ma wartosc|rown[yae]m?|ustawion[yaeo]m? na) | )[`*]*+"
    rf"(?P<value>{_QUOTED}|\[[^\[\]]*+\]|\{{\}}?|{NUMBER}(?!\w)|\w[\w-]*+(?:\.\w++){{0,8}}+)"
)


@dataclass(frozen=True)
class Atom:
    kind: str  # field, length, term, id, quote, asked, word, step, steps, count or case
    text: str  # folded; for a field, its value
    path: Path = ()
    sign: str = "="  # how a field compares with its value

    @property
    def is_fraction(self) -> bool:
        return self.kind == "count" and not self.text.isdecimal()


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
        if self.meanings >= {"assistant", "says"} and self.atoms:
            places |= {"answer"}
        if "model" in self.meanings and not places and any(atom.kind == "term" for atom in self.atoms):
            return {"decision"}
        if not (places or self.atoms):
            return self.meanings & {"model"}
        if places == {"rag", "documents"}:  # "dokumentacji nie przeszukano"
            return {"rag"}
        return {"decision"} if self.atoms and places == {"decision", "tool"} else places

    @property
    def rank(self) -> int | None:
        """The position among the sources that it names."""
        return next((int(meaning) for meaning in self.meanings if meaning.isdigit()), None)

    @property
    def is_read(self) -> bool:
        unknown = {"?", "empty"} if self.atoms else {"?", "thing", "says", "user"}
        if not any(atom.kind == "count" for atom in self.atoms):  # "tylko" can be checked only before one
            unknown.add("only")
        if self.meanings >= {"user", "says"}:
            return False
        return not self.meanings & unknown and len(self.places) <= 1 and len(self.cases) <= 1

    @property
    def claims_a_part(self) -> bool:
        """Whether it says that a part of the turn did or did not take place."""
        return bool(self.negated or self.rank is not None or self.meanings & {"happened", "refusal"})

    @property
    def implied_parts(self) -> list[str]:
        """What must have taken place if its words are true, whatever the value or quotation beside them."""
        names_sources = "sources" in self.meanings or any(atom.kind == "id" for atom in self.atoms)
        if "model" in self.meanings and names_sources and not self.negated:
            return ["rag"]  # sources that are only shown again never reach the model
        if self.negated or not self.atoms or any(atom.kind == "count" for atom in self.atoms):
            return []
        used = {"rag"} if self.meanings >= {"documents", "happened"} else set()
        return sorted(self.meanings & _PARTS | used)

    @property
    def is_whole(self) -> bool:
        """Whether a colon after it starts a new clause, unlike in "w sources brak: DOC-A"."""
        return bool(self.atoms) or "refusal" in self.meanings

    @property
    def negated(self) -> bool:
        return bool(self.meanings & {"not", "and not"}) != bool(self.meanings & {"lack", "empty"})


def read_sentences(
    text: str, fields: Mapping[str, list[Field]], cases: Collection[str]
) -> Iterator[list[Clause]]:
    """`fields` are the result's, by name, and `cases` the run's case ids, folded."""
    text = composed(text)
    # Letter for letter, so that a span of one is a span of the other.
    folded = text.translate({ord(sign): new for sign in set(text) if len(new := fold(sign)) == 1})
    sentence, start = [Clause()], 0
    for meaning, atom, at, end in _tokens(f"{folded}\n;", fields, cases):
        clause = sentence[-1]
        is_break = meaning in ("stop", "pause") or (meaning == "colon" and clause.is_whole)
        # In "narzędzie skończyło z tool_completed", the preposition only completes the clause.
        completes = meaning == "and if" and not (clause.atoms or (clause.places and clause.claims_a_part))
        if is_break or (meaning.startswith("and") and not completes):
            clause.typed = text[start:at].strip()
            start = end if is_break or meaning == "and" else at
            sentence.append(clause := Clause(opening=f"{text[at:start]} "))
        if meaning == "stop":
            yield [clause for clause in sentence if clause.typed]
            sentence = [Clause()]
        elif atom and atom.kind == "case":
            clause.cases.add(atom.text)
        elif atom:
            clause.atoms.append(atom)
        elif meaning not in ("pause", "colon", "and"):
            clause.meanings.update(meaning.split("+"))


def _tokens(
    text: str, fields: Mapping[str, list[Field]], cases: Collection[str]
) -> Iterator[tuple[str, Atom | None, int, int]]:
    position, naming, in_trace, document = 0, None, False, ""
    braces: list[Path] = [()]  # the dictionaries that are open: "tool: {status: …"
    while token := _TOKEN.search(text, position):
        kind, said, atom = str(token.lastgroup), token[0], None
        position = token.end()
        if (pair := _FIELD.match(text, token.start())) and (atom := _field(pair, fields, braces[-1])):
            # In "a = b = c", the value starts the next pair.
            is_chain = pair["sign"] and text[pair.end() : pair.end() + 2].lstrip().startswith("=")
            position = pair.start("value") if is_chain else pair.end()
            if atom.text == "{" and len(braces) < _MOST_BRACES:
                braces.append(atom.path)
                kind, atom = "pause", None
        elif kind == "asked":  # a clause of its own, so that what follows is checked too
            yield "atom", Atom(kind, token[kind]), token.start(), position
            yield "pause", None, position, position
            continue
        elif kind == "length":
            atom = Atom(kind, token[kind], tuple(token["sized"].split(".")))
        elif naming and kind in ("word", "quote"):  # "słowo failed", "krok decide"
            atom = Atom(naming, said)
        elif document and re.fullmatch(r"-?0\d\d", said):  # "DOC-A-005, 002 i 001"
            atom = Atom("id", f"{document}-{said[-3:]}")
        elif kind in ("quote", "id", "count", "steps"):
            atom = Atom(kind, said.strip("[]"))
        elif (case := f"tura_{token[kind]}" if kind == "turn" else said) in cases and "_" in case:
            atom = Atom("case", case)
        elif said in TERMS:
            atom = Atom("term", said)
        elif said in STEPS and (in_trace or _meaning(said) == "?"):
            atom = Atom("step", said)
        elif said in _COUNTS:
            atom = Atom("count", _COUNTS[said])
        elif kind == "arrow":  # "top_k=6 -> …" may be a supposition too
            kind = "and if"
        elif kind == "word":
            kind = _meaning(said)
            if kind.isdigit() and text.startswith(" tur", position):  # a turn's position, not a source's
                kind = "?"
            atom = Atom("term", kind) if kind in TERMS else None
        if said == "}" or kind == "stop":
            braces = braces[: -1 if said == "}" else 1] or [()]
        if kind in ("id", "stop"):
            document = said.strip("[]").rstrip("-0123456789") if kind == "id" else ""
        naming = kind if not atom and kind in ("word", "step") else None
        in_trace = kind == "trace" or (in_trace and kind not in ("stop", "pause", "and"))
        yield "atom" if atom else "?" if kind in ("other", "turn") else kind, atom, token.start(), position


def _meaning(word: str) -> str:
    if _CONDITIONAL.search(word):  # "zostałby" asserts nothing of this result
        return "?"
    forms = (word, *(f"{word[:end]}*" for end in range(min(len(word), 12), 3, -1)))
    return next((_MEANINGS[form] for form in forms if form in _MEANINGS), "?")


def _field(pair: re.Match[str], fields: Mapping[str, list[Field]], within: Path) -> Atom | None:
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
    # "answer: „…”" quotes from a place, which can also be contradicted.
    quotes = "\"'" if path[-1] in _PLACES else "\"'„“«"
    is_marked = ":" in pair[0] and (len(path) > 1 or value[0] in quotes)
    is_held = any(isinstance(held, str) and held.lower() == value for _, held in fields.get(path[-1], []))
    sign = _SIGNS.get(pair["sign"], pair["sign"] or "=")
    if sign[0] in "<>" and not (path[-1] in fields and re.fullmatch(NUMBER, value)):
        return None  # it may be an arrow
    if pair["sign"] or (path[-1] in fields and (is_code or is_marked or is_held)):
        return Atom("field", value, (*within, *path), sign)
    return None
