"""Rewriting a page so that its text alone says what a browser shows."""

import copy
import re

from bs4 import Tag

from docassist.retrieval.formats.notation import (
    fraction,
    in_one_line,
    lowered,
    numeral,
    raised,
    root,
    scripted,
)
from docassist.text import squeeze

_NOT_CONTENT = """title, script, style, template, noscript, svg, s, del, strike,
    dialog:not([open]), annotation, annotation-xml, .katex-html"""
# A reader can open a tab, and a hidden formula stands beside its picture.
_MAY_BE_HIDDEN = "body :is([hidden], [style]):not([role=tabpanel], [hidden=until-found], :has(> math))"
_UNSEEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|line-through", re.IGNORECASE)
# Each starts a line in a browser, but not in the converter.
_BLOCKS = (
    "address, aside, center, details, dialog, fieldset, figure, footer, form, header, legend, main, summary"
)
_LIST_FORMS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_MOST_SPANNED = 100  # rows or columns of one cell


def show_as_text(page: Tag) -> None:
    for element in page.select(_MAY_BE_HIDDEN):
        if element.has_attr("hidden") or _UNSEEN_STYLE.search(str(element.get("style"))):
            element.extract()
    for element in page.select(_NOT_CONTENT):
        element.extract()
    for element in page.select(_BLOCKS):
        element.name = "div"
    # Backwards, so that an element's inside is written before it.
    for element in reversed(page.select("sup, sub, math, select, input, td img, th img")):
        element.string, element.name = _inline_text(element), "span"
    for numbered in page.select("ol"):
        _label_items(numbered)


def _inline_text(element: Tag) -> str:
    match element.name, str(element.get("type", "text")).lower():
        case "sup", _:
            return raised(element.get_text())
        case "sub", _:
            return lowered(element.get_text())
        case "math", _:
            return _formula(element)
        case "select", _:
            chosen = element.select("option[selected]") or element.select("option", limit=1)
            return in_one_line([[each.get_text(strip=True) for each in chosen]])
        case "img", _:  # in a table, a tick or a cross is often a picture
            return str(element.get("alt", ""))
        case "input", "checkbox" | "radio":
            return "☒" if element.has_attr("checked") else "☐"
        case "input", "text" | "number":
            return str(element.get("value", ""))
    return ""


def _formula(element: Tag) -> str:
    parts = [_formula(child) for child in element.children if isinstance(child, Tag)]
    match element.name, parts:
        case _, []:
            return element.get_text(strip=True)
        case "mfrac", [above, below]:
            return fraction(above, below)
        case "msup", [base, above]:
            return scripted(base, "", above)
        case "msub" | "munder", [base, below]:
            return scripted(base, below, "")
        case "msubsup" | "munderover", [base, below, above]:
            return f"{scripted(base, below, above)} "
        case "msqrt", _:
            return root("".join(parts))
        case "mroot", [term, degree]:
            return root(term, degree)
        case "mtr", _:
            return in_one_line([parts])
        case "mtable", _:
            return in_one_line([part] for part in parts)
    return "".join(parts)


def _label_items(numbered: Tag) -> None:
    items = numbered.find_all("li", recursive=False)
    step = -1 if numbered.has_attr("reversed") else 1
    number = _number(numbered, "start", 1 if step == 1 else len(items))
    for item in items:
        number = _number(item, "value", number)
        item["data-label"] = f"{numeral(number, _LIST_FORMS.get(str(numbered.get('type')), ''))}."
        number += step


def square_up(table: Tag) -> None:
    """A cell that spans rows is written into each of them, so that the others stay under their own headings."""
    above: dict[int, tuple[Tag, int]] = {}  # by column: the cell, and how many more rows it covers
    for row in _rows(table):
        own = [cell.extract() for cell in _cells(row)][::-1]
        row.clear()  # of the line breaks between its cells
        column = 0
        while own or any(place >= column for place in above):
            if column in above:
                spanning, left = above.pop(column)
                cell = copy.copy(spanning)
            else:
                cell = own.pop() if own else Tag(name="td")
                left = span(cell, "rowspan")
            if left > 1:
                above[column] = cell, left - 1
            row.append(cell)
            column += span(cell, "colspan")


def flatten(table: Tag) -> None:
    """Markdown has no table inside a table."""
    rows = ([squeeze(cell.get_text(" ")) for cell in _cells(row)] for row in _rows(table))
    table.replace_with(f" {in_one_line(rows)} ")


def span(cell: Tag, name: str) -> int:
    return min(max(_number(cell, name, 1), 1), _MOST_SPANNED)


def _rows(table: Tag) -> list[Tag]:
    return list(table.select(":scope > tr, :scope > * > tr"))


def _cells(row: Tag) -> list[Tag]:
    return [cell for cell in row.children if isinstance(cell, Tag) and cell.name in ("td", "th")]


def _number(element: Tag, name: str, usual: int) -> int:
    given = str(element.get(name, "")).strip()[:4]
    return int(given) if given.isdecimal() else usual
