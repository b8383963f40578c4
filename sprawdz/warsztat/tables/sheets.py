"""CSV and XLSX files as spreadsheets save them: any usual separator and encoding, a title above the header, empty rows."""

import csv
import io
import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from docassist.errors import DocAssistError, StorageError
from docassist.files import read_bytes
from docassist.polish.letters import words
from warsztat.tables.workbooks import worksheets

MAX_BYTES = 50_000_000
_HEADER_WITHIN = 30  # rows
_WINDOWS = ("cp1250", "windows-1250")


@dataclass
class Sheet:
    path: Path
    rows: list[list[str]]  # every row as it was, the header and whatever is above it included
    header_at: int
    columns: dict[str, int]
    separator: str
    encoding: str = "utf-8"

    def records(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each non-empty row's number, counted from 1, and its cells by our names for the columns."""
        width = len(self.rows[self.header_at])
        for number, row in enumerate(self.rows[self.header_at + 1 :], self.header_at + 2):
            if any(cell.strip() for cell in row[width:]):
                raise self.error(
                    number,
                    f"ma więcej komórek niż nagłówek. Tekst ze znakiem „{self.separator}” ujmij w cudzysłów",
                )
            if any(cell.strip() for cell in row):
                yield (
                    number,
                    {name: row[at].strip() if at < len(row) else "" for name, at in self.columns.items()},
                )

    def put(self, number: int, column: str, text: str) -> None:
        row, at = self.rows[number - 1], self.columns[column]
        row += [""] * (at + 1 - len(row))
        row[at] = text

    def error(self, number: int, problem: str) -> DocAssistError:
        return row_error(self.path, number, problem)


def row_error(path: Path, number: int, problem: str) -> DocAssistError:
    return DocAssistError(f"{path.name}, wiersz {number}: {problem}.")


Headings = Mapping[str, Sequence[str]]  # for each column, those that it may have


def read_sheet(
    path: Path, required: Headings, optional: Mapping[str, Sequence[str]] = {}, advice: str = ""
) -> Sheet:
    return parse_sheet(path, read_bytes(path, MAX_BYTES), required, optional, advice)


def parse_sheet(
    path: Path,
    content: bytes,
    required: Headings,
    optional: Headings,
    advice: str,
    encoding: str | None = None,
) -> Sheet:
    """Of a workbook, it takes the first worksheet that has the required columns."""
    closest: dict[str, int] = {}
    for rows, separator, found_encoding, text in _readings(path, content, encoding):
        for at, row in enumerate(rows[:_HEADER_WITHIN]):
            columns = _find_columns(row, {**optional, **required})
            if required.keys() <= columns.keys():
                _require_closed_quotes(path, text, separator, at)
                return Sheet(path, rows, at, columns, separator, found_encoding)
            closest = max(closest, columns, key=len)
    missing = "; ".join(
        " lub ".join(f"„{name}”" for name in required[key]) for key in required if key not in closest
    )
    raise DocAssistError(
        f"W pliku {path.name} nie ma kolumny: {missing}. {advice or 'Popraw wiersz nagłówka.'}"
    )


def _readings(
    path: Path, content: bytes, encoding: str | None
) -> Iterator[tuple[list[list[str]], str, str, str]]:
    """Rows, with the separator and the encoding in which to write them again, and the text that they came from."""
    from bs4 import UnicodeDammit

    if path.suffix.lower() in (".xls", ".ods"):
        raise StorageError(f"Plik {path.name} ma nieobsługiwany format. Zapisz go jako XLSX albo CSV.")
    if path.suffix.lower() == ".xlsx":
        yield from ((rows, ";", encoding or "utf-8", "") for rows in worksheets(path, content))
        return
    decoded = UnicodeDammit(content, [encoding] if encoding else [], user_encodings=["utf-8", "cp1250"])
    text = decoded.unicode_markup or ""
    csv.field_size_limit(MAX_BYTES)
    for separator in ",;\t|":
        with suppress(csv.Error):
            rows = list(csv.reader(io.StringIO(text, newline=None), delimiter=separator))
            yield rows, separator, "cp1250" if decoded.original_encoding in _WINDOWS else "utf-8", text


def _require_closed_quotes(path: Path, text: str, separator: str, header_at: int) -> None:
    """An open quotation mark would silently swallow the rows below it."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, strict=True)
    for number in itertools.count(1):
        try:
            if next(reader, None) is None:
                return
        except csv.Error:
            if number > header_at:  # a title may hold anything
                raise row_error(
                    path, number, 'niedomknięty cudzysłów. Usuń znak " z początku komórki'
                ) from None


def _find_columns(row: list[str], wanted: Mapping[str, Sequence[str]]) -> dict[str, int]:
    headings = [words(cell) for cell in row]
    found = {
        key: [headings.index(words(name)) for name in names if words(name) in headings]
        for key, names in wanted.items()
    }
    return {key: places[0] for key, places in found.items() if places}


def parse_number(text: str) -> float | None:
    try:
        number = float("".join(text.split()).replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def polish_number(number: float) -> str:
    return f"{round(number, 2) + 0:g}".replace(".", ",")


def as_text(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula; the apostrophe keeps it text."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def encode_csv(rows: Iterable[Sequence[str]], separator: str = ";", encoding: str = "utf-8-sig") -> bytes:
    """Polish Excel expects semicolons, and needs the BOM to see UTF-8."""
    output = io.StringIO()
    csv.writer(output, delimiter=separator).writerows(rows)
    return output.getvalue().encode(encoding, "replace")
