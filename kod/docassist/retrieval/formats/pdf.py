"""PDF: sections follow the outline (bookmarks), or the pages when there is none."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from io import BytesIO
from itertools import pairwise
from typing import Any

from pypdf import PageObject, PdfReader
from pypdf.errors import DependencyError, FileNotDecryptedError

from docassist.polish.letters import composed, words
from docassist.retrieval import limits
from docassist.retrieval.formats.pdf_forms import with_entries
from docassist.retrieval.formats.pdf_pages import finish_sentence, split_margins
from docassist.retrieval.formats.pdf_powers import text_with_powers
from docassist.retrieval.limits import UnusableFileError, check_size
from docassist.retrieval.reading import Content, Section, paragraphs
from docassist.text import printable, squeeze

# pypdf logs every flaw that it works round, and with no handler Python would print them in the chat.
logging.getLogger("pypdf").addHandler(logging.NullHandler())

# Older LaTeX draws an accent as a sign of its own, next to its letter. Only Polish letters are put together.
_ACCENTS = {"´": ("\u0301", "cnosz"), "˙": ("\u0307", "z"), "˛": ("\u0328", "ae"), "¸": ("\u0328", "ae")}
_ACCENT_BEFORE = re.compile("([´˙˛]) ?([a-z])", re.IGNORECASE)
_ACCENT_AFTER = re.compile("([a-z]) ?([´˙˛¸])", re.IGNORECASE)
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_BROKEN_WORD = re.compile(
    r"(?:(?<=[^\W\d_]{2})[-\u00ad] ?\n(?=[a-ząćęłńóśźż]{2})"
    r"|(?<=[A-ZĄĆĘŁŃÓŚŹŻ]{2})[-\u00ad] ?\n(?=[A-ZĄĆĘŁŃÓŚŹŻ]{2}))(\S+) ?"
)


def read_pdf(data: bytes) -> Content:
    try:
        reader = PdfReader(BytesIO(data))
        pages = _page_texts(reader)
    except (FileNotDecryptedError, DependencyError):  # a browser has no library for AES
        raise UnusableFileError(
            "Plik PDF jest zaszyfrowany. Zapisz jego kopię bez hasła i zabezpieczeń."
        ) from None
    if not any(page.strip() for page in pages):
        raise UnusableFileError(
            "Plik PDF nie zawiera tekstu, zapewne to skan. Rozpoznaj w nim tekst programem OCR i zapisz ponownie."
        )
    titles: defaultdict[int, list[Section]] = defaultdict(list)
    for number, bookmark in _bookmarks(reader, reader.outline):
        titles[number].append(bookmark)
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
        texts.append(_with_plain_letters(printable(with_entries(page, text_with_powers(page)))))
        size += len(texts[-1])
        check_size(size, limits.MAX_DOCUMENT_CHARS, "Tekst dokumentu")
    return texts


def _with_plain_letters(text: str) -> str:
    def join(accent: str, letter: str) -> str | None:
        mark, letters = _ACCENTS[accent]
        return composed(letter + mark) if letter.lower() in letters else None

    text = _ACCENT_BEFORE.sub(lambda found: join(found[1], found[2]) or found[0], text)
    text = _ACCENT_AFTER.sub(lambda found: join(found[2], found[1]) or found[0], text)
    return composed(text).translate(_LIGATURES)


def _paragraphs(lines: list[str]) -> list[str]:
    return paragraphs(re.sub(r"\0\n?", "\n", _BROKEN_WORD.sub("\\1\0", "\n".join(lines))))


def _has_picture(page: PageObject) -> bool:
    """`page.images` would need Pillow, so this looks for the operators that draw one."""
    content = page.get_contents()
    return content is not None and any(name in (b"Do", b"INLINE IMAGE") for _, name in content.operations)


def _bookmarks(reader: PdfReader, outline: list[Any], level: int = 1) -> Iterator[tuple[int, Section]]:
    for item in outline:
        if isinstance(item, list):
            yield from _bookmarks(reader, item, level + 1)
        elif (number := reader.get_destination_page_number(item)) is not None and item.title:
            yield number, Section(squeeze(printable(str(item.title))), level=level)


def _sections(texts: list[str], titles: dict[int, list[Section]]) -> list[Section]:
    pages = split_margins(texts)
    for number, (page, following) in enumerate(pairwise(pages), start=1):
        lead = _split_at(titles[number][0].heading, following.body)[0] if number in titles else following.body
        finish_sentence(page, following, len(lead))
    sections: list[Section] = []
    first_bookmarked = min(titles, default=len(pages))
    for number, page in enumerate(pages):
        if number <= first_bookmarked:
            sections.append(Section(f"Strona {number + 1}"))
        lines = [*page.top, *page.body, *page.bottom]
        for bookmark in titles.get(number, []):
            before, lines = _split_at(bookmark.heading, lines)
            sections[-1].blocks.extend(_paragraphs(before))
            sections.append(bookmark)
        sections[-1].blocks.extend(_paragraphs(lines))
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
