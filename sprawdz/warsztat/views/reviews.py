"""Reviews as static output, and a case's model review."""

from collections.abc import Mapping
from pathlib import Path

from docassist.errors import SettingsError
from warsztat.course.description import LABELS, REVIEW_FIELDS
from warsztat.course.diagnoses import DIAGNOSES, read_diagnosis
from warsztat.display.html import Html, render
from warsztat.handin.answers import evidence_kind, model_review, weigh
from warsztat.handin.reviews import with_evidence
from warsztat.runs import drafts, store
from warsztat.runs.corpus import corpus
from warsztat.runs.texts import DIAGNOSIS, FIRST_DIAGNOSIS, Fields, unfinished
from warsztat.views.verdicts import verdict_chip


def is_answered(review: Fields) -> bool:
    return bool(read_diagnosis(review.get(DIAGNOSIS, ""))) and not unfinished(
        with_evidence(review), REVIEW_FIELDS
    )


def reveal(draft: drafts.Draft, case_id: str) -> None:
    """From now on the student may see the model review, and the diagnosis that they had given is the graded one."""
    review = draft.texts.get(case_id, {})
    if is_answered(review) and not review.get(FIRST_DIAGNOSIS):
        draft.write(case_id, FIRST_DIAGNOSIS, read_diagnosis(review[DIAGNOSIS]))


def revealed(run: store.Run, case_id: str, review: Fields, chunks: Mapping[str, str]) -> Html | None:
    if not (first := review.get(FIRST_DIAGNOSIS)) or not (model := model_review(run, case_id, chunks)):
        return None
    return render("model_review.html", model=model, first=first, diagnoses=DIAGNOSES)


def show_model_review(folder: Path, case_id: str) -> Html | None:
    """For a student who writes in cells."""
    run = store.open_run(folder)
    if case_id not in run.by_case:
        raise SettingsError(f"Nie ma przypadku „{case_id}”. Wybierz jeden z: {', '.join(run.by_case)}.")
    if not model_review(run, case_id, chunks := corpus(run)):
        print("Do tego wyniku nie ma oceny wzorcowej.")
        return None
    with drafts.editing_draft(run.folder) as draft:
        reveal(draft, case_id)
    if not (shown := revealed(run, case_id, draft.texts.get(case_id, {}), chunks)):
        print("Najpierw napisz własną ocenę tego przypadku i podaj diagnozę.")
    return shown


def show_reviews(folder: Path) -> Html:
    """The draft as a table, with the verdict on each piece of evidence."""
    run = store.open_run(folder)
    draft, chunks = drafts.read_draft(run.folder), corpus(run)
    texts = draft.texts
    reviews = {case_id: with_evidence(texts.get(case_id, {})) for case_id in run.by_case}
    weighed = {case: weigh(run, case, each, chunks) for case, each in reviews.items() if each.get("dowod")}
    verdicts = {
        case: verdict_chip(each.verdict, evidence_kind(run, case, each)) for case, each in weighed.items()
    }
    report = texts.get(drafts.REPORT_KEY, {})
    return render(
        "reviews.html",
        reviews=reviews,
        verdicts=verdicts,
        report=report,
        fields=REVIEW_FIELDS,
        labels=LABELS,
        rivals=draft.rivals(),
    )
