"""Claims that some words are, or are not, in the answer, the sources or the documents."""

from collections.abc import Iterator
from dataclasses import dataclass

from warsztat.evidence.claim import Claim, Stance, Truth
from warsztat.evidence.facts import FRAGMENT_WORDS, Facts, shingles
from warsztat.evidence.wording import WORD, has_quotation, plain, stems

_SCARE_QUOTE_WORDS = 3  # up to this many words in quotation marks may be only a figure of speech
_PRAISE = {"dziala", "ok", "dobrze", "poprawnie", "poprawna", "poprawny", "tak", "nie", "nie dziala"}


def _places(facts: Facts) -> Iterator[tuple[str, str]]:
    yield "w odpowiedzi", facts.answer
    yield "w źródłach", facts.sources
    yield "w tym wyniku", facts.everything
    yield "w dokumentacji, ale nie w źródłach tego wyniku", facts.corpus.text


def locate(quotation: str, facts: Facts) -> str | None:
    return next((where for where, text in _places(facts) if has_quotation(text, quotation)), None)


def _named_place(facts: Facts, stance: Stance) -> tuple[str, str] | None:
    if stance.inside in facts.corpus.ids:
        chunks = facts.corpus.chunks.items()
        texts = (text for chunk_id, text in chunks if f"{chunk_id}-".startswith(f"{stance.inside}-"))
        return f"w {stance.inside.upper()}", " | ".join(texts)
    match stance.place:
        case "answer":
            return "w odpowiedzi", facts.answer
        case "sources":
            return "w źródłach", facts.sources
        case "question":
            return "w pytaniu", facts.question
        case "documents" if facts.corpus.text:
            return "w dokumentacji", facts.corpus.text
    return None


def _presence(there: bool, where: str, certain: bool = True) -> Truth:
    return Truth(there, f"Ten tekst jest {where}." if there else f"Tego tekstu nie ma {where}.", certain)


@dataclass(frozen=True)
class QuoteClaim(Claim):
    text: str

    def test(self, facts: Facts, stance: Stance) -> Truth | None:
        words = plain(self.text)
        if not words or (words in _PRAISE and not stance.cited):
            return None
        named = _named_place(facts, stance)
        if stance.negated:
            return named and _presence(has_quotation(named[1], self.text), named[0])
        if named and has_quotation(named[1], self.text):
            return _presence(True, named[0])
        if where := locate(self.text, facts):
            # Text that the model never saw is sound evidence, unless it is passed off as part of the result.
            passed_off = stance.cited and stance.place in ("answer", "sources") and not stance.inside
            if named and passed_off and not stance.needed and not has_quotation(facts.everything, self.text):
                return Truth(False, f"Ten tekst jest w dokumentacji, ale nie ma go {named[0]}.")
            return _presence(True, where)
        is_quotation = stance.verbatim or len(words.split()) + stance.cited > _SCARE_QUOTE_WORDS
        is_paraphrase = stance.place == "question" and not stance.verbatim
        return _presence(False, "ani w tym wyniku, ani w dokumentacji", is_quotation and not is_paraphrase)


@dataclass(frozen=True)
class WordClaim(Claim):
    """One unquoted word, as in "w źródłach nie ma słowa failed"."""

    word: str
    literal: bool  # a topic can be missing although its word occurs

    def test(self, facts: Facts, stance: Stance) -> Truth | None:
        named = _named_place(facts, stance)
        if named is None or not (self.literal or stance.negated):
            return None
        where, text = named
        exact = has_quotation(text, self.word)
        there = exact or f" {stems(plain(self.word))} " in f" {stems(text)} "
        explanation = f"Słowo „{self.word}” {'występuje' if there else 'nie występuje'} {where}."
        return Truth(
            there, explanation, certain=self.literal and there == exact and stance.place != "documents"
        )


@dataclass(frozen=True)
class FragmentClaim(Claim):
    """Words copied without quotation marks. They are recognised only because they are there."""

    text: str

    def test(self, facts: Facts, stance: Stance) -> Truth | None:
        return _presence(True, locate(self.text, facts) or "w tym wyniku albo w dokumentacji", certain=False)


def find_fragments(folded: str, facts: Facts) -> list[FragmentClaim]:
    found = list(WORD.finditer(folded))
    if len(found) < FRAGMENT_WORDS:
        return []
    known = [shingles(text) for text in (facts.answer, facts.question, facts.sources, facts.corpus.text)]
    words = [word[0] for word in found]
    spans: list[tuple[int, int]] = []
    for first in range(len(words) - FRAGMENT_WORDS + 1):
        shingle = tuple(words[first : first + FRAGMENT_WORDS])
        if any(shingle in each for each in known):
            start, end = found[first].start(), found[first + FRAGMENT_WORDS - 1].end()
            spans.append((spans.pop()[0] if spans and start < spans[-1][1] else start, end))
    return [FragmentClaim(start, end, folded[start:end]) for start, end in spans]
