"""HTML: the page's content is turned into Markdown and read as such."""

import sys
import textwrap
import warnings
from contextlib import suppress

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from bs4.dammit import EncodingDetector
from markdownify import MarkdownConverter

from docassist.retrieval.formats.markdown import markdown_blocks
from docassist.retrieval.formats.notation import cells_of
from docassist.retrieval.formats.webpage_looks import flatten, show_as_text, span, square_up
from docassist.retrieval.formats.webpage_site import HEADINGS, keep_own_content
from docassist.retrieval.limits import UnusableFileError
from docassist.retrieval.reading import Content, Section, first_heading
from docassist.text import squeeze

# The page is cut at its own headings first, so that no text in it can pass for one, or swallow one.
_CUT = "\0"
# Unlike Python's own parser, both close the <p>, <li> and <td> that HTML lets authors leave open.
_PARSER = "html5lib" if sys.platform == "emscripten" else "lxml"  # lxml does not run in a browser


class _Converter(MarkdownConverter):
    def convert_li(self, item: Tag, text: str, parent_tags: set[str]) -> str:
        label = f"{item.get('data-label', '*')} "
        return f"{label}{textwrap.indent(text.strip(), ' ' * len(label)).lstrip()}\n" if text.strip() else ""

    def convert_td(self, cell: Tag, text: str, parent_tags: set[str]) -> str:
        return "".join(f" {each} |" for each in cells_of(squeeze(text), span(cell, "colspan")))

    convert_th = convert_td


# Escapes and addresses would only clutter a quotation.
_CONVERTER = _Converter(
    strip=["a", "img"], escape_asterisks=False, escape_underscores=False, table_infer_header=True
)


def read_html(data: bytes) -> Content:
    with warnings.catch_warnings(action="ignore", category=UnusualUsageWarning):
        page = BeautifulSoup(_decoded(data), _PARSER)
    title = squeeze(page.title.get_text()) if page.title else ""
    keep_own_content(page)
    show_as_text(page)
    sections = [Section(""), *_cut_at_headings(page)]
    for table in reversed(page.select("table table")):
        flatten(table)
    for table in page.select("table"):
        square_up(table)
    texts = _CONVERTER.convert_soup(page).replace("\r\n", "\n").split(_CUT)
    for section, text in zip(sections, texts, strict=True):
        section.blocks.extend(markdown_blocks(text))
    return Content(title or first_heading(sections), {}, sections)


def _cut_at_headings(page: BeautifulSoup) -> list[Section]:
    for column_name in page.select(f"th :is({HEADINGS})"):
        column_name.name = "div"
    sections = []
    for heading in page.select(HEADINGS):
        parents = list(heading.parents)
        if not parents or parents[-1] is not page:  # it stood inside another heading
            continue
        # A table, list or quotation that holds headings only lays the page out.
        for parent in parents[:-1]:
            parent.name = "div"
        for line_break in heading.select("br"):
            line_break.replace_with(" ")
        sections.append(Section(squeeze(heading.get_text()), level=int(heading.name[1])))
        heading.name, heading.string = "div", _CUT
    return sections


def _decoded(data: bytes) -> str:
    """A guessed or wrongly declared encoding would garble Polish letters without a word."""
    content, marked = EncodingDetector.strip_byte_order_mark(data)
    declared = EncodingDetector.find_declared_encoding(content, is_html=True) or "utf-8"
    # A page whose declaration reads as ASCII is not in UTF-16, whatever it declares.
    encoding = marked or ("utf-8" if content.isascii() or declared.startswith("utf") else declared)
    try:
        with suppress(LookupError):  # a name that Python does not know
            return content.decode(encoding)
        return content.decode("utf-8")
    except UnicodeDecodeError:
        raise UnusableFileError(
            'Strona nie podaje swojego kodowania albo podaje błędne. Zapisz ją jako UTF-8 z <meta charset="utf-8">.'
        ) from None
