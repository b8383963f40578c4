"""Reading a Markdown file into its metadata and sections."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

import yaml
from markdown_it import MarkdownIt

from docassist.errors import DocAssistError

_FRONT_MATTER = re.compile(r"---[ \t]*\n(?!\n)(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
# Only the block structure matters here, and skipping inline markup saves time.
_PARSER = MarkdownIt("commonmark").enable("table").disable("inline")


@dataclass(frozen=True)
class Section:
    """A heading and the paragraphs, lists, tables and code under it. Joined, `blocks` give the text back."""

    heading: str
    blocks: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Content:
    """What a file says, whatever its format. `title` is empty when it has none."""

    title: str
    metadata: dict[str, str]
    sections: list[Section]


def read_markdown(text: str, file_name: str) -> Content:
    front_matter = _FRONT_MATTER.match(text)
    metadata = _metadata(front_matter[1], file_name) if front_matter else {}
    sections = _sections(text[front_matter.end() :] if front_matter else text)
    first_heading = next((section.heading for section in sections if section.heading), "")
    return Content(metadata.get("tytul") or metadata.get("title") or first_heading, metadata, sections)


def _metadata(source: str, file_name: str) -> dict[str, str]:
    problem = (
        f"Metadane na początku pliku {file_name} nie są poprawnym zapisem YAML. Między liniami „---” "
        "wpisz pary „nazwa: wartość”, a wartość z dwukropkiem ujmij w cudzysłów."
    )
    try:
        # BaseLoader builds only text, lists and dicts, so version 3.10 does not become the number 3.1.
        fields = yaml.load(source, Loader=yaml.BaseLoader) or {}
    except yaml.YAMLError:
        raise DocAssistError(problem) from None
    if not isinstance(fields, dict):
        raise DocAssistError(problem)
    return {
        name: ", ".join(map(str, value)) if isinstance(value, list) else str(value)
        for name, value in fields.items()
    }


def _sections(text: str) -> list[Section]:
    lines = text.split("\n")
    tokens = _PARSER.parse(text)
    starts = {token.map[0]: place for place, token in enumerate(tokens) if token.level == 0 and token.map}
    sections = [Section("")]
    # A block runs up to the next one, so nothing that the author wrote is lost in between.
    for start, end in pairwise([*starts, len(lines)]):
        place = starts[start]
        token = tokens[place]
        if token.type == "heading_open" and token.map:
            sections.append(Section(tokens[place + 1].content))
            body = lines[token.map[1] : end]
        else:
            body = lines[start:end]
        block = "".join(line + "\n" for line in body)
        if block.strip():
            sections[-1].blocks.append(block)
    return sections
