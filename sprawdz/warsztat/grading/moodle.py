"""Fills in a copy of Moodle's offline grading worksheet."""

import html
import re
from collections.abc import Mapping
from pathlib import Path

from warsztat.grading.grade import Grade
from warsztat.tables.sheets import Sheet, encode_csv, parse_number, polish_number, read_sheet

FILE_NAME = "moodle.csv"
_HEADINGS = {
    "id": ["Identifier", "Identyfikator"],
    "grade": ["Grade", "Ocena"],
    "maximum": ["Maximum Grade", "Maksymalna ocena"],
    "comment": ["Feedback comments", "Komentarz zwrotny"],
}
_OUR_PART = "Warsztat M5:"


def read_worksheet(path: Path, named: Mapping[str, str]) -> Sheet:
    headings = _HEADINGS | {key: [heading] for key, heading in named.items()}
    # A site can switch comments off, but a column that the instructor names has to be there.
    optional = {} if "comment" in named else {"comment": headings.pop("comment")}
    advice = "Nagłówki wskażesz opcjami --kolumna-id, --kolumna-ocena, --kolumna-maks i --kolumna-komentarz."
    sheet = read_sheet(path, headings, optional, advice)
    for number, row in sheet.records():
        if _participant(row) and (parse_number(row["maximum"]) or 0) <= 0:
            raise sheet.error(
                number, f"ocena maksymalna „{row['maximum']}” nie jest liczbą. Ustaw w zadaniu ocenę punktową"
            )
    return sheet


def _participant(row: Mapping[str, str]) -> str | None:
    return digits[1] if (digits := re.search(r"(\d+)$", row["id"])) else None


def fill_worksheet(sheet: Sheet, grades: list[Grade]) -> tuple[bytes, list[str]]:
    """The filled copy, and a warning for each grade that has no row. An ungraded student's grade stays as it was."""
    unplaced = {grade.identity.key: grade for grade in grades if grade.points is not None or grade.comment}
    is_polish = sheet.rows[sheet.header_at][sheet.columns["grade"]].strip().casefold() == "ocena"
    for number, row in list(sheet.records()):
        if not (grade := unplaced.pop(f"moodle-{_participant(row)}", None)):
            continue
        if grade.points is not None:
            share = min(1, max(0, grade.points / grade.max_points))
            has_comma = "," in row["maximum"] or (is_polish and "." not in row["maximum"])
            value = f"{share * (parse_number(row['maximum']) or 0):.2f}"
            sheet.put(number, "grade", value.replace(".", ",") if has_comma else value)
        if "comment" in row:
            written_in_moodle = row["comment"].partition(_OUR_PART)[0]
            sheet.put(number, "comment", f"{written_in_moodle.strip()} {_comment(grade)}".strip())
    missing = [
        f"Arkusz Moodle nie ma wiersza dla: {grade.identity.name} ({key})." for key, grade in unplaced.items()
    ]
    return encode_csv(sheet.rows, sheet.separator), missing


def _comment(grade: Grade) -> str:
    parts = [
        f"{each.title} {polish_number(each.points)}/{polish_number(each.max_points)}" for each in grade.scores
    ]
    text = f"{_OUR_PART} {'; '.join(parts) or 'bez oceny automatycznej'}. {grade.comment}"
    return html.escape(text.strip(), quote=False)  # Moodle shows this cell as HTML
