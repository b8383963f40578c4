"""What is really in a result and in the documents."""

import re
import reprlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice

from docassist.polish.letters import fold
from docassist.text import shorten

Path = tuple[str, ...]

_MAX_FIELDS = 5000  # a student's result may be huge, or contain itself
_TOKEN = re.compile(r"""[-+]?\w+(?:[.,:/-]\w+)*|[^\w\s.,:;!?…„“”"'`*#|()–—-]""")
_NOT_RENDERED = re.compile(r"^ *(?:```\w*|\d+\. )", re.MULTILINE)


@dataclass(frozen=True)
class Finding:
    statement: str  # the notation that was checked
    holds: bool
    explanation: str  # in Polish: what is really there


@lru_cache(maxsize=2048)
def plain(text: str) -> str:
    """Folded words, whole numbers and signs, each between spaces. Punctuation and Markdown are dropped."""
    return f" {' '.join(_TOKEN.findall(fold(text)))} "


def shown(value: object) -> str:
    try:
        return value if isinstance(value, str) else reprlib.repr(value)
    except ValueError:  # a number with thousands of digits
        return "…"


class Facts:
    """One result. Nothing about its shape is taken for granted."""

    def __init__(self, result: object, chunks: Mapping[str, str]) -> None:
        self.chunks = chunks
        self.fields: dict[Path, object] = {}
        waiting: list[tuple[Path, object]] = [((), result)]
        for path, value in waiting:
            if isinstance(value, dict | list | tuple) and len(path) < 8:
                items = value.items() if isinstance(value, dict) else enumerate(value)
                room = _MAX_FIELDS - len(self.fields)
                found = [((*path, str(key)), child) for key, child in islice(items, room)]
                self.fields.update(found)
                waiting += found
        ids = (value for path, value in self.fields.items() if path[::2] == ("sources", "chunk_id"))
        self.sources = [name for name in ids if isinstance(name, str)]

    def named(self, name: Path) -> list[Path]:
        """The fields that a name with levels left out may mean. Diagnostics repeat names, so they need a full path."""
        ending = (path for path in self.fields if path[-1] == name[-1] and path[0] != "diagnostics")
        return [path for path in ending if tuple(key for key in path if key in name) == name]

    def describe(self, path: Path) -> str:
        return f"Pole {'.'.join(path)} ma wartość {shorten(shown(self.fields[path]), 80)}."

    @cached_property
    def text(self) -> str:
        """Each value after its name, as stored and as the form renders it."""
        values = (each for each in self.fields.items() if not isinstance(each[1], dict | list | tuple))
        lines = (f"{path[-1]}:\n{shown(value)}" for path, value in values)
        return "|".join(plain(form) for line in lines for form in {line, _NOT_RENDERED.sub("", line)})
