"""R11 has students import `openai`, which Pyodide lacks. Grading calls no model, so the names are enough."""

import sys
from functools import cache
from importlib.util import find_spec
from types import ModuleType


def stand_in_for_openai() -> None:
    if "openai" not in sys.modules and not find_spec("openai"):
        sys.modules["openai"] = module = ModuleType("openai")
        vars(module)["__getattr__"] = _name


@cache
def _name(name: str) -> type[Exception]:
    """Fit for an annotation and for an `except`. Calling it fails as a missing package does."""
    if name.startswith("__"):
        raise AttributeError(name)
    return type(name, (Exception,), {"__init__": _missing})


def _missing(*_args: object, **_options: object) -> None:
    raise ModuleNotFoundError("No module named 'openai'")
