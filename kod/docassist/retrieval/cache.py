"""Indexed folders kept on disk, one file each. Any trouble with it only means indexing again."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib import metadata
from io import BytesIO
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from docassist.files import digest, write_atomically
from docassist.retrieval.collection import Collection
from docassist.retrieval.folder import FileStamp
from docassist.retrieval.index import Index
from docassist.retrieval.model import Chunk, Document, Skipped

MAX_ENTRIES = 8

_ARRAYS = ("features", "starts", "rows", "strengths")
_PACKAGES = "beautifulsoup4 lxml markdown-it-py markdownify pycryptodome pypdf pystemmer python-docx snowballstemmer".split()


def cache_folder() -> Path:
    chosen = os.environ.get("M5_CACHE_DIR")
    return (Path(chosen) if chosen else user_cache_path("m5-warsztat", appauthor=False)) / "indeksy"


def load(folder: Path, stamps: Sequence[FileStamp]) -> tuple[Collection, Index] | None:
    path = _entry(folder)
    try:
        # An .npz file is a ZIP, so its checksums reveal damage.
        with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
            if stored["key"].item() != _key(stamps):
                return None
            documents, chunks, skipped, fingerprint = json.loads(stored["collection"].tobytes())
            collection = Collection(
                [Document(**fields) for fields in documents],
                [Chunk(**fields) for fields in chunks],
                [Skipped(**fields) for fields in skipped],
                fingerprint,
            )
            index = Index(len(chunks), *(stored[name] for name in _ARRAYS))
    except Exception:  # zipfile, numpy and json each have many ways to report a damaged file
        return None
    with suppress(OSError):
        os.utime(path)  # recently used entries outlive the others
    return collection, index


def store(folder: Path, stamps: Sequence[FileStamp], collection: Collection, index: Index) -> None:
    text = json.dumps(collection, default=vars, ensure_ascii=False)
    content = BytesIO()
    np.savez(
        content,
        key=_key(stamps),
        collection=np.frombuffer(text.encode("utf-8", "backslashreplace"), dtype=np.uint8),
        **{name: getattr(index, name) for name in _ARRAYS},
    )
    path = _entry(folder)
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # entries hold the documents' text
        write_atomically(path, content.getvalue())
        # A killed process can leave a .tmp file, which then ages out like any entry.
        entries = [*path.parent.glob("index-*.npz"), *path.parent.glob(".????????.tmp")]
        for old in sorted(entries, key=lambda entry: entry.stat().st_mtime_ns)[:-MAX_ENTRIES]:
            old.unlink()


def _entry(folder: Path) -> Path:
    return cache_folder() / f"index-{digest(os.path.realpath(folder))}.npz"


def _key(stamps: Sequence[FileStamp]) -> str:
    return digest(json.dumps([_version(), stamps]))


@cache
def _version() -> list[str]:
    """The code itself is the version, so a student's change to chunks or terms takes effect at once."""
    package = Path(__file__).parents[1]
    code = [package / "text.py", *package.glob("polish/*.py"), *package.glob("retrieval/**/*.py")]
    parts = [digest(path.read_bytes()) for path in sorted(code)]
    for name in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            parts.append(f"{name} {metadata.version(name)}")
    return parts
