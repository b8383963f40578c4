"""The one validator, used for DocAssist's answers, for the analyst and for calibration."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from docassist.polish.letters import composed
from docassist.recipe import Recipe
from docassist.record import TurnRecord
from docassist.rules.check import check_claim
from docassist.rules.claims import split_claims
from docassist.runtime import Runtime
from docassist.text import squeeze
from docassist.validation.judge import Judge
from docassist.validation.review import CheckedClaim, Inquiry, Layer, Review, Verifier

MAX_CLAIMS = 60
_EXACT = ("number", "identifier")  # the other rules go by wording, so a paraphrase can break them


def absence_of(topic: str) -> str:
    """The claim, in one sentence, that the evidence is silent on a topic or a question."""
    return f"Dane nie zawierają informacji na temat: {squeeze(re.sub(r'[.?!]+( |$)', ' ', squeeze(topic)))}."


@dataclass(frozen=True)
class Rules:
    """They can only reject: a claim that breaks no rule may still be false."""

    layer: ClassVar[Layer] = "rules"
    recipe: Recipe
    exact_only: bool = False

    def verify(self, claims: list[CheckedClaim], inquiry: Inquiry) -> None:
        for claim in claims:
            claim.violations += [
                replace(found, start=claim.start + found.start, end=claim.start + found.end)
                for found in check_claim(claim.text, inquiry.evidence, self.recipe.unsupported_numbers)
                if found.rule in _EXACT or not (self.exact_only or inquiry.is_advice(claim))
            ]


@dataclass(frozen=True)
class Validator:
    verifiers: Sequence[Verifier]  # the cheapest first; each sees only the claims that are still open

    @classmethod
    def of(cls, runtime: Runtime, recipe: Recipe) -> "Validator":
        model = runtime.judge()
        judges = [Judge(model, recipe)] if model else []
        return cls.around(recipe, [*local_verifiers(runtime, has_judge=bool(model)), *judges])

    @classmethod
    def around(cls, recipe: Recipe, readers: Sequence[Verifier]) -> "Validator":
        """Exact rules come before the verifiers that read for meaning. The rest get only what those leave open."""
        return cls([*([Rules(recipe, exact_only=True), *readers] if readers else []), Rules(recipe)])

    def review_text(
        self, text: str, evidence: str, record: TurnRecord, attempt: int = 1, *, is_refusal: bool = False
    ) -> Review:
        text = composed(text)
        review = Review(
            text, [CheckedClaim(claim.text, claim.start, claim.end) for claim in split_claims(text)]
        )
        if not review.claims:
            review.format_faults.append("Odpowiedź nie zawiera żadnego zdania.")
        self.check(review, evidence, record, attempt, is_refusal=is_refusal)
        return review

    def check(
        self, review: Review, evidence: str, record: TurnRecord, attempt: int, *, is_refusal: bool = False
    ) -> None:
        if len(review.claims) > MAX_CLAIMS:
            review.format_faults.append(f"Odpowiedź ma ponad {MAX_CLAIMS} zdań. Skróć ją.")
            return
        for claim in review.claims:
            if claim.violations:  # an analyst's quotation has been checked already
                claim.decided_by = "rules"
        inquiry = Inquiry(composed(evidence), record, attempt, is_refusal)
        review.warning = "Sędzia jest wyłączony, więc odpowiedź sprawdzono tylko regułami."
        for verifier in self.verifiers:
            if still_open := [claim for claim in review.claims if claim.status == "unverified"]:
                review.warning = verifier.verify(still_open, inquiry) or review.warning
                for claim in still_open:
                    claim.decided_by = None if claim.status == "unverified" else verifier.layer


def local_verifiers(runtime: Runtime, *, has_judge: bool) -> list[Verifier]:
    if not runtime.settings.semantic:
        return []
    from docassist.semantic.entailment import open_entailment
    from docassist.validation.local import LIKELY, NEARLY_SURE, Copied, LocalVerifier

    model = open_entailment(runtime.settings.verifier_model)
    return [Copied(), LocalVerifier(model, NEARLY_SURE if has_judge else LIKELY)]
