"""A student's further files, laid out in the isolated process so that their code can import them."""

import sys
from collections.abc import Mapping
from importlib import invalidate_caches
from importlib.util import find_spec
from pathlib import Path

from warsztat import paths
from warsztat.runs.store import CODE
from warsztat.student.own_files import is_own_path, top_name


def lay_out(files: Mapping[str, str], folder: Path) -> None:
    """Contents come as Latin-1. A file that could leave the folder or replace a module is left out."""
    offered = [path for path in files if path == CODE or is_own_path(path)]
    free = {name for name in map(top_name, offered) if _is_free(name)}
    for path in (path for path in offered if top_name(path) in free):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(files[path].encode("latin-1"))
    if free:
        sys.path.insert(0, str(folder))
        invalidate_caches()


def _is_free(name: str) -> bool:
    """Without isolation the instructor's own files in kod/ can be seen, and those give way."""
    if name in sys.modules:
        return False
    if not (found := find_spec(name)):
        return True
    places = found.submodule_search_locations or [str(found.origin)]
    return all(Path(place).parent == paths.WORKBOOK / "kod" for place in places)
