"""A search put together from one's own functions: those of stage R8, on any documents."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, groupby
from operator import attrgetter
from types import ModuleType

from docassist.errors import DocAssistError
from docassist.polish.stems import question_terms, search_terms
from docassist.retrieval.model import Chunk, Document, Hit, Retriever, Skipped
from docassist.text import squeeze

Embed = Callable[[Sequence[str]], list[list[float]]]

# Each way of ranking, and the functions that it calls.
METHODS = {
    "wspólne słowa": (),
    "bm25": ("bm25_scores",),
    "cosinus": ("cosine_ranking",),
    "fuzja": ("bm25_scores", "cosine_ranking", "fuse_rankings"),
}
_HALFWAY = 10  # the sum of words' points that becomes a score of 0.5


def needs_vectors(method: str) -> bool:
    return "cosine_ranking" in METHODS[method]


@dataclass
class Search:
    code: ModuleType
    method: str
    texts: list[str]
    embed: Embed

    @property
    def is_by_meaning(self) -> bool:
        return needs_vectors(self.method)

    @cached_property
    def terms(self) -> list[list[str]]:
        return list(map(search_terms, self.texts))

    @cached_property
    def vectors(self) -> list[list[float]]:
        return self.embed(self.texts)

    def best(self, question: str, k: int | None = None) -> list[tuple[int, float]]:
        return list(self._scored(question, self.method).items())[:k]

    def _scored(self, question: str, method: str) -> dict[int, float]:
        """Scores by the text's number, best first. A fusion keeps the cosines, since its own points mean nothing."""
        if method == "fuzja":
            by_words, by_meaning = self._scored(question, "bm25"), self._scored(question, "cosinus")
            return {int(row): by_meaning[row] for row in self.code.fuse_rankings([*by_words], [*by_meaning])}
        if method == "cosinus":
            pairs = self.code.cosine_ranking(self.embed([question])[0], self.vectors)
            return {int(row): float(cosine) for row, cosine in pairs}
        if method == "bm25":
            scores = list(self.code.bm25_scores(question_terms(question), self.terms))
        else:
            scores = [len(set(question.lower().split()) & set(text.lower().split())) for text in self.texts]
        ranked = sorted(enumerate(map(float, scores)), key=lambda pair: -pair[1])
        return {row: score for row, score in ranked if score > 0}


class OwnRetriever:
    """That search as a `Retriever`, which the assistant takes in place of its own."""

    def __init__(
        self, library: Retriever, code: ModuleType, method: str, embed: Embed, embedder: str = ""
    ) -> None:
        self.documents: Mapping[str, Document] = library.documents
        self.chunks: Sequence[Chunk] = library.chunks
        self.skipped: Sequence[Skipped] = library.skipped
        self._search = Search(code, method, [*map(headed, self.chunks)], embed)
        self.fingerprint = library.fingerprint
        self.version = f"own-{method} {embedder}".strip() if self._search.is_by_meaning else f"own-{method}"
        _ = self._search.vectors if self._search.is_by_meaning else self._search.terms  # now, not in a turn

    def search(self, question: str, top_k: int) -> list[Hit]:
        return [
            Hit(self.chunks[row], round(self._from_0_to_1(score), 4))
            for row, score in self._search.best(question, top_k)
        ]

    def _from_0_to_1(self, score: float) -> float:
        """Sums of words have no upper bound."""
        return min(max(score if self._search.is_by_meaning else score / (score + _HALFWAY), 0), 0.9999)


def headed(chunk: Chunk) -> str:
    return f"{chunk.heading}\n{chunk.text}"


def cut_anew(chunks: Iterable[Chunk], split: Callable[[str], Iterable[str]]) -> list[Chunk]:
    """`split` gets each document's whole text."""
    documents = groupby(chunks, attrgetter("document_id"))
    if not (cut := [chunk for _, sections in documents for chunk in _cut_document(list(sections), split)]):
        raise DocAssistError("Funkcja podana jako chunking nie zwróciła żadnego fragmentu.")
    return cut


def _cut_document(sections: list[Chunk], split: Callable[[str], Iterable[str]]) -> Iterator[Chunk]:
    """A piece takes the heading and the place of the section in which its middle lies."""
    texts = [*map(headed, sections)]
    pieces = split(whole := "\n\n".join(texts))
    if not isinstance(pieces, list | tuple) or not all(isinstance(piece, str) for piece in pieces):
        raise DocAssistError(
            "Funkcja podana jako chunking musi zwracać listę tekstów. Czy nie brakuje return?"
        )
    ends, whole, at = [*accumulate(len(squeeze(text)) + 1 for text in texts)], squeeze(whole), 0
    for number, piece in enumerate(filter(str.strip, pieces), 1):
        if (start := whole.find(plain := squeeze(piece), at)) >= 0:
            section, at = sections[bisect_right(ends, start + len(plain) // 2)], start + 1
        else:  # reworded, so only its file is known
            section = replace(sections[0], heading="", place=sections[0].place.partition(" › ")[0])
        yield replace(section, chunk_id=f"{section.document_id}-{number:03}", text=piece)
