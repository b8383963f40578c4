"""A word as the rules see it: the keys by which it matches others, and its possible roles."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache

from docassist.polish.letters import fold
from docassist.polish.morphology import Reading, guessed_readings, readings
from docassist.polish.roots import bare_roots, root, stems
from docassist.polish.vocabulary import SCAFFOLDING_ADJECTIVES, SCAFFOLDING_VERBS, SYNONYMS

FINITE = frozenset({"fin", "praet", "impt", "imps", "bedzie", "pred", "winien"})
VERBS = FINITE | {"inf", "pcon", "pant"}
PARTICIPLES = frozenset({"ppas", "pact"})
NOUNS = frozenset({"subst", "ger"})
_FUNCTION_PARTS = frozenset({"prep", "conj", "comp", "part", "num", "ppron12", "ppron3", "siebie"})
_PRONOUNS = frozenset("co kto to coś ktoś nic nikt wszystko jak gdzie kiedy tam tu wtedy potem tak".split())


@dataclass(frozen=True)
class Stock:
    """The roots of one word or of many; a word is looked up in either the same way."""

    roots: frozenset[str]
    bare_roots: frozenset[str]  # without a prefix
    stems: frozenset[str]


@dataclass(frozen=True)
class Word(Stock):
    lemmas: frozenset[str]
    parts: frozenset[str]
    synonyms: frozenset[str]
    is_function: bool
    is_scaffolding: bool
    has_nie: bool  # "nieobsługiwany", "niedostępny"

    @property
    def is_content(self) -> bool:
        return not (self.is_function or self.is_scaffolding)

    def is_form_of(self, other: Stock) -> bool:
        # Bare never meets bare: "włączyć" is not "wyłączyć".
        return bool(
            self.roots & other.roots or self.roots & other.bare_roots or self.bare_roots & other.roots
        )

    def matches(self, other: Stock) -> bool:
        return self.is_form_of(other) or bool(self.stems & other.stems or self.synonyms & other.roots)


def stock_of(items: Iterable[Stock]) -> Stock:
    stocks = list(items)
    return Stock(
        frozenset().union(*(stock.roots for stock in stocks)),
        frozenset().union(*(stock.bare_roots for stock in stocks)),
        frozenset().union(*(stock.stems for stock in stocks)),
    )


@lru_cache(maxsize=50_000)
def describe(text: str, may_lack_marks: bool = True) -> Word:
    """Describe a lower-case word."""
    found = readings(text) or (guessed_readings(text) if may_lack_marks else ())
    lemmas = frozenset(reading.lemma for reading in found) or frozenset({text})
    parts = frozenset(reading.part for reading in found)
    positive = {lemma[3:] for lemma in lemmas if _is_denied_quality(lemma, found)}
    roots = frozenset({fold(text), *map(root, lemmas | positive)})
    return Word(
        lemmas=lemmas,
        parts=parts,
        roots=roots,
        bare_roots=frozenset().union(*map(bare_roots, lemmas)),
        stems=frozenset().union(*map(stems, lemmas)),
        synonyms=frozenset().union(*(_synonyms().get(key, ()) for key in roots)),
        is_function=bool(parts & _FUNCTION_PARTS or lemmas & _PRONOUNS),
        is_scaffolding=any(
            lemma in SCAFFOLDING_VERBS or lemma in SCAFFOLDING_ADJECTIVES for lemma in lemmas | positive
        ),
        has_nie=bool(positive) or any("neg" in reading.tags for reading in found),
    )


def _is_denied_quality(lemma: str, found: tuple[Reading, ...]) -> bool:
    """True of "niedostępny", since "dostępny" is a word, but not of "niebieski"."""
    qualities = {"adj", "adv"}
    return (
        lemma.startswith("nie")
        and lemma not in SCAFFOLDING_ADJECTIVES
        and any(reading.part in qualities for reading in found)
        and any(reading.part in qualities and reading.lemma == lemma[3:] for reading in readings(lemma[3:]))
    )


@cache
def _synonyms() -> dict[str, set[str]]:
    synonyms: dict[str, set[str]] = {}
    for group in SYNONYMS:
        for lemma in group:
            synonyms.setdefault(root(lemma), set()).update(map(root, group))
    return synonyms
