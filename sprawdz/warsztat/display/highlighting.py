"""Marking passages in rendered Markdown. A mark put into the source would break its lists and fences."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

_TAG = re.compile(r"(<[^>]*>)")  # in rendered Markdown, any other < or > is escaped


def highlighted(text: str, passages: Iterable[str], render: Callable[[str], str]) -> str:
    """`text` as HTML, with a mark on what each of its `passages` became."""
    rendered = render(text)
    shown = _plain(rendered)
    marked = {at for passage in passages for at in _place(passage, _plain(render(passage)), shown)}
    return "".join(_with_marks(rendered, marked)) if marked else rendered


def _plain(rendered: str) -> str:
    return html.unescape(_TAG.sub("", rendered))


def _place(passage: str, alone: str, shown: str) -> range:
    """Cut out of its table or its code block, a passage renders otherwise. Then its words find it."""
    whole = r"\s+".join(map(re.escape, alone.split()))
    words = r"[\W_]+".join(re.findall(r"[^\W_]+", passage))
    for pattern in filter(None, (whole, words)):
        if found := re.search(rf"(?<![^\W_]){pattern}(?![^\W_])", shown):
            return range(*found.span())
    return range(0)


def _with_marks(rendered: str, marked: set[int]) -> Iterator[str]:
    start = 0
    for piece in _TAG.split(rendered):
        if piece.startswith("<"):
            yield piece
            continue
        text = html.unescape(piece)
        for is_marked, run in groupby(enumerate(text, start), lambda each: each[0] in marked):
            part = html.escape("".join(letter for _, letter in run))
            is_gap = "\n" in part and part.isspace()  # between two rows or steps, where no tag may stand
            yield f'<mark class="marked warn">{part}</mark>' if is_marked and not is_gap else part
        start += len(text)
