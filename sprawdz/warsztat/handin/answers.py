"""What can be said of a student's answers without a person and without running any code."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from docassist.polish.letters import words
from warsztat.course.cases import REPORT_KEY, cases_of
from warsztat.course.description import ALL_REPORT_FIELDS, REVIEW_FIELDS
from warsztat.course.diagnoses import ModelReview, model_reviews, read_diagnosis
from warsztat.evidence import Weighing, weigh_evidence
from warsztat.evidence.pieces import read_pieces
from warsztat.handin.reviews import pieces_as_text
from warsztat.handin.substance import Place, empty_texts
from warsztat.runs.drafts import result_digest
from warsztat.runs.store import Run
from warsztat.runs.summary import part, summary_row
from warsztat.runs.texts import DIAGNOSIS, FIRST_DIAGNOSIS, MAX_FIELD_LENGTH, PIECES, Fields, unfinished

REASONING = ("obserwacja", "wniosek")
VAGUE_ADVICE = "Kliknij pole lub fragment albo wpisz pole=wartość, identyfikator fragmentu lub cytat."
_PROSE_WORDS = 3  # fewer unchecked words than this are a remark, not evidence
_APPLIES: dict[str, bool] = {}


@dataclass
class Answer:
    """To one question: a case's review, or one field of the report."""

    texts: Fields
    faults: dict[str, str] = field(default_factory=dict)  # by field: why it earns nothing
    verdict: str = ""
    # What the evidence is worth: confirmed, beside (the point), prose (for a person to read), vague or contradicted.
    evidence: str = ""
    has_true_piece: bool = False
    advice: str = ""
    pieces: str = ""
    seems_off_topic: bool = False
    diagnosis: str = ""
    is_diagnosis_right: bool | None = None  # None if no model review applies to this result

    @property
    def needs_a_person(self) -> bool:
        is_unjudged = bool(self.diagnosis) and self.is_diagnosis_right is None
        return is_unjudged or self.evidence == "prose" or self.seems_off_topic


def weigh(run: Run, case_id: str, review: Fields, chunks: Mapping[str, str]) -> Weighing:
    results, text = run.by_case, review.get("dowod", "")
    typed = "" if text == pieces_as_text(review) else text[:MAX_FIELD_LENGTH]
    return weigh_evidence(typed, results[case_id], results, chunks, read_pieces(review.get(PIECES, "")))


def model_review(run: Run, case_id: str, chunks: Mapping[str, str]) -> ModelReview | None:
    if not (review := model_reviews().get(case_id)):
        return None
    # Most of a class has the same results, so each is weighed once.
    result = run.by_case[case_id]
    seen = f"{review.dowod} {result_digest(result)} {part(result, 'diagnostics').get('trace')} {len(chunks)}"
    if seen not in _APPLIES:
        _APPLIES[seen] = weigh_evidence(review.dowod, result, chunks=chunks).verdict == "confirmed"
    return review if _APPLIES[seen] else None


def misses_the_point(run: Run, case_id: str, weighing: Weighing) -> bool:
    case = cases_of(run.manifest.stage).get(case_id)
    return bool(case and case.missed_by(" ".join(finding.statement for finding in weighing.findings)))


def advise(run: Run, case_id: str, weighing: Weighing) -> str:
    if weighing.verdict == "contradicted":
        return " ".join(finding.explanation for finding in weighing.findings if not finding.holds)
    if weighing.verdict == "vague":
        return "Resztę przeczyta prowadzący." if _is_prose(weighing) else VAGUE_ADVICE
    return _beside(run, case_id) if misses_the_point(run, case_id, weighing) else ""


def _beside(run: Run, case_id: str) -> str:
    return f"Omija jednak sedno przypadku. {cases_of(run.manifest.stage)[case_id].look_at}"


def _is_prose(weighing: Weighing) -> bool:
    return len(words(" ".join(weighing.unchecked))) >= _PROSE_WORDS


