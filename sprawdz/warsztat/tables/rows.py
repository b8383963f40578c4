"""A user's list of records, as JSON Lines or as a spreadsheet's CSV."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from docassist.errors import DocAssistError
from docassist.files import read_text
from docassist.polish.letters import words
from docassist.shapes import Json
from docassist.text import to_text
from warsztat import formats
from warsztat.tables.sheets import MAX_BYTES, Headings, read_sheet, row_error

MAX_ROWS = 100_000


def read_rows(
    path: Path, required: Headings, optional: Mapping[str, Sequence[str]] = {}
) -> list[tuple[int, dict[str, str]]]:
    """Each record's line number and its fields as text; a list becomes one item a line."""
    rows = [
        (number, {name: to_text(value) for name, value in row.items()})
        for number, row in read_records(path, required, optional)
    ]
    for number, row in rows:
        if empty := [name for name in required if not row[name]]:
            raise row_error(
                path, number, f"brakuje wartości pola {', '.join(empty)}. Uzupełnij ją albo usuń wiersz"
            )
    return rows


def read_records(
    path: Path, required: Headings, optional: Headings, most: int = MAX_ROWS
) -> list[tuple[int, Json]]:
    """As `read_rows`, but a field of JSON Lines keeps its type, and any field may be empty."""
    if path.suffix.lower() in (".jsonl", ".ndjson", ".json"):
        lines = enumerate(read_text(path, MAX_BYTES).split("\n"), 1)
        rows = [
            (number, _parse(path, number, line, {**required, **optional}))
            for number, line in lines
            if line.strip()
        ]
    else:
        blank = dict.fromkeys(optional, "")
        rows = [(number, blank | row) for number, row in read_sheet(path, required, optional).records()]
    if not 0 < len(rows) <= most:
        raise DocAssistError(f"Plik {path.name} musi mieć od 1 do {most} wierszy z danymi, a ma {len(rows)}.")
    return rows


def _parse(path: Path, number: int, line: str, columns: Headings) -> Json:
    try:
        given = {tuple(words(key)): value for key, value in json.loads(line).items()}
    except (ValueError, AttributeError, RecursionError):
        raise row_error(
            path, number, "to nie jest obiekt JSON. Każdy rekord zapisz w osobnym wierszu, w klamrach"
        ) from None
    formats.RECORDS.check(given.get(("format_version",), 1), path)
    fields = {}
    for key, names in columns.items():
        fields[key] = next((given[found] for name in names if (found := tuple(words(name))) in given), None)
    return fields
