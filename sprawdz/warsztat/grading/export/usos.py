"""A filled copy of the USOS protocol."""

from warsztat.grading.export.cells import OUR_PART, Cells
from warsztat.grading.scoring.rows import Matching
from warsztat.tables.sheets import encode_csv, polish_number

FILE_NAME = "usos.csv"


def fill_protocol(matching: Matching, cells: Cells, warnings: list[str]) -> bytes:
    """A grade that is already in the protocol and is not ours stays."""
    sheet = matching.roll.sheet
    for key, row in matching.roll.rows.items():
        if not (grade := matching.owners.get(key)) or (points := grade.points) is None:
            continue
        number, value = int(row["number"]), polish_number(grade.school_grade or 0)
        if not cells.may_replace(f"usos/{key}/grade", row["grade"], value):
            warnings.append(
                f"{row['name']}: w protokole jest ocena {row['grade']}, a tutaj {value}. Wiersz został bez zmian."
            )
            continue
        sheet.put(number, "grade", value)
        if "comment" in row:
            comment = f"{OUR_PART} {polish_number(points)}/{polish_number(grade.max_points)} pkt."
            sheet.put(number, "comment", cells.merged(f"usos/{key}/comment", row["comment"], comment)[0])
    return encode_csv(sheet.rows, sheet.separator, sheet.encoding)
