"""The analyst: a 0 to 99 score for each attribute, resting on quoted evidence, or no score at all."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from docassist.errors import SettingsError
from docassist.models import Request
from docassist.polish.letters import fold
from docassist.recipe import Recipe
from docassist.record import TurnRecord
from docassist.replies import array_of, example_turns, parse_json_object, prompt_messages, strict_object
from docassist.rules.check import is_absence_claim
from docassist.rules.planted import without_instructions
from docassist.runtime import Runtime
from docassist.shapes import Json
from docassist.text import squeeze
from docassist.validation.quotes import quote_schema, why_no_support
from docassist.validation.repair import ask_with_one_repair
from docassist.validation.review import CheckedClaim, Review
from docassist.validation.validator import Validator, absence_of

MAX_EVIDENCE_LENGTH = 100_000
MAX_ATTRIBUTES = 20
_CLAIMS_PER_SCORE = 3


def _schema(quote: Json, count: int | None = None) -> Json:
    rating = strict_object(
        name={"type": "string"},
        claims=array_of(strict_object(quote=quote, text={"type": "string"}))
        | {"maxItems": _CLAIMS_PER_SCORE},
        score={"anyOf": [{"type": "integer", "minimum": 0, "maximum": 99}, {"type": "null"}]},
    )
    return strict_object(attributes=array_of(rating, count))


ANALYSIS_SCHEMA = _schema({"type": "string"})


def _describe(attributes: list[str], evidence: str) -> str:
    return f"Dowody:\n{evidence}\n\nAtrybuty: {', '.join(attributes)}"


def _example(evidence: str, *ratings: tuple[str, str | None, int | None]) -> tuple[str, Json]:
    rated = [
        {"name": name, "claims": [{"quote": quote, "text": quote}] if quote else [], "score": score}
        for name, quote, score in ratings
    ]
    return _describe([name for name, _, _ in ratings], evidence), {"attributes": rated}


_EXAMPLES = example_turns(
    [
        _example(
            "Przewoźnik wykonał 97 ze 100 kursów o czasie. Połowa autobusów ma zepsute drzwi.",
            ("punktualność", "Przewoźnik wykonał 97 ze 100 kursów o czasie.", 94),
            ("cena biletów", None, None),
            ("stan taboru", "Połowa autobusów ma zepsute drzwi.", 25),
        ),
        _example("Biblioteka mieści się na parterze ratusza.", ("księgozbiór", None, None)),
    ]
)


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True)


class _Claim(_Strict):
    text: str
    quote: str


class _Rating(_Strict):
    name: str
    claims: list[_Claim]
    score: Annotated[int, Field(ge=0, le=99)] | None


class _Analysis(_Strict):
    attributes: list[_Rating]


def analyse(runtime: Runtime, recipe: Recipe, evidence: str, attributes: list[str]) -> Json:
    attributes = list({fold(squeeze(name)): squeeze(name) for name in attributes if name.strip()}.values())
    if not 1 <= len(attributes) <= MAX_ATTRIBUTES:
        raise SettingsError(f"Podaj od 1 do {MAX_ATTRIBUTES} atrybutów, rozdzielając je przecinkami.")
    if not evidence.strip() or len(evidence) > MAX_EVIDENCE_LENGTH:
        raise SettingsError(f"Dowody muszą być niepustym tekstem o długości do {MAX_EVIDENCE_LENGTH} znaków.")
    record = TurnRecord(f"{', '.join(attributes)}: {evidence}")
    # Neither the model nor a quotation can lean on a sentence that is no longer there.
    evidence, ignored = without_instructions(evidence)
    messages = prompt_messages(recipe.analyst_prompt, None, _describe(attributes, evidence), _EXAMPLES)
    validator = Validator.of(runtime, recipe)

    def review(reply: str, attempt: int) -> Review:
        found = _lay_out(reply, attributes, evidence, recipe)
        validator.check(found, evidence, record, attempt)
        return found

    schema = _schema(quote_schema(evidence), len(attributes))
    request = Request("analyst", record.message, messages, schema)
    attempts = ask_with_one_repair(runtime.model(), request, record, review)
    ratings = [] if attempts.failure else _read(attempts.replies[-1], attributes) or []
    return {
        "status": attempts.status,
        "message": attempts.failure or attempts.warning,
        "attributes": [rating.model_dump() for rating in ratings],
        "ignored_instructions": ignored,
        "answer_check": attempts.as_json(),
        "diagnostics": record.diagnostics,
    }


def _read(reply: str, attributes: list[str]) -> list[_Rating] | None:
    """The ratings under the user's own names, if the reply has exactly one for each."""
    try:
        ratings = _Analysis.model_validate(parse_json_object(reply)).attributes
    except ValidationError:
        return None
    by_name = {fold(squeeze(rating.name)): rating for rating in ratings}
    if len(ratings) != len(attributes) or by_name.keys() != set(map(fold, attributes)):
        return None
    # Without a score there is nothing to support, so claims that came with it are not passed on.
    return [
        _Rating(name=name, score=rating.score, claims=[] if rating.score is None else rating.claims)
        for name in attributes
        if (rating := by_name[fold(name)])
    ]


def _lay_out(reply: str, attributes: list[str], evidence: str, recipe: Recipe) -> Review:
    """The claims as one text, a line each, with the faults that only an analysis can have."""
    ratings = _read(reply, attributes)
    if ratings is None:
        wanted = (
            f"po jednym wpisie dla atrybutów: {', '.join(attributes)}; score to liczba od 0 do 99 albo null"
        )
        return Review(reply, format_faults=[f"Zwróć JSON zgodny ze schematem, {wanted}."])
    review = Review("")
    for rating in ratings:
        review.text += f"{rating.name}: {'bez oceny' if rating.score is None else rating.score}\n"
        if rating.score is None:  # "no score" claims that the evidence is silent, and that is checked too
            _add_claim(review, absence_of(rating.name), rating.name)
        elif all(is_absence_claim(claim.text) for claim in rating.claims):
            review.format_faults.append(
                f"Atrybut „{rating.name}” ma ocenę bez dowodu. Podaj cytat albo wpisz null."
            )
        for claim in rating.claims:
            checked = _add_claim(review, claim.text, rating.name)
            if fault := why_no_support(recipe, claim.quote, claim.text, evidence):
                checked.reject("quote", fault)
    return review


def _add_claim(review: Review, text: str, attribute: str) -> CheckedClaim:
    review.claims.append(CheckedClaim(text, len(review.text), len(review.text) + len(text), attribute))
    review.text += f"{text}\n"
    return review.claims[-1]
