"""Where a student stands in the course."""

from types import ModuleType

from warsztat import paths
from warsztat.checks.registry import hints_for
from warsztat.checks.report import StageReport
from warsztat.checks.runner import check_stage
from warsztat.course.description import EXERCISES, MAIN_STAGE, Exercise
from warsztat.display.html import Html, render
from warsztat.student.loader import StudentCodeError, refresh
from warsztat.views.widgets import notice


def progress(module: ModuleType) -> Html:
    try:
        refresh(module)
    except StudentCodeError as error:
        error.was_shown = True
        return notice(str(error), "bad")
    notebooks = [path.name for path in paths.NOTEBOOKS.glob("*.ipynb")]
    reports = [
        report
        for number, stage in EXERCISES.items()
        if not (report := check_stage(module, number)).is_skipped or stage.notebook in notebooks
    ]
    why, stage = _what_next(reports, notebooks)
    return render("progress.html", reports=reports, notebooks=notebooks, why=why, stage=stage)


def _what_next(reports: list[StageReport], notebooks: list[str]) -> tuple[str, Exercise]:
    """A student who has written an early stage is going in order; any other is going straight to the main one."""
    if failed := [report.stage for report in reports if report.state == "failed"]:
        return "popraw etap", failed[0]
    main = next(report for report in reports if report.stage.number == MAIN_STAGE)
    if main.passed:
        return "wykonaj scenariusze, oceń wyniki i oddaj pracę w notatniku", main.stage
    early = [report for report in reports[: reports.index(main)] if report.stage.notebook in notebooks]
    begun = [place for place, report in enumerate(early) if "own" in report.authorship.values()]
    ahead = early[begun[-1] :] if begun else []
    return "napisz etap", next((report.stage for report in ahead if not report.own), main.stage)


def hint(function: str) -> Html:
    """Three folded steps; the student opens as many as they need."""
    return render("hint.html", function=function, hints=hints_for(function))
