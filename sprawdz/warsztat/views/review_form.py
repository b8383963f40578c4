"""The review form's side in the kernel: it describes the cases, and says what is left to do."""

import time
from pathlib import Path

from IPython.display import display

from docassist.shapes import Json
from warsztat.course.cases import REPORT_KEY, cases_of
from warsztat.course.description import COURSE, REVIEW_FIELDS, TextField
from warsztat.course.diagnoses import model_reviews
from warsztat.display.html import render
from warsztat.evidence.pieces import Piece, layer_pieces, offered_pieces
from warsztat.handin import reviews
from warsztat.handin.answers import advise, evidence_kind, model_review, weigh
from warsztat.runs import drafts, store
from warsztat.runs.corpus import corpus
from warsztat.runs.people import name_change
from warsztat.runs.summary import sources_of
from warsztat.runs.texts import PIECES, Fields, unfinished
from warsztat.views.hand_in import DraftPanel
from warsztat.views.name_change import ask_about_name
from warsztat.views.puzzles import DIAGNOSIS_CHOICES, assigned, describe_puzzle
from warsztat.views.reviews import is_answered, reveal, revealed, show_reviews
from warsztat.views.turn import board, describe_turn
from warsztat.views.verdicts import verdict_chip
from warsztat.views.widgets import StaticCopy, script

_MOST_LISTED_CHUNKS = 500


def review_form(folder: Path, student: str | None = None) -> None:
    if (run := store.open_if_played(folder)) and run.results:
        if student and (change := name_change(student)):  # or the form would be empty with no word of why
            ask_about_name(change)
        ReviewForm(run, student).show()
    else:
        print("Formularz pojawi się tutaj, gdy scenariusze będą miały wyniki.")


def _describe_field(field: TextField) -> Json:
    suffix = "" if field.required else " (nieobowiązkowe)"
    return {"name": field.name, "label": field.label + suffix, "prompt": field.prompt}


class ReviewForm(DraftPanel):
    _esm = script("unsaved.js", "packing.js", "desk.js", "pieces.js", "fields.js", "review_form.js")

    def __init__(self, run: store.Run, student: str | None) -> None:
        self._run, self._chunks = run, corpus(run)
        self._weighed: dict[str, tuple[Fields, Json]] = {}  # by case: the evidence, and what was said of it
        self._copy: StaticCopy | None = None
        content = {
            "opened_at": time.time(),
            "cases": list(map(self._describe_case, run.by_case)),
            "puzzles": [{"id": name, **describe_puzzle(each)} for name, each in assigned(run).items()],
            "diagnoses": DIAGNOSIS_CHOICES,
            "review": list(map(_describe_field, COURSE.review)),
            "report": list(map(_describe_field, COURSE.report)),
            "report_key": REPORT_KEY,
            "rivals_key": drafts.RIVALS,
        }
        super().__init__(run, student, content)

    def _describe_case(self, case_id: str) -> Json:
        run = self._run
        result, case = run.by_case[case_id], cases_of(run.manifest.stage).get(case_id)
        retrieved = [source.get("chunk_id") for source in sources_of(result)]
        absent = [
            [name, f"{name} {text.partition(chr(10))[0]}"]
            for name, text in self._chunks.items()
            if name not in retrieved
        ]
        answer = [Piece("field", "answer", result["answer"])] if isinstance(result.get("answer"), str) else []
        pieces = {piece.name: piece for piece in (*offered_pieces(result), *layer_pieces(result), *answer)}
        return {
            "id": case_id,
            "result": drafts.result_digest(result),
            "board": board(describe_turn(result), pieces),
            "look_at": case.look_at if case else "",
            "pieces": [vars(piece) for piece in pieces.values()],
            "absent": absent[:_MOST_LISTED_CHUNKS],
            "asks_diagnosis": case_id in model_reviews(),
            "has_model": bool(model_review(run, case_id, self._chunks)),
        }

    def show(self) -> None:
        display(self)  # type: ignore[no-untyped-call]
        self._copy = StaticCopy(
            "Oceny i raport w tabeli. Nie widzisz formularza? Uruchom notatnik ponownie; tekst nie przepadnie.",
            show_reviews(self._run.folder),
        )

    def _act(self, draft: drafts.Draft, action: str | None, case_id: str) -> None:
        if action == "reveal":
            reveal(draft, case_id)
        if action == "confirm" and (texts := draft.texts.get(case_id)):
            name, text = next(iter(texts.items()))  # written again, so that later runs know of it
            latest = max(draft.written_at.get(case_id, {}).values(), default=0)
            draft.write(case_id, name, text, max(time.time() * 1000, latest) + 1)

    def _changed(self) -> None:
        if self._copy:
            self._copy.update(show_reviews(self._run.folder))

    def _describe(self) -> Json:
        texts = self._draft.texts
        return self._draft.model_dump(include={"texts", "changed"}) | {
            "cases": {case: self._describe_review(case, texts.get(case, {})) for case in self._run.by_case},
            "report_left": reviews.report_left(texts.get(REPORT_KEY, {})),
        }

    def _describe_review(self, case_id: str, review: Fields) -> Json:
        evidence = {name: review.get(name, "").strip() for name in ("dowod", PIECES)}
        if self._weighed.get(case_id, ({}, {}))[0] != evidence:
            self._weighed[case_id] = evidence, self._weigh(case_id, evidence)
        return self._weighed[case_id][1] | {
            "is_written": not unfinished(reviews.with_evidence(review), REVIEW_FIELDS),
            "is_answered": is_answered(review),
            "model": revealed(self._run, case_id, review, self._chunks),
        }

    def _weigh(self, case_id: str, evidence: Fields) -> Json:
        if not reviews.with_evidence(evidence)["dowod"]:
            return {"evidence": "", "verdict": ""}
        weighing = weigh(self._run, case_id, evidence, self._chunks)
        kind = evidence_kind(self._run, case_id, weighing)
        verdict = verdict_chip(weighing.verdict, kind)
        advice = advise(self._run, case_id, weighing)
        return {
            "evidence": kind,
            "verdict": render("weighing.html", weighing=weighing, verdict=verdict, advice=advice),
        }
