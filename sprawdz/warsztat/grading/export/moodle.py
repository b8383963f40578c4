"""Moodle's offline grading worksheet: whose row is whose, and a filled copy of it."""

import html
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from docassist.errors import DocAssistError
from docassist.polish.letters import words
from docassist.text import squeeze
from warsztat.grading.export.cells import OUR_PART, Cells
from warsztat.grading.intake.people import name_key
from warsztat.grading.scoring.grade import Grade, signed
from warsztat.grading.scoring.lateness import read_moment
from warsztat.grading.scoring.rubric import GRADES
from warsztat.runs.texts import is_same_person
from warsztat.tables.sheets import Sheet, encode_csv, parse_number, polish_number, read_sheet

FILE_NAME = "moodle.csv"
_HEADINGS = {
    "id": ["Identifier", "Identyfikator"],
    "grade": ["Grade", "Ocena"],
    "maximum": ["Maximum Grade", "Maksymalna ocena"],
    "scale": ["Scale", "Skala"],
    "comment": ["Feedback comments", "Komentarz zwrotny"],
    "name": ["Full name", "Imię i nazwisko", "Imię Nazwisko", "Pełna nazwa"],
    "group": ["Group", "Grupa"],
    "time": [
        "Last modified (submission)",
        "Ostatnia modyfikacja (przesłane zadanie)",
        "Ostatnia modyfikacja (praca)",
    ],
}
_ADVICE = "Nagłówki wskażesz opcjami --kolumna-id, --kolumna-ocena, --kolumna-maks i --kolumna-komentarz."
_GRADE_NAMES = dict(
    zip(
        GRADES,
        ["niedostateczny", "dostateczny", "dostateczny plus", "dobry", "dobry plus", "bardzo dobry"],
        strict=True,
    )
)

Row = dict[str, str]


@dataclass
class Worksheet:
    sheet: Sheet
    rows: dict[int, Row]  # the participants', by number
    owners: dict[int, Grade] = field(default_factory=dict)
    times: dict[str, float] = field(default_factory=dict)  # of the submissions, by the grade's key
    warnings: list[str] = field(default_factory=list)

    @property
    def without_work(self) -> list[str]:
        return [
            row.get("name") or row["id"] for number, row in self.rows.items() if number not in self.owners
        ]

    def match(self, grades: list[Grade]) -> None:
        by: dict[tuple[str, str], list[int]] = defaultdict(list)
        for number, row in self.rows.items():
            by["id", _participant(row)].append(number)
            for column in ("group", "name"):
                by[column, name_key(row.get(column, ""))].append(number)
        for grade in sorted(grades, key=lambda each: not each.identity.moodle_id):  # Moodle's own word first
            numbers = [number for number in self._rows_of(grade, by) if number not in self.owners]
            if not numbers and (grade.scores or grade.identity.moodle_id):
                self.warnings.append(
                    f"Arkusz Moodle nie ma wiersza dla: {grade.identity.name} ({grade.identity.key})."
                )
            for number in numbers:
                self._give(number, grade)
            if len(numbers) > 1 and any(
                is_same_person(grade.signed, name) for name in grade.members.values()
            ):
                grade.flags.pop("identity_differs", None)

    def _rows_of(self, grade: Grade, by: Mapping[tuple[str, str], list[int]]) -> list[int]:
        identity, name = grade.identity, name_key(grade.identity.name)
        if not identity.moodle_id:
            if len(same := by.get(("name", name), [])) == 1 and name and same[0] not in self.owners:
                self.warnings.append(
                    f"{identity.name}: pracę spoza Moodle dopasowano do arkusza po nazwisku."
                )
                return same
            return []
        # In a group's folder, the number is the group's. As a participant's, it would be a stranger's.
        if name and (members := by.get(("group", name))):
            return members
        numbered = by.get(("id", identity.moodle_id), [])
        return [
            n
            for n in numbered
            if identity.is_blind or is_same_person(self.rows[n].get("name", ""), identity.name)
        ]

    def _give(self, number: int, grade: Grade) -> None:
        row = self.rows[number]
        self.owners[number] = grade
        grade.members[_participant(row)] = row.get("name") or grade.identity.name
        if grade.found.origin.is_from_lms and (sent_at := read_moment(row.get("time"))):
            self.times[grade.identity.key] = sent_at

    def fill(self, cells: Cells) -> bytes:
        """What the instructor has changed in Moodle stays, and so does an ungraded student's grade."""
        for number, grade in self.owners.items():
            row = self.rows[number]
            place, name = f"moodle/{_participant(row)}", grade.members[_participant(row)]
            if grade.points is not None:
                if (value := self._value(grade, row)) is None:
                    self.warnings.append(
                        f"{name}: skala w Moodle nie ma oceny {polish_number(grade.school_grade or 0)}. Wpisz ją ręcznie."
                    )
                elif cells.may_replace(f"{place}/grade", row["grade"], value):
                    self.sheet.put(number, "grade", value)
                else:
                    self.warnings.append(
                        f"{name}: w Moodle jest ocena {row['grade']}, a tutaj {value}. Wiersz został bez zmian."
                    )
                    continue
            if "comment" in row and (grade.points is not None or grade.comment):
                text, is_changed = cells.merged(f"{place}/comment", row["comment"], comment_for(grade))
                self.sheet.put(number, "comment", text)
                if is_changed:
                    self.warnings.append(
                        f"{name}: komentarz zmieniono w Moodle. Zmianę zachowano; sprawdź, czy pasuje do punktów."
                    )
        return encode_csv(self.sheet.rows, self.sheet.separator)

    def _value(self, grade: Grade, row: Row) -> str | None:
        if not (maximum := parse_number(row.get("maximum", ""))):
            return _on_scale(grade.school_grade or 0, row["scale"].splitlines())
        is_polish = (
            self.sheet.rows[self.sheet.header_at][self.sheet.columns["grade"]].strip().casefold() == "ocena"
        )
        has_comma = "," in row["maximum"] or (is_polish and "." not in row["maximum"])
        value = f"{min(1, max(0, (grade.points or 0) / grade.max_points)) * maximum:.2f}"
        return value.replace(".", ",") if has_comma else value


