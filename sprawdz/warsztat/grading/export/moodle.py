"""A filled copy of Moodle's offline grading worksheet."""

import html
import re

from docassist.polish.letters import words
from docassist.text import squeeze
from warsztat.grading.export.cells import OUR_PART, Cells
from warsztat.grading.grade import Grade, signed
from warsztat.grading.scoring.rows import Matching
from warsztat.grading.store.lists import Row
from warsztat.grading.store.rubric import GRADES
from warsztat.tables.sheets import Sheet, encode_csv, parse_number, polish_number

FILE_NAME = "moodle.csv"
_BETWEEN_STEPS = re.compile(r"\n| {3}")  # of a scale: Moodle's export turns each line break into three spaces
_GRADE_NAMES = dict(
    zip(
        GRADES,
        ["niedostateczny", "dostateczny", "dostateczny plus", "dobry", "dobry plus", "bardzo dobry"],
        strict=True,
    )
)


def fill_worksheet(matching: Matching, cells: Cells, warnings: list[str]) -> bytes:
    """What the instructor has changed in Moodle stays, and so does the row of a work that has no grade."""
    sheet = matching.roll.sheet
    for key, row in matching.roll.rows.items():
        if not (grade := matching.owners.get(key)) or grade.status == "pending":
            continue
        number, name = int(row["number"]), grade.members[key]
        if grade.points is not None:
            if (value := _value(grade, row, sheet)) is None:
                warnings.append(
                    f"{name}: skala w Moodle nie ma oceny {polish_number(grade.school_grade or 0)}. Wpisz ją ręcznie."
                )
            elif cells.may_replace(f"moodle/{key}/grade", row["grade"], value):
                sheet.put(number, "grade", value)
            else:
                warnings.append(
                    f"{name}: w Moodle jest ocena {row['grade']}, a tutaj {value}. Wiersz został bez zmian."
                )
                continue
        if "comment" in row and (grade.points is not None or grade.comment):
            text, is_changed = cells.merged(f"moodle/{key}/comment", row["comment"], comment_for(grade))
            sheet.put(number, "comment", text)
            if is_changed:
                warnings.append(
                    f"{name}: komentarz zmieniono w Moodle. Zmianę zachowano; sprawdź, czy pasuje do punktów."
                )
    return encode_csv(sheet.rows, sheet.separator)


def _value(grade: Grade, row: Row, sheet: Sheet) -> str | None:
    if not (maximum := parse_number(row.get("maximum", ""))):
        return _on_scale(grade.school_grade or 0, _BETWEEN_STEPS.split(row["scale"]))
    is_polish = sheet.rows[sheet.header_at][sheet.columns["grade"]].strip().casefold() == "ocena"
    has_comma = "," in row["maximum"] or (is_polish and "." not in row["maximum"])
    value = f"{min(1, max(0, (grade.points or 0) / grade.max_points)) * maximum:.2f}"
    return value.replace(".", ",") if has_comma else value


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
