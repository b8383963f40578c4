"""A search engine put together from a student's R8 functions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from types import ModuleType

from docassist.files import digest
from docassist.polish.stems import question_terms, search_terms
from docassist.retrieval.model import Chunk, Document, Hit, Skipped
from warsztat.course.material import manual
from warsztat.labs.vectors import embed

# Each way of ranking, and the student's functions that it calls.
METHODS = {
    "wspólne słowa": (),
    "bm25": ("bm25_scores",),
    "cosinus": ("cosine_ranking",),
    "fuzja": ("bm25_scores", "cosine_ranking", "fuse_rankings"),
}


@dataclass
class Search:
    code: ModuleType
    method: str
    texts: list[str]

    @cached_property
    def _terms(self) -> list[list[str]]:
        return list(map(search_terms, self.texts))

    @cached_property
    def _vectors(self) -> list[list[float]]:
        return embed(self.texts)

    def best(self, question: str, k: int | None = None) -> list[tuple[int, float]]:
        return list(self._scored(question, self.method).items())[:k]

    def _scored(self, question: str, method: str) -> dict[int, float]:
        """Scores by the text's number, best first. A fusion keeps the cosines, since its own points mean nothing."""
        if method == "fuzja":
            by_words, by_meaning = self._scored(question, "bm25"), self._scored(question, "cosinus")
            return {int(row): by_meaning[row] for row in self.code.fuse_rankings([*by_words], [*by_meaning])}
        if method == "cosinus":
            pairs = self.code.cosine_ranking(embed([question])[0], self._vectors)
            return {int(row): float(cosine) for row, cosine in pairs}
        if method == "bm25":
            scores = list(self.code.bm25_scores(question_terms(question), self._terms))
        else:
            scores = [len(set(question.lower().split()) & set(text.lower().split())) for text in self.texts]
        ranked = sorted(enumerate(map(float, scores)), key=lambda pair: -pair[1])
        return {row: score for row, score in ranked if score > 0}


def sections() -> dict[str, str]:
    """DocAssist's own chunks, by id, as they are searched."""
    return {name: f"{chunk['heading']}\n{chunk['text']}" for name, chunk in manual().items()}


@dataclass
class OwnRetriever:
    """The same search as a `Retriever`, which the assistant takes in place of its own."""

    code: ModuleType
    method: str
    documents: Mapping[str, Document]
    chunks: Sequence[Chunk] = field(default_factory=lambda: [Chunk(**row) for row in manual().values()])
    skipped: Sequence[Skipped] = ()
    fingerprint: str = field(default_factory=lambda: digest(str(sections())))
    version: str = "r8"

    def search(self, question: str, top_k: int) -> list[Hit]:
        best = Search(self.code, self.method, [*sections().values()]).best(question, top_k)
        # The assistant wants scores from 0 to 1, and sums of words have no upper bound.
        is_cosine = "cosine_ranking" in METHODS[self.method]
        return [
            Hit(self.chunks[row], round(min(max(score, 0), 0.9999) if is_cosine else score / (score + 10), 4))
            for row, score in best
        ]
