"""Writing a new workbook. It starts from the template, so nobody's solution or results travel with it."""

import re
import shutil
import tempfile
from pathlib import Path

from docassist.errors import DocAssistError
from docassist.files import encode_json, rename, writing
from warsztat import paths
from warsztat.course.description import EXTRAS_PLACE, MAIN_PLACE
from warsztat.course.notebooks import handed_out
from warsztat.sides import INSTRUCTOR_PACKAGES, INSTRUCTOR_PLACES
from warsztat.student.extras import EXTRAS_TEMPLATE
from warsztat.student.loader import REFERENCE_FILE, TEMPLATE_FILE

_FILES = ("start.py", "pyproject.toml", "requirements.txt", "README.md", "CHANGELOG.md", "kod/docassist.toml")
_FOLDERS = ("docs", "notebooks", "kod/docassist", "sprawdz", "dane", "prowadzacy")
_STUDENTS_README = paths.DATA / "README.szablon"
_INSTRUCTORS_REQUIREMENT = re.compile(rf'(?m)^ *"?({"|".join(INSTRUCTOR_PACKAGES)})[=<>].*\n')


def write_workbook(target: Path, *, for_instructor: bool = False) -> Path:
    target = target.resolve()
    if for_instructor and not REFERENCE_FILE.is_file():
        raise DocAssistError("To kopia studenta, więc nie da się z niej utworzyć kopii prowadzącego.")
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise DocAssistError(
            f"{target} już istnieje i nie jest pustym folderem. Niczego nie zmieniono; podaj inną nazwę."
        )
    refuse_inside_workbook(target)
    with writing(target):
        target.mkdir(parents=True, exist_ok=True)
        # Copied aside first, so that a full disk leaves an empty folder and not half a workbook.
        with tempfile.TemporaryDirectory(dir=target, prefix=".") as staging:
            _fill(Path(staging), for_instructor=for_instructor)
            for part in Path(staging).iterdir():
                rename(part, target / part.name)
    return target


def refuse_inside_workbook(target: Path) -> None:
    if any(target.is_relative_to(paths.WORKBOOK / folder) for folder in _FOLDERS):
        raise DocAssistError(f"Folder {target} leży wewnątrz kopiowanego warsztatu. Wybierz inne miejsce.")


def _fill(root: Path, *, for_instructor: bool) -> None:
    sources = [path for folder in _FOLDERS for path in shipped_files(paths.WORKBOOK / folder)]
    for source in (*sources, *(paths.WORKBOOK / name for name in _FILES)):
        name = source.relative_to(paths.WORKBOOK)
        if not for_instructor and any(map(name.is_relative_to, INSTRUCTOR_PLACES)):
            continue
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        is_notebook = source.suffix == ".ipynb"
        content = encode_json(handed_out(source), indent=1) if is_notebook else source.read_bytes()
        (root / name).write_bytes(content)
    if not for_instructor and _STUDENTS_README.is_file():  # else this is a student's copy already
        shutil.copyfile(_STUDENTS_README, root / "README.md")
        for path in (root / "requirements.txt", root / "pyproject.toml"):
            path.write_bytes(_INSTRUCTORS_REQUIREMENT.sub("", path.read_text("utf-8")).encode("utf-8"))
    shutil.copyfile(TEMPLATE_FILE, root / MAIN_PLACE)
    shutil.copyfile(EXTRAS_TEMPLATE, root / EXTRAS_PLACE)
    (root / "wyniki").mkdir()
    (root / "wyniki" / ".gitkeep").touch()  # some ZIP programs drop an empty folder


def shipped_files(folder: Path) -> list[Path]:
    return [
        path
        for path in folder.rglob("*")
        if path.is_file()
        and not any(part.startswith((".", "__pycache__")) for part in path.relative_to(folder).parts)
    ]
