"""What is typed into a PDF lies in boxes over the page, apart from the text that says what it means."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from pypdf import PageObject
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject, is_null_or_none

from docassist.polish.letters import words
from docassist.text import squeeze

_HIDDEN = 2  # a flag of a box
_PASSWORD, _PUSH_BUTTON = 1 << 13, 1 << 16  # flags of a field
_LINE_HEIGHT = 20
_MARK = re.compile(r"@@(\d+)@@")
_BLANK = re.compile(r"[._…]{4,}|…{2,}")
_CELL = re.compile(r"\S+(?: {1,2}\S+)*")


class _Entry(NamedTuple):
    value: str
    left: float
    baseline: float
    hint: str  # the form's own description of the field
    name: str

    @property
    def is_tick(self) -> bool:
        return self.value in ("☒", "☐")


def with_entries(page: PageObject, text: str) -> str:
    """`text` is the page's own. A filled row replaces its empty version, or else follows the row above it."""
    entries = list(_entries(page))
    if all(entry.value in ("", "☐") for entry in entries):
        return text
    lines, rows = text.splitlines() or [""], _laid_out(page, entries)
    empty = [words(_printed(line)) for line in lines]
    place = len(lines) - 1
    for number, row in enumerate(rows):
        printed = words(_printed(row))
        if is_known := bool(printed) and printed in empty:
            place = empty.index(printed)
            empty[place] = []
        if _MARK.search(row) and (filled := _filled(rows, number, entries)):
            lines[place] = filled if is_known else f"{lines[place]}\n{filled}"
    return "\n".join(lines)


def _entries(page: PageObject) -> Iterator[_Entry]:
    for link in page.annotations or ():
        box = link.get_object()
        is_entry = isinstance(box, DictionaryObject) and _field(box, "/Subtype") in ("/Widget", "/FreeText")
        if is_entry and _field(box, "/Rect") and not _field(box, "/F", 0) & _HIDDEN:
            corners = [float(each.get_object()) for each in _field(box, "/Rect")]
            bottom, top = sorted(corners[1::2])
            baseline = top - min(top - bottom, _LINE_HEIGHT) / 2 - 3
            hint, name = (squeeze(str(_field(box, key, ""))) for key in ("/TU", "/T"))
            yield _Entry(squeeze(_value(box)), min(corners[::2]), baseline, hint, name)


def _field(box: DictionaryObject, key: str, usual: Any = None) -> Any:
    """A box takes from its parents what it does not say itself."""
    found = box.get_inherited(key)
    return usual if is_null_or_none(found) else found


def _value(box: DictionaryObject) -> str:
    if _field(box, "/Subtype") == "/FreeText":
        return str(_field(box, "/Contents", ""))
    kind, value = _field(box, "/FT"), _field(box, "/V")
    if _field(box, "/Ff", 0) & (_PASSWORD | _PUSH_BUTTON):
        return ""
    if kind == "/Btn":
        return "☐" if _field(box, "/AS", value) in (None, "", "/Off") else "☒"
    options: list[Any] = [each.get_object() for each in _field(box, "/Opt", [])]
    shown = dict(
        each for each in options if isinstance(each, list)
    )  # a list may store a code for each choice
    chosen = value if isinstance(value, list) else [value]
    return ", ".join(shown.get(each, each) for each in chosen if isinstance(each, str))


def _laid_out(page: PageObject, entries: list[_Entry]) -> list[str]:
    """The rows of the page as on a typewriter, with a mark such as @@3@@ where each entry stands."""

    def named(**items: Any) -> DictionaryObject:
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in items.items()})

    resources = DictionaryObject(page.get_inherited("/Resources", {}))
    fonts = DictionaryObject(resources.get_inherited("/Font", {}))
    fonts.update(named(Mark=named(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))))
    resources.update(named(Font=fonts))
    marks = "".join(
        f"BT /Mark 8 Tf {entry.left:.1f} {entry.baseline:.1f} Td (@@{number}@@) Tj ET\n"
        for number, entry in enumerate(entries)
    )
    own, drawing = page.get_contents(), DecodedStreamObject()
    drawing.set_data(marks.encode() + (b"" if own is None else own.get_data()))
    marked = PageObject(page.pdf)
    marked.update(named(Resources=resources, Contents=drawing))
    text = marked.extract_text(extraction_mode="layout", layout_mode_space_vertically=False)
    return [row for row in text.splitlines() if row.strip()]


def _filled(rows: list[str], number: int, entries: list[_Entry]) -> str:
    row = rows[number]
    typed = [mark[0] for mark in _MARK.finditer(row) if not entries[int(mark[1])].is_tick]
    if len(typed) == len(_BLANK.findall(row)) and words(_printed(row)):
        # "Imię ...... Nazwisko ......" may be drawn as one piece, which both marks then follow.
        row = _MARK.sub(lambda mark: "" if mark[0] in typed else mark[0], row)
        row = _BLANK.sub(lambda _: typed.pop(0), row)

    def written(mark: re.Match[str]) -> str:
        entry = entries[int(mark[1])]
        if not entry.value:
            return " "
        beside = _printed(row if entry.is_tick else _MARK.split(row[: mark.start()])[-1])
        label = "" if words(beside) else _caption(rows, number, mark.start()) or entry.hint or entry.name
        is_told = set(words(entry.hint)) <= set(words(f"{_printed(row)} {label}"))
        value = entry.value if is_told else f"{entry.value} ({entry.hint})"
        return f" {label.rstrip(':')}: {value}; " if label else f" {value} "

    return squeeze(_MARK.sub(written, _BLANK.sub(lambda blank: " " * len(blank[0]), row))).removesuffix(";")


def _caption(rows: list[str], number: int, column: int) -> str:
    """The words over a box, or those in brackets under it."""

    def nearest(row: str) -> str:
        cells = _CELL.finditer(_printed(row))
        cell = min(cells, key=lambda each: max(each.start() - column, column - each.end()), default=None)
        return squeeze(cell[0]) if cell else ""

    above, below = (
        next((row for row in side if words(_printed(row))), "")
        for side in (reversed(rows[:number]), rows[number + 1 :])
    )
    if nearest(below).startswith("("):
        return nearest(below).strip("()")
    return "" if _MARK.search(above) else nearest(above)  # such a row's words belong to its own boxes


def _printed(row: str) -> str:
    """Without marks and dotted lines, each word still in its column."""
    return re.sub(f"{_MARK.pattern}|{_BLANK.pattern}", lambda found: " " * len(found[0]), row)
