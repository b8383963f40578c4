"""Writing a new workbook. It starts from the template, so nobody's solution or results travel with it."""

import shutil
import tempfile
from pathlib import Path

from docassist import paths
from docassist.errors import DocAssistError
from docassist.files import encode_json, rename, writing
from warsztat.course.description import EXTRAS_PLACE, MAIN_PLACE
from warsztat.course.notebooks import handed_out
from warsztat.student.extras import EXTRAS_TEMPLATE
from warsztat.student.loader import REFERENCE_FILE, TEMPLATE_FILE

_FILES = ("start.py", "pyproject.toml", "requirements.txt", "README.md")
_FOLDERS = ("docs", "notebooks", "kod/docassist", "sprawdz", "dane")


def write_workbook(target: Path, *, for_instructor: bool = False) -> Path:
    target = target.resolve()
    folders = (*_FOLDERS, "prowadzacy") if for_instructor else _FOLDERS
    if for_instructor and not REFERENCE_FILE.is_file():
        raise DocAssistError("To kopia studenta, więc nie da się z niej utworzyć kopii prowadzącego.")
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise DocAssistError(
            f"{target} już istnieje i nie jest pustym folderem. Niczego nie zmieniono; podaj inną nazwę."
        )
    if any(target.is_relative_to(paths.WORKBOOK / folder) for folder in folders):
        raise DocAssistError(f"Folder {target} leży wewnątrz kopiowanego warsztatu. Wybierz inne miejsce.")
    with writing(target):
        target.mkdir(parents=True, exist_ok=True)
        # Copied aside first, so that a full disk leaves an empty folder and not half a workbook.
        with tempfile.TemporaryDirectory(dir=target, prefix=".") as staging:
            _fill(Path(staging), folders)
            for part in Path(staging).iterdir():
                rename(part, target / part.name)
    return target


def _fill(root: Path, folders: tuple[str, ...]) -> None:
    for folder in folders:
        for source in shipped_files(paths.WORKBOOK / folder):
            copy = root / source.relative_to(paths.WORKBOOK)
            copy.parent.mkdir(parents=True, exist_ok=True)
            if source.suffix != ".ipynb":
                copy.write_bytes(source.read_bytes())
            elif notebook := handed_out(source):
                copy.write_bytes(encode_json(notebook, indent=1))
    for name in _FILES:
        shutil.copyfile(paths.WORKBOOK / name, root / name)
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
