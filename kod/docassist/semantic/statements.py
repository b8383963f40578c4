"""A text as plain sentences. The models learnt from prose, so a row of a table is spelled out."""

import re

from docassist.rules.claims import split_claims
from docassist.text import squeeze

_MARKUP = re.compile(r"```[\w+#-]*|`|\*\*")


def statements_of(text: str) -> list[str]:
    found = []
    columns: list[str] = []
    for piece in (claim.text for claim in split_claims(text)):
        cells = [cell.strip() for cell in piece.strip("| ").split("|")]
        if not piece.startswith("|"):
            columns = []
            found.append(piece)
        elif not columns:
            columns = cells
        else:
            found.append(", ".join(f"{column}: {cell}" for column, cell in zip(columns, cells, strict=False)))
    return list(filter(None, map(plain, found)))


def plain(sentence: str) -> str:
    text = squeeze(_MARKUP.sub("", sentence))
    return text if text[-1:] in ".:;?!" else f"{text}."
