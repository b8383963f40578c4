"""A notebook as it is handed out: without outputs, and fitted to the course."""

import json
import re
from pathlib import Path

from docassist.errors import DocAssistError
from docassist.files import read_text
from docassist.shapes import Json
from warsztat.course.cases import cases_of
from warsztat.course.description import COURSE, EXERCISES, MAIN_STAGE, REVIEW_FIELDS

# On a notebook or a cell that makes sense only with the shipped documents and cases. In an instructor's own course,
# such a notebook works on their copy in dane/lekcje, and such a cell is left out.
LESSON_TAG = "bursztyn"
_QUESTION_TAG = "pytanie"  # on a cell that asks the documents something


def handed_out(path: Path) -> Json:
    try:
        notebook: Json = json.loads(read_text(path))
        notebook["metadata"].pop("widgets", None)
        notebook["cells"] = [cell for cell in notebook["cells"] if COURSE.bursztyn or not _is_tagged(cell)]
        for cell in notebook["cells"]:
            if cell["cell_type"] == "code":
                cell.update(outputs=[], execution_count=None)
                if not COURSE.bursztyn and is_lesson(path, notebook):
                    cell["source"] = _on_the_manual("".join(cell["source"])).splitlines(keepends=True)
            for tag in cell["metadata"].get("tags", []):
                if tag in _WRITTEN_CELLS:
                    cell["source"] = "\n".join(_WRITTEN_CELLS[tag]()).splitlines(keepends=True)
                elif tag == _QUESTION_TAG and not COURSE.bursztyn:
                    cell["source"] = _with_own_question("".join(cell["source"])).splitlines(keepends=True)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise DocAssistError(
            f"Notatnik {path} jest uszkodzony. Napraw go albo usuń i spróbuj ponownie."
        ) from None
    return notebook


def is_lesson(path: Path, notebook: Json) -> bool:
    """Only a stage's own notebook can be one: any other may play the main stage, whose runs are handed in."""
    stages = (stage for stage in EXERCISES.values() if stage.number != MAIN_STAGE)
    return _is_tagged(notebook) and any(stage.notebook == path.name for stage in stages)


def _is_tagged(part: Json) -> bool:
    return LESSON_TAG in part["metadata"].get("tags", [])


def _on_the_manual(code: str) -> str:
    """An update never replaces an instructor's notebooks, so theirs may not ask for the manual by themselves."""
    code = code.replace("nb.start()", "nb.start(lesson=True)")
    return code.replace('WORKBOOK / "dane" / "checkpointy" / "pilotaz.json"', '"pilotaz"')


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
