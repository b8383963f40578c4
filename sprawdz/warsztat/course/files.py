"""Reading a file of the course, so that each fault in it is named with its line."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from docassist.errors import DocAssistError
from docassist.files import read_text
from warsztat import formats, paths

T = TypeVar("T")

_FAULTS = {
    "missing": "brakuje pola {}",
    "extra_forbidden": "nieznane pole {}",
    "string_type": "pole {} ma być tekstem w cudzysłowie",
    "int_type": "pole {} ma być liczbą całkowitą",
    "bool_type": "pole {} ma mieć wartość true albo false",
    "list_type": "pole {} ma być listą: wartościami w nawiasach [ ] albo sekcjami [[...]]",
    "string_pattern_mismatch": "pole {} może zawierać tylko litery, cyfry i podkreślenia",
    "too_short": "pole {} nie może być puste",
}


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


@dataclass(frozen=True)
class Problem:
    file: Path
    line: int
    text: str

    @property
    def place(self) -> str:
        return self.file.relative_to(paths.WORKBOOK).as_posix()

    def __str__(self) -> str:
        return f"{self.place}, wiersz {self.line}: {self.text}"


class CourseError(DocAssistError):
    def __init__(self, problems: Sequence[Problem]) -> None:
        super().__init__("\n".join(["Popraw opis kursu:", *map(str, problems)]))
        self.problems = list(problems)


def line_of(error: tomllib.TOMLDecodeError, text: str) -> int:
    """Before Python 3.14 the line is only in the message, which names none for the end of the file."""
    found = re.search(r"line (\d+)", str(error))
    return int(found[1]) if found else len(text.splitlines())


@dataclass(frozen=True)
class CourseFile:
    path: Path

    @cached_property
    def text(self) -> str:
        return read_text(self.path, 5_000_000)

    def read(self, shape: type[T]) -> T:
        try:
            content = formats.COURSE_FILE.upgraded(
                {"format_version": 1} | tomllib.loads(self.text), self.path
            )
            return TypeAdapter(shape).validate_python(content)
        except tomllib.TOMLDecodeError as error:
            advice = (
                'to nie jest poprawny zapis TOML. Pisz nazwa = "tekst" w prostych cudzysłowach, '
                "true i false małymi literami, a każdą nazwę raz."
            )
            raise CourseError([Problem(self.path, line_of(error, self.text), advice)]) from None
        except ValidationError as error:
            raise CourseError(
                [self._describe(each["type"], each["loc"]) for each in error.errors()]
            ) from None

    def _describe(self, kind: str, place: tuple[int | str, ...]) -> Problem:
        name = [step for step in place if isinstance(step, str)][-1]
        return self.problem(_FAULTS.get(kind, "pole {} ma niepoprawną wartość").format(name) + ".", *place)

    def problem(self, text: str, *place: int | str) -> Problem:
        """`place` leads to the value, as in ("r6", 2, "message"). tomllib keeps no positions, so it is looked for."""
        lines, line = self.text.split("\n"), 0
        table, index, key, *_ = *place, None, None, None
        opening = re.compile(rf"\s*\[*\s*{re.escape(str(table))}\s*[]=]", re.IGNORECASE)
        starts = [n for n, each in enumerate(lines) if opening.match(each)]
        if starts:
            line = starts[index] if isinstance(index, int) and index < len(starts) else starts[0]
        for number, each in enumerate(lines[line + 1 :], line + 1):
            if re.match(r"\s*\[\[", each):
                break
            if key and re.match(rf'\s*"?{re.escape(str(key))}"?\s*[=.]', each):
                return Problem(self.path, number + 1, text)
        return Problem(self.path, line + 1, text)

    def repeats(self, table: str, key: str, values: Sequence[object]) -> list[Problem]:
        return [
            self.problem(f"{key} „{value}” się powtarza. Zmień jedno z wystąpień.", table, index, key)
            for index, value in enumerate(values)
            if value in values[:index]
        ]
