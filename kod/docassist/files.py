"""Reading and writing stored files: whole or not at all, and with the cause when it fails."""

import errno
import hashlib
import io
import json
import os
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from docassist.errors import StorageError
from docassist.keys import hide_keys
from docassist.shapes import Json

_RENAME_PAUSES = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.5)  # seconds


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="milliseconds")


def digest(content: bytes | str) -> str:
    data = content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()[:16]


def text_digest(content: bytes) -> str:
    """A digest that survives what Windows editors and git do to a text file."""
    return digest(content.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n"))


def encode_json(value: Any, indent: int | None = None) -> bytes:
    # backslashreplace turns a lone surrogate, which a model can emit, into a valid JSON escape.
    text = hide_keys(json.dumps(value, ensure_ascii=False, indent=indent))
    return f"{text}\n".encode("utf-8", "backslashreplace")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn the system's refusal to write `path` into a cause and a next step."""
    try:
        yield
    except StorageError:
        raise
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            cause = "na dysku brakuje miejsca. Zwolnij miejsce i spróbuj ponownie"
        elif isinstance(error, FileNotFoundError):
            cause = "folder nie istnieje. Jeśli został przeniesiony, otwórz go z nowego miejsca"
        elif isinstance(error, PermissionError):
            cause = "brak uprawnień albo plik jest otwarty w innym programie. Zamknij go i spróbuj ponownie"
        else:
            cause = f"{error.strerror}. Sprawdź ścieżkę i spróbuj ponownie"
        raise StorageError(
            f"Nie udało się zapisać {path}: {cause}. Wcześniejszy zapis pozostał nienaruszony."
        ) from error


def rename(source: Path, target: Path) -> None:
    """On Windows, an antivirus or OneDrive opens a new file for a moment, and until then a rename fails."""
    for pause in _RENAME_PAUSES:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)


def write_atomically(path: Path, content: bytes | Iterable[bytes], *, durable: bool = True) -> Path:
    """Write beside the target, then rename: a crash leaves the old file or the new one."""
    unfinished = path.with_name(f".{uuid.uuid4().hex[:8]}.tmp")
    with writing(path):
        try:
            with unfinished.open("wb") as file:
                file.writelines([content] if isinstance(content, bytes) else content)
                if durable:  # also survives a power cut; not worth the wait for a file that can be made again
                    file.flush()
                    os.fsync(file.fileno())
            rename(unfinished, path)
        finally:
            with suppress(OSError):
                unfinished.unlink()
    return path


def append_line(path: Path, row: Json) -> None:
    """Add a row to a JSON Lines file; a write that fails halfway is taken back."""
    line = encode_json(row)
    with writing(path), path.open("ab", buffering=0) as file:
        size = file.tell()
        if file.write(line) != len(line):
            file.truncate(size)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def read_bytes(path: Path, limit: int = 200_000_000) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise StorageError(f"Plik {path.name} ma ponad {limit // 10**6} MB. Podziel go albo wskaż inny.")
        return path.read_bytes()
    except StorageError:
        raise
    except FileNotFoundError:
        raise StorageError(f"Brakuje pliku {path.name} w folderze {path.parent}.") from None
    except OSError as error:
        raise StorageError(f"Nie można odczytać {path}: {error.strerror}. Sprawdź ścieżkę.") from error


def read_text(path: Path, limit: int = 200_000_000, encoding: str = "utf-8-sig") -> str:
    content = read_bytes(path, limit)
    try:
        return io.TextIOWrapper(io.BytesIO(content), encoding).read()
    except UnicodeDecodeError:
        raise StorageError(f"Plik {path.name} nie jest w kodowaniu UTF-8. Zapisz go jako UTF-8.") from None
