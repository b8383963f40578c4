"""A second look at the best hits of a search."""

from dataclasses import dataclass, field, fields

import numpy as np
from numpy.typing import NDArray

from docassist.retrieval.library import Library
from docassist.retrieval.model import Chunk, Hit
from docassist.semantic.reranker import Reranker, open_reranker
from docassist.semantic.statements import statements_of

CANDIDATES = 8  # reading a passage with the question is slow, and the right one is seldom lower
SECOND_LOOK_SHARE = 0.5
# A hit with less of the best one's score is hardly ever right, and a model would have to read it.
RIVAL_SHARE = 2 / 3


@dataclass(frozen=True, eq=False, kw_only=True)
class RerankedLibrary(Library):
    """A chunk that is not among the candidates earns nothing more, so it stays below them."""

    first: Library = field(repr=False)
    reranker: Reranker = field(repr=False)

    def scores(self, question: str) -> NDArray[np.float64]:
        scores = (1 - SECOND_LOOK_SHARE) * self.first.scores(question)
        rows = [row for row in np.argsort(-scores, kind="stable")[:CANDIDATES] if scores[row] > 0]
        passages = [self._as_prose(self.chunks[row]) for row in rows]
        scores[rows] += SECOND_LOOK_SHARE * self.reranker.relevance(question, passages)
        return scores

    def search(self, question: str, top_k: int) -> list[Hit]:
        hits = super().search(question, top_k)
        return [hit for hit in hits if hit.score >= RIVAL_SHARE * hits[0].score]

    def _as_prose(self, chunk: Chunk) -> str:
        title = self.documents[chunk.document_id].title
        return ". ".join(filter(None, [title, chunk.heading, " ".join(statements_of(chunk.text))]))


def reranked(first: Library, model: str) -> RerankedLibrary:
    same = {each.name: getattr(first, each.name) for each in fields(Library)}
    same["version"] += f"+reranked-1:{model}"
    return RerankedLibrary(**same, first=first, reranker=open_reranker(model))
