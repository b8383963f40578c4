"""Comparing a value as a student types it with a value of the result."""

import math
import re

from docassist.polish.letters import counted
from docassist.text import shorten, squeeze
from warsztat.evidence.wording import has_quotation, plain

NUMBER = r"-?\d{1,15}(?:[.,]\d{1,20})?(?:e-\d\d?)?%?"
NOTHING = ("none", "null", "brak")
EMPTY = ("[]", "{}", "pusty", "pusta", "puste", "pusta lista")
BOOLEANS = {"true": True, "prawda": True, "tak": True, "false": False, "falsz": False, "nie": False}
_ROUNDED_FIELDS = ("score", "seconds")
_HUGE = 10**15


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < _HUGE


def is_empty(value: object) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return value is None or (isinstance(value, dict | list | tuple) and not value)


def parse_number(typed: str) -> float | None:
    if not re.fullmatch(NUMBER, typed):
        return None
    return float(typed.rstrip("%").replace(",", ".")) / (100 if typed.endswith("%") else 1)


def equals(typed: str, actual: object, name: str) -> bool:
    if typed in NOTHING + EMPTY or not typed.strip():
        return is_empty(actual) or (isinstance(actual, str) and typed == actual)
    if isinstance(actual, bool):
        return BOOLEANS.get(typed) is actual
    if isinstance(actual, str):
        return _same_text(typed, actual)
    if isinstance(actual, list | tuple):
        return parse_number(typed) == len(actual)
    return isinstance(actual, int | float) and is_number(actual) and _same_number(typed, actual, name)


def _same_text(typed: str, actual: str) -> bool:
    if plain(typed) == plain(actual):
        return True
    if " " in actual.strip() or typed.endswith(("…", "...")):
        return has_quotation(plain(actual), typed)
    return (
        plain(actual).startswith(("rozmowa ", "wynik ")) and len(typed) > 3 and plain(typed) in plain(actual)
    )


def _same_number(typed: str, actual: float, name: str) -> bool:
    number = parse_number(typed)
    if number is None:
        return False
    decimals = len(re.sub(r"^[^.,]*[.,]?|%", "", typed)) + 2 * typed.endswith("%")
    if name in _ROUNDED_FIELDS and decimals:  # rounded, or cut short
        return -0.501 <= (actual - number) * 10.0**decimals < 1
    return math.isclose(number, actual)


def show(value: object) -> str:
    """A value for an explanation, as the notebook would print it."""
    if isinstance(value, str):
        return value if re.fullmatch(r"[\w.-]{1,60}", value) else f"„{shorten(squeeze(value), 80)}”"
    if value is None or isinstance(value, bool) or is_number(value):
        return str(value)
    return "[]" if isinstance(value, list | tuple) and not value else type(value).__name__


def describe(path: tuple[str, ...], value: object) -> str:
    """A sentence about a field, without its full stop."""
    name = "".join(f"[{key}]" if key.isdigit() else f".{key}" for key in path).lstrip(".")
    if isinstance(value, list | tuple) and value:
        return f"Lista {name} ma {counted(len(value), 'element', 'elementy', 'elementów')}"
    if isinstance(value, dict):
        entries = [f"{show(key)}={show(item)}" for key, item in value.items() if not isinstance(item, dict)]
        return f"Pole {name} zawiera {', '.join(entries[:4])}" if entries else f"Pole {name} jest słownikiem"
    return f"Pole {name} ma wartość {show(value)}"
