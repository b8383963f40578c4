"""A class's one store: SQLite tables of JSON facts, changed in transactions."""

import json
import sqlite3
import zlib
from collections.abc import Iterator, MutableMapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

from docassist.errors import StorageError
from docassist.shapes import Json
from warsztat.grading.store import facts
from warsztat.grading.store.marks import Item, Mark, Taken

T = TypeVar("T")

DATABASE = "grupa.sqlite"
_BUSY_SECONDS = 60


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


class Table(MutableMapping[str, T]):
    """In the order in which its keys were first stored."""

    def __init__(self, connection: sqlite3.Connection, name: str, shape: Any) -> None:
        self._run, self.name, self._shape = connection.execute, name, shape

    def _decoded(self, stored: bytes) -> T:
        value: T = _adapter(self._shape).validate_python(json.loads(zlib.decompress(stored)))
        return value

    def __getitem__(self, key: str) -> T:
        if row := self._run(f"SELECT value FROM {self.name} WHERE key = ?", (key,)).fetchone():
            return self._decoded(row[0])
        raise KeyError(key)

    def __setitem__(self, key: str, value: T) -> None:
        # The json module, unlike pydantic, takes the lone surrogates that a student's text may hold.
        text = json.dumps(_adapter(self._shape).dump_python(value), default=str)
        self._run(
            f"INSERT INTO {self.name} VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET value = excluded.value",
            (key, zlib.compress(text.encode("ascii"), 1)),
        )

    def __delitem__(self, key: str) -> None:
        self._run(f"DELETE FROM {self.name} WHERE key = ?", (key,))

    def __iter__(self) -> Iterator[str]:
        return iter([key for (key,) in self._run(f"SELECT key FROM {self.name} ORDER BY rowid")])

    def __len__(self) -> int:
        return int(self._run(f"SELECT count(*) FROM {self.name}").fetchone()[0])

    def whole(self) -> dict[str, T]:
        rows = self._run(f"SELECT key, value FROM {self.name} ORDER BY rowid")
        return {key: self._decoded(stored) for key, stored in rows}


@dataclass
class Setup:
    """What holds for the whole class."""

    tasks: facts.SetTasks
    rubric: facts.GivenRubric
    zone: str | None  # None if this computer's has no name; a rubric may name another
    has_puzzles: bool  # whether its students were set any
    isolation: str = ""
    gradings: int = 0  # how many there have been, which numbers the next
    skipped: dict[str, list[tuple[str, str]]] = field(default_factory=dict)  # paths and causes, by download


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection

        def table(name: str, shape: Any) -> Table[Any]:
            return Table(connection, name, shape)

        self._setup: Table[Setup] = table("setup", Setup)
        self.files: Table[facts.GivenFile] = table("files", facts.GivenFile)  # moodle, usos and class_list
        self.banks: Table[facts.BankKey] = table("banks", facts.BankKey)
        self.senders: Table[facts.Identity] = table("senders", facts.Identity)
        self.uploads: Table[facts.Upload] = table("uploads", facts.Upload)
        self.times: Table[list[facts.UploadTime]] = table("times", list[facts.UploadTime])  # by grading
        self.attempts: Table[facts.Attempt] = table("attempts", facts.Attempt)
        self.details: Table[str] = table("details", str)  # each attempt as HTML
        self._project: Table[facts.ProjectSet] = table("project", facts.ProjectSet)
        self.documents: Table[str] = table("documents", str)  # the project's, as a sandbox takes them
        self.code: Table[facts.Code] = table("code", facts.Code)  # by work
        self.measured: Table[facts.Measured] = table("measured", facts.Measured)  # by work
        self.standings: Table[facts.Standing] = table("standings", facts.Standing)
        self.corrections: Table[facts.Correction] = table("corrections", facts.Correction)
        self.decisions: Table[str] = table("decisions", str)  # by question
        self.steps: Table[Taken] = table("steps", Taken)
        self.items: Table[Item] = table("items", Item)
        self.marks: Table[Mark] = table("marks", Mark)
        self.splits: Table[bool] = table("splits", bool)
        # No grade depends on the rest.
        self.reported: Table[facts.Reported] = table("reported", facts.Reported)
        self.written: Table[list[str]] = table(
            "written", list[str]
        )  # all that we ever put in a cell or a file
        self.cache: Table[Json] = table("cache", Json)

    @property
    def setup(self) -> Setup:
        return self._setup["class"]

    @setup.setter
    def setup(self, setup: Setup) -> None:
        self._setup["class"] = setup

    @property
    def project(self) -> facts.ProjectSet | None:
        """None until a rubric has given points for it."""
        return self._project.get("class")

    @project.setter
    def project(self, project: facts.ProjectSet) -> None:
        self._project["class"] = project

    @property
    def version(self) -> int:
        """Of the format; 0 for an empty file."""
        return int(self.connection.execute("PRAGMA user_version").fetchone()[0])

    def create(self, version: int) -> None:
        for table in (each for each in vars(self).values() if isinstance(each, Table)):
            self.connection.execute(f"CREATE TABLE {table.name} (key TEXT PRIMARY KEY, value BLOB NOT NULL)")
        self.connection.execute(f"PRAGMA user_version = {version}")


@contextmanager
def transaction(folder: Path, *, writes: bool = True) -> Iterator[Store]:
    """All of its changes are stored, or none. It sees no other process's changes while it lasts."""
    path = folder / DATABASE
    try:
        with closing(sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)) as connection:
            connection.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
            yield Store(connection)
            connection.execute("COMMIT")
    except sqlite3.Error as error:
        raise StorageError(
            f"Nie udało się użyć bazy grupy {path} ({error}). Sprawdź, czy folder jest na swoim miejscu "
            "i czy na dysku jest wolne miejsce. Wcześniejszy zapis pozostał nienaruszony."
        ) from error
