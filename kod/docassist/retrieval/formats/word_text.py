"""The text of a Word paragraph as it looks: with its number, powers and equations, and without what is struck out."""

import re
from collections import defaultdict
from string import ascii_lowercase
from typing import Any

from docx.oxml.ns import nsmap, qn
from lxml import etree

from docassist.retrieval.reading import grouped, raised

_MATH = f"{{{nsmap['m']}}}"
_UNSEEN = {"del", "moveFrom", "Fallback", "pPr", "rPr"}
_SIGNS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_ON = "[not(@w:val='0' or @w:val='false' or @w:val='off')]"
_IS_STRUCK = etree.XPath(
    f"w:rPr/*[self::w:strike or self::w:dstrike or self::w:vanish]{_ON}", namespaces=nsmap
)
_IS_RAISED = etree.XPath("w:rPr/w:vertAlign[@w:val='superscript']", namespaces=nsmap)
_ROMAN = {
    "m": 1000,
    "cm": 900,
    "d": 500,
    "cd": 400,
    "c": 100,
    "xc": 90,
    "l": 50,
    "xl": 40,
    "x": 10,
    "ix": 9,
    "v": 5,
    "iv": 4,
    "i": 1,
}
_HIGHEST_START = 10_000


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def text_of(element: Any) -> str:
    # Word may cut one superscript into several runs.
    return re.sub("\0([^\1]*)\1", lambda found: raised(found[1]), _text(element).replace("\1\0", ""))


def _text(element: Any) -> str:
    name = _name(element)
    if name == "t":
        return str(element.text or "")
    if name in _UNSEEN or (name == "r" and _IS_STRUCK(element)):
        return ""
    if name == "txbxContent":
        return "".join(f"\n{_text(paragraph)}" for paragraph in element) + "\n"
    if name in _SIGNS:
        return _SIGNS[name]
    if str(element.tag).startswith(_MATH):
        return _equation(element)
    text = "".join(map(_text, element))
    return f"\0{text}\1" if name == "r" and _IS_RAISED(element) else text


def _equation(element: Any) -> str:
    """In one line, as it would be typed."""
    if _name(element).endswith("Pr"):
        return ""
    texts = [(_name(child), _text(child)) for child in element]
    part = defaultdict(str, texts)
    below, above = f"_{grouped(part['sub'])}" if part["sub"] else "", raised(part["sup"])

    def sign(name: str, usual: str) -> str:
        found = element.find(f"*/m:{name}", nsmap)
        return usual if found is None else str(found.get(qn("m:val"), ""))

    match _name(element):
        case "f":
            return f"({grouped(part['num'])}/{grouped(part['den'])})"
        case "sSup" | "sSub" | "sSubSup":
            return f"{grouped(part['e'])}{below}{above}"
        case "rad":
            return f"{grouped(part['e'])}^(1/{part['deg']})" if part["deg"] else f"√{grouped(part['e'])}"
        case "d":
            return (
                sign("begChr", "(")
                + sign("sepChr", "|").join(text for name, text in texts if name == "e")
                + sign("endChr", ")")
            )
        case "nary":
            return f"{sign('chr', '∫')}{below}{above} {part['e']}"
    return "".join(text for _, text in texts)


class Numbering:
    """Word stores no numbers, only the rules by which it counts paragraphs as it draws them."""

    def __init__(self, definitions: Any) -> None:
        def find(path: str) -> list[Any]:
            return [] if definitions is None else list(definitions.findall(path, nsmap))

        self._lists = {each.get(qn("w:numId")): each for each in find("w:num")}
        self._kinds = {each.get(qn("w:abstractNumId")): each for each in find("w:abstractNum")}
        self._counts: dict[str | None, dict[int, int]] = defaultdict(dict)
        self._begun: set[tuple[str, int]] = set()

    def next_label(self, list_id: str, level: int) -> str:
        """Such as "2." or "b)"; a dash for a bullet."""
        own = self._lists.get(list_id)
        kind = value_of(own, "w:abstractNumId")

        def rule(at: int, name: str) -> str | None:
            path = f"w:lvl[@w:ilvl='{at}']/w:{name}"
            return value_of(own, f"w:lvlOverride/{path}") or value_of(self._kinds.get(kind), path)

        if rule(level, "numFmt") in (None, "bullet"):
            return "-"
        counts = self._counts[kind] = {at: count for at, count in self._counts[kind].items() if at <= level}
        restart = (
            value_of(own, f"w:lvlOverride[@w:ilvl='{level}']/w:startOverride")
            if (list_id, level) not in self._begun
            else None
        )
        self._begun.add((list_id, level))
        counts[level] = (
            counts[level] + 1
            if level in counts and not restart
            else min(int(restart or rule(level, "start") or 1), _HIGHEST_START)
        )
        return re.sub(
            r"%(\d)",
            lambda found: _numeral(counts.get(at := int(found[1]) - 1, 1), rule(at, "numFmt") or ""),
            rule(level, "lvlText") or "",
        )


def value_of(element: Any, path: str) -> str | None:
    found = None if element is None else element.find(path, nsmap)
    return None if found is None else found.get(qn("w:val"))


def _numeral(number: int, form: str) -> str:
    text = str(number)
    if form.endswith("Letter"):
        text = ascii_lowercase[(number - 1) % 26] * ((number + 25) // 26)
    elif form.endswith("Roman"):
        text = ""
        for sign, worth in _ROMAN.items():
            text, number = text + sign * (number // worth), number % worth
    return text.upper() if form.startswith("upper") else text
