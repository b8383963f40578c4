"""Markdown: front matter becomes metadata, and headings start sections."""

import re
from collections.abc import Callable
from itertools import pairwise

import yaml
from markdown_it import MarkdownIt
from markdown_it.common.utils import unescapeAll
from markdown_it.token import Token

from docassist.retrieval.formats.notation import lowered, raised
from docassist.retrieval.reading import Content, Section, first_heading
from docassist.text import printable

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?!\n)(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
# Only the block structure matters here, and skipping inline markup saves time.
_PARSER = MarkdownIt("commonmark").enable("table").disable("inline")
_CODE = ("fence", "code_block")
_KEPT_WHOLE = (*_CODE, "table_open")
# Markup that changes what a text says. What no group takes, a reader does not see or sees struck out.
_INLINE = re.compile(
    r"(?P<code>(?<!`)`++[^`]*+`++)|(?P<entity>&#?\w{2,30};)|<sup>(?P<sup>[^<]*+)</sup>|<sub>(?P<sub>[^<]*+)</sub>"
    r"|<!--(?:(?!<!--|-->).)*+-->|(?<!~)~~[^\s~][^~]*+(?<=\S)~~(?!~)|<(?:del|s|strike)>[^<]*+</(?:del|s|strike)>",
    re.DOTALL,
)
_INLINE_AS: dict[str, Callable[[str], str]] = {
    "code": str,
    "entity": unescapeAll,
    "sup": raised,
    "sub": lowered,
}


def read_markdown(text: str) -> Content:
    metadata: dict[str, str] = {}
    if front_matter := _FRONT_MATTER.match(text):
        metadata = _metadata(front_matter[1])
        # What cannot be read as metadata stays in the text.
        text = ("" if metadata else front_matter[1]) + text[front_matter.end() :]
    sections = _sections(text)
    return Content(
        metadata.get("tytul") or metadata.get("title") or first_heading(sections), metadata, sections
    )


def markdown_blocks(text: str) -> list[str]:
    """The paragraphs, lists, tables and code of a text that has no headings."""
    lines = text.split("\n")
    starts = _block_starts(_PARSER.parse(text))
    return [_joined(lines[start:end]) for start, end in pairwise([*starts, len(lines)])]


def _sections(text: str) -> list[Section]:
    lines, tokens = text.split("\n"), _PARSER.parse(text)
    _count_items(lines, tokens)
    starts = _block_starts(tokens)
    sections = [Section("")]
    # A block runs up to the next one, so nothing that the author wrote is lost in between.
    for start, end in pairwise([*starts, len(lines)]):
        token, body = tokens[starts[start]], lines[start:end]
        if token.type == "heading_open" and token.level == 0 and token.map:
            heading = _as_it_looks(tokens[starts[start] + 1].content).strip()
            sections.append(Section(heading, level=int(token.tag[1])))
            body = lines[token.map[1] : end]
        block = _joined(body) if token.type in _CODE else _as_it_looks(_joined(body))
        if block.strip():
            sections[-1].blocks.append(block)
    return sections


def _joined(lines: list[str]) -> str:
    return "".join(line + "\n" for line in lines)


def _count_items(lines: list[str], tokens: list[Token]) -> None:
    """Items typed as 1, 1, 1 are shown as 1, 2, 3."""
    next_at: dict[int, int] = {}  # by depth
    for token in tokens:
        if token.type == "ordered_list_open":
            next_at[token.level + 1] = int(token.attrs.get("start", 1))
        elif token.type == "list_item_open" and token.info and token.map:
            typed, shown = (f"{number}{token.markup}" for number in (token.info, next_at[token.level]))
            lines[token.map[0]] = lines[token.map[0]].replace(typed, shown, 1)
            next_at[token.level] += 1


def _as_it_looks(text: str) -> str:
    def shown(found: re.Match[str]) -> str:
        write = _INLINE_AS.get(str(found.lastgroup))
        return write(found[str(found.lastgroup)]) if write else ""

    return _INLINE.sub(shown, text)


def _block_starts(tokens: list[Token]) -> dict[int, int]:
    """From a block's first line to its token. Code or a table inside a list is a block of its own."""
    starts: dict[int, int] = {}
    whole_until: int | None = None
    for place, token in enumerate(tokens):
        if not token.map or (whole_until is not None and token.map[0] < whole_until):
            continue
        if token.level == 0 or token.type in _KEPT_WHOLE or whole_until is not None:
            starts.setdefault(token.map[0], place)
        whole_until = token.map[1] if token.type in _KEPT_WHOLE else None
    return starts


def _metadata(source: str) -> dict[str, str]:
    try:
        # BaseLoader builds only text, lists and dicts, so version 3.10 does not become the number 3.1.
        fields = yaml.load(source, Loader=yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return {}
    return (
        {printable(name): _flat(value) for name, value in fields.items()} if isinstance(fields, dict) else {}
    )


def _flat(value: str | list[object] | dict[str, object]) -> str:
    """One level only: with YAML aliases a few lines can nest into gigabytes."""
    if isinstance(value, dict):
        value = [f"{name}: {item}" for name, item in value.items() if isinstance(item, str)]
    return printable(value if isinstance(value, str) else ", ".join(v for v in value if isinstance(v, str)))
