"""Everything that the notebooks call, as `nb`."""

from collections.abc import Callable
from contextlib import suppress
from types import ModuleType
from typing import TypeVar

from IPython.core.getipython import get_ipython

from warsztat.checks.runner import check_function
from warsztat.course.description import MAIN_STAGE, STAGES
from warsztat.course.lessons import turn_to_the_manual
from warsztat.evaluation.calibration import calibrate
from warsztat.evaluation.harness import evaluate
from warsztat.exporting.panel import export_project
from warsztat.handin.cells import drafted, keep_puzzles, keep_report, keep_reviews
from warsztat.host import take_notes
from warsztat.runs.comparison import compare
from warsztat.runs.current import compare_checkpoints, experiment, open_or_start, saved_results
from warsztat.runs.playing import load_library, turn_time_limit
from warsztat.student.authorship import authorship
from warsztat.student.guard import TIME_LIMIT, guarded
from warsztat.student.loader import StudentCodeError, load_failure, refresh, runtime_of, student_module
from warsztat.views.chat import chat, talk
from warsztat.views.claims import show_analysis
from warsztat.views.connection import connect
from warsztat.views.course import hint, progress
from warsztat.views.hand_in import hand_in, refresh_panels
from warsztat.views.layers import show_layers
from warsztat.views.puzzles import practice, show_puzzles
from warsztat.views.review_form import review_form
from warsztat.views.reviews import show_model_review, show_reviews
from warsztat.views.tables import documents, results_table, search, table
from warsztat.views.turn import show_turn

__all__ = [
    "calibrate",
    "chat",
    "check_function",
    "compare",
    "compare_checkpoints",
    "connect",
    "documents",
    "drafted",
    "evaluate",
    "experiment",
    "export_project",
    "hand_in",
    "hint",
    "is_written",
    "keep_puzzles",
    "keep_report",
    "keep_reviews",
    "open_or_start",
    "practice",
    "progress",
    "results_table",
    "review_form",
    "saved_results",
    "search",
    "show_analysis",
    "show_layers",
    "show_model_review",
    "show_puzzles",
    "show_reviews",
    "show_turn",
    "start",
    "table",
    "talk",
    "try_out",
]

T = TypeVar("T")


def start(*, lesson: bool = False) -> ModuleType:
    """The student's module. From now on, each cell first picks up what was saved in the file.

    A `lesson` works on the shipped manual, whatever documents the course has.
    """
    if lesson:
        turn_to_the_manual()
    if shell := get_ipython():
        shell.events.register("pre_run_cell", _pick_up_changes)
        shell.events.register("post_run_cell", _mention_failure)
        shell.events.register("post_run_cell", _mention_stored)
        shell.events.register("post_run_cell", refresh_panels)
        print("Warsztat gotowy. Po zapisaniu pliku z kodem wystarczy ponownie uruchomić komórkę.")
    _pick_up_changes(None)
    if not shell:
        _mention_failure(None)
    return student_module()


def _pick_up_changes(_cell: object) -> None:
    with suppress(StudentCodeError):
        refresh(student_module())


def _mention_failure(_result: object) -> None:
    """Once for each version of the file, and only if the cell has not said it already."""
    if (error := load_failure(student_module())) and not error.was_shown:
        error.was_shown = True
        print(f"{error}\nDopóki tego nie poprawisz, komórki używają poprzedniej wersji pliku albo szablonu.")


def _mention_stored(_result: object) -> None:
    for note in take_notes():
        print(note)


def try_out(module: ModuleType, call: Callable[[], T]) -> T | None:
    """For a cell that calls the student's code: a mistake gives a message with its line, and None."""
    runtime = runtime_of(module)
    load_library(runtime)  # indexing is not on the student's clock
    outcome = guarded(call, str(module.__file__), turn_time_limit(runtime.settings, 2 * TIME_LIMIT))
    print(outcome.output + (f"{outcome.crash}\n" if outcome.crash else ""), end="")
    return outcome.value


def is_written(module: ModuleType, *functions: str) -> bool:
    """Lets a cell wait politely for R6."""
    if load_failure(module):
        print("Ta komórka czeka, aż plik kod/moj_m5.py da się wczytać.")
        return False
    waiting = [
        name for name in functions or STAGES[MAIN_STAGE].functions if authorship(module, name) != "own"
    ]
    if waiting:
        print(f"Ta komórka czeka na Twój kod. W pliku kod/moj_m5.py uzupełnij: {', '.join(waiting)}.")
    return not waiting
