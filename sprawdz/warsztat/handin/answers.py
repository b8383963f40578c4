"""What can be said of a student's answers without a person and without running any code."""

from collections.abc import Mapping
from dataclasses import dataclass

from warsztat.course.cases import REPORT_KEY, cases_of
from warsztat.course.description import ALL_REPORT_FIELDS, REVIEW_FIELDS
from warsztat.course.diagnoses import ModelReview, model_reviews, read_diagnosis
from warsztat.evidence import Weighing, weigh_evidence
from warsztat.evidence.pieces import read_pieces
from warsztat.handin.reviews import pieces_as_text
from warsztat.runs.drafts import result_digest
from warsztat.runs.store import Run
from warsztat.runs.summary import part
from warsztat.runs.texts import DIAGNOSIS, FIRST_DIAGNOSIS, MAX_FIELD_LENGTH, PIECES, Fields

REASONING = ("obserwacja", "wniosek")
NOTHING_CHECKED = "Punkty daje sprawdzony dowód: kliknij pole lub fragment albo wpisz pole=wartość."
_APPLIES: dict[str, bool] = {}


@dataclass
class Answer:
    """To one question: a case's review, or one field of the report."""

    texts: Fields
    verdict: str = ""
    evidence: str = (
        ""  # what its checked part is: confirmed, beside (the point), contradicted, or vague if there is none
    )
    advice: str = ""
    pieces: str = ""
    diagnosis: str = ""
    is_diagnosis_right: bool | None = None  # None if no model review applies to this result


def weigh(run: Run, case_id: str, review: Fields, chunks: Mapping[str, str]) -> Weighing:
    results, text = run.by_case, review.get("dowod", "")
    typed = "" if text == pieces_as_text(review) else text[:MAX_FIELD_LENGTH]
    return weigh_evidence(typed, results[case_id], chunks, read_pieces(review.get(PIECES, "")))


def model_review(run: Run, case_id: str, chunks: Mapping[str, str]) -> ModelReview | None:
    if not (review := model_reviews().get(case_id)):
        return None
    # Most of a class has the same results, so each is weighed once.
    result = run.by_case[case_id]
    seen = f"{review.dowod} {result_digest(result)} {part(result, 'diagnostics').get('trace')} {len(chunks)}"
    if seen not in _APPLIES:
        _APPLIES[seen] = weigh_evidence(review.dowod, result, chunks=chunks).verdict == "confirmed"
    return review if _APPLIES[seen] else None


def evidence_kind(run: Run, case_id: str, weighing: Weighing) -> str:
    """The student's own words beside a checked piece change nothing."""
    if weighing.verdict == "contradicted":
        return "contradicted"
    if not weighing.findings:
        return "vague"
    case = cases_of(run.manifest.stage).get(case_id)
    return (
        "beside"
        if case and case.missed_by(" ".join(each.statement for each in weighing.findings))
        else "confirmed"
    )


def advise(run: Run, case_id: str, weighing: Weighing) -> str:
    """Empty if the evidence earns its points."""
    match evidence_kind(run, case_id, weighing):
        case "contradicted":
            return " ".join(finding.explanation for finding in weighing.findings if not finding.holds)
        case "vague":
            return NOTHING_CHECKED
        case "beside":
            return (
                f"To, co sprawdzono, omija sedno przypadku. {cases_of(run.manifest.stage)[case_id].look_at}"
            )
    return ""


def read_answers(
    run: Run, reviews: Mapping[str, Fields], report: Fields, chunks: Mapping[str, str]
) -> dict[str, Answer]:
    """By case id, and then by report field."""
    answers = {}
    for case in run.by_case:
        model, review = model_review(run, case, chunks), reviews.get(case, {})
        answer = answers[case] = Answer({name: review.get(name, "") for name in REVIEW_FIELDS})
        if case in reviews:
            weighing = weigh(run, case, review, chunks)
            answer.verdict, answer.evidence = weighing.verdict, evidence_kind(run, case, weighing)
            answer.advice, answer.pieces = advise(run, case, weighing), pieces_as_text(review)
        answer.diagnosis = read_diagnosis(
            (model and review.get(FIRST_DIAGNOSIS)) or review.get(DIAGNOSIS, "")
        )
        answer.is_diagnosis_right = answer.diagnosis in model.diagnoza if model else None
    return answers | {
        f"{REPORT_KEY}.{name}": Answer({name: report.get(name, "")}) for name in ALL_REPORT_FIELDS
    }
