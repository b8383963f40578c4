"""Bringing an older copy of the workbook up to this one. Nothing in it is deleted."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from docassist.errors import DocAssistError
from docassist.files import rename, text_digest, writing
from warsztat import paths
from warsztat.course.description import COURSE, EXTRAS_PLACE, MAIN_PLACE, Course
from warsztat.course.files import CourseFile
from warsztat.sides import INSTRUCTOR_PLACES, has_instructors_side
from warsztat.workbook.copies import shipped_files, write_workbook

# Where a student works: a missing file is added, and one that is there stays.
_OWN = (
    MAIN_PLACE,
    EXTRAS_PLACE,
    "notebooks",
    "wyniki",
    "dane/ewaluacja",
    "dane/kalibracja",
    "prowadzacy/klucze",
)
# Saved runs rest on these, so if the copy has them, they stay whole.
_SETTLED = ("dane/dokumenty", "dane/zagadki")
_RUBRIC = "dane/rubryka.toml"
_RELEASED_RUBRICS = ("db452a9fa37095e6", "6b179a1994732bde")  # digests; any other is the instructor's own
# In an instructor's own course, these fit only the documents that they came with.
_COURSE = (
    *_SETTLED,
    "dane/kurs.toml",
    "dane/scenariusze.toml",
    "dane/omowienia.toml",
    "dane/checkpointy",
    "notebooks",
)
# A module left over from the older version could be imported in place of a new one.
_CODE = ("kod/docassist", "sprawdz")


@dataclass(frozen=True)
class Update:
    root: Path
    added: list[Path]
    backup: Path | None  # of what was replaced
    has_own_course: bool
    has_own_rubric: bool


def update_workbook(target: Path) -> Update:
    root = target.resolve()
    if root == paths.WORKBOOK:
        raise DocAssistError("To ten sam warsztat. Uruchom polecenie w nowej kopii i wskaż folder starszej.")
    if not ((root / MAIN_PLACE).is_file() and (root / "sprawdz").is_dir()):
        raise DocAssistError(f"W {root} nie ma warsztatu M5. Wskaż folder, w którym leży plik start.py.")
    is_instructors = (root / "prowadzacy").is_dir()
    if is_instructors and not has_instructors_side():
        raise DocAssistError(
            f"W {root} jest kopia prowadzącego, a tutaj kopia studenta. Niczego nie zmieniono. "
            "Uruchom polecenie w nowej kopii prowadzącego."
        )
    has_own_course = _has_own_course(root)
    if not (COURSE.bursztyn or has_own_course):
        raise DocAssistError(
            f"W {root} jest kurs o serwerze Bursztyn, a tutaj inny. Niczego nie zmieniono. "
            "Kopię tego kursu utworzysz poleceniem: python start.py nowy KATALOG"
        )
    with writing(root), tempfile.TemporaryDirectory(dir=root, prefix=".") as staging:
        fresh = write_workbook(Path(staging), for_instructor=is_instructors)
        offered = {path.relative_to(fresh) for path in shipped_files(fresh)}
        settled = tuple(place for place in _SETTLED if (root / place).exists())
        settled += _COURSE if has_own_course else ()
        shipped = (*_RELEASED_RUBRICS, is_instructors and _content(fresh / _RUBRIC))
        has_own_rubric = (
            is_instructors and (root / _RUBRIC).is_file() and _content(root / _RUBRIC) not in shipped
        )
        settled += (_RUBRIC,) * has_own_rubric
        open_to_change = {name for name in offered if not _is_under(name, settled)}
        added = sorted(name for name in open_to_change if not (root / name).exists())
        changed = [
            name
            for name in open_to_change.difference(added)
            if not _is_under(name, _OWN) and _content(root / name) != _content(fresh / name)
        ]
        left_over = {
            path.relative_to(root) for place in _CODE for path in shipped_files(root / place)
        } - offered
        if not is_instructors:
            left_over |= {Path(place) for place in INSTRUCTOR_PLACES if (root / place).is_file()}
        backup = None
        if replaced := [*changed, *left_over]:
            backup = Path(tempfile.mkdtemp(dir=root, prefix="przed_aktualizacja_"))
            for name in replaced:
                _move(root / name, backup / name)
        for name in (*changed, *added):
            _move(fresh / name, root / name)
    return Update(root, added, backup, has_own_course, has_own_rubric)


def _has_own_course(root: Path) -> bool:
    description = root / "dane/kurs.toml"  # release 1.0 has none
    return description.is_file() and not CourseFile(description).read(Course).bursztyn


def _is_under(name: Path, places: tuple[str, ...]) -> bool:
    return any(name.is_relative_to(place) for place in places)


def _content(path: Path) -> str:
    return text_digest(path.read_bytes())


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    rename(source, target)
