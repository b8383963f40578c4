"""The sheet in which the instructor types corrections. Grading only ever adds rows to it."""

from pathlib import Path

from docassist.files import write_atomically
from warsztat.grading.grade import Grade
from warsztat.grading.intake.corrections import FILE_NAME, HEADINGS, read_corrections_sheet
from warsztat.grading.store.facts import Correction
from warsztat.tables.sheets import Sheet, as_text, encode_csv, polish_number


def add_new_students(folder: Path, grades: list[Grade], stored: dict[str, Correction]) -> None:
    """A sheet that was deleted is written again from the store."""
    path, names = folder / FILE_NAME, {grade.identity.key: grade.identity.name for grade in grades}
    if path.exists():
        sheet = read_corrections_sheet(path)
    else:
        sheet = Sheet(path, [list(HEADINGS.values())], 0, {key: at for at, key in enumerate(HEADINGS)}, ";")
        names |= dict.fromkeys(stored.keys() - {key.strip().casefold() for key in names}, "")
    listed = {row["key"].casefold() for _, row in sheet.records()}
    new = {key: name for key, name in names.items() if key.strip().casefold() not in listed}
    for key, name in new.items():
        cells = {"key": key, "student": as_text(name)}
        if (old := stored.get(key.strip().casefold())) and not path.with_suffix(".xlsx").exists():
            cells |= {
                "points": "" if old.points is None else polish_number(old.points),
                "comment": as_text(old.comment),
            }
        sheet.rows.append([""] * len(sheet.rows[sheet.header_at]))
        for column, text in cells.items():
            sheet.put(len(sheet.rows), column, text)
    if new:
        write_atomically(path, encode_csv(sheet.rows, sheet.separator))
