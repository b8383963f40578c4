"""Finished measurements, one numbered file each in wyniki/pomiary."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from docassist.errors import StorageError
from docassist.files import writing
from docassist.folders import FOLDERS
from docassist.shapes import Json
from warsztat import formats
from warsztat.evaluation.rates import Rate
from warsztat.host import locked
from warsztat.measuring.questions import Question


class Case(Question):
    is_hidden: bool
    cause: str | None  # None if it ended rightly
    turn: Json | None  # the result of one that failed


class Setup(BaseModel):
    """All that decides the answers."""

    code: str  # digests
    documents: str
    docassist: str
    parts: Json
    model: Json
    rewriter: Json | None  # its model
    judge: Json | None
    validates: bool
    retriever: str


class Measurement(BaseModel):
    number: int = 0
    created_at: str
    questions_file: str
    documents_dir: str
    setup: Setup
    notes: list[str]
    cases: list[Case]


def rate(cases: Sequence[Case]) -> Rate:
    return Rate(sum(case.cause is None for case in cases), len(cases))


def cause_counts(cases: Sequence[Case]) -> dict[str, int]:
    """The commonest first."""
    return dict(Counter(case.cause for case in cases if case.cause).most_common())


def folder() -> Path:
    with writing(made := FOLDERS.runs / "pomiary"):
        made.mkdir(parents=True, exist_ok=True)
    return made


def file_of(number: int) -> Path:
    return FOLDERS.runs / "pomiary" / f"{number:03}.json"


def _numbers() -> list[int]:
    return sorted(int(path.stem) for path in file_of(0).parent.glob("*.json") if path.stem.isdecimal())


def read_measurement(number: int) -> Measurement:
    if number not in _numbers():
        known = ", ".join(map(str, _numbers())) or "żadnych"
        raise StorageError(f"Nie ma pomiaru nr {number}. Zapisane pomiary: {known}.")
    try:
        return Measurement.model_validate(formats.MEASUREMENT.read(file_of(number)) | {"number": number})
    except ValidationError:
        raise StorageError(f"Plik {file_of(number)} nie jest pomiarem. Usuń go i zmierz ponownie.") from None


def newest_first() -> Iterator[Measurement]:
    for number in reversed(_numbers()):
        with suppress(StorageError):  # asked for by its number, it names its fault
            yield read_measurement(number)


def keep(measurement: Measurement) -> Measurement:
    """Gives it a number. One that only repeats the newest, to the last verdict, is that one."""
    with locked(folder() / ".blokada", 60, StorageError("Inny program zapisuje pomiar. Spróbuj ponownie.")):
        if (newest := next(newest_first(), None)) and _gist(newest) == _gist(measurement):
            return newest
        number = max(_numbers(), default=0) + 1
        formats.MEASUREMENT.write(file_of(number), measurement.model_dump(exclude={"number"}), indent=None)
    return measurement.model_copy(update={"number": number})


def _gist(measurement: Measurement) -> object:
    return measurement.setup, [case.model_dump(exclude={"turn"}) for case in measurement.cases]
