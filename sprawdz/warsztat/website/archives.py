"""The site's ZIP files. A host may refuse to serve a .py or a .whl, and every host serves these."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path

from docassist.files import digest

Files = dict[str, bytes]  # by their path, with "/"


def unzipped(source: Path | bytes) -> Files:
    with zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


def zipped(name: str, files: Mapping[str, bytes]) -> tuple[str, bytes]:
    """Named after its content, so that a browser's cache never holds an old one."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for path in sorted(files):
            archive.writestr(zipfile.ZipInfo(path), files[path], zipfile.ZIP_DEFLATED)
    return f"{name}-{digest(content.getvalue())[:10]}.zip", content.getvalue()


def read_folder(folder: Path) -> Files:
    found = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
