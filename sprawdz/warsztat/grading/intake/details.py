"""What the pages show of a submission: its results in brief, its answers, and the student's own code."""

from collections.abc import Mapping
from pathlib import Path

from docassist.settings import LIVE_MODES
from docassist.text import shorten
from warsztat.checks.registry import checks_of
from warsztat.course.cases import REPORT_KEY
from warsztat.course.description import LABELS
from warsztat.display.html import render
from warsztat.grading.store.facts import StageOutcome
from warsztat.handin.submission import Submission
from warsztat.runs.store import Run
from warsztat.runs.summary import provenance, summary_row
from warsztat.student.extras import EXTRAS_TEMPLATE
from warsztat.student.loader import TEMPLATE_FILE
from warsztat.views.verdicts import verdict_chip

Row = dict[str, str]


def brief_results(run: Run) -> dict[str, Row]:
    return {
        case_id: {
            name: shorten(str(value), 400) if value else "" for name, value in summary_row(result).items()
        }
        for case_id, result in run.by_case.items()
    }


def render_details(
    chosen: Submission, others: list[Run], files: list[bytes], stages: Mapping[int, StageOutcome]
) -> str:
    """Nothing in it depends on the rubric, so it is made once and stored."""
    extra = next((run for run in others if run.manifest.mode in LIVE_MODES), None)
    return str(
        render(
            "grading/templates/details.html",
            rows=brief_results(chosen.run),
            extra_rows=brief_results(extra) if extra else {},
            answers=chosen.answers,
            report=chosen.report,
            report_key=REPORT_KEY,
            stages={f"R{n}": (each, len(checks_of(n))) for n, each in stages.items()},
            labels=LABELS,
            chip=verdict_chip,
            origin=provenance(chosen.run.manifest.model),
            extra_origin=extra and provenance(extra.manifest.model),
            code="\n\n\n".join(map(_own_code, files, (TEMPLATE_FILE, EXTRAS_TEMPLATE))),
        )
    )


def _own_code(code: bytes, template: Path) -> str:
    """The file without the blocks that are as shipped."""
    shipped, sent = (
        each.decode("utf-8-sig", "replace").replace("\r\n", "\n").split("\n\n\n")
        for each in (template.read_bytes(), code)
    )
    untouched = {block.strip() for block in shipped}
    return "\n\n\n".join(block.strip("\n") for block in sent if block.strip() not in untouched)
