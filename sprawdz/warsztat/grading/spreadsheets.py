"""The class as `oceny.csv` and `oceny.xlsx`."""

import io
import re

from warsztat.grading.grade import FLAG_NAMES, Grade
from warsztat.grading.rubric import CRITERIA, Rubric
from warsztat.tables.sheets import as_text, encode_csv, polish_number

Cell = str | float | None

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_MAX_CELL_LENGTH = 32_000


def class_rows(grades: list[Grade], rubric: Rubric) -> list[list[Cell]]:
    criteria = [CRITERIA[name] for name in rubric.points]
    header = ["Student", "Status", "Punkty", "Maksimum", *criteria, "Korekta", "Komentarz", "Uwagi", "Klucz"]
    rows: list[list[Cell]] = [[*header, "Nazwisko w pracy", "Oceniona próba"]]
    for grade in grades:
        scores: list[Cell] = [score.points for score in grade.scores] or [None] * len(criteria)
        remarks = " | ".join(f"{FLAG_NAMES[code]}: {text}" for code, text in grade.flags.items())
        status = "nieoceniona" if grade.points is None else "oceniona"
        own = [grade.extra_points, grade.comment, remarks, grade.identity.key, grade.signed, grade.attempt]
        rows.append([grade.identity.name, status, grade.points, grade.max_points, *scores, *own])
    return rows


def as_csv(rows: list[list[Cell]]) -> bytes:
    return encode_csv([_csv_cell(cell) for cell in row] for row in rows)


def _csv_cell(cell: Cell) -> str:
    return (
        ""
        if cell is None
        else as_text(_NOT_IN_XML.sub("", cell))
        if isinstance(cell, str)
        else polish_number(cell)
    )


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
        sheet.column_dimensions[get_column_letter(column)].width = min(
            50, 4 + max(len(str(each)) for each in values)
        )
    sheet.auto_filter.ref = sheet.dimensions
    output = io.BytesIO()
    workbook.save(output)
    return output.getvalue()
