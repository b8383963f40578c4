"""How well a passage answers a question, by a model that reads the two together."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from docassist.semantic import weights
from docassist.text import printable

_MAX_TOKENS = 384  # a question and a whole section
# Left as it is, the model says nearly 0 or nearly 1, and many a right passage gets the former.
_SOFTENING = 3


class Reranker:
    def __init__(self, name: str) -> None:
        self._tokenizer, self._network = weights.load(name, "AutoModelForSequenceClassification")
        if self._network.config.num_labels != 1:
            raise weights.NoModelError(
                f"Model „{name}” nie ocenia, czy fragment odpowiada na pytanie. Wskaż model typu "
                "cross-encoder, który zwraca jedną liczbę."
            )

    def relevance(self, question: str, passages: Sequence[str]) -> NDArray[np.float64]:
        """From 0 to 1 for each passage."""
        return np.array([self._weigh(printable(question), printable(passage)) for passage in passages])

    def _weigh(self, question: str, passage: str) -> float:
        pair = self._tokenizer(
            [question], [passage], truncation=True, max_length=_MAX_TOKENS, return_tensors="pt"
        )
        return float((self._network(**pair).logits / _SOFTENING).sigmoid())


@lru_cache(maxsize=1)
def open_reranker(name: str) -> Reranker:
    return Reranker(name)
