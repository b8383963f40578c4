"""PDF: sections follow the outline (bookmarks), or the pages when there is none."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from io import BytesIO
from typing import Any

from pypdf import PageObject, PdfReader
from pypdf.errors import DependencyError, FileNotDecryptedError

from docassist.polish.letters import words
from docassist.retrieval import limits
from docassist.retrieval.limits import UnusableFileError, check_size
from docassist.retrieval.reading import Content, Section, paragraphs
from docassist.text import printable, squeeze

# pypdf logs every flaw that it works round, and with no handler Python would print them in the chat.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


def read_pdf(data: bytes) -> Content:
    try:
        reader = PdfReader(BytesIO(data))
        pages = _page_texts(reader)
    except (FileNotDecryptedError, DependencyError):  # AES needs a package that we do not install
        raise UnusableFileError(
            "Plik PDF jest zaszyfrowany. Zapisz jego kopię bez hasła i zabezpieczeń."
        ) from None
    if not any(page.strip() for page in pages):
        raise UnusableFileError(
            "Plik PDF nie zawiera tekstu, zapewne to skan. Rozpoznaj w nim tekst programem OCR i zapisz ponownie."
        )
    titles: defaultdict[int, list[str]] = defaultdict(list)
    for number, title in _bookmarks(reader, reader.outline):
        titles[number].append(title)
    title = squeeze(printable(str(reader.metadata.title or ""))) if reader.metadata else ""
    scanned = [
        index + 1
        for index, text in enumerate(pages)
        if not text.strip() and _has_picture(reader.pages[index])
    ]
    return Content(title, {}, _sections(pages, titles), scanned)


def _page_texts(reader: PdfReader) -> list[str]:
    if len(reader.pages) > limits.MAX_PDF_PAGES:
        raise UnusableFileError(
            f"Plik PDF ma ponad {limits.MAX_PDF_PAGES} stron. Podziel go na mniejsze części."
        )
    texts: list[str] = []
    size = 0
    for page in reader.pages:
        texts.append(printable(page.extract_text()))
        size += len(texts[-1])
        check_size(size, limits.MAX_DOCUMENT_CHARS, "Tekst dokumentu")
    return texts


def _has_picture(page: PageObject) -> bool:
    """`page.images` would need Pillow, so this looks for the operators that draw one."""
    content = page.get_contents()
    return content is not None and any(name in (b"Do", b"INLINE IMAGE") for _, name in content.operations)


def _bookmarks(reader: PdfReader, outline: list[Any]) -> Iterator[tuple[int, str]]:
    for item in outline:
        if isinstance(item, list):
            yield from _bookmarks(reader, item)
        elif (number := reader.get_destination_page_number(item)) is not None and item.title:
            yield number, squeeze(printable(str(item.title)))


def _sections(pages: list[str], titles: dict[int, list[str]]) -> list[Section]:
    sections: list[Section] = []
    first_bookmarked = min(titles, default=len(pages))
    for number, page in enumerate(pages):
        if number <= first_bookmarked:
            sections.append(Section(f"Strona {number + 1}"))
        lines = page.splitlines()
        for title in titles.get(number, []):
            before, lines = _split_at(title, lines)
            sections[-1].blocks.extend(paragraphs("\n".join(before)))
            sections.append(Section(title))
        sections[-1].blocks.extend(paragraphs("\n".join(lines)))
    return sections


def _split_at(title: str, lines: list[str]) -> tuple[list[str], list[str]]:
    """The lines before a heading and after it. One that is not printed starts where we are."""
    wanted = _unnumbered(title)
    for length in (1, 2, 3):  # a long heading wraps
        for start in range(len(lines)):
            if wanted and _unnumbered(" ".join(lines[start : start + length])) == wanted:
                return lines[:start], lines[start + length :]
    return [], lines


def _unnumbered(heading: str) -> str:
    """Bookmarks often omit a heading's number, and extraction may put spaces inside a word."""
    return "".join(words(heading)).lstrip("0123456789")
