"""One student's results, reviews and code, side by side."""

from docassist.settings import LIVE_MODES
from warsztat.grading.attempts import OpenedAttempt, is_another
from warsztat.grading.grade import Grade
from warsztat.html import Html, render
from warsztat.loader import TEMPLATE_FILE
from warsztat.runs.summary import provenance, summary_row
from warsztat.runs.texts import LABELS, Fields
from warsztat.views.verdicts import verdict_chip


def render_details(
    grade: Grade, chosen: OpenedAttempt, others: list[OpenedAttempt], report: Fields, code: bytes
) -> Html:
    live = (each.run for each in others if each.run.manifest.mode in LIVE_MODES and is_another(each, chosen))
    extra = next(live, None)
    cases = [
        {
            "row": summary_row(result),
            "extra": summary_row(extra.by_case[case_id]) if extra and case_id in extra.by_case else None,
            "review": grade.reviews.get(case_id, {}),
            "verdict": verdict_chip(grade.evidence[case_id]) if case_id in grade.evidence else None,
            "advice": chosen.checklist["advice"].get(case_id),
        }
        for case_id, result in chosen.run.by_case.items()
    ]
    return render(
        "grading/details.html",
        cases=cases,
        origin=provenance(chosen.run.manifest.model),
        extra_origin=extra and provenance(extra.manifest.model),
        failures=grade.failures,
        report=report,
        labels=LABELS,
        code=_own_code(code),
    )


def _own_code(code: bytes) -> str:
    """The file without the blocks that are as shipped."""
    shipped, sent = (
        each.decode("utf-8-sig", "replace").replace("\r\n", "\n").split("\n\n\n")
        for each in (TEMPLATE_FILE.read_bytes(), code)
    )
    untouched = {block.strip() for block in shipped}
    return "\n\n\n".join(block.strip("\n") for block in sent if block.strip() not in untouched)
