"""What works in a loaded module at home, but would not be in the hand-in."""

import sys
from collections.abc import Collection, Iterator
from functools import partial
from importlib.machinery import PathFinder
from types import FunctionType, MethodType, ModuleType

from warsztat.student.guard import place_of
from warsztat.student.loader import own_files_of, runtime_of
from warsztat.student.own_files import imported_names, is_own_path, top_name

_MOST_WRAPPERS = 20


def functions_from_cells(module: ModuleType) -> list[str]:
    """The names under which the module holds code that its file neither defines nor imports."""
    sources = [runtime_of(module).source, *own_files_of(module).values()]
    known = {"docassist", *sys.stdlib_module_names}.union(*map(imported_names, sources)) - {module.__name__}
    return [
        name
        for name, value in vars(module).items()
        if callable(value)
        and not name.startswith("__")
        and any(_is_foreign(layer, module, known) for layer in _layers(value))
    ]


def _layers(value: object) -> Iterator[object]:
    for _ in range(_MOST_WRAPPERS):
        yield value
        if isinstance(value, partial):
            value = value.func
        elif isinstance(value, MethodType):
            value = value.__func__
        elif (value := getattr(value, "__dict__", {}).get("__wrapped__")) is None:
            return


def _is_foreign(value: object, module: ModuleType, known: Collection[str]) -> bool:
    if not isinstance(value, FunctionType):
        return getattr(value, "__module__", None) == "__main__"
    file, home = value.__code__.co_filename, value.__globals__
    if home is vars(module):
        return file != module.__file__
    return str(home.get("__name__")).partition(".")[0] not in known and "-packages" not in file


def describe_from_cells(names: list[str], place: str) -> str:
    return (
        f"Te funkcje wstawiono do modułu z komórki, a nie z pliku {place}: {', '.join(names)}. Oddajesz plik, "
        "więc przenieś je do niego i zapisz go. Jeśli to były tylko próby, zrestartuj jądro."
    )


def why_not_handed_in(module: ModuleType) -> list[str]:
    libraries = [folder for folder in sys.path if folder.endswith("-packages")]
    problems = [
        f"Pliku kod/{path} nie da się oddać pod tą nazwą: zajmuje ją inny moduł lub system albo jest za długa. Zmień ją."
        for path in own_files_of(module)
        if not is_own_path(path) or PathFinder.find_spec(top_name(path), libraries)
    ]
    if names := functions_from_cells(module):
        problems.append(describe_from_cells(names, place_of(str(module.__file__))))
    return problems
