"""The local verifier: a small model says whether a claim follows from the evidence. It needs no language model."""

from dataclasses import dataclass
from typing import ClassVar

from docassist.polish.stems import search_terms
from docassist.rules.check import is_absence_claim
from docassist.rules.claims import split_claims
from docassist.rules.wording import generalisations
from docassist.semantic.entailment import Entailment, Odds
from docassist.semantic.statements import plain, statements_of
from docassist.validation.review import CheckedClaim, Inquiry, Layer

# Odds that a claim follows. Between the lowest and the one in use, it stays open for the next layer.
UNLIKELY = 0.1
LIKELY = 0.45
NEARLY_SURE = 0.9  # asked for when a judge can take the rest
_PREMISE_CHARS = 900  # about a section; the model loses facts in longer texts


class Copied:
    """A sentence copied whole from the evidence needs no model, and the model does doubt some of those."""

    layer: ClassVar[Layer] = "rules"

    def verify(self, claims: list[CheckedClaim], inquiry: Inquiry) -> None:
        sentences = {plain(each.text) for each in split_claims(inquiry.evidence)}
        for claim in claims:
            if plain(claim.text) in sentences:
                claim.quote, claim.verified = claim.text, True


@dataclass(frozen=True)
class LocalVerifier:
    layer: ClassVar[Layer] = "verifier"
    model: Entailment
    enough: float = LIKELY

    def verify(self, claims: list[CheckedClaim], inquiry: Inquiry) -> str | None:
        sentences = statements_of(inquiry.evidence)
        for claim in claims:
            # That a text is silent on something neither follows from it nor contradicts it.
            if inquiry.is_advice(claim) or is_absence_claim(claim.text):
                continue
            odds = self._weigh(claim.text, sentences)
            if odds.follows >= self.enough:
                # The model overlooks an added "każdy" or "zawsze", so the next layer gets such a claim.
                claim.verified = not any(generalisations(claim.text, inquiry.evidence))
            elif odds.follows < LIKELY and odds.contradicts > max(odds.follows, LIKELY):
                claim.reject("verifier", "Według weryfikatora dowody temu przeczą.")
            elif odds.follows < UNLIKELY:
                claim.reject("verifier", "Według weryfikatora to nie wynika z dowodów.")
        is_open = any(claim.status == "unverified" for claim in claims)
        return (
            "Weryfikator nie rozstrzygnął części zdań, więc sprawdzono je tylko regułami."
            if is_open
            else None
        )

    def _weigh(self, claim: str, sentences: list[str]) -> Odds:
        """Neighbouring sentences can mislead the model, so a claim in doubt is read again without them."""
        wide = premise_for(claim, sentences)
        odds = self.model.weigh(wide, plain(claim))
        if odds.follows >= LIKELY or (narrow := narrow_premise_for(claim, sentences)) == wide:
            return odds
        again = self.model.weigh(narrow, plain(claim))
        # The context that is left out may matter, so a judge, if there is one, still reads the claim.
        return Odds(LIKELY, 0) if again.follows >= NEARLY_SURE else odds


def premise_for(claim: str, sentences: list[str]) -> str:
    """The sentences that share most words with the claim, then their neighbours, in the order of the text."""
    wanted = set(search_terms(claim))
    shared = [0, *(len(wanted.intersection(search_terms(each))) for each in sentences), 0]
    closeness = [
        2 * own + max(before, after)
        for before, own, after in zip(shared, shared[1:], shared[2:], strict=False)
    ]
    chosen, room = [], _PREMISE_CHARS
    for place in sorted(range(len(sentences)), key=lambda place: -closeness[place]):
        if room > 0:
            chosen.append(place)
            room -= len(sentences[place])
    return " ".join(sentences[place] for place in sorted(chosen))


def narrow_premise_for(claim: str, sentences: list[str]) -> str:
    """The fewest sentences that hold the claim's words, after the first, which names the subject."""
    missing, terms = set(search_terms(claim)), [set(search_terms(each)) for each in sentences]
    chosen = set(range(len(sentences))[:1])
    while any(shared := [len(missing & each) for each in terms]):
        chosen.add(place := shared.index(max(shared)))
        missing -= terms[place]
    return " ".join(sentences[place] for place in sorted(chosen))
