"""Reading numbers from Polish text, in digits or in words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from docassist.polish.letters import fold
from docassist.polish.numerals import COMPOUND_STEMS, NUMERALS, SCALES, VAGUE_SCALE_ENDINGS
from docassist.rules.identifiers import find_identifiers
from docassist.rules.markup import blank, without_labels

_TOKEN = re.compile(
    r"""(?P<digits>(?:(?<![^\s(])[-−])?(?<!\d)(?:
        (?<!\d,)[1-9]\d{0,2}(?:[ \u00a0\u202f\u2009]\d{3}(?!\d)){1,5}(?:,\d{1,9})?   # 1 500
      | (?P<dotted>[1-9]\d{0,2}(?:(?:\.\d{3}){2}|\.000))(?!\d)                       # 1.500.000
      | (?<!\d,)\d{1,15}[.,]\d{1,9}(?!,?\d)                                          # 2,5 but not 1,2,3
      | \d{1,30}(?!\d)
    ))|(?:[^\W\d_]|[\u0300-\u036f])+""",
    re.VERBOSE,
)
_COMPOUND = re.compile(
    r"(\w+?)(?:krotn|dniow|godzinn|minutow|sekundow|tygodniow|miesi[eę]czn|letni|cyfrow|znakow|osobow)"
)
_IDIOM = re.compile(
    r"\bpo (?:pierwsze|drugie|trzecie|czwarte)(?=[,: ])|\bz (?:jednej|drugiej) strony|\bod zera\b|\bjed(?:en|n\w+)(?= ze? )",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Number:
    value: float
    start: int
    end: int


def unsupported_numbers(claim: str, evidence: str) -> list[float]:
    """The claim's numbers that the evidence lacks, in order and without repeats."""
    return [value for value in dict.fromkeys(numbers_in(claim)) if value not in numbers_in(evidence)]


def numbers_in(text: str) -> list[float]:
    """The values in a text: "dwadzieścia pięć plików po 2,5 MB" gives [25, 2.5]."""
    return [number.value for number in find_numbers(text)]


def find_numbers(text: str) -> list[Number]:
    """The numbers with their places. List markers, source ids, versions and times are not numbers."""
    return list(_read(text))


@lru_cache(maxsize=128)  # the same evidence comes with every claim
def _read(text: str) -> tuple[Number, ...]:
    text = without_labels(text)
    text = blank(text, [*find_identifiers(text), *(idiom.span() for idiom in _IDIOM.finditer(text))], "_")
    tokens = list(_TOKEN.finditer(text))
    numbers: list[Number] = []
    for index, token in enumerate(tokens):
        is_numeral = token[0].lower() in SCALES or _value(token) is not None
        if is_numeral and (not numbers or token.start() >= numbers[-1].end):
            numbers += _number_at(tokens, index)
    return tuple(numbers)


def _number_at(tokens: list[re.Match[str]], first: int) -> list[Number]:
    """The longest number that starts here, if any: a smaller part is added, a scale multiplies."""
    total = group = 0.0
    room = scale = float("inf")  # the next part, and the next scale, must be smaller than these
    end = None
    for token, following in _phrase(tokens, first):
        word, value = token[0].lower(), _value(token)
        if word == "i" and end and following in ("pół", "pol"):
            continue
        if (
            word in SCALES
            and SCALES[word] < scale
            and (group or not fold(word).endswith(VAGUE_SCALE_ENDINGS))
        ):
            scale = room = SCALES[word]
            total, group = total + (group or 1) * scale, 0
        elif value is not None and value < room and not (end and token["digits"] and following not in SCALES):
            group += value
            room = 0 if token["digits"] else 100 if value >= 100 else 10 if value >= 20 else min(value, 1)
        else:
            break
        end = token.end()
    if end is None:
        return []
    value = round(total + group, 9)
    return [Number(int(value) if value.is_integer() else value, tokens[first].start(), end)]


def _phrase(tokens: list[re.Match[str]], first: int) -> Iterator[tuple[re.Match[str], str]]:
    """Tokens that only a space divides, each with the word after it."""
    for index in range(first, len(tokens)):
        token = tokens[index]
        joined = index + 1 < len(tokens) and token.string[token.end() : tokens[index + 1].start()] in (
            "",
            " ",
            "\u00a0",
        )
        yield token, tokens[index + 1][0].lower() if joined else ""
        if not joined:
            return


def _value(token: re.Match[str]) -> float | None:
    word = token[0].lower()
    if token["digits"]:
        digits = "".join(word.split()).replace("−", "-")
        return float(digits.replace(".", "") if token["dotted"] else digits.replace(",", "."))
    if word == "piec" and not token.string.isascii():
        return None  # where diacritics are written, this is an oven
    if compound := _COMPOUND.match(word):
        return COMPOUND_STEMS.get(compound[1])
    return NUMERALS.get(word)
