"""Writing a new workbook. It starts from the template, so nobody's solution or results travel with it."""

import json
import shutil
import tempfile
from pathlib import Path

from docassist import paths
from docassist.errors import DocAssistError
from docassist.files import encode_json, read_text, writing
from warsztat.loader import REFERENCE_FILE, TEMPLATE_FILE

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
                part.rename(target / part.name)
    return target


def _fill(root: Path, folders: tuple[str, ...]) -> None:
    for folder in folders:
        for source in _shipped_files(paths.WORKBOOK / folder):
            copy = root / source.relative_to(paths.WORKBOOK)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(_without_outputs(source) if source.suffix == ".ipynb" else source.read_bytes())
    for name in _FILES:
        shutil.copyfile(paths.WORKBOOK / name, root / name)
    shutil.copyfile(TEMPLATE_FILE, root / "kod" / "moj_m5.py")
    (root / "wyniki").mkdir()
    (root / "wyniki" / ".gitkeep").touch()  # some ZIP programs drop an empty folder


def _shipped_files(folder: Path) -> list[Path]:
    return [
        path
        for path in folder.rglob("*")
        if path.is_file()
        and not any(part.startswith((".", "__pycache__")) for part in path.relative_to(folder).parts)
    ]


def _without_outputs(path: Path) -> bytes:
    try:
        notebook = json.loads(read_text(path))
        notebook["metadata"].pop("widgets", None)
        for cell in notebook["cells"]:
            if cell["cell_type"] == "code":
                cell.update(outputs=[], execution_count=None)
    except (ValueError, LookupError, TypeError):
        raise DocAssistError(
            f"Notatnik {path} jest uszkodzony. Napraw go albo usuń i spróbuj ponownie."
        ) from None
    return encode_json(notebook, indent=1)
