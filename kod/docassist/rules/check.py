"""Checking one claim against its evidence with all the rules."""

from collections.abc import Callable, Iterator, Sequence

from docassist.rules import numbers
from docassist.rules.absence import false_absence
from docassist.rules.identifiers import comparable, exact_spans, occurs
from docassist.rules.morphology import require_dictionary
from docassist.rules.negation import flipped_negation
from docassist.rules.silence import missing_topic
from docassist.rules.violation import RULE_NAMES, Violation, violation
from docassist.rules.wording import unsupported_words

__all__ = ["RULE_NAMES", "Violation", "check_claim", "is_absence_claim"]

NumberRule = Callable[[str, str], Sequence[float]]


def check_claim(
    claim: str, evidence: str, unsupported_numbers: NumberRule = numbers.unsupported_numbers
) -> list[Violation]:
    """The claim's violations in reading order. None means that no rule objects, not that the claim is true."""
    require_dictionary()
    if (topic := missing_topic(claim)) is not None:
        return list(false_absence(claim, topic, evidence))
    found = [
        *_wrong_numbers(claim, unsupported_numbers(claim, evidence)),
        *_wrong_identifiers(claim, evidence),
        *unsupported_words(claim, evidence),
        *flipped_negation(claim, evidence),
    ]
    return sorted(found, key=lambda item: (item.start, item.end))


def is_absence_claim(claim: str) -> bool:
    """Whether the claim says that the sources are silent: "dokumentacja nie podaje X", "brak danych o X"."""
    return missing_topic(claim) is not None


def _wrong_numbers(claim: str, values: Sequence[float]) -> Iterator[Violation]:
    for value in values:
        # A student's function may return a value that the claim does not hold.
        places = [(n.start, n.end) for n in numbers.find_numbers(claim) if n.value == value] or [
            (0, len(claim))
        ]
        message = (
            f"W źródłach nie ma liczby {str(value).replace('.', ',')}. Podaj liczbę ze źródeł albo ją pomiń."
        )
        yield violation("number", claim, *places[0], message)


def _wrong_identifiers(claim: str, evidence: str) -> Iterator[Violation]:
    for start, end in exact_spans(claim):
        if not occurs(claim[start:end], comparable(evidence)):
            message = (
                f"W źródłach nie ma zapisu „{claim[start:end]}”. Przepisz go dokładnie ze źródeł albo pomiń."
            )
            yield violation("identifier", claim, start, end, message)
