"""Which of a student's texts say nothing. Whether the rest are right, only a person can tell."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from itertools import combinations

from docassist.polish.letters import fold, words
from docassist.polish.stems import STOP_WORDS

Place = tuple[str, str]  # a case or the report, and a field

TOO_GENERAL, REPEATED, OFF_TOPIC, COPIED = (
    "zbyt ogólnikowe",
    "powtórzone",
    "nie na temat",
    "przepisane",
)

_LEAST_WORDS = 3  # or two, if neither is generic: "Zawiodło wyszukiwanie."
_MOST_REPEATS = 3  # a few cases really do end alike
_COPIED_WORDS = 6
_ALIKE = 0.7
_STEM_LENGTH = 5
_LONGEST = 2000  # characters compared


@lru_cache(maxsize=4096)
def stems(text: str) -> frozenset[str]:
    """Crude, but enough to compare two short texts. A name such as below_threshold stays whole."""
    said = (word for word in words(text[:_LONGEST]) if word not in STOP_WORDS and not word.isdigit())
    return frozenset(word if "_" in word else word[:_STEM_LENGTH] for word in said)


def are_alike(one: frozenset[str], other: frozenset[str], share: float = _ALIKE) -> bool:
    common = len(one & other)
    return common >= share * (len(one) + len(other) - common)


def _is_copy(text: str, original: str) -> bool:
    typed = _spelled(text)
    is_part = typed in _spelled(original) and len(typed.split()) >= _COPIED_WORDS
    return is_part or are_alike(stems(text), stems(original), 0.9)


@lru_cache(maxsize=256)
def _spelled(text: str) -> str:
    return " ".join(words(text[:_LONGEST]))


# What can be said of any turn without looking at it.
_GENERIC = stems(
    """asystent odpowiedź odpowiedzi pytanie pyta wynik tura turze tury przypadek kod model działa dobrze dobra dobry dobre
    poprawnie prawidłowo zgodnie oczekiwane powinno powinna wszystko porządku użytkownik status answered wiem widać test
    został mamy sam sama samo dał dała program system aplikacja naprawdę tu tutaj więc"""
)
# What any account of a turn may turn on.
_PARTS = stems(
    """walidacja walidator polityka reguła filtr resolver historia kontekst selektor decyzja narzędzie akcja argument próg progu
    wyszukiwanie retrieval fragment chunk źródło sources generator odmowa odmówił odrzucona dokumentacja prompt koordynator
    halucynacja zmyśla doprecyzowanie dopytać"""
)


def empty_texts(
    texts: Mapping[Place, str], topics: Mapping[str, str], given: Mapping[Place, list[str]]
) -> tuple[dict[Place, str], list[Place]]:
    """Why each such text earns nothing, and the texts with no word of their case, which a person should read.

    `topics` has the words that belong to each case, and `given` the texts that copying into a field would not make one's own.
    """
    case_ids = re.compile("|".join(rf"\b{re.escape(fold(name))}\b" for name in topics) or "$^")
    said = {place: stems(case_ids.sub(" ", fold(text[:_LONGEST]))) for place, text in texts.items()}
    counts = Counter(said.values())
    repeats = counts.copy()
    for one, other in combinations(counts, 2):
        if not one.isdisjoint(other) and are_alike(one, other):
            repeats.update({one: counts[other], other: counts[one]})
    faults = {}
    for place, own in said.items():
        is_short = len(set(words(texts[place][:_LONGEST]))) < _LEAST_WORDS
        if len(own - _GENERIC) < (2 if is_short else 1):
            faults[place] = TOO_GENERAL
        elif repeats[own] > _MOST_REPEATS:
            faults[place] = REPEATED
        elif any(_is_copy(texts[place], original) for original in given.get(place, [])):
            faults[place] = COPIED
        elif place[1] == "wniosek" and own == said.get((place[0], "obserwacja")):
            faults[place] = REPEATED
    # A few sentences used in turn stay under that limit, but fill a field in most cases.
    for name in {name for _, name in said}:
        again = [place for place, own in said.items() if place[1] == name and repeats[own] > 1]
        if len(again) > max(_MOST_REPEATS, len(topics) // 2):
            faults = dict.fromkeys(again, REPEATED) | faults
    off_topic = [
        place
        for place, own in said.items()
        if place not in faults and not (own - _GENERIC) & (stems(topics[place[0]]) | _PARTS)
    ]
    # Somebody who mostly writes to the point may just have used other words here.
    if 2 * (len(off_topic) + len(faults)) > len(texts):
        faults |= dict.fromkeys(off_topic, OFF_TOPIC)
    return faults, off_topic
