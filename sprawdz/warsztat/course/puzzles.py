"""Turns that a student has not seen, each with one planted fault, a real model's own, or none.

Graded ones carry no answer: only the instructor's copy has their key.
"""

import random
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from pydantic import BaseModel, Field

from docassist.errors import StorageError
from docassist.shapes import Json
from warsztat import formats, paths

GRADED = paths.DATA / "zagadki" / "oceniane.json"
PRACTICE = paths.DATA / "zagadki" / "cwiczenia.json"
PUZZLES_EACH = 8


class Solution(BaseModel):
    diagnosis: str
    pointers: list[str]  # any one of these fields or chunks shows it
    why: str
    also: list[str] = []  # other diagnoses that can be defended
    recorded_from: str | None = None  # the model, if the reply is a real one's

    @property
    def accepted(self) -> list[str]:
        return [self.diagnosis, *self.also]


class Puzzle(BaseModel):
    earlier: str  # the message of the turn before
    truth: str  # what the user should have learned
    is_documented: bool = True  # a chunk of the documents answers the message
    result: Json
    solution: Solution | None = None  # only for practice

    @property
    def message(self) -> str:
        return str(self.result["conversation"]["user_message"])


class Bank(BaseModel):
    id: str
    puzzles: list[Puzzle]
    # Places of puzzles whose diagnoses all differ. A student's copy has no key to choose such a mix by.
    mixes: list[list[int]] = Field(min_length=1)
    is_public: bool = False  # shipped with the project, and so is its key


class Assignment(BaseModel):
    bank: str = Field(pattern=r"^\w{1,40}$")
    numbers: list[int] = Field(max_length=100)  # places in the bank

    @property
    def names(self) -> list[str]:
        """Under which the answers are kept."""
        return [f"zagadka_{self.bank}_{number}" for number in self.numbers]


def read_bank(path: Path) -> Bank | None:
    """None if the course has no such bank."""
    return _read_bank(path, path.stat().st_mtime_ns) if path.exists() else None


@lru_cache(maxsize=4)
def _read_bank(path: Path, _version: int) -> Bank:
    try:
        stored = formats.PUZZLE_BANK.read(path)
        for puzzle in stored["puzzles"]:
            result = puzzle["result"]
            result["sources"] = [
                stored["passages"][place] | {"score": score} for place, score in result["sources"]
            ]
        return Bank.model_validate(stored)
    except (LookupError, TypeError, ValueError):
        raise StorageError(
            f"Plik {path.name} nie jest bankiem zagadek. Weź go z nowej kopii warsztatu."
        ) from None


def write_bank(path: Path, bank: Bank) -> None:
    path.parent.mkdir(exist_ok=True)
    formats.PUZZLE_BANK.write(path, formats.with_shared_passages(bank.model_dump()), indent=None)


def families(accepted: Iterable[Sequence[str]]) -> dict[str, str]:
    """A name for each diagnosis, shared by those that are accepted together, directly or through a third."""
    family: dict[str, str] = {}
    for names in accepted:
        joined = {family.setdefault(name, name) for name in names}
        family = {name: min(joined) if own in joined else own for name, own in family.items()}
    return family


def draw(bank: Bank, seed: str) -> Assignment:
    """One of the bank's mixes, so that a single guess earns little, and the rest by chance.

    Each is from another conversation, since two versions of one would give each other away.
    """
    chance = random.Random(f"{bank.id} {seed}")
    mix = chance.choice(bank.mixes)
    by_message: dict[str, int] = {}
    for number in mix + chance.sample(range(len(bank.puzzles)), len(bank.puzzles)):
        by_message.setdefault(bank.puzzles[number].message, number)
    numbers = list(by_message.values())[:PUZZLES_EACH]
    chance.shuffle(numbers)
    return Assignment(bank=bank.id, numbers=numbers)
