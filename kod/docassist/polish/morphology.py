"""What the Morfeusz dictionary knows about a word: its lemmas and parts of speech."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import combinations, islice, product
from typing import Any

from docassist import host
from docassist.errors import DocAssistError

_LOCK = threading.Lock()  # one analyser serves all threads, and it keeps state between calls
_UNUSUAL = ("daw.", "przest.", "rzad.", "gwar.", "arch.", "indyw.", "reg.")
_MARKED = {"a": "ą", "c": "ć", "e": "ę", "l": "ł", "n": "ń", "o": "ó", "s": "ś", "z": "żź"}
_MAX_SPELLINGS = 200
_MAX_WORD_LENGTH = 30


@dataclass(frozen=True)
class Reading:
    lemma: str
    part: str  # of speech, as Morfeusz names it: subst, adj, fin, inf…
    tags: frozenset[str]


def guessed_readings(word: str) -> tuple[Reading, ...]:
    """The readings of a word that was typed without diacritics: those of "usunąć" for "usunac"."""
    spellings = (
        islice(_spellings(word), _MAX_SPELLINGS) if word.isascii() and len(word) <= _MAX_WORD_LENGTH else ()
    )
    return next(filter(None, map(readings, spellings)), ())


def require_dictionary(*, whole: bool = False) -> None:
    """Fail now, with the cause, if the dictionary is missing. An excerpt will do, unless it must be `whole`."""
    with _LOCK:
        host.current.dictionary(whole=whole) or _analyser()


@cache
def _analyser() -> Any:
    try:
        import morfeusz2
    except ImportError as error:
        raise DocAssistError(
            "Reguły walidatora potrzebują słownika morfeusz2, a nie udało się go wczytać. Ten pakiet nie ma "
            "wersji dla Linuksa ani Windowsa na procesorach Arm: tam wyłącz walidację albo użyj innego "
            "komputera. Na pozostałych systemach zainstaluj go poleceniem: python -m pip install morfeusz2"
        ) from error
    return morfeusz2.Morfeusz(generate=False)


@lru_cache(maxsize=50_000)
def readings(word: str) -> tuple[Reading, ...]:
    """The ways to read a lower-case word. Rare ones count only if there is no other."""
    if len(word) > _MAX_WORD_LENGTH:
        return ()
    with _LOCK:
        analyses = (host.current.dictionary() or _analyser()).analyse(word)
    usual: list[Reading] = []
    unusual: list[Reading] = []
    # Only the first segment matters: "zrobiłbyś" is zrobił + by + ś.
    for start, _, (_, lemma, tag, _, labels) in analyses:
        part, *tags = tag.replace(".", ":").split(":")
        if start == 0 and part not in ("ign", "brev", "romandig"):
            rare = lemma[0].isupper() or any(mark in label for label in labels for mark in _UNUSUAL)
            (unusual if rare else usual).append(Reading(lemma.split(":")[0].lower(), part, frozenset(tags)))
    return tuple(usual or unusual)


def _spellings(word: str) -> Iterator[str]:
    """The word with one diacritic added, then with two, and so on."""
    # Before a vowel, softness is spelled with "i", never as ć, ń or ś.
    places = [
        i
        for i, letter in enumerate(word)
        if letter in _MARKED and not (letter in "aceons" and word[i + 1 : i + 2] in tuple("aeiouy"))
    ]
    for count in range(1, 5):
        for chosen in combinations(reversed(places), count):
            yield from map("".join, product(*(_MARKED[c] if i in chosen else c for i, c in enumerate(word))))
