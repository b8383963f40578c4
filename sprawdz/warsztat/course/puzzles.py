"""Turns that a student has not seen, each from an assistant with one planted fault or none.

Graded ones carry no answer: only the instructor's copy has their key.
"""

import random
from functools import lru_cache
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from docassist.errors import StorageError
from docassist.shapes import Json
from warsztat import formats, paths

GRADED = paths.DATA / "zagadki" / "oceniane.json"
PRACTICE = paths.DATA / "zagadki" / "cwiczenia.json"
PUZZLES_EACH = 8
PUBLIC_BANKS = ("1e72c1f8",)  # shipped with the project, and so are their keys


class Solution(BaseModel):
    diagnosis: str
    pointers: list[str]  # any one of these fields or chunks shows it
    why: str


class Puzzle(BaseModel):
    earlier: str  # the message of the turn before
    truth: str  # what the user should have learned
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
        return Bank.model_validate(formats.PUZZLE_BANK.read(path))
    except ValidationError:
        raise StorageError(
            f"Plik {path.name} nie jest bankiem zagadek. Weź go z nowej kopii warsztatu."
        ) from None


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
