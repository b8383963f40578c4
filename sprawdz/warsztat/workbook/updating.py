"""Bringing an older copy of the workbook up to this one. Nothing in it is deleted."""

import json
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from docassist.errors import DocAssistError
from docassist.files import rename, text_digest, writing
from warsztat import paths
from warsztat.course.description import COURSE, EXTRAS_PLACE, MAIN_PLACE, MAIN_STAGE, STAGES, Course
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
_RELEASED_FILES = Path(__file__).with_name("released_files.json")  # the digests that each course file has had
_STAGING = ".aktualizacja-"
# In an instructor's own course, these fit only the documents that they came with.
_COURSE = (
    *_SETTLED,
    "dane/kurs.toml",
    "dane/scenariusze.toml",
    "dane/omowienia.toml",
    "dane/checkpointy",
    "prowadzacy/zagadki.toml",
    "prowadzacy/zagadki_nagranie.json",
    f"notebooks/{COURSE.start}",
    f"notebooks/{STAGES[MAIN_STAGE].notebook}",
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
    edited: list[Path]  # replaced course files that somebody had changed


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
    for left_by_a_kill in root.glob(f"{_STAGING}*"):
        shutil.rmtree(left_by_a_kill, ignore_errors=True)
    with writing(root), tempfile.TemporaryDirectory(dir=root, prefix=_STAGING) as staging:
        fresh = write_workbook(Path(staging), for_instructor=is_instructors)
        return _bring_over(fresh, root, is_instructors=is_instructors, has_own_course=has_own_course)


def _bring_over(fresh: Path, root: Path, *, is_instructors: bool, has_own_course: bool) -> Update:
    """Every step leaves a copy that the next try can finish."""
    offered = {path.relative_to(fresh) for path in shipped_files(fresh)}
    released = json.loads(_RELEASED_FILES.read_bytes())
    differing = {
        name
        for name in offered
        if (root / name).is_file() and _content(root / name) != _content(fresh / name)
    }
    edited = {
        name
        for name in differing
        if name.as_posix() in released and _content(root / name) not in released[name.as_posix()]
    }
    has_own_rubric = Path(_RUBRIC) in edited
    settled = tuple(place for place in _SETTLED if shipped_files(root / place))
    settled += (_RUBRIC,) * has_own_rubric + _COURSE * has_own_course
    open_to_change = {name for name in offered if not _is_under(name, settled)}
    added = sorted(name for name in open_to_change if not (root / name).exists())
    changed = sorted(name for name in open_to_change & differing if not _is_under(name, _OWN))
    unwanted = _CODE if is_instructors else (*_CODE, *INSTRUCTOR_PLACES)
    present = {
        path for place in unwanted for path in (root / place, *shipped_files(root / place)) if path.is_file()
    }
    left_over = {path.relative_to(root) for path in present} - offered

    backup = Path(tempfile.mkdtemp(dir=root, prefix="przed_aktualizacja_")) if changed or left_over else None
    for name in (*changed, *left_over) if backup else ():
        _move(root / name, Path(str(backup), name))
    # These go in one piece, since any file in them makes them settled.
    for place in (each for each in _SETTLED if each not in settled and (fresh / each).is_dir()):
        shutil.rmtree(root / place, ignore_errors=True)
        _move(fresh / place, root / place)
    for name in (each for each in (*changed, *added) if not _is_under(each, _SETTLED)):
        _move(fresh / name, root / name)
    return Update(root, added, backup, has_own_course, has_own_rubric, sorted(edited.intersection(changed)))


def _has_own_course(root: Path) -> bool:
    description = root / "dane/kurs.toml"
    return description.is_file() and not CourseFile(description).read(Course).bursztyn


def _is_under(name: Path, places: tuple[str, ...]) -> bool:
    return any(name.is_relative_to(place) for place in places)


def _content(path: Path) -> str:
    return text_digest(path.read_bytes())


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    rename(source, target)
