"""A stored format and its history. Old data is brought up to date on reading, so other code knows today's shape only."""

import json
from collections.abc import Callable
from pathlib import Path

from docassist.errors import StorageError
from docassist.files import encode_json, read_text, write_atomically
from docassist.shapes import Json

Migration = Callable[[Json, Path], Json]  # the content of one version, and its file, to that of the next


class Format:
    def __init__(self, *migrations: Migration) -> None:
        """The first migration leads from version 1 to 2, and so on."""
        self._migrations = migrations
        self.version = len(migrations) + 1

    def check(self, version: object, path: Path) -> int:
        if not isinstance(version, int):
            raise StorageError(
                f"Plik {path.name} ma nieznany format: pole format_version musi być liczbą całkowitą."
            )
        if version > self.version:
            raise StorageError(
                f"Plik {path.name} zapisała nowsza wersja programu (format {version}, a ta wersja zna "
                f"format {self.version}). Zaktualizuj go."
            )
        return max(version, 1)

    def upgraded(self, content: Json, path: Path) -> Json:
        """Today's shape, without the version."""
        content = dict(content)
        version = self.check(content.pop("format_version", None), path)
        try:
            for migrate in self._migrations[version - 1 :]:
                content = migrate(content, path)
        except (LookupError, TypeError, AttributeError):
            raise StorageError(f"Plik {path.name} ma zły układ. Popraw go albo zmień jego nazwę.") from None
        return content

    def stamped(self, content: Json) -> Json:
        return {"format_version": self.version, **content}

    def read(self, path: Path) -> Json:
        try:
            content = json.loads(read_text(path))
        except (ValueError, RecursionError) as error:
            line = getattr(error, "lineno", 1)
            raise StorageError(
                f"Plik {path.name} jest ucięty lub uszkodzony (wiersz {line}). Popraw go albo usuń i zapisz od nowa."
            ) from None
        return self.upgraded(content if isinstance(content, dict) else {}, path)

    def write(self, path: Path, content: Json, *, indent: int | None = 2) -> Path:
        return write_atomically(path, encode_json(self.stamped(content), indent))