def read_worksheet(path: Path, named: Mapping[str, str]) -> Worksheet:
    headings = _HEADINGS | {key: [heading] for key, heading in named.items()}
    # A site can switch columns off, but one that the instructor names has to be there.
    required = {key: headings.pop(key) for key in dict.fromkeys(("id", "grade", *named))}
    sheet = read_sheet(path, required, headings, _ADVICE)
    if not sheet.columns.keys() & {"maximum", "scale"}:
        raise DocAssistError(f"W pliku {path.name} nie ma kolumny „Maksymalna ocena” ani „Skala”. {_ADVICE}")
    rows = {number: row for number, row in sheet.records() if _participant(row)}
    for number, row in rows.items():
        if (parse_number(row.get("maximum", "")) or 0) <= 0 and not row.get("scale"):
            raise sheet.error(
                number,
                f"ocena maksymalna „{row.get('maximum', '')}” nie jest liczbą dodatnią. Ustaw w zadaniu punkty albo skalę",
            )
    return Worksheet(sheet, rows)


def _participant(row: Row) -> str:
    return digits[1] if (digits := re.search(r"(?<!\d)(\d+)$", row["id"])) else ""


def _on_scale(grade: float, listed: list[str]) -> str | None:
    """A scale's steps come from the lowest, as numbers or as words. One of two steps is pass or fail."""
    steps = [step.strip() for step in listed if step.strip()]
    for step in steps:
        if number := re.search(r"\d([.,]\d+)?\+?", step):
            if parse_number(number[0].replace("+", ".5")) == grade:
                return step
        elif words(step) == words(_GRADE_NAMES[grade]):
            return step
    return steps[grade > GRADES[0]] if len(steps) == 2 else None


def comment_for(grade: Grade) -> str:
    parts = [
        f"{each.title} {polish_number(each.points)}/{polish_number(each.max_points)}"
        for each in grade.scores
        if each.max_points
    ]
    parts += [f"{each.title} {signed(each.points)}" for each in grade.changes]
    if grade.extra_points is not None:
        parts.append(f"Korekta prowadzącego {signed(grade.extra_points)}")
    text = f"{OUR_PART} {'; '.join(parts) or 'bez oceny automatycznej'}."
    if grade.points is not None:
        text += f" Razem {polish_number(grade.points)}/{polish_number(grade.max_points)}."
    return html.escape(squeeze(f"{text} {grade.all_comments}"), quote=False)  # Moodle shows this cell as HTML
