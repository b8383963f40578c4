"""`m5 ocen`."""

from argparse import Namespace

from warsztat.cli.common import Answer
from warsztat.grading.grader import grade_class


def grade(options: Namespace) -> Answer:
    named = {
        "id": options.kolumna_id,
        "grade": options.kolumna_ocena,
        "maximum": options.kolumna_maks,
        "comment": options.kolumna_komentarz,
    }
    graded = grade_class(
        options.prace,
        options.wynik,
        rubric=options.rubryka,
        moodle=options.moodle,
        moodle_columns={key: heading for key, heading in named.items() if heading},
        workers=options.procesy,
    )
    return Answer(str(graded), graded.as_json())
