"""The one validator, used for DocAssist's answers, for the analyst and for calibration."""

import re
from dataclasses import dataclass, replace

from docassist.recipe import Recipe
from docassist.record import TurnRecord
from docassist.rules.check import check_claim, is_absence_claim
from docassist.rules.claims import split_claims
from docassist.runtime import Runtime
from docassist.text import composed, shorten, squeeze
from docassist.validation.judge import Judge, Verdict
from docassist.validation.quotes import has_bearing_on
from docassist.validation.review import CheckedClaim, Review

MAX_CLAIMS = 60
_HARD_FACTS = ("number", "identifier")


def absence_of(topic: str) -> str:
    """The claim, in one sentence, that the evidence is silent on a topic or a question."""
    return f"Dane nie zawierają informacji na temat: {squeeze(re.sub(r'[.?!]+( |$)', ' ', squeeze(topic)))}."


@dataclass(frozen=True)
class Validator:
    recipe: Recipe
    judge: Judge | None
    use_rules: bool = True

    @classmethod
    def of(cls, runtime: Runtime, recipe: Recipe) -> "Validator":
        model = runtime.judge()
        return cls(recipe, Judge(model, recipe.judge_prompt) if model else None)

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
        """Rules cost nothing, so they go first; the judge sees only the claims that they let through."""
        if len(review.claims) > MAX_CLAIMS:
            review.format_faults.append(f"Odpowiedź ma ponad {MAX_CLAIMS} zdań. Skróć ją.")
            return
        evidence, remaining = composed(evidence), []
        for claim in review.claims:
            # "Zapytaj inaczej" in a refusal is advice, which nothing could be quoted for.
            is_advice = is_refusal and not is_absence_claim(claim.text)
            for found in (
                check_claim(claim.text, evidence, self.recipe.unsupported_numbers) if self.use_rules else []
            ):
                if not is_advice or found.rule in _HARD_FACTS:
                    claim.violations.append(
                        replace(found, start=claim.start + found.start, end=claim.start + found.end)
                    )
            if is_advice:
                review.warning = "Odmowa zawiera zdania, których nie da się potwierdzić cytatem."
            elif not claim.violations:
                remaining.append(claim)

        if self.judge is None:
            review.warning = "Sędzia jest wyłączony, więc odpowiedź sprawdzono tylko regułami."
        elif remaining:
            asked = [
                {"text": each.text} | ({"attribute": each.attribute} if each.attribute else {})
                for each in remaining
            ]
            for claim, verdict in zip(
                remaining, self.judge.rule_on(asked, evidence, record, attempt), strict=True
            ):
                review.warning = self._weigh(claim, verdict, evidence) or review.warning

    def _weigh(self, claim: CheckedClaim, verdict: Verdict | str, evidence: str) -> str | None:
        """Settle a claim by its verdict. Returns a warning if the judge failed."""
        if isinstance(verdict, str):
            return verdict
        if is_absence_claim(claim.text):
            # Silence cannot be quoted, so here the judge needs a quotation to say no.
            if verdict.supported:
                claim.verified = True
            elif self.why_no_support(verdict.quote, claim.text, evidence):
                return "Sędzia podważył twierdzenie o braku danych, ale nie podał prawdziwego cytatu."
            else:
                claim.quote = verdict.quote
                claim.reject("absence", f"Dowody o tym mówią: „{shorten(verdict.quote, 200)}”.")
        elif not verdict.supported:
            claim.reject("judge", "Według sędziego dowody tego nie potwierdzają.")
        elif fault := self.why_no_support(verdict.quote, claim.text, evidence):
            claim.reject("quote", f"Sędzia nie znalazł potwierdzenia. {fault}")
        else:
            claim.quote, claim.verified = verdict.quote, True
        return None

    def why_no_support(self, quote: str, claim: str, evidence: str) -> str | None:
        if not self.recipe.quote_is_in_evidence(quote, evidence):
            return f"Cytat „{shorten(quote, 200)}” nie występuje w dowodach albo jest za krótki."
        if not has_bearing_on(quote, claim):
            return f"Cytat „{shorten(quote, 200)}” nie dotyczy tego zdania."
        return None
