"""The answers to a bank of graded puzzles."""

from functools import lru_cache
from pathlib import Path

from pydantic import BaseModel, ValidationError

from docassist.errors import StorageError
from docassist.shapes import Json
from docassist.versions import Format
from warsztat import formats, paths
from warsztat.course.puzzles import Solution

KEYS = paths.WORKBOOK / "prowadzacy" / "klucze"


def _key_that_says_if_public(key: Json, path: Path) -> Json:
    return key | {"is_public": path.stem == formats.FIRST_PUBLIC_BANK}


KEY_FORMAT = Format(_key_that_says_if_public)


class Key(BaseModel):
    solutions: list[Solution]
    is_public: bool = False  # shipped with the project


@lru_cache(maxsize=16)
def _read_key(path: Path, _version: int) -> Key:
    try:
        return Key.model_validate(KEY_FORMAT.read(path))
    except ValidationError:
        raise StorageError(
            f"Plik prowadzacy/klucze/{path.name} nie jest kluczem do zagadek. "
            "Skopiuj go z kopii prowadzącego, z której powstała kopia studenta."
        ) from None


def write_key(bank: str, key: Key) -> None:
    KEYS.mkdir(exist_ok=True)
    KEY_FORMAT.write(KEYS / f"{bank}.json", key.model_dump(exclude_defaults=True), indent=None)


def read_key(bank: str) -> Key:
    if not (path := KEYS / f"{bank}.json").exists():
        raise StorageError(
            f"Brakuje klucza do zagadek z tej pracy (prowadzacy/klucze/{path.name}). "
            "Oceń ją w kopii prowadzącego, z której powstała kopia studenta, albo skopiuj stamtąd ten plik."
        )
    return _read_key(path, path.stat().st_mtime_ns)
