"""Whether a text holds a fact."""

import re
from collections.abc import Iterable

from docassist.polish.letters import composed
from docassist.shapes import DOCUMENT_ID
from docassist.text import squeeze

_LAYOUT = re.compile(rf"\[{DOCUMENT_ID}-\d+\]|[*`]")  # a source's mark, and Markdown's
_WIDE_GAP = re.compile(r"\s{2,}|[\t\n]")


def plain(text: str) -> str:
    """A gap wider than a space becomes a line break, since it parts two numbers and not thousands."""
    parts = _WIDE_GAP.split(_LAYOUT.sub("", composed(text)).strip().casefold())
    return "\n".join(map(squeeze, parts))


def holds(plain_text: str, facts: Iterable[str]) -> bool:
    """Any one of them, in any letter case. A number counts only whole: "4 dni" is not in "14 dni"."""
    return any(
        all(word in plain_text for word in fact.split()) and re.search(_whole(fact), plain_text)
        for fact in map(plain, facts)
    )


def _whole(fact: str) -> str:
    """A number goes on over a comma or a point, and over the space between thousands."""
    before = r"(?<!\d)(?<!\d[.,])" if fact[0].isdigit() else ""
    before += r"(?<!\d )" if re.match(r"\d{3}\b", fact) else ""
    after = r"(?![.,]?\d| \d{3}\b)" if fact[-1].isdigit() else ""
    return before + r"\s".join(map(re.escape, fact.split())) + after
