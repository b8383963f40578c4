"""The documents and questions that R11 uses until a student brings their own."""

from pathlib import Path

from docassist.errors import DocAssistError
from warsztat import paths
from warsztat.course.description import COURSE, ProjectData

_STARTER = ProjectData(documents="projekt/dokumenty", questions="projekt/pytania.jsonl")
_DATA = COURSE.project or (_STARTER if COURSE.bursztyn else ProjectData(documents=paths.DOCUMENTS.name))

PROJECT_DOCUMENTS = paths.DATA / _DATA.documents
PROJECT_QUESTIONS = paths.DATA / _DATA.questions if _DATA.questions else None


def questions_file(given: Path | str | None, documents: Path | str | None) -> Path:
    if given:
        return Path(given).expanduser()
    if PROJECT_QUESTIONS and (not documents or Path(documents).resolve() == PROJECT_DOCUMENTS.resolve()):
        return PROJECT_QUESTIONS
    raise DocAssistError(
        "Do tych dokumentów nie ma gotowych pytań. Napisz własne według wzoru z pliku dane/projekt/wzor_pytan.csv "
        "i wskaż ich plik."
    )
