"""What is really in a result and in the documents, in a form that is quick to search."""

from collections import deque
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from itertools import islice

from warsztat.evidence.wording import plain

Path = tuple[str, ...]
Field = tuple[Path, object]

FRAGMENT_WORDS = 5  # this many words in a row are a quotation even without the marks
_MAX_FIELDS = 5000  # a student's result may be huge, or contain itself
_MAX_DEPTH = 8
_CONTAINERS = (dict, list, tuple)
_QUESTION_KEYS = ("user_message", "standalone_question", "question")


def _joined(texts: Iterable[object]) -> str:
    return " | ".join(plain(text) for text in texts if isinstance(text, str))


@lru_cache(maxsize=64)
def shingles(plain_text: str) -> frozenset[tuple[str, ...]]:
    words = plain_text.split()
    return frozenset(zip(*(words[shift:] for shift in range(FRAGMENT_WORDS)), strict=False))


class Corpus:
    def __init__(self, chunks: Iterable[tuple[str, str]]) -> None:
        self.chunks = {chunk_id.lower(): plain(text) for chunk_id, text in chunks}
        self.ids = self.chunks.keys() | {chunk_id.rpartition("-")[0] for chunk_id in self.chunks}
        self.text = " | ".join(self.chunks.values())


_cached_corpus = lru_cache(maxsize=4)(Corpus)


def corpus_of(chunks: Mapping[str, str]) -> Corpus:
    return _cached_corpus(tuple(chunks.items()))


def _flatten(result: object) -> list[Field]:
    """Every field with its path, the shallowest first."""
    fields: list[Field] = []
    waiting: deque[Field] = deque([((), result)])
    while waiting:
        path, value = waiting.popleft()
        if not isinstance(value, _CONTAINERS) or len(path) == _MAX_DEPTH:
            continue
        items = value.items() if isinstance(value, dict) else ((str(n), v) for n, v in enumerate(value))
        for key, child in islice(items, _MAX_FIELDS - len(fields)):
            fields.append(((*path, key.lower() if isinstance(key, str) else "?"), child))
            waiting.append(fields[-1])
    return fields


class Facts:
    """One result. Nothing about its shape is taken for granted."""

    def __init__(self, result: object, corpus: Corpus) -> None:
        self._result = result
        self.corpus = corpus

    @cached_property
    def fields(self) -> dict[Path, object]:
        return dict(_flatten(self._result))

    @cached_property
    def by_name(self) -> dict[str, list[Field]]:
        named: dict[str, list[Field]] = {}
        for path, value in self.fields.items():
            named.setdefault(_name(path), []).append((path, value))
        return named

    def get(self, *path: str) -> object:
        return self.fields.get(path)

    def find(self, path: Path) -> list[Field]:
        """The fields that a typed path may mean: levels can be left out unless the path exists as typed."""
        if len(path) > 1 and path in self.fields:
            return [(path, self.fields[path])]
        return [
            (full, value)
            for full, value in self.by_name.get(_name(path), [])
            if full[-1].isdigit() == path[-1].isdigit() and _is_subsequence(path, full)
        ]

    def under(self, path: Path) -> list[object]:
        return [value for full, value in self.fields.items() if full[: len(path)] == path]

    @cached_property
    def source_ids(self) -> list[str]:
        found = (value for path, value in self.by_name.get("chunk_id", []) if path[0] == "sources")
        return [value for value in found if isinstance(value, str)]

    @cached_property
    def everything(self) -> str:
        return _joined(self.fields.values())

    @cached_property
    def answer(self) -> str:
        return _joined([self.get("answer")])

    @cached_property
    def sources(self) -> str:
        return _joined(self.under(("sources",)))

    @cached_property
    def question(self) -> str:
        return _joined(value for key in _QUESTION_KEYS for _, value in self.by_name.get(key, []))


def _name(path: Path) -> str:
    """The last key that is not a position in a list."""
    return _name(path[:-1]) if len(path) > 1 and path[-1].isdigit() else path[-1]


def _is_subsequence(short: Path, long: Path) -> bool:
    rest = iter(long)
    return all(key in rest for key in short)
