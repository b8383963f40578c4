"""Turns that a student has not seen, each from an assistant with one planted fault or none.

`prowadzacy/usterki.py` makes them. Graded ones carry no answer: their key stays in `prowadzacy/klucze/`.
"""

import random
from functools import lru_cache
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from docassist import paths
from docassist.errors import StorageError
from docassist.files import read_json
from docassist.shapes import Json

GRADED = paths.DATA / "zagadki" / "oceniane.json"
PRACTICE = paths.DATA / "zagadki" / "cwiczenia.json"
KEYS = paths.WORKBOOK / "prowadzacy" / "klucze"
PUZZLES_EACH = 8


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
    mixes: list[list[int]] = []


class Key(BaseModel):
    solutions: list[Solution]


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
        return Bank.model_validate(read_json(path))
    except ValidationError:
        raise StorageError(
            f"Plik {path.name} nie jest bankiem zagadek. Weź go z nowej kopii warsztatu."
        ) from None


@lru_cache(maxsize=16)
def _read_key(path: Path, _version: int) -> Key:
    try:
        return Key.model_validate(read_json(path))
    except ValidationError:
        raise StorageError(
            f"Plik prowadzacy/klucze/{path.name} nie jest kluczem do zagadek. "
            "Skopiuj go z kopii prowadzącego, z której powstała kopia studenta."
        ) from None


def read_key(bank: str) -> Key:
    if not (path := KEYS / f"{bank}.json").exists():
        raise StorageError(
            f"Brakuje klucza do zagadek z tej pracy (prowadzacy/klucze/{path.name}). "
            "Oceń ją w kopii prowadzącego, z której powstała kopia studenta, albo skopiuj stamtąd ten plik."
        )
    return _read_key(path, path.stat().st_mtime_ns)


def draw(bank: Bank, seed: str) -> Assignment:
    """One of the bank's mixes, so that a single guess earns little, and the rest by chance.

    Each is from another conversation, since two versions of one would give each other away.
    """
    chance = random.Random(f"{bank.id} {seed}")
    mix = chance.choice(bank.mixes or [[]])
    by_message: dict[str, int] = {}
    for number in mix + chance.sample(range(len(bank.puzzles)), len(bank.puzzles)):
        by_message.setdefault(bank.puzzles[number].message, number)
    numbers = list(by_message.values())[:PUZZLES_EACH]
    chance.shuffle(numbers)
    return Assignment(bank=bank.id, numbers=numbers)
