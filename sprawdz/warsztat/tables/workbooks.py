"""An XLSX file's worksheets as rows of text."""

import io
import warnings
import zipfile
from itertools import islice
from pathlib import Path

from docassist.errors import StorageError

_MOST_UNPACKED = 300_000_000  # bytes
_MOST_ROWS, _MOST_COLUMNS = 200_000, 200


def worksheets(path: Path, content: bytes) -> list[list[list[str]]]:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(each.file_size for each in archive.infolist()) > _MOST_UNPACKED:
                raise StorageError(
                    f"Skoroszyt {path.name} jest za duży. Zostaw w nim tylko potrzebny arkusz."
                )
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions that it does not know
            sheets = load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets
            for sheet in sheets:
                sheet.reset_dimensions()  # some programs state them wrongly
            found = [
                [list(map(_text, row[:_MOST_COLUMNS])) for row in islice(sheet.values, _MOST_ROWS)]
                for sheet in sheets
            ]
    except StorageError:
        raise
    except Exception:  # a damaged file can fail in the ZIP, in the XML or in any cell
        raise StorageError(
            f"Plik {path.name} jest uszkodzony albo ma hasło. Otwórz go w arkuszu i zapisz jako XLSX albo CSV."
        ) from None
    return [
        [row + [""] * (width - len(row)) for row in rows]
        for rows in found
        if (width := max(map(len, rows), default=0))
    ]


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"
    return "" if cell is None else str(cell)
