"""Cutting sections into chunks short enough to put in a prompt."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import zip_longest

from docassist.retrieval.model import Chunk
from docassist.retrieval.reading import Section
from docassist.retrieval.sentences import items, sentences
from docassist.text import shorten

MAX_CHUNK_CHARS = 1600
MAX_HEADING_CHARS = 300

# A soft hyphen and spaces of no width split a word unseen.
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")
_TABLE_HEAD = re.compile(r" *\|.*\n *\|[-:| ]+\n")
_IN_LINES = re.compile(r"\s*(?:```|~~~|\|)")  # code and tables
# Where to cut a block that is too long, best first.
_Cuts = tuple[Callable[[str], list[str]], ...]
_LINES = re.compile(r"(?<=\n)").split
_ANYWHERE = (re.compile("(?<= )").split, re.compile("(.{1,80})").split)
_PROSE_CUTS: _Cuts = (items, sentences, _LINES, *_ANYWHERE)
_LINE_CUTS: _Cuts = (_LINES, sentences, *_ANYWHERE)


def make_chunks(document_id: str, file_name: str, sections: Iterable[Section]) -> list[Chunk]:
    """One chunk a section; a long section gives several, each with its heading."""
    parts = [
        (_INVISIBLE.sub("", section.heading), _INVISIBLE.sub("", text).lstrip("\n").rstrip())
        for section in _with_parents(_keep_lone_headings(list(map(_demote_long_heading, sections))))
        for text in _pack(piece for block in _with_lead_ins(section.blocks) for piece in _cut_block(block))
        if text.strip()
    ]
    return [
        Chunk(document_id, f"{document_id}-{number:03}", heading, text, _path([file_name, heading]))
        for number, (heading, text) in enumerate(parts, start=1)
    ]


def _path(names: Iterable[str]) -> str:
    return " › ".join(filter(None, names))


def _demote_long_heading(section: Section) -> Section:
    """A paragraph with "---" right under it is a heading to Markdown, but text to its author."""
    if len(section.heading) <= MAX_HEADING_CHARS:
        return section
    return Section(shorten(section.heading, MAX_HEADING_CHARS), [section.heading + "\n\n", *section.blocks])


def _keep_lone_headings(sections: list[Section]) -> list[Section]:
    """A heading with nothing under it joins the text beside it. As a chunk, it would outrank real answers."""
    kept = [replace(section, blocks=list(section.blocks)) for section in sections]
    before: Section | None = None  # the last section with text
    waiting: list[str] = []  # for the next one
    for section, following in zip_longest(kept, kept[1:]):
        if any(map(str.strip, section.blocks)):
            section.blocks[:0], waiting, before = waiting, [], section
        elif section.heading and section.level is not None and not _is_under(following, section.level):
            waiting.append(f"## {section.heading}\n\n")
        # "Rozdział 2" above "Instalacja" is no part of the subsection that ends chapter 1.
        if before and waiting and not (following and _is_under(before, section.level or 0)):
            before.blocks[-1:] = [before.blocks[-1].rstrip() + "\n\n", *waiting]
            waiting = []
    return kept


def _is_under(section: Section | None, level: int) -> bool:
    return section is not None and section.level is not None and section.level > level


def _with_parents(sections: list[Section]) -> Iterator[Section]:
    """Two "Parking" sections become "Gdańsk › Parking" and "Poznań › Parking". A title is no section's parent."""
    levels = [section.level for section in sections if section.level is not None]
    title_level = levels[0] if levels and all(level > levels[0] for level in levels[1:]) else None
    path: dict[int, str] = {}
    for section in sections:
        if section.level is None or section.level == title_level:
            yield section
        else:
            path = {level: name for level, name in path.items() if level < section.level}
            path[section.level] = section.heading
            yield Section(_path(path.values()), section.blocks)


def _with_lead_ins(blocks: list[str]) -> list[str]:
    """A line such as "Windows:" stays with what it announces."""
    joined: list[str] = []
    for block in blocks:
        if joined and joined[-1].rstrip().endswith(":") and len(joined[-1] + block) <= MAX_CHUNK_CHARS:
            joined[-1] += block
        else:
            joined.append(block)
    return joined


def _cut_block(block: str) -> Iterator[str]:
    """Each part of a long table gets the names of its columns."""
    head, cuts = _TABLE_HEAD.match(block), _LINE_CUTS if _IN_LINES.match(block) else _PROSE_CUTS
    if not head or head.end() > MAX_CHUNK_CHARS // 4 or len(block) <= MAX_CHUNK_CHARS:
        return _cut_to_fit(block, MAX_CHUNK_CHARS, cuts)
    room = MAX_CHUNK_CHARS - head.end()
    return (
        head[0] + rows for rows in _pack(_cut_to_fit(block[head.end() :], room, cuts), room) if rows.strip()
    )


def _cut_to_fit(text: str, room: int, cuts: _Cuts) -> Iterator[str]:
    if len(text) <= room:
        yield text
    else:
        for piece in cuts[0](text):
            yield from _cut_to_fit(piece, room, cuts[1:])


def _pack(pieces: Iterable[str], room: int = MAX_CHUNK_CHARS) -> Iterator[str]:
    """Join neighbouring pieces for as long as they fit."""
    text = ""
    for piece in pieces:
        if len(text) + len(piece) > room:
            yield text
            text = ""
        text += piece
    yield text
