"""CSV files as spreadsheets save them: any usual separator, a title above the header, empty rows."""

import csv
import io
import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from docassist.errors import DocAssistError
from docassist.files import read_text
from docassist.polish.letters import words

MAX_BYTES = 50_000_000
_HEADER_WITHIN = 30  # rows


@dataclass
class Sheet:
    path: Path
    rows: list[list[str]]  # every row as it was, the header and whatever is above it included
    header_at: int
    columns: dict[str, int]
    separator: str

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


def read_sheet(
    path: Path,
    required: Mapping[str, Sequence[str]],
    optional: Mapping[str, Sequence[str]] = {},
    advice: str = "",
    encoding: str = "utf-8-sig",
) -> Sheet:
    """`required` and `optional` give the headings that each column may have."""
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise DocAssistError(f"Plik {path.name} to skoroszyt. Zapisz go jako „CSV UTF-8”.")
    text = read_text(path, MAX_BYTES, encoding)
    csv.field_size_limit(MAX_BYTES)
    closest: dict[str, int] = {}
    for separator in ",;\t|":
        try:
            rows = list(csv.reader(io.StringIO(text), delimiter=separator))
        except csv.Error:
            continue
        for at, row in enumerate(rows[:_HEADER_WITHIN]):
            columns = _find_columns(row, {**required, **optional})
            if required.keys() <= columns.keys():
                _require_closed_quotes(path, text, separator, at)
                return Sheet(path, rows, at, columns, separator)
            closest = max(closest, columns, key=len)
    missing = "; ".join(
        " lub ".join(f"„{name}”" for name in required[key]) for key in required if key not in closest
    )
    raise DocAssistError(
        f"W pliku {path.name} nie ma kolumny: {missing}. {advice or 'Popraw wiersz nagłówka.'}"
    )


def _require_closed_quotes(path: Path, text: str, separator: str, header_at: int) -> None:
    """An open quotation mark would silently swallow the rows below it."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, strict=True)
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
