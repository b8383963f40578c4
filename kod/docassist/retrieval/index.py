"""BM25 over the features of terms, scaled so that a threshold means the same for every question."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import chain, count, zip_longest

import numpy as np
from numpy.typing import NDArray

from docassist.files import digest
from docassist.polish.stems import question_terms, search_terms, term_features

# BM25's usual constants: how soon repeating a word stops helping, and how much a text's length counts.
K1 = 1.2
B = 0.75
ONE_RARE_WORD = 0.29  # the least score for earning as many points as the rarest word can give
SAME_HEADING = 0.5  # a heading that has just the question's words makes up this share of the missing score


@dataclass(frozen=True, eq=False)
class Index:
    """An inverted index in flat arrays.

    `features` is sorted. Feature `f` occurs in the texts `rows[starts[f]:starts[f + 1]]`, and the same
    slice of `strengths` says how strongly, between 0 and 1.
    """

    size: int
    features: NDArray[np.str_]
    starts: NDArray[np.int64]
    rows: NDArray[np.int32]
    strengths: NDArray[np.float32]

    def scores(self, question: str) -> NDArray[np.float64]:
        """For each text, the share of the question's points that it earns, but no less than they are worth alone.

        A word that no text has still counts towards the whole, so an off-topic question scores low. The floor
        is for a chatty question, of which even the right text earns only a small share.
        """
        earned = np.zeros(self.size)
        possible = 0.0
        terms = sorted(set(question_terms(question)))
        for term in terms:
            features = term_features(term)
            for feature in features:
                found = self._occurrences(feature)
                # A word's features share one vote, or long words would outvote short ones.
                points = self._rarity(found.stop - found.start) / len(features)
                earned[self.rows[found]] += points * self.strengths[found]
                possible += points
        floor = ONE_RARE_WORD * np.sqrt(earned / self._rarity(0))
        scores = np.maximum(earned / possible, floor) if possible else earned
        # "Czym jest Bursztyn?" has one word, which half of the texts share, but only one has it as its heading.
        headed = self.rows[self._occurrences(_heading_feature(terms))]
        scores[headed] += (1 - scores[headed]) * SAME_HEADING
        return scores

    def _occurrences(self, feature: str) -> slice:
        first = np.searchsorted(self.features, feature, side="left")
        last = np.searchsorted(self.features, feature, side="right")
        return slice(int(self.starts[first]), int(self.starts[last]))

    def _rarity(self, texts_with_feature: int) -> float:
        """BM25's inverse document frequency."""
        return float(np.log((self.size + 1) / (texts_with_feature + 0.5)))


def _heading_feature(terms: Iterable[str]) -> str:
    """A digest, since every feature is stored at the width of the longest."""
    return "#" + digest(" ".join(sorted(set(terms))))


def build_index(texts: Iterable[str], headings: Iterable[str] = ()) -> Index:
    numbers: defaultdict[str, int] = defaultdict(count().__next__)

    @cache
    def feature_numbers(term: str) -> list[int]:
        return [numbers[feature] for feature in term_features(term)]

    # One entry for each pair of a text and a feature that it has. Arrays take far less memory than counters.
    numbered, counted = array("i"), array("f")
    distinct: list[int] = []
    totals: list[int] = []
    for text, heading in zip_longest(texts, headings, fillvalue=""):
        bag = Counter(chain.from_iterable(map(feature_numbers, search_terms(text))))
        totals.append(bag.total())
        if terms := question_terms(heading):
            bag[numbers[_heading_feature(terms)]] = 1
        numbered.extend(bag)
        counted.extend(bag.values())
        distinct.append(len(bag))
    rows = np.repeat(np.arange(len(totals), dtype=np.int32), distinct)
    repeats = np.asarray(counted)

    relative_lengths = np.array(totals) * len(totals) / max(sum(totals), 1)
    damping = K1 * (1 - B + B * relative_lengths)
    strengths = (repeats / (repeats + damping[rows])).astype(np.float32)

    # Group the entries by feature, in alphabetical order, so that a binary search finds them.
    features, places = np.unique(np.array(list(numbers), dtype=np.str_), return_inverse=True)
    columns = places.astype(np.int32)[np.asarray(numbered)]
    order = np.argsort(columns, kind="stable")
    starts = np.searchsorted(columns[order], np.arange(len(features) + 1)).astype(np.int64)
    return Index(len(totals), features, starts, rows[order], strengths[order])
