"""A PDF has no superscripts, only digits drawn smaller and higher than the text before them."""

import math
import re
from typing import Any, NamedTuple

from pypdf import PageObject

from docassist.retrieval.formats.notation import lowered, raised

_NUMBER = re.compile(r"[-−]?\d+")
_SMALLER = 0.9
_SHIFT = (0.1, 0.7)  # of the letters' size; any more is another line


class _Piece(NamedTuple):
    text: str
    size: float
    height: float


def text_with_powers(page: PageObject) -> str:
    pieces: list[_Piece] = []
    rise = drawn_rise = 0.0

    def note_rise(operator: bytes, operands: list[Any], *_: object) -> None:
        nonlocal rise, drawn_rise
        if operator == b"Ts" and operands and isinstance(operands[0], int | float):
            rise = operands[0]
        elif operator in (b"Tj", b"TJ"):
            drawn_rise = rise

    def note_text(text: str, page_matrix: list[float], matrix: list[float], _: object, size: float) -> None:
        if text.strip():
            scale = math.hypot(*matrix[2:4]) * math.hypot(*page_matrix[2:4])
            height = matrix[4] * page_matrix[1] + matrix[5] * page_matrix[3] + page_matrix[5]
            pieces.append(_Piece(text, size * scale, height + drawn_rise * scale))

    text = page.extract_text(visitor_operand_before=note_rise, visitor_text=note_text)
    parts, copied, end = [], 0, 0
    for before, piece in zip([None, *pieces], pieces, strict=False):
        if (start := text.find(piece.text, end)) < 0:
            break
        if before and start == end and (written := _as_script(before, piece)):
            parts += [text[copied:start], written]
            copied = start + len(piece.text)
        end = start + len(piece.text)
    return "".join(parts) + text[copied:]


def _as_script(before: _Piece, piece: _Piece) -> str | None:
    number, shift = piece.text.strip(), piece.height - before.height
    if (
        before.text[-1].isalnum()
        and _NUMBER.fullmatch(number)
        and piece.size < _SMALLER * before.size
        and _SHIFT[0] * before.size < abs(shift) < _SHIFT[1] * before.size
    ):
        return (raised if shift > 0 else lowered)(number) + piece.text[len(piece.text.rstrip()) :]
    return None
