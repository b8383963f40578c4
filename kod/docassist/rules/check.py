"""Checking one claim against its evidence with all the rules."""

from collections.abc import Callable, Iterator, Sequence

from docassist.polish.letters import words
from docassist.polish.morphology import require_dictionary
from docassist.polish.words import describe
from docassist.rules import numbers
from docassist.rules.absence import false_absence
from docassist.rules.commands import plain_spans
from docassist.rules.identifiers import comparable, exact_spans, occurs
from docassist.rules.negation import flipped_negation
from docassist.rules.silence import missing_topic
from docassist.rules.violation import Violation, violation
from docassist.rules.wording import generalisations, unsupported_words

NumberRule = Callable[[str, str], Sequence[float]]


def check_claim(
    claim: str, evidence: str, unsupported_numbers: NumberRule = numbers.unsupported_numbers
) -> list[Violation]:
    """The claim's violations in reading order. An empty list means that no rule objects, not that it is true."""
    require_dictionary()
    if (topic := missing_topic(claim)) is not None:
        return list(false_absence(claim, topic, evidence))
    found = [
        *_wrong_numbers(claim, evidence, unsupported_numbers),
        *_wrong_identifiers(claim, evidence),
        *unsupported_words(claim, evidence),
        *generalisations(claim, evidence),
        *flipped_negation(claim, evidence),
    ]
    return sorted(found, key=lambda item: (item.start, item.end))


def is_absence_claim(claim: str) -> bool:
    """Whether the claim says that the sources are silent: "dokumentacja nie podaje X", "brak danych o X"."""
    return missing_topic(claim) is not None


def _wrong_numbers(claim: str, evidence: str, unsupported_numbers: NumberRule) -> Iterator[Violation]:
    for value in unsupported_numbers(claim, evidence):
        found = [number for number in numbers.find_numbers(claim) if number.value == value]
        # The recipe's function may return a value that the claim does not hold.
        for number in found or [numbers.Number(value, 0, len(claim))]:
            if not _is_article(number, claim, evidence):
                shown = str(value).replace(".", ",")
                message = f"W źródłach nie ma liczby {shown}. Podaj liczbę ze źródeł albo ją pomiń."
                yield violation("number", claim, number.start, number.end, message)
                break


def _is_article(number: numbers.Number, claim: str, evidence: str) -> bool:
    """In "w jednej sesji" nothing is counted, unless the evidence gives another number of sessions."""
    spelling = claim[number.start : number.end].lower()
    if number.value == 2 and spelling.startswith("drug") and 1 in numbers.numbers_in(claim[: number.start]):
        return True  # "jeden…, a drugi…" only tells two things apart
    if number.value != 1 or not spelling.startswith(("jed", "pierwsz")):
        return False
    counted = [describe(word) for word in words(claim[number.end :])[:1]]
    others = [words(evidence[other.end : other.end + 40])[:1] for other in numbers.find_numbers(evidence)]
    return not any(
        thing.is_form_of(describe(word)) for thing in counted for after in others for word in after
    )


def _wrong_identifiers(claim: str, evidence: str) -> Iterator[Violation]:
    for start, end in [*exact_spans(claim), *plain_spans(claim, evidence)]:
        if not occurs(claim[start:end], comparable(evidence)):
            message = (
                f"W źródłach nie ma zapisu „{claim[start:end]}”. Przepisz go dokładnie ze źródeł albo pomiń."
            )
            yield violation("identifier", claim, start, end, message)
