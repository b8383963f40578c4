"""Markdown: front matter becomes metadata, and headings start sections."""

import re
from itertools import pairwise

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token

from docassist.retrieval.reading import Content, Section, first_heading
from docassist.text import printable

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?!\n)(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
# Only the block structure matters here, and skipping inline markup saves time.
_PARSER = MarkdownIt("commonmark").enable("table").disable("inline")
_KEPT_WHOLE = ("fence", "code_block", "table_open")


def read_markdown(text: str) -> Content:
    metadata: dict[str, str] = {}
    if front_matter := _FRONT_MATTER.match(text):
        metadata = _metadata(front_matter[1])
        # What cannot be read as metadata stays in the text.
        text = ("" if metadata else front_matter[1]) + text[front_matter.end() :]
    sections = markdown_sections(text)
    return Content(
        metadata.get("tytul") or metadata.get("title") or first_heading(sections), metadata, sections
    )


def markdown_sections(text: str, heading_mark: str = "") -> list[Section]:
    """Only a heading that starts with `heading_mark` counts as one."""
    lines = text.split("\n")
    tokens = _PARSER.parse(text)
    starts = _block_starts(tokens)
    sections = [Section("")]
    # A block runs up to the next one, so nothing that the author wrote is lost in between.
    for start, end in pairwise([*starts, len(lines)]):
        place = starts[start]
        token = tokens[place]
        is_heading = token.type == "heading_open" and tokens[place + 1].content.startswith(heading_mark)
        if is_heading and token.level == 0 and token.map:
            heading = tokens[place + 1].content.removeprefix(heading_mark).strip()
            sections.append(Section(heading, level=int(token.tag[1])))
            body = lines[token.map[1] : end]
        else:
            body = lines[start:end]
        block = "".join(line + "\n" for line in body)
        if block.strip():
            sections[-1].blocks.append(block.replace(heading_mark, ""))
    return sections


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
