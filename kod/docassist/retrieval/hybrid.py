"""Search by words and by meaning together."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from docassist.retrieval import cache
from docassist.retrieval.library import Library
from docassist.semantic import weights
from docassist.semantic.encoder import Encoder, Vectors, open_encoder
from docassist.semantic.statements import statements_of

# Meaning alone finds less than words alone: it blurs names, codes and numbers.
MEANING_SHARE = 0.3
UNRELATED = 0.25  # the cosine that texts on different topics reach


@dataclass(frozen=True, eq=False, kw_only=True)
class HybridLibrary(Library):
    """A chunk is as close to a question as its closest sentence. Chunk `c` has the vectors from `starts[c]` on."""

    encoder: Encoder = field(repr=False)
    vectors: Vectors = field(repr=False)
    starts: NDArray[np.int64] = field(repr=False)

    def scores(self, question: str) -> NDArray[np.float64]:
        cosines = np.maximum.reduceat(self.vectors @ self.encoder.encode([question])[0], self.starts)
        meaning = ((cosines - UNRELATED) / (1 - UNRELATED)).clip(0, 1)
        blended: NDArray[np.float64] = (1 - MEANING_SHARE) * super().scores(
            question
        ) + MEANING_SHARE * meaning
        return blended


@dataclass(frozen=True)
class _Request:
    library: Library
    model: str
    on_progress: Callable[[int, int], None] | None = field(compare=False)


def with_meaning(
    library: Library, model: str, on_progress: Callable[[int, int], None] | None = None
) -> HybridLibrary:
    """The first time takes a while; the vectors are then kept in memory and on disk."""
    return _build(_Request(library, model, on_progress))


@lru_cache(maxsize=4)
def _build(request: _Request) -> HybridLibrary:
    library, encoder = request.library, open_encoder(request.model)
    key = f"{library.fingerprint} {library.version} {weights.version(request.model)}"
    if not (stored := cache.load_vectors(key)):
        texts: list[str] = []
        starts = []
        for chunk in library.chunks:
            # A sentence often leaves its subject to the heading.
            subject = chunk.heading or library.documents[chunk.document_id].title
            starts.append(len(texts))
            texts += [f"{subject}: {each}" for each in statements_of(chunk.text)] or [subject]
        stored = encoder.encode(texts, request.on_progress), np.array(starts)
        cache.store_vectors(key, *stored)
    words = vars(replace(library, version=f"{library.version}+sentences-2:{request.model}"))
    return HybridLibrary(**words, encoder=encoder, vectors=stored[0], starts=stored[1])
