"""How much is read. The limits are generous: they only stop one file or a wrong folder from taking all memory."""

from docassist.errors import DocAssistError

MB = 1024 * 1024

MAX_TEXT_BYTES = 10 * MB  # Markdown, text and HTML
MAX_BINARY_BYTES = 100 * MB  # PDF and DOCX, which are mostly pictures
MAX_DOCX_UNPACKED_BYTES = 200 * MB
MAX_DOCX_XML_BYTES = 30 * MB  # parsed XML takes many times its size
MAX_PDF_PAGES = 3000
MAX_DOCUMENT_CHARS = 10 * MB
MAX_LIBRARY_CHARS = 50 * MB
MAX_FILES = 20_000


class UnusableFileError(DocAssistError):
    """Why one file is left out, and the next step. The rest of the folder still loads."""


def check_size(size: int, limit: int, what: str = "Plik") -> None:
    if size > limit:
        raise UnusableFileError(
            f"{what} przekracza limit {limit // MB} MB. Podziel dokument na mniejsze części."
        )
