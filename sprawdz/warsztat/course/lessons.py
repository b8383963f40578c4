"""In an instructor's own course, the lessons go on teaching on the shipped manual.

The instructor replaces the documents, scenarios and checkpoints in dane/, so dane/lekcje holds a copy of the shipped ones.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from docassist.folders import FOLDERS
from warsztat import paths
from warsztat.course.description import COURSE

LESSONS = paths.DATA / "lekcje"


def data_folder() -> Path:
    """Where this process takes its documents, scenarios and checkpoints from."""
    return LESSONS if FOLDERS.documents == LESSONS / paths.DOCUMENTS.name else paths.DATA


def turn_to_the_manual() -> None:
    """For the rest of the process. A module that is already configured keeps its settings."""
    if not COURSE.bursztyn:
        FOLDERS.documents = LESSONS / paths.DOCUMENTS.name
        FOLDERS.checkpoints = LESSONS / paths.CHECKPOINTS.name


@contextmanager
def on_the_manual(*, when: bool = True) -> Iterator[None]:
    before = FOLDERS.documents, FOLDERS.checkpoints
    try:
        if when:
            turn_to_the_manual()
        yield
    finally:
        FOLDERS.documents, FOLDERS.checkpoints = before
