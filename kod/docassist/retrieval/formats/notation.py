"""Writing in one line what a page shows by position: powers, indices, fractions and cells."""

import re
from collections.abc import Iterable
from string import ascii_lowercase

_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_MOST_REPEATED = 1000  # characters that one merged cell may fill a row with
_ROMAN = dict(
    zip(
        "m cm d cd c xc l xl x ix v iv i".split(),
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        strict=True,
    )
)


def raised(text: str) -> str:
    """A superscript as a power, so that 10 to the 6th does not become 106."""
    text = text.strip()
    return f"^{grouped(text)}" if any(map(str.isalnum, text)) else text


def lowered(text: str) -> str:
    """Search folds these digits back, so "H2O" finds H₂O."""
    return text.translate(_LOWERED)


def scripted(base: str, below: str, above: str) -> str:
    index = lowered(below) if below.isdecimal() else below and f"_{grouped(below)}"
    return f"{base if base.isalpha() else grouped(base)}{index}{raised(above)}"


def fraction(above: str, below: str) -> str:
    return f"({grouped(above)}/{grouped(below)})"


def root(term: str, degree: str = "") -> str:
    return f"{grouped(term)}^(1/{grouped(degree)})" if degree else f"√{grouped(term)}"


def grouped(term: str) -> str:
    """In brackets, unless it is one number, one letter or one pair of brackets already."""
    depth = 0
    for sign in term[:-1]:
        if (depth := depth + (sign == "(") - (sign == ")")) <= 0:
            break
    return term if depth > 0 or re.fullmatch(r"[-−]?(\d+|\w)?", term) else f"({term})"


def in_one_line(rows: Iterable[Iterable[str]]) -> str:
    """A matrix, or a table inside a cell."""
    return "; ".join(filter(None, (", ".join(filter(None, row)) for row in rows)))


def cells_of(text: str, columns: int) -> list[str]:
    """A cell of a Markdown table. One merged across columns stands under each of their headings."""
    text = text.replace("|", r"\|")
    return [text] + [text if len(text) * columns <= _MOST_REPEATED else ""] * (columns - 1)


def numeral(number: int, form: str) -> str:
    """`form` is Word's name, such as lowerLetter or upperRoman."""
    text = str(number)
    if number > 0 and form.endswith("Letter"):
        text = ascii_lowercase[(number - 1) % 26] * ((number + 25) // 26)
    elif number > 0 and form.endswith("Roman"):
        text = ""
        for sign, worth in _ROMAN.items():
            text, number = text + sign * (number // worth), number % worth
    return text.upper() if form.startswith("upper") else text
