"""Reading a file of any supported format. A format's library is imported when its first file is met."""

from pathlib import Path

from docassist import host
from docassist.files import digest, text_digest
from docassist.retrieval import limits
from docassist.retrieval.limits import UnusableFileError, check_size
from docassist.retrieval.reading import Content, Section, paragraphs

MARKDOWN = (".md", ".markdown")
_TEXT = (*MARKDOWN, ".txt")
_BINARY = (".pdf", ".docx")
_SUPPORTED = (*_TEXT, ".html", ".htm", *_BINARY)

FORMAT_NAMES = ".md, .txt, .html, .pdf lub .docx"
NO_ACCESS = (
    "Nie można go otworzyć. Sprawdź, czy istnieje, czy masz uprawnienia i czy nie blokuje go inny program."
)
_NOT_UTF8 = "Plik nie jest w kodowaniu UTF-8. Otwórz go w edytorze i zapisz jako UTF-8."


def why_unsupported(name: str) -> str | None:
    if name.lower().endswith(_SUPPORTED):
        return None
    if name.lower().endswith((".doc", ".odt", ".rtf")):
        return f"Ten format nie jest obsługiwany. Otwórz plik w edytorze tekstu i zapisz go jako {host.current.office_format}."
    return f"Ten format nie jest obsługiwany. Jeśli to dokument, zapisz go jako {FORMAT_NAMES}."


def read_file(path: Path, size: int) -> tuple[Content, str]:
    """A file's content, and what stands for the file in the library's fingerprint."""
    suffix = path.suffix.lower()
    if not size:
        raise UnusableFileError("Plik jest pusty. Dopisz treść albo usuń go z folderu.")
    check_size(size, limits.MAX_BINARY_BYTES if suffix in _BINARY else limits.MAX_TEXT_BYTES)
    try:
        source = _read_text(path) if suffix in _TEXT else path.read_bytes()
    except OSError as error:
        raise UnusableFileError(NO_ACCESS) from error
    if isinstance(source, str):
        return _parse_text(source, suffix), source
    try:
        return _parse(source, suffix), digest(source) if suffix in _BINARY else text_digest(source)
    except UnusableFileError:
        raise
    except ImportError as error:
        raise UnusableFileError(host.current.no_library(error.name)) from error
    except Exception as error:  # on a damaged file the parsers raise errors of every kind
        raise UnusableFileError(
            f"Plik jest uszkodzony albo nie jest w formacie {suffix}. Otwórz go i zapisz ponownie."
        ) from error


def _read_text(path: Path) -> str:
    try:
        # This drops a BOM and turns CRLF into LF, so neither reaches the chunks or the fingerprint.
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UnusableFileError(_NOT_UTF8) from None
    if "\0" in text:  # UTF-16 or binary data that happens to decode
        raise UnusableFileError(_NOT_UTF8)
    return text


def _parse_text(text: str, suffix: str) -> Content:
    if suffix not in MARKDOWN:
        return Content("", {}, [Section("", paragraphs(text))])
    from docassist.retrieval.formats.markdown import read_markdown

    return read_markdown(text)


def _parse(data: bytes, suffix: str) -> Content:
    if suffix == ".pdf":
        from docassist.retrieval.formats.pdf import read_pdf

        return read_pdf(data)
    if suffix == ".docx":
        from docassist.retrieval.formats.word import read_docx

        return read_docx(data)
    from docassist.retrieval.formats.webpage import read_html

    return read_html(data)
