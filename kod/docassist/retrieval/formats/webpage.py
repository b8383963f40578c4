"""HTML: the page's content is turned into Markdown and read as such."""

import warnings

from bs4 import BeautifulSoup, UnusualUsageWarning
from bs4.dammit import EncodingDetector
from markdownify import MarkdownConverter

from docassist.retrieval.formats.markdown import markdown_sections
from docassist.retrieval.limits import UnusableFileError
from docassist.retrieval.reading import Content, first_heading
from docassist.text import squeeze

_NOT_CONTENT = "title, script, style, template, noscript, svg, nav, a.headerlink"
_HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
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
    # A table that holds headings only lays the page out.
    for heading in page.find_all(_HEADINGS):
        for parent in heading.find_parents(["table", "tr", "td"]):
            parent.name = "div"
    sections = markdown_sections(_CONVERTER.convert_soup(page).replace("\r\n", "\n"))
    return Content(title or first_heading(sections), {}, sections)


def _check_encoding(page: BeautifulSoup, data: bytes) -> None:
    """A guessed or wrongly declared encoding would garble Polish letters without a word."""
    is_declared = EncodingDetector.find_declared_encoding(data, is_html=True)
    is_unicode = (page.original_encoding or "utf").lower().startswith(("utf", "ascii"))
    lost_letters = "\ufffd" in page.get_text() and "\ufffd".encode() not in data
    if lost_letters or not (is_declared or is_unicode or data.isascii()):
        raise UnusableFileError(
            'Strona nie podaje swojego kodowania albo podaje błędne. Zapisz ją jako UTF-8 z <meta charset="utf-8">.'
        )
