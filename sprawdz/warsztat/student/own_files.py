"""A student's further files in kod/: those that their module imports. Finding them runs nothing."""

import ast
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from importlib import invalidate_caches
from importlib.util import cache_from_source
from pathlib import Path

from docassist.files import digest, text_digest
from docassist.keys import hide_keys

Files = dict[str, bytes]  # by their path from kod/, with "/"

MAX_FILES = 200
_MAX_PATH = 120  # bytes
_SHIPPED = ("docassist", "moj_m5")
_TAKEN = {*sys.stdlib_module_names, "warsztat", "m5_exercises", "m5_launcher", "sprawdz_moj_m5"}
_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)  # not files on Windows


def top_name(path: str) -> str:
    return path.partition("/")[0].removesuffix(".py")


def is_own_path(path: str) -> bool:
    """Whether a student's module can lie there. Such a path never leaves its folder."""
    parts = path.removesuffix(".py").split("/")
    return (
        path.endswith(".py")
        and all(part.isidentifier() and not _DEVICE.fullmatch(part) for part in parts)
        and len(path.encode()) <= _MAX_PATH
        and parts[0].lower() not in _SHIPPED
        and parts[0] not in _TAKEN
    )


@lru_cache(maxsize=64)
def imported_names(source: bytes) -> frozenset[str]:
    """The top names that the code imports anywhere, inside its functions too."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        return frozenset()
    return frozenset(name.partition(".")[0] for node in ast.walk(tree) for name in _imports(node))


def _imports(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.Import(names=names):
            yield from (each.name for each in names)
        case ast.ImportFrom(module=str(name), level=0):
            yield name
        case ast.Call(
            func=ast.Name(id="import_module" | "__import__") | ast.Attribute(attr="import_module"),
            args=[ast.Constant(value=str(name)), *_],
        ):
            yield name


def imported_files(file: Path, source: bytes) -> Files:
    """What `source` imports from beside `file`, and what those import. A package is taken whole."""
    folder, found = file.parent, Files()
    seen = {*_SHIPPED, file.stem}
    beside = {path.stem for path in folder.glob("*")} - seen
    # Parsing is slow, and most files name none of their neighbours.
    names_one = any(not name.isascii() or name.lower().encode() in source.lower() for name in beside)
    waiting = set(imported_names(source) if names_one else ())
    while waiting := {name for name in waiting - seen if name.isidentifier()}:
        seen.add(name := waiting.pop())
        # A folder with no __init__.py hides no module of Python's.
        is_package = name not in _TAKEN or (folder / name / "__init__.py").is_file()
        for path in (folder / f"{name}.py", *((folder / name).rglob("*.py") if is_package else ())):
            place = path.relative_to(folder).as_posix()
            if all(part.isidentifier() for part in place.removesuffix(".py").split("/")):
                with suppress(OSError):
                    found[place] = path.read_bytes()
                    waiting |= imported_names(found[place])
    return dict(sorted(found.items()))


def code_digest(source: bytes, files: Mapping[str, bytes]) -> str:
    parts = [text_digest(source), *(f"{path} {text_digest(code)}" for path, code in sorted(files.items()))]
    return digest(" ".join(parts)) if files else parts[0]


def without_keys(files: Files) -> Files:
    """Whatever a file's encoding, its other bytes stay."""
    return {name: hide_keys(code.decode("latin-1")).encode("latin-1") for name, code in files.items()}


def forget_imports(folder: Path, files: Mapping[str, bytes]) -> None:
    """So that the next import reads these files anew."""
    names = {top_name(path) for path in files if is_own_path(path)}
    # A package's parts go before it: one with no __init__.py finds its own place through its parent.
    for name in sorted((name for name in list(sys.modules) if name.partition(".")[0] in names), reverse=True):
        places = [getattr(sys.modules[name], "__file__", None), *getattr(sys.modules[name], "__path__", ())]
        if any(place and Path(place).resolve().is_relative_to(folder.resolve()) for place in places):
            del sys.modules[name]
    for path in files:  # bytecode goes by size and whole seconds, so it can miss a quick edit
        with suppress(OSError, NotImplementedError):
            Path(cache_from_source(str(folder / path))).unlink()
    if files:
        invalidate_caches()
