"""A notebook as it is handed out: without outputs, and fitted to the course."""

import json
import re
from pathlib import Path

from docassist.errors import DocAssistError
from docassist.files import read_text
from docassist.shapes import Json
from warsztat.course.cases import cases_of
from warsztat.course.description import COURSE, MAIN_STAGE, REVIEW_FIELDS

LESSON_TAG = "bursztyn"  # on a notebook or a cell that makes sense only with the shipped documents and cases
_QUESTION_TAG = "pytanie"  # on a cell that asks the documents something


def handed_out(path: Path) -> Json | None:
    """None if this course has no use for the notebook."""
    try:
        notebook: Json = json.loads(read_text(path))
        notebook["metadata"].pop("widgets", None)
        notebook["cells"] = [cell for cell in notebook["cells"] if _belongs(cell)]
        for cell in notebook["cells"]:
            if cell["cell_type"] == "code":
                cell.update(outputs=[], execution_count=None)
            for tag in cell["metadata"].get("tags", []):
                if tag in _WRITTEN_CELLS:
                    cell["source"] = "\n".join(_WRITTEN_CELLS[tag]()).splitlines(keepends=True)
                elif tag == _QUESTION_TAG and not COURSE.bursztyn:
                    cell["source"] = _with_own_question("".join(cell["source"])).splitlines(keepends=True)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise DocAssistError(
            f"Notatnik {path} jest uszkodzony. Napraw go albo usuń i spróbuj ponownie."
        ) from None
    return notebook if _belongs(notebook) else None


def _belongs(part: Json) -> bool:
    return COURSE.bursztyn or LESSON_TAG not in part["metadata"].get("tags", [])


def _with_own_question(code: str) -> str:
    first = next((case.message for case in cases_of(MAIN_STAGE).values()), "")
    return re.sub(r'"[^"]*\?"', lambda _: json.dumps(first, ensure_ascii=False), code, count=1)


def _reviews_cell() -> list[str]:
    blank = json.dumps(dict.fromkeys((*REVIEW_FIELDS, "diagnoza"), "UZUPEŁNIJ"), ensure_ascii=False)
    rows = [f'    "{case_id}": {blank},' for case_id in cases_of(MAIN_STAGE)]
    return ["moje_oceny = {", *rows, "}  # fmt: skip", "nb.keep_reviews(OUT, moje_oceny)"]


def _report_cell() -> list[str]:
    rows = [
        f'    "{field.name}": "UZUPEŁNIJ",  # {" ".join(field.prompt.split())}' for field in COURSE.report
    ]
    return ["moj_raport = {", *rows, "}", "nb.keep_report(OUT, moj_raport)"]


def _turn_cell() -> list[str]:
    return [f'nb.show_turn(wyniki, "{next(iter(cases_of(MAIN_STAGE)), "")}")']


# A cell with one of these tags is written from the course's description.
_WRITTEN_CELLS = {"oceny": _reviews_cell, "raport": _report_cell, "tura": _turn_cell}
