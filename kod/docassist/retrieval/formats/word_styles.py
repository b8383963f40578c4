"""Word stores rules, not looks: styles that inherit from styles, and the way to count a list."""

import re
from collections import defaultdict
from typing import Any

from docx.oxml.ns import nsmap, qn

from docassist.retrieval.formats.notation import numeral

_MAX_STYLE_DEPTH = 10
_HIGHEST_START = 10_000


def name_of(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def value_of(element: Any, path: str) -> str | None:
    found = None if element is None else element.find(path, nsmap)
    return None if found is None else found.get(qn("w:val"))


def is_on(value: str | None) -> bool:
    return value not in (None, "0", "false", "off")


def letter_format(properties: Any) -> dict[str, str]:
    """A `w:rPr` by name. A switch that has no value is on, and of the fonts only the Latin one matters."""
    return {
        name_of(each): each.get(qn("w:val")) or each.get(qn("w:ascii")) or "on"
        for each in (() if properties is None else properties)
    }


class Styles:
    def __init__(self, definitions: Any) -> None:
        self._styles = {} if definitions is None else {each.styleId: each for each in definitions.style_lst}
        self._letters: dict[str | None, dict[str, str]] = {}

    def chain(self, name: str | None) -> list[Any]:
        """A style, then those that it is based on."""
        found: list[Any] = []
        while name in self._styles and len(found) < _MAX_STYLE_DEPTH:
            found.append(self._styles[name])
            name = value_of(found[-1], "w:basedOn")
        return found

    def letters(self, name: str | None) -> dict[str, str]:
        if name not in self._letters:
            formats = [letter_format(style.find("w:rPr", nsmap)) for style in reversed(self.chain(name))]
            self._letters[name] = {key: value for each in formats for key, value in each.items()}
        return self._letters[name]


class Numbering:
    """Counts paragraphs as Word does when it draws them."""

    def __init__(self, definitions: Any) -> None:
        def find(path: str) -> list[Any]:
            return [] if definitions is None else list(definitions.findall(path, nsmap))

        self._lists = {each.get(qn("w:numId")): each for each in find("w:num")}
        # A list style keeps its rules in one definition, and the others only name it.
        styled = {value_of(each, "w:styleLink") or "": each for each in find("w:abstractNum")}
        self._kinds = {
            each.get(qn("w:abstractNumId")): styled.get(name, each)
            if (name := value_of(each, "w:numStyleLink"))
            else each
            for each in find("w:abstractNum")
        }
        self._counts: dict[str | None, dict[int, int]] = defaultdict(dict)
        self._begun: set[tuple[str, int]] = set()

    def next_label(self, list_id: str, level: int) -> str:
        """Such as "2." or "b)"; a dash for a bullet."""
        own = self._lists.get(list_id)
        kind = value_of(own, "w:abstractNumId")

        def rule(at: int, name: str) -> str | None:
            path = f"w:lvl[@w:ilvl='{at}']/w:{name}"
            return value_of(own, f"w:lvlOverride/{path}") or value_of(self._kinds.get(kind), path)

        def first(at: int, restart: str | None = None) -> int:
            return min(int(restart or rule(at, "start") or 1), _HIGHEST_START)

        if rule(level, "numFmt") in (None, "bullet"):
            return "-"
        counts = self._counts[kind] = {at: count for at, count in self._counts[kind].items() if at <= level}
        restart = (
            value_of(own, f"w:lvlOverride[@w:ilvl='{level}']/w:startOverride")
            if (list_id, level) not in self._begun
            else None
        )
        self._begun.add((list_id, level))
        counts[level] = counts[level] + 1 if level in counts and not restart else first(level, restart)

        def shown(found: re.Match[str]) -> str:
            at = int(found[1]) - 1
            return numeral(counts.setdefault(at, first(at)), rule(at, "numFmt") or "")

        return re.sub(r"%(\d)", shown, rule(level, "lvlText") or "")
