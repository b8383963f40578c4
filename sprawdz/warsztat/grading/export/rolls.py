"""Lists of students by name: the class list, and the USOS protocol with a filled copy of it."""

import codecs
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from docassist.errors import DocAssistError, StorageError
from docassist.polish.letters import words
from warsztat.grading.export.cells import OUR_PART, Cells
from warsztat.grading.scoring.grade import Grade
from warsztat.tables.sheets import Sheet, encode_csv, polish_number, read_sheet

USOS_FILE = "usos.csv"
_NAMES = {"first": ["imie", "imiona", "first name"], "last": ["nazwisko", "surname", "last name"]}
_FULL_NAME = {"first": ["student", "imię i nazwisko", "nazwisko i imię", "full name"]}
_PROTOCOL = _NAMES | {"id": ["os_id"], "grade": ["ocena", "pierwszy termin", "termin 1", "I termin"]}


@dataclass
class Roll:
    sheet: Sheet
    encoding: str = "utf-8"
    owners: dict[int, Grade] = field(default_factory=dict)
    without_work: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._rows = {
            number: row for number, row in self.sheet.records() if words(row["first"] + row.get("last", ""))
        }
        self.names = {
            number: f"{row['first']} {row.get('last', '')}".strip() for number, row in self._rows.items()
        }

    def match(self, grades: list[Grade]) -> None:
        """By the name's words in any order; one side may lack a second name. Namesakes are left to a person."""
        rows, people = defaultdict(list), defaultdict(list)
        for number, name in self.names.items():
            rows[frozenset(words(name))].append(number)
        for grade in grades:
            for name in grade.names:
                people[frozenset(words(name))].append(grade)
        spare = [name for name in people if name not in rows and len(name) > 1]
        unmatched = [name for name in rows if name not in people]
        for listed, numbers in rows.items():
            near = [listed] if listed in people else [each for each in spare if _nested(each, listed)]
            rivals = [
                each for each in unmatched if each != listed and any(_nested(each, one) for one in near)
            ]
            if not (found := [grade for each in near for grade in people[each]]):
                self.without_work += [self.names[number] for number in numbers]
            elif len(found) == len(numbers) == 1 and (listed in people or not rivals):
                self.owners[numbers[0]] = found[0]
            else:
                problem = (
                    f"nazwisko {self.names[numbers[0]]} pasuje do kilku osób lub prac. Dopasuj je ręcznie."
                )
                self.warnings.append(f"{self.sheet.path.name}: {problem}")

    def fill(self, cells: Cells) -> bytes:
        """A grade that is already in the protocol and is not ours stays."""
        for number, grade in self.owners.items():
            if (points := grade.points) is None:
                continue
            row, value = self._rows[number], polish_number(grade.school_grade or 0)
            if not cells.may_replace(f"usos/{row['id']}/grade", row["grade"], value):
                self.warnings.append(
                    f"{self.names[number]}: w protokole jest ocena {row['grade']}, a tutaj {value}. Wiersz został bez zmian."
                )
                continue
            self.sheet.put(number, "grade", value)
            if "comment" in row:
                comment = f"{OUR_PART} {polish_number(points)}/{polish_number(grade.max_points)} pkt."
                self.sheet.put(
                    number, "comment", cells.merged(f"usos/{row['id']}/comment", row["comment"], comment)[0]
                )
        return encode_csv(self.sheet.rows, self.sheet.separator, self.encoding)


def _nested(one: frozenset[str], other: frozenset[str]) -> bool:
    return one < other or one > other


def read_class_list(path: Path) -> Roll:
    try:
        return Roll(read_sheet(path, _NAMES))
    except StorageError:
        raise
    except DocAssistError:
        return Roll(
            read_sheet(
                path, _FULL_NAME, advice="Lista ma mieć kolumnę „Student” albo kolumny „Imię” i „Nazwisko”."
            )
        )


def read_protocol(path: Path, named: Mapping[str, str], encoding: str | None) -> Roll:
    try:
        encoding = codecs.lookup(encoding or "utf-8").name
    except LookupError:
        raise DocAssistError(
            f"Nie ma kodowania „{encoding}”. W opcji --usos-kodowanie podaj utf-8 albo cp1250."
        ) from None
    headings = _PROTOCOL | {key: [heading] for key, heading in named.items()}
    advice = "Kolumnę z oceną wskażesz opcją --usos-ocena, a z komentarzem opcją --usos-komentarz."
    try:
        sheet = read_sheet(
            path, headings, advice=advice, encoding="utf-8-sig" if encoding == "utf-8" else encoding
        )
    except StorageError as error:
        hint = " Plik z USOSweb w kodowaniu Windows wczytasz z opcją --usos-kodowanie cp1250."
        raise StorageError(f"{error}{hint if 'UTF-8' in str(error) else ''}") from None
    return Roll(sheet, encoding)
