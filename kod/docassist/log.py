"""The logger that `assistant_step` uses."""

import logging
import sys

from docassist.errors import DocAssistError


def _is_unexpected(entry: logging.LogRecord) -> bool:
    """An expected failure is already in the result, in Polish; only a bug deserves a traceback."""
    error = entry.exc_info[1] if entry.exc_info else sys.exception()
    return not isinstance(error, DocAssistError)


logger = logging.getLogger("docassist")
logger.addFilter(_is_unexpected)
