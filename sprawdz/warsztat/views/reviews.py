"""Reviews as static output, and the pieces of a result that can serve as evidence."""

import re
from pathlib import Path

from docassist.text import squeeze
from warsztat.course.description import LABELS, REVIEW_FIELDS
from warsztat.display.html import Html, render
from warsztat.handin.submission import corpus, weigh
from warsztat.runs import drafts, store
from warsztat.runs.store import StoredResult
from warsztat.runs.summary import part, sources_of
from warsztat.views.verdicts import verdict_chip

_QUOTED_WORDS = 9
_NESTED_FIELDS = {
    "conversation": ("history_used",),
    "decision": ("status", "action", "origin"),
    "tool": ("status",),
    "rag": ("refused", "similarity_threshold"),
}


def evidence_pieces(result: StoredResult) -> list[str]:
    """True statements about a result, worded so that the evidence check confirms them."""
    pieces = [f"{name}={result.get(name)}" for name in ("status", "reason", "turn_number")]
    for name, keys in _NESTED_FIELDS.items():
        layer = part(result, name)
        pieces += (
            [f"{name}.{key}={layer[key]}" for key in keys if key in layer] if layer else [f"{name}=None"]
        )
    proposed = part(part(result, "decision"), "arguments")
    pieces += [
        f"decision.arguments.{key}={proposed[key]}"
        for key in ("similarity_threshold", "document_id")
        if key in proposed and re.fullmatch(r"[\w.-]+", str(proposed[key]))
    ]
    sources = sources_of(result)
    pieces += [str(source.get("chunk_id")) for source in sources] or ["sources=[]"]
    texts = [result.get("answer"), *(source.get("text") for source in sources)]
    openings = (squeeze(re.split(r'[„”"`\n]', str(text))[0]).split()[:_QUOTED_WORDS] for text in texts)
    return list(dict.fromkeys(pieces + [f"„{' '.join(words)}”" for words in openings if len(words) > 2]))


def show_reviews(folder: Path) -> Html:
    """The draft as a table, with the verdict on each piece of evidence."""
    run = store.open_run(folder)
    texts, chunks = drafts.read_draft(run.folder).texts, corpus(run)
    reviews = {case_id: texts.get(case_id, {}) for case_id in run.by_case}
    verdicts = {
        case_id: verdict_chip(weigh(run, case_id, review["dowod"], chunks).verdict)
        for case_id, review in reviews.items()
        if review.get("dowod")
    }
    report = texts.get(drafts.REPORT_KEY, {})
    return render(
        "reviews.html", reviews=reviews, verdicts=verdicts, report=report, fields=REVIEW_FIELDS, labels=LABELS
    )
