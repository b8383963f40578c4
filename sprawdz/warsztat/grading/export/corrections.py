"""The instructor's own points and comments. Grading only ever adds rows to their file."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from docassist.files import write_atomically
from warsztat.grading.scoring.grade import Grade
from warsztat.tables.sheets import Sheet, as_text, encode_csv, parse_number, polish_number, read_sheet

FILE_NAME = "korekty.csv"
_HEADINGS = {"key": "Klucz", "student": "Student", "points": "Punkty dodatkowe", "comment": "Komentarz"}


@dataclass
class Adjustments:
    sheet: Sheet
    by_key: dict[str, tuple[float | None, str]]

    @classmethod
    def read(cls, folder: Path) -> "Adjustments":
        path = folder / FILE_NAME
        if path.exists():
            sheet = read_sheet(path, {key: [heading] for key, heading in _HEADINGS.items()})
        else:
            sheet = Sheet(
                path, [list(_HEADINGS.values())], 0, {key: at for at, key in enumerate(_HEADINGS)}, ";"
            )
        by_key: dict[str, tuple[float | None, str]] = {}
        for number, row in sheet.records():
            points = parse_number(row["points"])
            if row["points"] and points is None:
                raise sheet.error(number, f"„{row['points']}” nie jest liczbą punktów. Wpisz np. 1,5 albo -2")
            if (key := row["key"].casefold()) in by_key:
                raise sheet.error(number, f"klucz {row['key']} występuje drugi raz. Zostaw jeden wiersz")
            by_key[key] = (points, row["comment"])
        return cls(sheet, by_key)

    def apply(self, grades: list[Grade], ungraded_before: Callable[[], set[str]]) -> list[str]:
        """Returns warnings about corrections that fit nobody, or may no longer mean what they did."""
        warnings = []
        unused = dict(self.by_key)
        earlier = ungraded_before() if any(points is not None for points, _ in unused.values()) else set()
        for grade in grades:
            grade.extra_points, grade.comment = unused.pop(grade.identity.key.strip().casefold(), (None, ""))
            if grade.extra_points is not None:
                grade.flags["adjusted"] = f"Punkty od prowadzącego: {polish_number(grade.extra_points)}."
                name = grade.identity.name
                if grade.scores and grade.identity.key in earlier:
                    warnings.append(
                        f"{name}: praca dała się teraz ocenić, a ręczne punkty doszły do automatycznych."
                    )
                if not 0 <= (grade.points or 0) <= grade.max_points:
                    warnings.append(
                        f"{name}: z korektą wynik wykracza poza skalę; Moodle dostanie wartość skrajną."
                    )
        return warnings + [
            f"Korekta z kluczem „{key}” nie pasuje do żadnej pracy; została w pliku {FILE_NAME}."
            for key, correction in unused.items()
            if correction != (None, "")
        ]

    def add_new_students(self, grades: list[Grade]) -> None:
        new = [grade.identity for grade in grades if grade.identity.key.strip().casefold() not in self.by_key]
        for identity in new:
            self.sheet.rows.append([""] * len(self.sheet.rows[self.sheet.header_at]))
            self.sheet.put(len(self.sheet.rows), "key", identity.key)
            self.sheet.put(len(self.sheet.rows), "student", as_text(identity.name))
        if new:
            write_atomically(self.sheet.path, encode_csv(self.sheet.rows, self.sheet.separator))
