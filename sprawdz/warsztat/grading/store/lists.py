"""The lists of people that an instructor gives: Moodle's worksheet, the USOS protocol and a class list."""

import codecs
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from docassist.errors import DocAssistError, StorageError
from docassist.files import read_bytes
from docassist.polish.letters import words
from warsztat.grading.store.facts import GivenFile, UploadTime
from warsztat.grading.store.lateness import read_moment
from warsztat.tables.sheets import MAX_BYTES, Headings, Sheet, parse_number, parse_sheet

Row = dict[str, str]

_WORKSHEET = {
    "id": ["Identifier", "Identyfikator"],
    "grade": ["Grade", "Ocena"],
    "maximum": ["Maximum Grade", "Maksymalna ocena"],
    "scale": ["Scale", "Skala"],
    "comment": ["Feedback comments", "Komentarz zwrotny"],
    "name": ["Full name", "Imię i nazwisko", "Imię Nazwisko", "Pełna nazwa"],
    "group": ["Group", "Grupa"],
    "time": [
        "Last modified (submission)",
        *(f"Ostatnia modyfikacja ({of})" for of in ("przesłane rozwiązanie", "przesłane zadanie", "praca")),
    ],
}
_NAMES = {"first": ["imie", "imiona", "first name"], "last": ["nazwisko", "surname", "last name"]}
_FULL_NAME = {"first": ["student", "imię i nazwisko", "nazwisko i imię", "full name"]}
_PROTOCOL = _NAMES | {"id": ["os_id"], "grade": ["ocena", "pierwszy termin", "termin 1", "I termin"]}


@dataclass
class Roll:
    """Each row has an `id` and a `name`, and `number`, its place in the sheet."""

    sheet: Sheet
    rows: dict[str, Row]  # by id


def given_file(path: Path, columns: Mapping[str, str], encoding: str | None) -> GivenFile:
    return GivenFile(path.name, read_bytes(path, MAX_BYTES).decode("latin-1"), dict(columns), encoding)


def _sheet(given: GivenFile, required: Headings, optional: Headings, advice: str = "") -> Sheet:
    """A site can switch columns off, but one that the instructor names has to be there."""
    named = {key: [heading] for key, heading in given.columns.items()}
    optional = {key: names for key, names in optional.items() if key not in named}
    content = given.content.encode("latin-1")
    return parse_sheet(Path(given.name), content, {**required, **named}, optional, advice, given.encoding)


def _roll(sheet: Sheet, rows: list[tuple[int, Row]]) -> Roll:
    roll = Roll(sheet, {})
    for number, row in rows:
        if not row["id"] or row["id"] in roll.rows:
            raise sheet.error(number, "identyfikator jest pusty albo się powtarza. Pobierz ten plik ponownie")
        roll.rows[row["id"]] = row | {"number": str(number)}
    return roll


def read_worksheet(given: GivenFile) -> Roll:
    advice = "Nagłówki wskażesz opcjami --kolumna-id, --kolumna-ocena, --kolumna-maks i --kolumna-komentarz."
    sheet = _sheet(given, {key: _WORKSHEET[key] for key in ("id", "grade")}, _WORKSHEET, advice)
    if not sheet.columns.keys() & {"maximum", "scale"}:
        raise DocAssistError(f"W pliku {given.name} nie ma kolumny „Maksymalna ocena” ani „Skala”. {advice}")
    rows = []
    for number, row in sheet.records():
        if digits := re.search(r"(?<!\d)(\d+)$", row["id"]):
            if (parse_number(maximum := row.get("maximum", "")) or 0) <= 0 and not row.get("scale"):
                problem = f"ocena maksymalna „{maximum}” nie jest liczbą dodatnią. Ustaw w zadaniu punkty albo skalę"
                raise sheet.error(number, problem)
            rows.append((number, {"name": "", **row, "id": digits[1]}))
    return _roll(sheet, rows)


def times_in(worksheet: Roll, grading: int) -> list[UploadTime]:
    moments = {key: read_moment(row.get("time")) for key, row in worksheet.rows.items()}
    return [UploadTime(grading, key, moment) for key, moment in moments.items() if moment]


def read_protocol(given: GivenFile) -> Roll:
    try:
        codecs.lookup(given.encoding or "utf-8")
    except LookupError:
        raise DocAssistError(
            f"Nie ma kodowania „{given.encoding}”. W opcji --usos-kodowanie podaj utf-8 albo cp1250."
        ) from None
    advice = "Kolumnę z oceną wskażesz opcją --usos-ocena, a z komentarzem opcją --usos-komentarz."
    return _by_name(_sheet(given, _PROTOCOL, {}, advice))


def read_class_list(given: GivenFile) -> Roll:
    try:
        return _by_name(_sheet(given, _NAMES, {}))
    except StorageError:
        raise
    except DocAssistError:
        advice = "Lista ma mieć kolumnę „Student” albo kolumny „Imię” i „Nazwisko”."
        return _by_name(_sheet(given, _FULL_NAME, {}, advice))


def _by_name(sheet: Sheet) -> Roll:
    rows = [
        (number, {"id": str(number), **row, "name": f"{row['first']} {row.get('last', '')}".strip()})
        for number, row in sheet.records()
    ]
    return _roll(sheet, [(number, row) for number, row in rows if words(row["name"])])


READERS = {"moodle": read_worksheet, "usos": read_protocol, "class_list": read_class_list}
