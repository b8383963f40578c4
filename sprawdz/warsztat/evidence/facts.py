"""What is really in a result and in the documents, in a form that is quick to search."""

import re
import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice

from docassist.polish.letters import fold
from docassist.text import shorten

Path = tuple[str, ...]
Field = tuple[Path, object]

_MAX_FIELDS = 5000  # a student's result may be huge, or contain itself
_MAX_DEPTH = 8
_CONTAINERS = (dict, list, tuple)


@dataclass(frozen=True)
class Finding:
    statement: str  # the student's words
    holds: bool
    explanation: str  # in Polish: what is really there


@lru_cache(maxsize=2048)
def plain(text: str) -> str:
    """Only the folded words, with a space on both sides of each."""
    return f" {' '.join(re.findall(r'[a-z0-9]+', fold(text)))} "


def joined(texts: Iterable[object]) -> str:
    return "|".join(plain(text) for text in texts if isinstance(text, str))


def describe(path: Path, value: object) -> str:
    try:
        shown = shorten(value, 80) if isinstance(value, str) else reprlib.repr(value)
    except ValueError:  # a number with thousands of digits
        shown = "…"
    return f"Pole {'.'.join(path)} ma wartość {shown}."


class Facts:
    """One result. Nothing about its shape is taken for granted."""

    def __init__(self, result: object, chunks: Mapping[str, str]) -> None:
        self._result, self.chunks = result, chunks
        self._texts: dict[str, str] = {}

    @cached_property
    def fields(self) -> dict[Path, object]:
        """Every field by its path, the shallowest first."""
        fields: dict[Path, object] = {}
        waiting: list[Field] = [((), self._result)]
        for path, value in waiting:
            if isinstance(value, _CONTAINERS) and len(path) < _MAX_DEPTH:
                items = value.items() if isinstance(value, dict) else enumerate(value)
                found = [
                    ((*path, str(key)), child) for key, child in islice(items, _MAX_FIELDS - len(fields))
                ]
                fields.update(found)
                waiting += [field for field in found if isinstance(field[1], _CONTAINERS)]
        return fields

    @cached_property
    def by_name(self) -> dict[str, list[Field]]:
        named: dict[str, list[Field]] = {}
        for path, value in self.fields.items():
            named.setdefault(path[-1], []).append((path, value))
        return named

    def get(self, *path: str) -> object:
        return self.fields.get(path)

    def find(self, path: Path) -> list[Field]:
        """The fields that a typed path may mean: levels can be left out unless the path exists as typed."""
        if len(path) > 1 and path in self.fields:
            return [(path, self.fields[path])]
        return [field for field in self.by_name.get(path[-1], []) if _is_subsequence(path, field[0])]

    def under(self, *path: str) -> list[object]:
        return [value for full, value in self.fields.items() if full[: len(path)] == path]

    @cached_property
    def sources(self) -> dict[str, Path]:
        """Each source's path, by its chunk id."""
        found = self.by_name.get("chunk_id", [])
        return {name: path[:2] for path, name in found if path[0] == "sources" and isinstance(name, str)}

    @cached_property
    def listed_sources(self) -> str:
        return (
            f"Lista sources zawiera {', '.join(islice(self.sources, 6))}."
            if self.sources
            else "Lista sources jest pusta."
        )

    def text_in(self, place: str) -> str:
        """Where a quotation can stand: result, answer, sources or documents."""
        if place not in self._texts:
            whole = self.chunks.values() if place == "documents" else self.fields.values()
            self._texts[place] = joined(self.under(place) if place in ("answer", "sources") else whole)
        return self._texts[place]

    def in_documents(self, name: str) -> bool:
        return any(covers(name, chunk_id) for chunk_id in self.chunks)


def covers(name: str, chunk_id: str) -> bool:
    """Whether an id names this chunk or its document."""
    return f"{chunk_id}-".startswith(f"{name}-")


def _is_subsequence(short: Path, long: Path) -> bool:
    rest = iter(long)
    return all(key in rest for key in short)
