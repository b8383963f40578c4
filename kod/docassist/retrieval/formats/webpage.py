"""HTML: the page's content is turned into Markdown and read as such."""

import copy
import warnings

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from bs4.dammit import EncodingDetector
from markdownify import MarkdownConverter

from docassist.retrieval.formats.markdown import markdown_sections
from docassist.retrieval.limits import UnusableFileError
from docassist.retrieval.reading import Content, first_heading, raised
from docassist.text import squeeze

_NOT_CONTENT = "title, script, style, template, noscript, svg, nav, a.headerlink, s, del, strike"
_HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
_HEADING_MARK = "\uf8ff"  # tells a real heading from text that only starts with "# "
_MOST_SPANNED = 100  # rows or columns of one cell
# Escapes and addresses would only clutter a quotation.
_CONVERTER = MarkdownConverter(
    heading_style="atx",
    strip=["a", "img"],
    escape_asterisks=False,
    escape_underscores=False,
    table_infer_header=True,
)


def read_html(data: bytes) -> Content:
    with warnings.catch_warnings(action="ignore", category=UnusualUsageWarning):
        # Unlike Python's own parser, lxml closes the <p>, <li> and <td> that HTML lets authors leave open.
        page = BeautifulSoup(data, "lxml")
    _check_encoding(page, data)
    title = squeeze(page.title.get_text()) if page.title else ""
    for element in page.select(_NOT_CONTENT):
        element.extract()
    for power in page.find_all("sup"):
        power.replace_with(raised(power.get_text()))
    # A table that holds headings only lays the page out.
    for heading in page.find_all(_HEADINGS):
        for parent in heading.find_parents(["table", "tr", "td"]):
            parent.name = "div"
        heading.insert(0, _HEADING_MARK)
    for table in page.find_all("table"):
        _repeat_spanning_cells(table)
    sections = markdown_sections(_CONVERTER.convert_soup(page).replace("\r\n", "\n"), _HEADING_MARK)
    return Content(title or first_heading(sections), {}, sections)


def _repeat_spanning_cells(table: Tag) -> None:
    """A cell that spans rows is written into each of them, so that the others stay under their own headings."""
    above: dict[int, tuple[Tag, int]] = {}  # by column: the cell, and how many more rows it covers
    for row in table.select(":scope > tr, :scope > * > tr"):
        own = [cell.extract() for cell in row.find_all(["td", "th"], recursive=False)][::-1]
        column = 0
        while own or any(place >= column for place in above):
            if column in above:
                spanning, left = above.pop(column)
                cell = copy.copy(spanning)
            else:
                cell = own.pop() if own else Tag(name="td")
                left = 1 if cell.find("table") else _span(cell, "rowspan")  # nested copies would multiply
            if left > 1:
                above[column] = cell, left - 1
            row.append(cell)
            column += _span(cell, "colspan")


def _span(cell: Tag, name: str) -> int:
    given = str(cell.get(name, "")).strip()[:4]
    return min(max(int(given), 1), _MOST_SPANNED) if given.isdecimal() else 1


def _check_encoding(page: BeautifulSoup, data: bytes) -> None:
    """A guessed or wrongly declared encoding would garble Polish letters without a word."""
    is_declared = EncodingDetector.find_declared_encoding(data, is_html=True)
    is_unicode = (page.original_encoding or "utf").lower().startswith(("utf", "ascii"))
    lost_letters = "\ufffd" in page.get_text() and "\ufffd".encode() not in data
    if lost_letters or not (is_declared or is_unicode or data.isascii()):
        raise UnusableFileError(
            'Strona nie podaje swojego kodowania albo podaje błędne. Zapisz ją jako UTF-8 z <meta charset="utf-8">.'
        )
