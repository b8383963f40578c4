"""The text of a Word paragraph as it looks: with its symbols, powers and equations, and without what is struck out."""

import re
from collections import defaultdict
from string import ascii_lowercase, ascii_uppercase
from typing import Any

from docx.oxml.ns import nsmap, qn

from docassist.retrieval.formats.notation import fraction, in_one_line, lowered, raised, root, scripted
from docassist.retrieval.formats.word_styles import Styles, is_on, letter_format, name_of, value_of

_MATH = f"{{{nsmap['m']}}}"
_UNSEEN = {"del", "moveFrom", "Fallback", "pPr", "rPr"}
_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# These fonts draw other signs in the places of Latin ones.
_FONTS = {
    "Symbol": dict(zip(ascii_lowercase, "αβχδεφγηιϕκλμνοπθρστυϖωξψζ", strict=True))
    | dict(zip(ascii_uppercase, "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", strict=True))
    | dict(zip("£¥¬®°±³´·¸¹»Ö×Þ", "≤∞←→°±≥×•÷≠≈√⋅⇒", strict=True))
    | {sign: sign for sign in " !#%&()+,-./0123456789:;<=>?[]_{|}"},
    "Wingdings": dict(zip(" o¨xýþûüßàè", " ☐☐☒☒☑✗✓←→→", strict=True)),
}


def text_of(paragraph: Any, styles: Styles) -> str:
    # Word may cut one superscript into several runs.
    text = _text(paragraph, styles, {}).replace("\1\0", "")
    return re.sub("\0([^\1]*)\1", lambda found: raised(found[1]), text)


def _text(element: Any, styles: Styles, letters: dict[str, str]) -> str:
    """`letters` is the format that the element inherits."""
    name = name_of(element)
    if name in _UNSEEN:
        return ""
    match name:
        case "t":
            return _in_font(str(element.text or ""), letters.get("rFonts"))
        case "sym":
            font = element.get(qn("w:font"))
            return re.sub("[\uf000-\uf0ff]", "�", _in_font(chr(int(element.get(qn("w:char")), 16)), font))
        case "ffData":
            return _form_field(element)
        case "txbxContent":
            return "".join(f"\n{_text(paragraph, styles, {})}" for paragraph in element) + "\n"
        case "p":
            letters = styles.letters(value_of(element, "w:pPr/w:pStyle"))
        case "r":
            own = letter_format(element.find("w:rPr", nsmap))
            letters = letters | styles.letters(own.get("rStyle")) | own
            if any(is_on(letters.get(switch)) for switch in ("strike", "dstrike", "vanish")):
                return ""
    texts = [_text(child, styles, letters) for child in element]
    if str(element.tag).startswith(_MATH):
        return _equation(element, texts)
    text, place = _SIGNS.get(name) or "".join(texts), name == "r" and letters.get("vertAlign")
    return f"\0{text}\1" if place == "superscript" else lowered(text) if place == "subscript" else text


def _in_font(text: str, font: str | None) -> str:
    """An unknown sign still leaves a mark, so that its neighbours do not become one number."""
    if font not in _FONTS:
        return text
    codes = (ord(sign) - 0xF000 if "\uf000" <= sign <= "\uf0ff" else ord(sign) for sign in text)
    return "".join(_FONTS[font].get(chr(code), "�") if code < 256 else chr(code) for code in codes)


def _form_field(field: Any) -> str:
    if (box := field.find("w:checkBox", nsmap)) is not None:
        state = letter_format(box)
        return "☒" if is_on(state.get("checked", state.get("default"))) else "☐"
    entries = field.findall("w:ddList/w:listEntry", nsmap)
    chosen = int(value_of(field, "w:ddList/w:result") or value_of(field, "w:ddList/w:default") or 0)
    return "".join(entry.get(qn("w:val"), "") for entry in entries[chosen : chosen + 1])


def _equation(element: Any, texts: list[str]) -> str:
    """In one line, as it would be typed. `texts` are those of its children."""
    if name_of(element).endswith("Pr"):
        return ""
    named = list(zip(map(name_of, element), texts, strict=True))
    part, items = defaultdict(str, named), [text for name, text in named if name == "e"]

    def sign(name: str, usual: str) -> str:
        found = element.find(f"*/m:{name}", nsmap)
        return usual if found is None else str(found.get(qn("m:val"), ""))

    match name_of(element):
        case "f" if sign("type", "") == "noBar":
            return f"{part['num']} nad {part['den']}"
        case "f":
            return fraction(part["num"], part["den"])
        case "sSup" | "sSub" | "sSubSup":
            return scripted(part["e"], part["sub"], part["sup"])
        case "limLow":
            return scripted(part["e"], part["lim"], "")
        case "rad":
            return root(part["e"], part["deg"])
        case "d":
            return sign("begChr", "(") + sign("sepChr", "|").join(items) + sign("endChr", ")")
        case "nary":
            return f"{sign('chr', '∫')}{scripted('', part['sub'], part['sup'])} {part['e']}"
        case "bar" | "acc":
            return "".join(
                letter + sign("chr", "\u0305" if "barPr" in part else "\u0302") for letter in part["e"]
            )
        case "func":
            return f"{part['fName']} {part['e']}"
        case "mr":
            return in_one_line([items])
        case "m" | "eqArr" | "oMathPara":
            return in_one_line([text] for text in texts)
    return "".join(texts)
