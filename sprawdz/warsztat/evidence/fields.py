"""A typed `field=value` against a result."""

import re

from docassist.polish.letters import fold
from docassist.text import shorten, squeeze
from warsztat.evidence.facts import Facts, Finding, Path, plain, shown
from warsztat.evidence.notation import NUMBER, WORD

_CONSTANTS = ("none", "true", "false", "[]", "{}")
_DESCRIPTIONS = ("brak", "nic", "pusty", "pusta", "puste")  # of None, of [] or of an empty text?


def check_field(typed_name: str, value: str, facts: Facts) -> Finding | str:
    """A full path means that field. A short name counts only if all the fields that it fits agree."""
    name = tuple(re.findall(r"\w+", typed_name.lower()))
    paths = [name] if name in facts.fields else facts.named(name)
    statement = f"{'.'.join(paths[0] if len(paths) == 1 else name)}={shorten(squeeze(value), 202)}"
    if not paths:
        missing = f"W tym wyniku nie ma pola {typed_name}."
        is_layer = isinstance(facts.fields.get(name[:1], ""), dict | None)
        is_source = name[0] == "sources" and name[1:2] and name[1].isdigit()
        is_false = (is_layer or is_source) and _equals(value, name, None) is False
        return Finding(statement, False, missing) if is_false else missing
    answers = {_equals(value, path, facts.fields[path]) for path in paths}
    explanation = " ".join(map(facts.describe, paths[:3]))
    if answers == {False}:
        meant = [path for path in facts.named(name) if _equals(value, path, facts.fields[path])]
        return Finding(statement, False, " ".join([explanation, *map(facts.describe, meant[:1])]))
    if answers == {True}:
        return Finding(statement, True, explanation)
    return f"{explanation} Podaj pełną ścieżkę i dokładną wartość."


def _equals(value: str, path: Path, actual: object) -> bool | None:
    """None if the value describes the field instead of spelling it, as in `sources=3` or `answer=odmowa`."""
    is_quoted = value[0] in "„“”\"'"
    text = fold(value[1:-1] if is_quoted else value.replace(" ", ""))
    if text == fold(shown(actual)) or (text := "none" if text == "null" else text) == fold(shown(actual)):
        return True
    if text in _CONSTANTS:
        return False
    if isinstance(actual, bool | dict | list | tuple) or text in _DESCRIPTIONS:
        return None
    if isinstance(actual, int | float):
        if not re.fullmatch(NUMBER, text):
            return None
        number, places = float(text.replace(",", ".")), len(re.split("[.,]", f"{text}.")[1])
        if path[-1] == "score" and places and number - 10**-places < actual < number + 10**-places:
            return (places > 1 and round(actual, places) == number) or None  # the form shows two places
        return actual == number
    if isinstance(actual, str) and not re.fullmatch(WORD, actual):
        words, whole = plain(text), plain(actual)
        start = ".*" if text.startswith("...") else ""  # folding spells "…" so
        pattern = re.escape(words.rstrip()) + (".*" if text.endswith("...") else " ")
        if is_quoted and words.strip() and re.fullmatch(start + pattern, whole):
            return True
        return False if is_quoted and "..." not in text else None
    return False
