"""Where a student stands in the course."""

from types import ModuleType

from warsztat.checks.registry import hints_for
from warsztat.checks.runner import check_stage
from warsztat.html import Html, render
from warsztat.stages import STAGES


def progress(module: ModuleType) -> Html:
    return render("progress.html", reports=[check_stage(module, number) for number in STAGES])


def hint(function: str) -> Html:
    """Three folded steps; the student opens as many as they need."""
    return render("hint.html", function=function, hints=hints_for(function))
