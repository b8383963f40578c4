"""DOCX: sections follow the heading styles; tables and code become Markdown."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from itertools import groupby
from typing import Any
from zipfile import ZipFile

from docx.oxml import parse_xml
from docx.oxml.ns import nsmap

from docassist.retrieval import limits
from docassist.retrieval.formats.notation import cells_of, in_one_line
from docassist.retrieval.formats.word_styles import Numbering, Styles, is_on, letter_format, name_of, value_of
from docassist.retrieval.formats.word_text import text_of
from docassist.retrieval.limits import UnusableFileError, check_size
from docassist.retrieval.reading import Content, Section, first_heading
from docassist.text import squeeze

# Word keeps encrypted documents in the container of its old format.
_OLD_CONTAINER = b"\xd0\xcf\x11\xe0"
# For our purposes, a document saved as Strict differs only in its namespaces.
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/(\w+)")
# Built-in styles have English names in the file, whatever language Word shows them in.
_STYLE_KINDS = {
    "contents": re.compile(r"toc "),
    "heading": re.compile(r"(?:heading|nagłówek) (\d)|title$"),
    "code": re.compile(r".*\b(?:code|kod|preformatted)\b"),
    "item": re.compile(r"list (?:bullet|number)"),
}
_MAX_COLUMNS = 63  # as in Word


@dataclass(frozen=True)
class _Block:
    kind: str  # text, table, or one of the styles' kinds
    text: str
    level: int = 0


def read_docx(data: bytes) -> Content:
    document, styles, numbering = _read_parts(data)
    reader = _Reader(Styles(styles), Numbering(numbering))
    sections = [Section("")]
    for kind, group in groupby(reader.blocks(document.body), lambda block: block.kind):
        blocks = list(group)
        filled = [block for block in blocks if block.text.strip()]
        if kind == "heading":
            sections += [Section(squeeze(block.text), level=block.level) for block in filled]
        elif kind == "code" and filled:
            sections[-1].blocks.append("```\n" + "\n".join(block.text for block in blocks) + "\n```\n\n")
        elif kind == "item" and filled:
            sections[-1].blocks.append(
                "".join(f"{'   ' * block.level}{block.text}\n" for block in filled) + "\n"
            )
        elif kind != "contents":
            sections[-1].blocks.extend(f"{block.text.strip(chr(10))}\n\n" for block in filled)
    return Content(first_heading(sections), {}, sections)


def _read_parts(data: bytes) -> tuple[Any, Any, Any]:
    """The text, the styles and the numbering. Nothing else is opened, so a broken link to a picture does no harm."""
    if data.startswith(_OLD_CONTAINER):
        raise UnusableFileError(
            "Dokument jest zaszyfrowany albo ma stary format .doc. Zapisz jego kopię bez hasła jako .docx."
        )
    with ZipFile(BytesIO(data)) as package:
        # The declared sizes can be trusted, because zipfile stops unpacking at them.
        parts = package.infolist()
        check_size(
            sum(part.file_size for part in parts), limits.MAX_DOCX_UNPACKED_BYTES, "Po rozpakowaniu plik"
        )
        xml_size = sum(part.file_size for part in parts if part.filename.endswith((".xml", ".rels")))
        check_size(xml_size, limits.MAX_DOCX_XML_BYTES, "Po rozpakowaniu tekst z formatowaniem")

        def read(name: str | None) -> Any:
            if name not in package.namelist():
                return None
            return parse_xml(
                _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/\2", package.read(str(name)))
            )

        def linked_from(name: str) -> dict[str, str]:
            folder, file = posixpath.split(name)
            links = read(posixpath.join(folder, "_rels", f"{file}.rels"))
            return {
                link.get("Type").rpartition("/")[2]: posixpath.join(folder, link.get("Target")).lstrip("/")
                for link in ([] if links is None else links)
            }

        links = linked_from(main := linked_from("")["officeDocument"])
        return read(main), read(links.get("styles")), read(links.get("numbering"))


@dataclass(frozen=True)
class _Reader:
    styles: Styles
    numbering: Numbering

    def blocks(self, parent: Any, *, in_cell: bool = False) -> Iterator[_Block]:
        """python-docx's own lists leave out content controls and tracked insertions."""
        for element in parent:
            if name_of(element) == "p":
                yield self._paragraph(element, in_cell)
            elif name_of(element) == "tbl":
                yield from self._table(element, in_cell)
            else:
                yield from self.blocks(element, in_cell=in_cell)

    def _paragraph(self, element: Any, in_cell: bool) -> _Block:
        formats = [element, *self.styles.chain(element.style)]
        kind, level = _kind(formats)
        text = text_of(element, self.styles)
        mark = self.styles.letters(element.style) | letter_format(element.find("w:pPr/w:rPr", nsmap))
        if not text and ("del" in mark or "moveFrom" in mark or is_on(mark.get("vanish"))):
            return _Block(kind, "", level)  # it is not drawn, so it takes no number
        list_id, depth = (
            next(filter(None, (value_of(each, f"w:pPr/w:numPr/w:{key}") for each in formats)), "0")
            for key in ("numId", "ilvl")
        )
        label = self.numbering.next_label(list_id, int(depth)) if list_id != "0" else "-" * (kind == "item")
        if label and kind in ("text", "item"):
            kind, level = "item", min(int(depth), 8)
        # In a column "Lp.", the number is all that a cell holds.
        return _Block(kind, f"{label} {text}" if label and (text.strip() or in_cell) else text, level)

    def _table(self, table: Any, in_cell: bool) -> list[_Block]:
        grid = [
            (
                row,
                [(cell, list(self.blocks(cell, in_cell=True))) for cell in row.xpath("w:tc | w:sdt/*/w:tc")],
            )
            for row in table.xpath("(w:tr | w:sdt/*/w:tr)[not(w:trPr/w:del)]")
        ]
        contents = [blocks for _, cells in grid for _, blocks in cells]
        if any(block.kind == "heading" for blocks in contents for block in blocks[:-1]):
            # A cell with a heading and text under it: the table only lays the page out.
            return [block for blocks in contents for block in blocks]
        if in_cell:
            return [_Block("table", in_one_line([_line(blocks) for _, blocks in cells] for _, cells in grid))]
        rows: list[list[str]] = []
        for row, cells in grid:
            # Empty cells keep the later ones under their headings, and a cell merged downwards is repeated.
            texts = [""] * min(int(value_of(row, "w:trPr/w:gridBefore") or 0), _MAX_COLUMNS)
            for cell, blocks in cells:
                columns = min(int(cell.grid_span), _MAX_COLUMNS)
                above = (
                    rows[-1][len(texts) : len(texts) + columns] if rows and cell.vMerge == "continue" else []
                )
                texts += above if any(above) else cells_of(_line(blocks), columns)
            rows.append(texts)
        if not any(map(any, rows)):
            return []
        rows.insert(1, ["---"] * max(map(len, rows)))
        return [_Block("table", "\n".join(f"| {' | '.join(row)} |" for row in rows))]


def _line(blocks: list[_Block]) -> str:
    return squeeze(" ".join(block.text for block in blocks))


def _kind(formats: list[Any]) -> tuple[str, int]:
    """With a heading's level. A style of the author's own counts as the one that it is based on."""
    for each in formats:
        for kind, pattern in _STYLE_KINDS.items():
            if found := pattern.match((value_of(each, "w:name") or "").lower()):
                return kind, int(found[1] or 0) if kind == "heading" else 0
        if (outline := int(value_of(each, "w:pPr/w:outlineLvl") or 9)) < 9:
            return "heading", outline + 1
    return "text", 0
