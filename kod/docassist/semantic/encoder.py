"""Texts as vectors of length 1, so that the dot product of two says how close their meanings are."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from docassist.semantic import weights
from docassist.text import printable

Vectors = NDArray[np.float32]

_BATCH = 32
_MAX_TOKENS = 128  # the default model learnt from texts this short


class Encoder:
    def __init__(self, name: str) -> None:
        self._tokenizer, self._network = weights.load(name, "AutoModel")

    def encode(self, texts: Sequence[str], on_progress: Callable[[int, int], None] | None = None) -> Vectors:
        vectors = np.zeros((len(texts), self._network.config.hidden_size), dtype=np.float32)
        # A batch is padded to its longest text, so texts of like length go together.
        order = sorted(range(len(texts)), key=lambda row: len(texts[row]))
        for start in range(0, len(order), _BATCH):
            if on_progress:
                on_progress(start, len(order))
            rows = order[start : start + _BATCH]
            vectors[rows] = self._encode_batch([printable(texts[row]) for row in rows])
        return vectors

    def _encode_batch(self, texts: list[str]) -> Vectors:
        batch = self._tokenizer(
            texts, padding=True, truncation=True, max_length=_MAX_TOKENS, return_tensors="pt"
        )
        tokens = self._network(**batch).last_hidden_state * batch["attention_mask"].unsqueeze(-1)
        summed: Vectors = tokens.sum(dim=1).numpy()
        lengths: Vectors = np.linalg.norm(summed, axis=1, keepdims=True)
        return summed / lengths


@lru_cache(maxsize=2)
def open_encoder(name: str) -> Encoder:
    return Encoder(name)
