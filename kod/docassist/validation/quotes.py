"""A judge is a model too. Its quotation is the one thing about its verdict that code can check."""

from docassist.polish.letters import words
from docassist.recipe import Recipe
from docassist.shapes import Json
from docassist.text import shorten, squeeze

MIN_QUOTE_WORDS = 3
_MOST_OFFERED = 100  # sentences; servers limit the size of a schema
_NOT_IN_SCHEMAS = str.maketrans('"\\', "' ")  # OpenAI refuses these two in a list of allowed values


def quote_is_in_evidence(quote: str, evidence: str) -> bool:
    quoted = words(quote)
    # The spaces at both ends keep "20 sekund" from matching inside "120 sekund".
    return len(quoted) >= MIN_QUOTE_WORDS and f" {' '.join(quoted)} " in f" {' '.join(words(evidence))} "


def quote_schema(evidence: str) -> Json:
    """A choice among the evidence's own sentences, or none. Left free, a small model rewords what it quotes."""
    from docassist.rules.claims import split_claims

    sentences = (squeeze(each.text.translate(_NOT_IN_SCHEMAS)) for each in split_claims(evidence))
    offered = list(dict.fromkeys(each for each in sentences if len(words(each)) >= MIN_QUOTE_WORDS))
    return {"type": "string"} | ({"enum": [*offered, ""]} if len(offered) <= _MOST_OFFERED else {})


def has_bearing_on(quote: str, claim: str) -> bool:
    """A real quotation with no word in common with the claim supports nothing."""
    from docassist.polish.stems import STOP_WORDS, search_terms

    starts = [
        {word[:4] for word in (*search_terms(text), *words(text)) if word not in STOP_WORDS}
        for text in (quote, claim)
    ]
    return bool(starts[0] & starts[1])


def why_no_support(recipe: Recipe, quote: str, claim: str, evidence: str) -> str | None:
    if not recipe.quote_is_in_evidence(quote, evidence):
        return f"Cytat „{shorten(quote, 200)}” nie występuje w dowodach albo jest za krótki."
    if not has_bearing_on(quote, claim):
        return f"Cytat „{shorten(quote, 200)}” nie dotyczy tego zdania."
    return None
