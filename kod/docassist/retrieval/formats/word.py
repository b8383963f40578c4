"""DOCX: sections follow the heading styles; tables and code become Markdown."""

import re
from io import BytesIO
from itertools import groupby
from typing import Any
from zipfile import ZipFile

import docx

from docassist.retrieval import limits
from docassist.retrieval.limits import UnusableFileError, check_size
from docassist.retrieval.reading import Content, Section, first_heading
from docassist.text import squeeze

# Word keeps encrypted documents in the container of its old format.
_OLD_CONTAINER = b"\xd0\xcf\x11\xe0"
# Built-in styles have English names in the file, whatever language Word shows them in.
_STYLE_KINDS = {
    "contents": re.compile(r"toc "),
    "heading": re.compile(r"(heading|nagłówek) \d|title$"),
    "code": re.compile(r".*\b(code|kod|preformatted)\b"),
    "item": re.compile(r"list (bullet|number)"),
}
_MAX_STYLE_DEPTH = 10
_MAX_COLUMNS = 63  # as in Word
# python-docx's own lists leave out content controls, text boxes and tracked insertions.
_BLOCKS = ".//*[self::w:p or self::w:tbl][not(ancestor::w:p or ancestor::w:tbl)]"
_RUNS = ".//w:r[not(ancestor::w:del or ancestor::w:moveFrom or ancestor::*[local-name()='Fallback'])]"


def read_docx(data: bytes) -> Content:
    _check_package(data)
    document = docx.Document(BytesIO(data))
    styles = {style.style_id: _style_kind(style) for style in document.styles}
    sections = [Section("")]
    for kind, elements in groupby(document.element.body.xpath(_BLOCKS), lambda block: _kind(block, styles)):
        texts = [_table(element) if kind == "table" else _text(element) for element in elements]
        filled = [text for text in texts if text.strip()]
        if kind == "heading":
            sections += [Section(squeeze(text)) for text in filled]
        elif kind == "code" and filled:
            sections[-1].blocks.append("```\n" + "\n".join(texts) + "\n```\n\n")
        elif kind == "item" and filled:
            sections[-1].blocks.append("".join(f"- {text}\n" for text in filled) + "\n")
        elif kind != "contents":
            sections[-1].blocks.extend(f"{text}\n\n" for text in filled)
    return Content(first_heading(sections), {}, sections)


def _check_package(data: bytes) -> None:
    if data.startswith(_OLD_CONTAINER):
        raise UnusableFileError(
            "Dokument jest zaszyfrowany albo ma stary format .doc. Zapisz jego kopię bez hasła jako .docx."
        )
    # The declared sizes can be trusted, because zipfile stops unpacking at them.
    with ZipFile(BytesIO(data)) as package:
        parts = package.infolist()
    check_size(sum(part.file_size for part in parts), limits.MAX_DOCX_UNPACKED_BYTES, "Po rozpakowaniu plik")
    xml_size = sum(part.file_size for part in parts if part.filename.endswith((".xml", ".rels")))
    check_size(xml_size, limits.MAX_DOCX_XML_BYTES, "Po rozpakowaniu tekst z formatowaniem")


def _style_kind(style: Any) -> str:
    """A style of the author's own counts as the one that it is based on."""
    for _ in range(_MAX_STYLE_DEPTH):
        for kind, pattern in _STYLE_KINDS.items():
            if pattern.match((style.name or "").lower()):
                return kind
        if style.element.xpath("w:pPr/w:outlineLvl[@w:val < 9]"):
            return "heading"
        if (style := getattr(style, "base_style", None)) is None:
            break
    return "text"


def _kind(block: Any, styles: dict[str, str]) -> str:
    if block.tag.endswith("}tbl"):
        return "table"
    kind = styles.get(block.style, "text")
    return "item" if kind == "text" and block.xpath("w:pPr/w:numPr") else kind


def _text(paragraph: Any) -> str:
    return "".join(run.text for run in paragraph.xpath(_RUNS))


def _table(table: Any) -> str:
    rows = [
        [_cell(cell) for cell in row.xpath("w:tc | w:sdt/*/w:tc")]
        for row in table.xpath("w:tr | w:sdt/*/w:tr")
    ]
    if not any(map(any, rows)):
        return ""
    rows.insert(1, ["---"] * max(map(len, rows)))
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _cell(cell: Any) -> str:
    text = squeeze(" ".join(map(_text, cell.xpath(".//w:p[not(ancestor::w:txbxContent)]"))))
    # Empty cells after a merged one keep the later ones under their headers.
    return text.replace("|", r"\|") + " |" * (min(int(cell.grid_span), _MAX_COLUMNS) - 1)
