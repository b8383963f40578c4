"""Filling a cell that a person may have changed since we last filled it."""

import html
from collections.abc import MutableMapping
from dataclasses import dataclass

from warsztat.tables.sheets import parse_number

OUR_PART = "Warsztat M5:"


@dataclass(frozen=True)
class Cells:
    # Every value that we have given each cell, since any of them may have been uploaded.
    written: MutableMapping[str, list[str]]

    def _ours(self, place: str, value: str) -> list[str]:
        if value not in (values := self.written.get(place, [])):
            self.written[place] = values = [*values, value]
        return values

    def may_replace(self, place: str, found: str, grade: str) -> bool:
        """Whether the grade in the cell is none, or one of ours."""
        values = [*self.written.get(place, []), grade]
        number = parse_number(found)
        is_ours = found in ("", "-", *values) or (number is not None and number in map(parse_number, values))
        if is_ours:
            self._ours(place, grade)
        return is_ours

    def merged(self, place: str, found: str, comment: str) -> tuple[str, bool]:
        """The cell with our part brought up to date, and whether a person has changed or followed that part."""
        # Moodle's export decodes entities.
        forms = (form for each in self._ours(place, comment) for form in (each, html.unescape(each)))
        if earlier := max((form for form in forms if form in found), key=len, default=None):
            before, _, after = found.partition(earlier)
            return f"{before}{comment}{after}", bool(after.replace("</p>", "").strip())
        return (found, True) if OUR_PART in found else (f"{found} {comment}".strip(), False)
