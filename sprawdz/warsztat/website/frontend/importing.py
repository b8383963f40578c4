"""Runs in a kernel on the site: a package is unpacked, and if need be fetched, when it is first imported."""

import io
import site
import sys
import zipfile
from collections.abc import Callable
from importlib import invalidate_caches
from importlib.abc import MetaPathFinder
from typing import Any


def install_on_import(archives: dict[str, str], fetch: Callable[[str], Any]) -> None:
    """`archives` are by top-level module. `fetch` gives a JavaScript array, or None."""
    installed = set()

    class Installer(MetaPathFinder):
        def find_spec(self, name: str, *_where: object) -> None:
            if (archive := archives.get(name)) is None or archive in installed:
                return
            if (content := fetch(archive)) is None:
                raise ConnectionError(
                    f"Nie udało się pobrać pakietu {name}. Sprawdź połączenie i uruchom komórkę ponownie, "
                    "a jeśli to nie pomoże, odśwież stronę."
                )
            with zipfile.ZipFile(io.BytesIO(content.to_bytes())) as files:
                files.extractall(site.getsitepackages()[0])
            installed.add(archive)
            invalidate_caches()

    sys.meta_path.insert(0, Installer())
