"""Where a student stands in the course."""

from types import ModuleType

from docassist import paths
from warsztat.checks.registry import hints_for
from warsztat.checks.runner import check_stage
from warsztat.course.description import STAGES
from warsztat.display.html import Html, render


def progress(module: ModuleType) -> Html:
    notebooks = [path.name for path in paths.NOTEBOOKS.glob("*.ipynb")]
    return render(
        "progress.html", reports=[check_stage(module, number) for number in STAGES], notebooks=notebooks
    )


def hint(function: str) -> Html:
    """Three folded steps; the student opens as many as they need."""
    return render("hint.html", function=function, hints=hints_for(function))
