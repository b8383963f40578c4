"""What the pages show of a submission: its results in brief, and the student's own code."""

from docassist.settings import LIVE_MODES
from docassist.shapes import Json
from warsztat.grading.attempts import OpenedAttempt, is_another
from warsztat.runs.summary import provenance, summary_row
from warsztat.student.loader import TEMPLATE_FILE


def describe_work(chosen: OpenedAttempt, others: list[OpenedAttempt], code: bytes) -> Json:
    live = (each.run for each in others if each.run.manifest.mode in LIVE_MODES and is_another(each, chosen))
    extra = next(live, None)
    cases = {
        case_id: {
            "row": summary_row(result),
            "extra": summary_row(extra.by_case[case_id]) if extra and case_id in extra.by_case else None,
            "advice": chosen.checklist["advice"].get(case_id),
        }
        for case_id, result in chosen.run.by_case.items()
    }
    return {
        "cases": cases,
        "origin": provenance(chosen.run.manifest.model),
        "extra_origin": extra and provenance(extra.manifest.model),
        "code": _own_code(code),
    }


def _own_code(code: bytes) -> str:
    """The file without the blocks that are as shipped."""
    shipped, sent = (
        each.decode("utf-8-sig", "replace").replace("\r\n", "\n").split("\n\n\n")
        for each in (TEMPLATE_FILE.read_bytes(), code)
    )
    untouched = {block.strip() for block in shipped}
    return "\n\n\n".join(block.strip("\n") for block in sent if block.strip() not in untouched)
