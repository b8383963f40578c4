"""What every format is read into: metadata, and sections made of blocks."""

import re
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Section:
    """A heading and the paragraphs, lists, tables and code under it. Joined, `blocks` give the text back."""

    heading: str
    blocks: list[str] = field(default_factory=list)
    level: int | None = None  # of its heading: the lower, the higher it stands


@dataclass(frozen=True)
class Content:
    """What a file says, whatever its format. `title` is empty when it has none."""

    title: str
    metadata: dict[str, str]
    sections: list[Section]
    scanned_pages: list[int] = field(default_factory=list)


def paragraphs(text: str) -> list[str]:
    return [part.rstrip() + "\n\n" for part in re.split(r"\n\s*\n", text) if part.strip()]


def first_heading(sections: list[Section]) -> str:
    return next((section.heading for section in sections if section.heading), "")
