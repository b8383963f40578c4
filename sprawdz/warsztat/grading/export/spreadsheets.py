"""The class as `oceny.csv` and `oceny.xlsx`."""

import io
import re

from warsztat.grading.grade import FLAG_NAMES, STATUS_NAMES, Grade
from warsztat.grading.store.rubric import CRITERIA, Rubric
from warsztat.tables.sheets import as_text, encode_csv, polish_number

Cell = str | float | None

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_MAX_CELL_LENGTH = 32_000


def class_rows(grades: list[Grade], rubric: Rubric, missing: list[str]) -> list[list[Cell]]:
    criteria = [CRITERIA[name] for name in rubric.points]
    header = ["Student", "Status", "Punkty", "Maksimum", *criteria, "Korekta", "Komentarz", "Uwagi", "Klucz"]
    rows: list[list[Cell]] = [
        [*header, "Nazwisko w pracy", "Oceniona próba", "Oznaczenia", "Kary", "Ocena", "Punkty automatyczne"]
    ]
    for grade in grades:
        points = {score.criterion: score.points for score in (*grade.scores, *grade.changes)}
        remarks = " | ".join(f"{FLAG_NAMES[code]}: {text}" for code, text in grade.flags.items())
        penalties = round(points.get("obowiazkowe", 0) + points.get("spoznienie", 0), 2) or None
        rows.append(
            [
                grade.identity.name,
                STATUS_NAMES[grade.status],
                grade.points,
                grade.max_points,
                *map(points.get, rubric.points),
                grade.extra_points,
                grade.all_comments,
                remarks,
                grade.identity.key,
                grade.signed,
                grade.attempt,
                points.get("oznaczenia"),
                penalties,
                grade.school_grade,
                grade.automatic_points,
            ]
        )
    return rows + [[name, "brak pracy", *[None] * (len(rows[0]) - 2)] for name in missing]


def as_csv(rows: list[list[Cell]]) -> bytes:
    return encode_csv([_csv_cell(cell) for cell in row] for row in rows)


def _csv_cell(cell: Cell) -> str:
    if isinstance(cell, str):
        return as_text(_NOT_IN_XML.sub("", cell))
    return "" if cell is None else polish_number(cell)


def as_xlsx(rows: list[list[Cell]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    workbook = Workbook()
    sheet = workbook.worksheets[0]
    sheet.title, sheet.freeze_panes = "Oceny", "B2"
    for row_number, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            if isinstance(value, str):
                # Otherwise openpyxl stores text that starts with "=" as a formula.
                sheet.cell(row_number, column, _NOT_IN_XML.sub("", value)[:_MAX_CELL_LENGTH]).data_type = "s"
            else:
                sheet.cell(row_number, column, value)
    for column, values in enumerate(zip(*rows, strict=True), 1):
        sheet.cell(1, column).font = Font(bold=True)
        longest = max(len(str(each)) for each in values)
        sheet.column_dimensions[get_column_letter(column)].width = min(50, 4 + longest)
    sheet.auto_filter.ref = sheet.dimensions
    output = io.BytesIO()
    workbook.save(output)
    return output.getvalue()
