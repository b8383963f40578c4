"""The second file of a student's, which holds the extra stages."""

from types import ModuleType

from docassist.files import text_digest
from warsztat import paths
from warsztat.course.description import EXTRAS_PLACE
from warsztat.student.loader import REFERENCE_FILE, load_module, load_reference, refresh

EXTRAS_FILE = paths.WORKBOOK / EXTRAS_PLACE
EXTRAS_TEMPLATE = paths.DATA / "moje_dodatki.szablon"
EXTRAS_REFERENCE = REFERENCE_FILE.parent / "dodatki" / REFERENCE_FILE.name


def load_extras(*, reference: bool = False) -> ModuleType:
    return load_reference(EXTRAS_TEMPLATE, EXTRAS_REFERENCE) if reference else load_module(EXTRAS_FILE)


def extras_of(module: ModuleType) -> ModuleType:
    """The up-to-date extras that go with a main module. Given the extras themselves, it returns those."""
    if module.__name__ != EXTRAS_FILE.stem:
        if "__extras__" not in vars(module):
            vars(module)["__extras__"] = load_extras()
        module = vars(module)["__extras__"]
    refresh(module)
    return module


def edited_extras() -> bytes | None:
    """The file's content, unless it is missing or as shipped."""
    content = EXTRAS_FILE.read_bytes() if EXTRAS_FILE.is_file() else None
    return content if content and text_digest(content) != text_digest(EXTRAS_TEMPLATE.read_bytes()) else None
