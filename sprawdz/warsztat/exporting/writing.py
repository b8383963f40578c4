"""Writing an exported project: as a ZIP, or into a folder, where only an earlier export may be replaced."""

import io
import zipfile
from pathlib import Path

from docassist.errors import DocAssistError
from docassist.files import read_bytes, text_digest, write_atomically, writing
from warsztat import formats, paths
from warsztat.exporting.contents import DOCUMENTS, Export
from warsztat.workbook.copies import shipped_files

ZIP_FOLDER = "moj-asystent"

_RECORD = ".eksport.json"  # for each file, the digests that an export gave it
_NAMED = 5


def zipped(export: Export) -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, file in sorted(export.files.items()):
            archive.writestr(f"{ZIP_FOLDER}/{name}", file)
    return content.getvalue()


def write_folder(export: Export, target: Path, documents_dir: Path) -> Path:
    root = target.expanduser().resolve()
    sources = [documents_dir.expanduser(), *(paths.WORKBOOK / name for name in ("kod", "sprawdz", "dane"))]
    if inside := [folder for folder in sources if root.is_relative_to(folder.resolve())]:
        raise DocAssistError(f"Folder {root} leży w folderze {inside[0]}. Wybierz miejsce poza nim.")
    with writing(root):
        earlier = _earlier_export(root)
        if theirs := _in_the_way(root, export, earlier):
            raise DocAssistError(
                f"W {root} są pliki zmienione albo dodane po eksporcie: {', '.join(theirs[:_NAMED])}. "
                "Niczego nie zmieniono; podaj inny folder."
            )
        now = {name: [text_digest(content)] for name, content in export.files.items()}
        root.mkdir(parents=True, exist_ok=True)
        # Until the end the record has both versions, so that the next export can finish an interrupted one.
        both = {name: [*earlier.get(name, []), *now.get(name, [])] for name in earlier | now}
        formats.EXPORT.write(root / _RECORD, {"files": both})
        for name in earlier.keys() - now.keys():
            (root / name).unlink(missing_ok=True)
        for name, content in export.files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(root / name, content, durable=False)
        formats.EXPORT.write(root / _RECORD, {"files": now})
    return root


def _earlier_export(root: Path) -> dict[str, list[str]]:
    if (root / _RECORD).is_file():
        recorded: dict[str, list[str]] = formats.EXPORT.read(root / _RECORD).get("files", {})
        return {
            name: known for name, known in recorded.items() if (root / name).resolve().is_relative_to(root)
        }
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise DocAssistError(
            f"{root} już istnieje i nie jest pustym folderem. Niczego nie zmieniono; podaj inną nazwę."
        )
    return {}


def _in_the_way(root: Path, export: Export, earlier: dict[str, list[str]]) -> list[str]:
    """What would be lost. An added document counts too, since the README's figures would not be about it."""
    documents = (path.relative_to(root).as_posix() for path in shipped_files(root / DOCUMENTS))
    return sorted(
        name
        for name in {*earlier, *export.files, *documents}
        if (root / name).exists() and text_digest(read_bytes(root / name)) not in earlier.get(name, [])
    )
