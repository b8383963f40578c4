"""Asking the judge. It is believed only as far as its quotations are real."""

from dataclasses import dataclass
from typing import ClassVar

from docassist.errors import ModelError
from docassist.models import Model, Request, ask
from docassist.recipe import Recipe
from docassist.replies import array_of, example_turns, parse_json_object, prompt_messages, strict_object
from docassist.rules.check import is_absence_claim
from docassist.shapes import Json
from docassist.text import shorten, squeeze
from docassist.validation.quotes import quote_schema, why_no_support
from docassist.validation.review import CheckedClaim, Inquiry, Layer

CLAIMS_PER_REQUEST = 8  # longer lists make small models lose count


def _schema(quote: Json, count: int | None = None) -> Json:
    # The quotation and the difference come first, so that the model looks before it decides.
    verdict = strict_object(
        id={"type": "integer"}, quote=quote, difference={"type": "string"}, supported={"type": "boolean"}
    )
    return strict_object(verdicts=array_of(verdict, count))


VERDICT_SCHEMA = _schema({"type": "string"})


def _describe(claims: list[str], evidence: str) -> str:
    """Plain text. Given JSON with no examples, a small model quotes the claim in place of the evidence."""
    lines = [f"{number}. {squeeze(claim)}" for number, claim in enumerate(claims, 1)]
    return "\n".join([f"DOWODY:\n{evidence}\n\nTwierdzenia:", *lines])


def _example(evidence: str, *rulings: tuple[str, str, str]) -> tuple[str, Json]:
    verdicts = [
        {"id": number, "quote": quote, "difference": difference, "supported": difference == "brak"}
        for number, (_, quote, difference) in enumerate(rulings, 1)
    ]
    return _describe([claim for claim, _, _ in rulings], evidence), {"verdicts": verdicts}


_EXAMPLES = example_turns(
    [
        _example(
            "Basen jest czynny od 7:00 do 21:00. Dzieci do lat 6 wchodzą bezpłatnie. Czepek można kupić w kasie.",
            ("Za pięciolatka nie trzeba płacić.", "Dzieci do lat 6 wchodzą bezpłatnie.", "brak"),
            ("Czepek kupisz w kasie albo w automacie.", "Czepek można kupić w kasie.", "dodano automat"),
            ("Dane nie zawierają informacji na temat: sauna.", "", "brak"),
        ),
        _example(
            "Kurier zostawia paczkę w punkcie. Na odbiór są 3 dni. Potem wraca ona do nadawcy.",
            ("Paczkę trzeba odebrać w ciągu 5 dni.", "Na odbiór są 3 dni.", "5 dni zamiast 3 dni"),
        ),
        _example(
            "Wypożyczalnia ma 20 rowerów. Do wypożyczenia potrzebny jest dowód osobisty.",
            (
                "Rower wypożyczysz po okazaniu dowodu.",
                "Do wypożyczenia potrzebny jest dowód osobisty.",
                "brak",
            ),
        ),
    ]
)


@dataclass(frozen=True)
class Verdict:
    supported: bool
    quote: str


@dataclass(frozen=True)
class Judge:
    layer: ClassVar[Layer] = "judge"
    model: Model
    recipe: Recipe

    def verify(self, claims: list[CheckedClaim], inquiry: Inquiry) -> str | None:
        asked = [claim for claim in claims if not inquiry.is_advice(claim)]
        warning = (
            "Odmowa zawiera zdania, których nie da się potwierdzić cytatem." if asked != claims else None
        )
        for start in range(0, len(asked), CLAIMS_PER_REQUEST):
            batch = asked[start : start + CLAIMS_PER_REQUEST]
            for claim, verdict in zip(batch, self._rule_on(batch, inquiry), strict=True):
                warning = self._weigh(claim, verdict, inquiry.evidence) or warning
        return warning

    def _rule_on(self, claims: list[CheckedClaim], inquiry: Inquiry) -> list[Verdict | str]:
        """For each claim a verdict, or the reason why there is none."""
        texts = [each.text + (f" (atrybut: {each.attribute})" if each.attribute else "") for each in claims]
        messages = prompt_messages(
            self.recipe.judge_prompt, None, _describe(texts, inquiry.evidence), _EXAMPLES
        )
        schema = _schema(quote_schema(inquiry.evidence), len(claims))
        request = Request("judge", inquiry.record.message, messages, schema, attempt=inquiry.attempt)
        try:
            return _read_verdicts(ask(self.model, request, inquiry.record), len(claims))
        except ModelError as error:
            return [str(error)] * len(claims)

    def _weigh(self, claim: CheckedClaim, verdict: Verdict | str, evidence: str) -> str | None:
        """Settle a claim by its verdict. Returns a warning if the judge failed."""
        if isinstance(verdict, str):
            return verdict
        if is_absence_claim(claim.text):
            # Silence cannot be quoted, so here the judge needs a quotation to say no.
            if verdict.supported:
                claim.verified = True
            elif why_no_support(self.recipe, verdict.quote, claim.text, evidence):
                return "Sędzia podważył twierdzenie o braku danych, ale nie podał prawdziwego cytatu."
            else:
                claim.quote = verdict.quote
                claim.reject("absence", f"Dowody o tym mówią: „{shorten(verdict.quote, 200)}”.")
        elif not verdict.supported:
            claim.reject("judge", "Według sędziego dowody tego nie potwierdzają.")
        elif fault := why_no_support(self.recipe, verdict.quote, claim.text, evidence):
            claim.reject("quote", f"Sędzia nie znalazł potwierdzenia. {fault}")
        else:
            claim.quote, claim.verified = verdict.quote, True
        return None


def _read_verdicts(reply: str, count: int) -> list[Verdict | str]:
    rows = (parse_json_object(reply) or {}).get("verdicts")
    said: dict[int, list[Verdict]] = {number: [] for number in range(1, count + 1)}
    for row in rows if isinstance(rows, list) else []:
        match row:
            case {"id": int(number), "supported": bool(supported), "quote": str() | None as quote} if (
                number in said
            ):
                said[number].append(Verdict(supported, quote or ""))
    # No verdict, or two that disagree, is a failure of the judge and never a "yes".
    return [
        verdicts[0]
        if len({each.supported for each in verdicts}) == 1
        else "Sędzia nie wydał czytelnego werdyktu."
        for verdicts in said.values()
    ]
