"""Whether one text follows from another, by a model trained for natural language inference."""

from functools import lru_cache
from typing import NamedTuple

from docassist.semantic import weights
from docassist.text import printable

_MAX_TOKENS = 512


class Odds(NamedTuple):
    """From 0 to 1. What they leave is the chance that the premise says nothing about the claim."""

    follows: float
    contradicts: float


class Entailment:
    def __init__(self, name: str) -> None:
        self._tokenizer, self._network = weights.load(name, "AutoModelForSequenceClassification")
        labels = {label.lower(): column for column, label in self._network.config.id2label.items()}
        if not {"entailment", "contradiction"} <= labels.keys():
            raise weights.NoModelError(
                f"Model „{name}” nie ocenia, czy jedno zdanie wynika z drugiego. Wskaż model typu NLI, "
                "z etykietami entailment i contradiction."
            )
        self._columns = [labels["entailment"], labels["contradiction"]]

    def weigh(self, premise: str, claim: str) -> Odds:
        texts = printable(premise), printable(claim)
        pair = self._tokenizer(*texts, truncation=True, max_length=_MAX_TOKENS, return_tensors="pt")
        return Odds(*self._network(**pair).logits.softmax(dim=1)[0, self._columns].tolist())


@lru_cache(maxsize=1)
def open_entailment(name: str) -> Entailment:
    return Entailment(name)
