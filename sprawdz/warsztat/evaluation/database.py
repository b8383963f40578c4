"""Every attempt of every evaluation, in SQLite. One outcome is one transaction, so a run can resume."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from json import dumps, loads
from pathlib import Path

from docassist.errors import StorageError
from docassist.files import digest, encode_json, now, writing
from docassist.shapes import Json
from warsztat import formats
from warsztat.host import in_terminal

_APPLICATION_ID = 0x4D354556  # "M5EV"
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS evaluations (
    id INTEGER PRIMARY KEY, setup_digest TEXT NOT NULL, setup TEXT NOT NULL, started_at TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS outcomes (
    id INTEGER PRIMARY KEY,
    evaluation_id INTEGER NOT NULL REFERENCES evaluations,
    case_id TEXT NOT NULL, case_set TEXT NOT NULL, planted INTEGER NOT NULL, repeat INTEGER NOT NULL,
    status TEXT NOT NULL, scores TEXT NOT NULL, model_calls TEXT NOT NULL,
    UNIQUE (evaluation_id, case_id, planted, repeat)
);
CREATE TABLE IF NOT EXISTS attempts (
    outcome_id INTEGER NOT NULL REFERENCES outcomes,
    number INTEGER NOT NULL, status TEXT NOT NULL, review TEXT NOT NULL,
    PRIMARY KEY (outcome_id, number)
);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {formats.EVALUATIONS.version};
COMMIT;
"""


@dataclass(frozen=True)
class Outcome:
    case_id: str
    group: str
    planted: bool
    repeat: int
    status: str  # verified, unverified, rejected, error, or no_answer when retrieval found nothing
    scores: dict[str, int | None]
    model_calls: list[Json]
    attempts: list[Json]


def outcome_key(case_id: str, planted: bool, repeat: int) -> str:
    return f"{case_id} {planted} {repeat}"


def _text(value: object) -> str:
    return encode_json(value).decode("utf-8")


class Database:
    """The runner's log of the evaluation that was last given to `resume`."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection, self._evaluation = connection, 0
        self.finished: dict[str, Outcome] = {}

    def resume(self, setup: Json, *, fresh: bool = False) -> None:
        """The latest evaluation with exactly this set-up; results of different ones are never mixed."""
        key = digest(dumps(setup, sort_keys=True))
        latest = self._connection.execute(
            "SELECT max(id) FROM evaluations WHERE setup_digest = ?", (key,)
        ).fetchone()[0]
        if latest is None or fresh:
            with self._connection:
                insert = "INSERT INTO evaluations VALUES (NULL, ?, ?, ?)"
                latest = self._connection.execute(insert, (key, _text(setup), now())).lastrowid
        self._evaluation = latest
        self.finished = {outcome_key(o.case_id, o.planted, o.repeat): o for o in self.outcomes(latest)}

    def add(self, _key: str, outcome: Outcome) -> None:
        values = (outcome.case_id, outcome.group, outcome.planted, outcome.repeat, outcome.status)
        with self._connection:
            added = self._connection.execute(
                "INSERT OR IGNORE INTO outcomes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
                (self._evaluation, *values, _text(outcome.scores), _text(outcome.model_calls)),
            )
            if added.rowcount:  # otherwise another notebook got there first
                rows = [
                    (added.lastrowid, each["attempt"], each["status"], _text(each))
                    for each in outcome.attempts
                ]
                self._connection.executemany("INSERT INTO attempts VALUES (?, ?, ?, ?)", rows)

    def outcomes(self, evaluation: int) -> list[Outcome]:
        columns = "id, case_id, case_set, planted, repeat, status, scores, model_calls"
        rows = self._connection.execute(
            f"SELECT {columns} FROM outcomes WHERE evaluation_id = ? ORDER BY id", (evaluation,)
        )
        return [
            Outcome(
                case, group, bool(planted), repeat, status, loads(scores), loads(calls), self._attempts(key)
            )
            for key, case, group, planted, repeat, status, scores, calls in rows.fetchall()
        ]

    def _attempts(self, outcome: int) -> list[Json]:
        rows = self._connection.execute(
            "SELECT review FROM attempts WHERE outcome_id = ? ORDER BY number", (outcome,)
        )
        return [loads(review) for (review,) in rows]


@contextmanager
def open_database(path: Path) -> Iterator[Database]:
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=30)) as connection:
            if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
                connection.executescript(_SCHEMA)
            is_ours = connection.execute("PRAGMA application_id").fetchone()[0] == _APPLICATION_ID
            formats.EVALUATIONS.check(
                connection.execute("PRAGMA user_version").fetchone()[0] if is_ours else None, path
            )
            yield Database(connection)
    except sqlite3.Error as error:
        causes = {
            "SQLITE_FULL": "na dysku brakuje miejsca. Zwolnij je i uruchom ponownie",
            "SQLITE_IOERR": "zapis na dysk się nie powiódł. Sprawdź wolne miejsce i uruchom ponownie",
            "SQLITE_BUSY": "używa jej inny program. Zamknij go i uruchom ponownie",
        }
        kind = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
        cause = causes.get(
            kind,
            f"nie można jej użyć ({error}). Wskaż inny plik argumentem database{in_terminal(' albo opcją --baza')}",
        )
        raise StorageError(f"Baza {path}: {cause}. Ukończone przypadki są zachowane.") from error
