"""The instructor's own points and comments for a whole work, as typed in a spreadsheet."""

from pathlib import Path

from docassist.errors import DocAssistError
from warsztat.grading.store.database import Store
from warsztat.grading.store.facts import Correction
from warsztat.tables.sheets import Sheet, parse_number, read_sheet

FILE_NAME = "korekty.csv"
HEADINGS = {"key": "Klucz", "student": "Student", "points": "Punkty dodatkowe", "comment": "Komentarz"}


def read_corrections_sheet(path: Path) -> Sheet:
    return read_sheet(path, {key: [heading] for key, heading in HEADINGS.items()})


def read_corrections(folder: Path) -> dict[str, tuple[float | None, str]] | None:
    """By key. Excel may have saved the file as a workbook beside ours. None if there is neither."""
    paths = [
        path for path in (folder / FILE_NAME, (folder / FILE_NAME).with_suffix(".xlsx")) if path.exists()
    ]
    typed: dict[str, tuple[float | None, str]] = {}
    for sheet in map(read_corrections_sheet, paths):
        seen = set()
        for number, row in sheet.records():
            points, key = parse_number(row["points"]), row["key"].casefold()
            if row["points"] and points is None:
                raise sheet.error(number, f"„{row['points']}” nie jest liczbą punktów. Wpisz np. 1,5 albo -2")
            if key in seen:
                raise sheet.error(number, f"klucz {row['key']} występuje drugi raz. Zostaw jeden wiersz")
            seen.add(key)
            entry = points, row["comment"].removeprefix("'")
            if entry != (None, "") and typed.setdefault(key, entry) != entry:
                raise DocAssistError(
                    f"Pliki {FILE_NAME} i {sheet.path.name} mają różne korekty dla klucza {row['key']}. Zostaw jedną z nich."
                )
    return typed if paths else None


def about_two_sheets(folder: Path) -> list[str]:
    paths = folder / FILE_NAME, (folder / FILE_NAME).with_suffix(".xlsx")
    sheets = [read_corrections_sheet(path) for path in paths] if all(map(Path.exists, paths)) else []
    filled = [any(row["points"] or row["comment"] for _, row in sheet.records()) for sheet in sheets]
    note = f"Korekty są i w {paths[0].name}, i w {paths[1].name}. Liczą się oba pliki, więc korektę trzeba usunąć z obu."
    return [note] if filled == [True, True] else []


def file_corrections(store: Store, typed: dict[str, tuple[float | None, str]]) -> None:
    """Points are about the work as the files showed it when they were typed."""
    stored = store.corrections.whole()
    shown = (
        {key.strip().casefold(): each.has_scores for key, each in store.reported.whole().items()}
        if typed
        else {}
    )
    for key in stored.keys() - typed.keys():
        del store.corrections[key]
    for key, (points, comment) in typed.items():
        old = stored.get(key)
        is_whole = old.is_whole_grade if old and old.points == points else None
        is_whole = not shown[key] if is_whole is None and key in shown else is_whole
        store.corrections[key] = Correction(points, comment, is_whole)
