"""The parts of an answer that are not prose: code, source ids and list markers."""

import re
from collections.abc import Iterable
from functools import lru_cache

from docassist.shapes import DOCUMENT_ID

Span = tuple[int, int]

CODE_BLOCK = re.compile(r"(```|~~~)(?:[\w+#-]*[ \t\r]*\n)?(?P<code>.*?)(?:\1|\Z)", re.DOTALL)
INLINE_CODE = re.compile(r"`(?P<code>[^`\n]+)`")

_ID = rf"`?\b{DOCUMENT_ID}(?:-\d+)?\b(?:\.md)?`?"
_IDS = rf"(?:(?i:źr[oó]dł[oa]|zrodl[oa]|zob\.|patrz)\**:?\**\s*)?\[?{_ID}(?:[\][,; ]{{1,4}}{_ID})*\]?"
SOURCE_IDS = re.compile(rf"\({_IDS}\)|\[{_IDS}\]|{_IDS}|(?<![\w\]])(?:\[\d{{1,2}}\])+")

_LINE_MARKER = re.compile(
    r"^[ \t>]*(?:#{1,6} +)?(?:[-*+•–]|#{1,6}|\**(?:\d{1,2}[.)]|[a-z]\)|[Kk]rok \d{1,2}[.:)]?)\**)(?=[ \t]+\S)",
    re.MULTILINE,
)
_INLINE_MARKER = re.compile(r"(?<!\S)\(?(\d{1,2})[.)](?= +\S)")


def code_in(text: str) -> list[re.Match[str]]:
    """Code blocks and inline code; each match has the group "code"."""
    blocks = list(CODE_BLOCK.finditer(text))
    return blocks + list(INLINE_CODE.finditer(blank(text, (block.span() for block in blocks))))


def list_markers(text: str) -> list[Span]:
    """Markers that open a line. Within a line, "2." is a marker only in a run that starts at 1."""
    runs: list[list[Span]] = [[]]
    for match in _INLINE_MARKER.finditer(text):
        before = text[max(0, match.start() - 4) : match.start()].rstrip(" ")
        if match[0].endswith(".") and before[-1:].isalnum():
            continue
        if match[1] == "1":
            runs.append([match.span()])
        elif int(match[1]) == len(runs[-1]) + 1:
            runs[-1].append(match.span())
    inline = [span for run in runs if len(run) > 1 for span in run]
    return sorted({match.span() for match in _LINE_MARKER.finditer(text)}.union(inline))


def source_ids(text: str) -> list[Span]:
    has_any = "DOC-" in text or "[" in text  # most sentences have none, and the pattern is slow
    return [match.span() for match in SOURCE_IDS.finditer(text)] if has_any else []


@lru_cache(maxsize=256)  # each rule starts here
def without_labels(text: str) -> str:
    """The text with its list markers and source ids blanked out."""
    return blank(text, [*list_markers(text), *source_ids(text)])


def blank(text: str, spans: Iterable[Span], filler: str = " ") -> str:
    """Overwrite the spans, so that everything else keeps its place."""
    spans = list(spans)
    if not spans:
        return text
    letters = list(text)
    for start, end in spans:
        letters[start:end] = filler * (end - start)
    return "".join(letters)
