"""Everything that the notebooks call, as `nb`."""

from types import ModuleType

from IPython.core.getipython import get_ipython
from IPython.display import display

from warsztat.course.description import MAIN_STAGE, STAGES
from warsztat.display.html import render
from warsztat.evaluation.calibration import calibrate
from warsztat.evaluation.harness import evaluate
from warsztat.handin.cells import drafted, keep_report, keep_reviews
from warsztat.runs.comparison import compare
from warsztat.runs.current import compare_checkpoints, experiment, open_or_start, saved_results
from warsztat.student.authorship import authorship
from warsztat.student.loader import StudentCodeError, student_module
from warsztat.views.chat import chat, talk
from warsztat.views.claims import show_analysis
from warsztat.views.course import hint, progress
from warsztat.views.review_form import review_form
from warsztat.views.reviews import show_reviews
from warsztat.views.tables import documents, results_table, search, table
from warsztat.views.turn import show_turn

__all__ = [
    "calibrate",
    "chat",
    "compare",
    "compare_checkpoints",
    "documents",
    "drafted",
    "evaluate",
    "experiment",
    "hint",
    "is_written",
    "keep_report",
    "keep_reviews",
    "open_or_start",
    "progress",
    "results_table",
    "review_form",
    "saved_results",
    "search",
    "show_analysis",
    "show_reviews",
    "show_turn",
    "start",
    "table",
    "talk",
]


def start() -> ModuleType:
    """The student's module. From now on, each cell first picks up what was saved in the file."""
    if shell := get_ipython():
        shell.events.register("pre_run_cell", _pick_up_changes)
        display(render("tables.html"))  # type: ignore[no-untyped-call]
    return student_module()


def _pick_up_changes(_cell: object) -> None:
    try:
        student_module()
    except StudentCodeError as error:
        print(f"{error}\nDopóki tego nie poprawisz, w pamięci zostaje poprzednia wersja pliku.")


def is_written(module: ModuleType, *functions: str) -> bool:
    """Lets a cell wait politely for R6."""
    waiting = [
        name for name in functions or STAGES[MAIN_STAGE].functions if authorship(module, name) != "own"
    ]
    if waiting:
        print(f"Ta komórka czeka na Twój kod. W pliku kod/moj_m5.py uzupełnij: {', '.join(waiting)}.")
    return not waiting
