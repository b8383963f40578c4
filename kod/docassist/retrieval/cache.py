"""Indexed folders and their vectors, kept on disk. Any trouble with it only means indexing again."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib import metadata
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from docassist.files import digest, write_atomically
from docassist.folders import FOLDERS
from docassist.retrieval.collection import Collection
from docassist.retrieval.folder import FileStamp
from docassist.retrieval.index import Index
from docassist.retrieval.model import Chunk, Document, Skipped

MAX_ENTRIES = 8

_ARRAYS = ("features", "starts", "rows", "strengths")
_PACKAGES = """beautifulsoup4 fonttools lxml markdown-it-py markdownify
    pycryptodome pypdf pystemmer python-docx snowballstemmer""".split()


def cache_folder() -> Path | None:
    """None if nobody named one: nothing is kept on disk then."""
    if chosen := os.environ.get(FOLDERS.cache_variable):
        return Path(chosen) / "indeksy"
    return user_cache_path(FOLDERS.cache_name, appauthor=False) / "indeksy" if FOLDERS.cache_name else None


def load(folder: Path, stamps: Sequence[FileStamp]) -> tuple[Collection, Index] | None:
    if not (stored := _read(_entry(folder), stamps)):
        return None
    documents, chunks, skipped, fingerprint = json.loads(stored["collection"].tobytes())
    collection = Collection(
        [Document(**fields) for fields in documents],
        [Chunk(**fields) for fields in chunks],
        [Skipped(**fields) for fields in skipped],
        fingerprint,
    )
    return collection, Index(len(chunks), *(stored[name] for name in _ARRAYS))


def store(folder: Path, stamps: Sequence[FileStamp], collection: Collection, index: Index) -> None:
    text = json.dumps(collection, default=vars, ensure_ascii=False).encode("utf-8", "backslashreplace")
    arrays = {name: getattr(index, name) for name in _ARRAYS}
    _write(_entry(folder), stamps, arrays | {"collection": np.frombuffer(text, dtype=np.uint8)})


def load_vectors(name: str) -> tuple[NDArray[np.float32], NDArray[np.int64]] | None:
    stored = _read(_vectors_entry(name), name)
    return (stored["vectors"], stored["starts"]) if stored else None


def store_vectors(name: str, vectors: NDArray[np.float32], starts: NDArray[np.int64]) -> None:
    _write(_vectors_entry(name), name, {"vectors": vectors, "starts": starts})


def _read(entry: str, made_from: object) -> dict[str, Any] | None:
    if not (folder := cache_folder()):
        return None
    path = folder / entry
    try:
        # An .npz file is a ZIP, so its checksums reveal damage.
        with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
            arrays = dict(stored) if stored["key"].item() == _key(made_from) else None
    except Exception:  # zipfile and numpy each have many ways to report a damaged file
        return None
    with suppress(OSError):
        os.utime(path)  # recently used entries outlive the others
    return arrays


def _write(entry: str, made_from: object, arrays: dict[str, Any]) -> None:
    if not (folder := cache_folder()):
        return
    path, content = folder / entry, BytesIO()
    np.savez(content, key=_key(made_from), **arrays)
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # entries hold the documents' text
        write_atomically(path, content.getvalue())
        # A killed process can leave a .tmp file, which then ages out like any entry.
        kind = path.name.partition("-")[0]
        entries = [*folder.glob(f"{kind}-*.npz"), *folder.glob(".????????.tmp")]
        for old in sorted(entries, key=lambda file: file.stat().st_mtime_ns)[:-MAX_ENTRIES]:
            old.unlink()


def _vectors_entry(name: str) -> str:
    return f"vectors-{digest(name)}.npz"


def _entry(folder: Path) -> str:
    return f"index-{digest(os.path.realpath(folder))}.npz"


def _key(made_from: object) -> str:
    return digest(json.dumps([_version(), made_from]))


@cache
def _version() -> list[str]:
    """The code itself is the version, so a change to chunks or terms takes effect at once."""
    package = Path(__file__).parents[1]
    shaping = ("text.py", "polish/*.py", "retrieval/**/*.py", "semantic/*.py", "rules/claims.py")
    code = [path for pattern in shaping for path in package.glob(pattern)]
    parts = [digest(path.read_bytes()) for path in sorted(code)]
    for name in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            parts.append(f"{name} {metadata.version(name)}")
    return parts
