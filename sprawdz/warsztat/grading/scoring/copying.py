"""Observations and conclusions that students share. It points at pairs; whether it is copying, a person decides."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, pairwise

from docassist.polish.letters import words
from docassist.shapes import STATUSES
from warsztat.runs.texts import Fields

_OWN_WORDS_FIELDS = ("obserwacja", "wniosek")  # good evidence is the same for everyone
_SIMILAR = 0.6
_SUSPICIOUS = 17
# A short sentence about the same result can coincide, or come from the handbook, so it weighs little.
_SHORT = 9
_WEIGHTS = ((20, _SUSPICIOUS), (_SHORT, 6), (4, 1))
_MOST_COMPARED = 25  # for one phrase or one text, which keeps a large class linear


@dataclass(eq=False)
class _Cluster:
    phrases: set[str]
    weight: int
    students: list[str] = field(default_factory=list)


def find_copies(reviews: Mapping[str, Mapping[str, Fields]]) -> dict[str, dict[str, int]]:
    """For each student's key: the others with whom they share text, and in how many fields."""
    texts = [(student, *text) for student, cases in reviews.items() for text in _texts(cases)]
    popularity = Counter(phrase for _, phrases, _ in texts for phrase in phrases)
    index: dict[str, list[_Cluster]] = defaultdict(list)
    clusters_of: dict[str, list[_Cluster]] = defaultdict(list)
    for student, phrases, weight in texts:
        cluster = _cluster(phrases, weight, index, popularity)
        if student not in cluster.students[-1:]:
            cluster.students.append(student)
            clusters_of[student].append(cluster)

    copies: dict[str, dict[str, int]] = defaultdict(dict)
    for student, clusters in clusters_of.items():
        weights: Counter[str] = Counter()
        counts: Counter[str] = Counter()
        for cluster in clusters:
            for other in cluster.students[:_MOST_COMPARED]:
                weights[other] += cluster.weight
                counts[other] += 1
        for other, weight in weights.items():
            if other != student and weight >= _SUSPICIOUS:
                copies[student][other] = copies[other][student] = counts[other]
    return copies


def _own_words(text: str) -> tuple[str, ...]:
    """Without case ids, statuses and other names that everyone takes from the same results."""
    return tuple(word for word in words(text)[:300] if "_" not in word and word not in STATUSES)


def _texts(cases: Mapping[str, Fields]) -> Iterator[tuple[set[str], int]]:
    """Each as its pairs of words, with its weight."""
    stock_phrases = set()
    for case_id, review in cases.items():
        for name in _OWN_WORDS_FIELDS:
            said = _own_words(review.get(name, ""))
            weight = next((weight for length, weight in _WEIGHTS if len(said) >= length), 0)
            if weight and said not in stock_phrases:  # "działa poprawnie" eleven times is one coincidence
                yield {f"{case_id} {first} {second}" for first, second in pairwise(said)}, weight
            if len(said) < _SHORT:
                stock_phrases.add(said)


def _cluster(
    phrases: set[str], weight: int, index: dict[str, list[_Cluster]], popularity: Counter[str]
) -> _Cluster:
    # Two similar texts must share two of their rarest phrases, so only those are looked up.
    rarest = sorted(phrases, key=lambda phrase: (popularity[phrase], phrase))[
        : int((1 - _SIMILAR) * len(phrases)) + 2
    ]
    shared = [phrase for phrase in rarest if popularity[phrase] > 1]
    for cluster, hits in Counter(chain.from_iterable(index[phrase] for phrase in shared)).items():
        if hits >= min(2, len(phrases)) and len(phrases & cluster.phrases) >= _SIMILAR * max(
            len(phrases), len(cluster.phrases)
        ):
            return cluster
    cluster = _Cluster(phrases, weight)
    for phrase in shared:
        if len(index[phrase]) < _MOST_COMPARED:
            index[phrase].append(cluster)
    return cluster