def read_answers(
    run: Run, reviews: Mapping[str, Fields], report: Fields, chunks: Mapping[str, str]
) -> dict[str, Answer]:
    """By case id, and then by report field."""
    answers = {
        case: Answer({name: reviews.get(case, {}).get(name, "") for name in REVIEW_FIELDS})
        for case in run.by_case
    }
    weighings = {case: weigh(run, case, reviews[case], chunks) for case in answers if case in reviews}
    written: dict[Place, str] = {
        (case, name): each.texts[name] for case, each in answers.items() for name in REASONING
    }
    written |= {
        (case, "dowod"): " ".join(each.unchecked) for case, each in weighings.items() if _is_prose(each)
    }
    written |= {(REPORT_KEY, name): report.get(name, "") for name in ALL_REPORT_FIELDS}
    topics = {case: _topic(run, case) for case in answers}
    faults, off_topic = empty_texts(
        {place: text for place, text in written.items() if not unfinished({"": text}, [""])},
        topics | {REPORT_KEY: _report_topic(tuple(topics))},
        {(case, name): _given(run, case, name) for case in answers for name in REVIEW_FIELDS},
    )
    for case, answer in answers.items():
        answer.faults = _faults(answer.texts, REASONING, case, faults)
        if weighing := weighings.get(case):
            _add_evidence(answer, run, case, weighing, is_empty=(case, "dowod") in faults)
            answer.pieces = pieces_as_text(reviews[case])
        model, review = model_review(run, case, chunks), reviews.get(case, {})
        answer.diagnosis = read_diagnosis(
            (model and review.get(FIRST_DIAGNOSIS)) or review.get(DIAGNOSIS, "")
        )
        answer.is_diagnosis_right = answer.diagnosis in model.diagnoza if model else None
    for name in ALL_REPORT_FIELDS:
        texts = {name: report.get(name, "")}
        answers[f"{REPORT_KEY}.{name}"] = Answer(texts, _faults(texts, (name,), REPORT_KEY, faults))
    for key, name in off_topic:
        answers[key if key in answers else f"{key}.{name}"].seems_off_topic = True
    return answers


def _faults(texts: Fields, names: tuple[str, ...], key: str, found: Mapping[Place, str]) -> dict[str, str]:
    causes = {
        name: "niewypełnione" if unfinished(texts, [name]) else found.get((key, name)) for name in names
    }
    return {name: cause for name, cause in causes.items() if cause}


def _add_evidence(answer: Answer, run: Run, case: str, weighing: Weighing, *, is_empty: bool) -> None:
    answer.verdict, answer.advice = weighing.verdict, advise(run, case, weighing)
    answer.has_true_piece = any(finding.holds for finding in weighing.findings)
    if weighing.verdict == "contradicted":
        answer.evidence = "contradicted"
    elif _is_prose(weighing) and not is_empty:
        answer.evidence = "prose"
    elif answer.has_true_piece:
        answer.evidence = "beside" if misses_the_point(run, case, weighing) else "confirmed"
        if _is_prose(weighing):  # its other words say nothing, so nobody is asked to read them
            answer.advice = _beside(run, case) if answer.evidence == "beside" else ""
    else:
        answer.evidence, answer.advice = "vague", VAGUE_ADVICE


def _given(run: Run, case: str, name: str) -> list[str]:
    """The model review, the hint, and for a conclusion the assistant's own words."""
    review, described = model_reviews().get(case), cases_of(run.manifest.stage).get(case)
    texts = [review.obserwacja, review.wniosek] if review else []
    texts += [described.look_at] if described and described.look_at else []
    return texts + [str(run.by_case[case].get("answer"))] * (name == "wniosek")


def _topic(run: Run, case: str) -> str:
    review = model_reviews().get(case)
    shown = (str(value)[:400] for value in summary_row(run.by_case[case]).values())
    return " ".join([review.obserwacja, review.dowod, review.wniosek, *shown] if review else shown)


@lru_cache(maxsize=4)
def _report_topic(cases: tuple[str, ...]) -> str:
    """Its words are those of the model reviews; a case's id alone would be removed before comparing."""
    return " ".join(
        f"{review.dowod} {review.wniosek}" for case in cases if (review := model_reviews().get(case))
    )
