"""The review form's side in the kernel: it stores what the browser sends, and says what is on disk."""

import time
from pathlib import Path
from typing import ClassVar

from IPython.display import display

from docassist.errors import DocAssistError
from docassist.shapes import Json
from warsztat.course.cases import REPORT_KEY, cases_of
from warsztat.course.description import (
    ALL_REPORT_FIELDS,
    COURSE,
    LABELS,
    OPTIONAL_REPORT_FIELDS,
    REVIEW_FIELDS,
    TextField,
)
from warsztat.course.diagnoses import model_reviews
from warsztat.display.html import render
from warsztat.evidence.pieces import offered_pieces
from warsztat.handin import reviews
from warsztat.handin.answers import advise, model_review, weigh
from warsztat.handin.packing import pack
from warsztat.handin.submission import asks_diagnosis, check_run, describe_costs
from warsztat.runs import drafts, store
from warsztat.runs.corpus import corpus
from warsztat.runs.summary import sources_of
from warsztat.runs.texts import PIECES, Fields, unfinished
from warsztat.views.puzzles import DIAGNOSIS_CHOICES, assigned, describe_puzzle
from warsztat.views.reviews import is_answered, reveal, revealed, show_reviews
from warsztat.views.turn import show_turn
from warsztat.views.verdicts import verdict_chip
from warsztat.views.widgets import Panel, StaticCopy, notice, script

_MOST_LISTED_CHUNKS = 500


def review_form(folder: Path, student: str | None = None) -> None:
    if (run := store.open_if_played(folder)) and run.results:
        ReviewForm(run, student).show()
    else:
        print("Formularz pojawi się tutaj, gdy scenariusze będą miały wyniki.")


def _describe_field(field: TextField) -> Json:
    suffix = "" if field.required else " (nie blokuje zapisu, ale jest oceniane)"
    return {"name": field.name, "label": field.label + suffix, "prompt": field.prompt}


class ReviewForm(Panel):
    _esm = script("pieces.js", "review_form.js")
    _live: ClassVar[dict[str, "ReviewForm"]] = {}  # one for each notebook's runs

    def __init__(self, run: store.Run, student: str | None) -> None:
        self._run, self._student, self._chunks = run, student, corpus(run)
        self._digests = {case_id: drafts.result_digest(result) for case_id, result in run.by_case.items()}
        self._verdicts: dict[str, tuple[Fields, str]] = {}  # by case: the evidence, and what was said of it
        self._copy: StaticCopy | None = None
        self._draft = drafts.read_draft(run.folder)
        self._puzzles = assigned(run)
        label = run.folder.name.split("__")[1:2]
        storage = "/".join(["m5-szkic", run.manifest.workbook_id, *label, ""])
        super().__init__(
            {
                "storage": storage,
                "opened_at": time.time(),
                "cases": list(map(self._describe_case, run.by_case)),
                "puzzles": [{"id": name, **describe_puzzle(each)} for name, each in self._puzzles.items()],
                "diagnoses": DIAGNOSIS_CHOICES,
                "review": list(map(_describe_field, COURSE.review)),
                "report": list(map(_describe_field, COURSE.report)),
                "report_key": REPORT_KEY,
            }
        )
        self.update(**self._describe(), outcome="", error="", is_replaced=False)
        if earlier := self._live.get(storage):
            earlier.update(is_replaced=True)
        self._live[storage] = self

    def _describe_case(self, case_id: str) -> Json:
        run = self._run
        result, case = run.by_case[case_id], cases_of(run.manifest.stage).get(case_id)
        retrieved = [source.get("chunk_id") for source in sources_of(result)]
        absent = [
            [name, f"{name} {text.partition(chr(10))[0]}"]
            for name, text in self._chunks.items()
            if name not in retrieved
        ]
        return {
            "id": case_id,
            "result": self._digests[case_id],
            "picture": show_turn(result),
            "look_at": case.look_at if case else "",
            "pieces": [{"piece": vars(piece), "label": str(piece)} for piece in offered_pieces(result)],
            "absent": absent[:_MOST_LISTED_CHUNKS],
            "asks_diagnosis": case_id in model_reviews(),
            "has_model": bool(model_review(run, case_id, self._chunks)),
        }

    def show(self) -> None:
        display(self)  # type: ignore[no-untyped-call]
        self._copy = StaticCopy("Oceny i raport w tabeli", show_reviews(self._run.folder))

    def receive(self, message: Json) -> None:
        """Edits come with their times, so one that arrives late or twice changes nothing."""
        before, action = self._draft, message.get("action")
        answer = {"answered": message.get("id")} if action else {}
        try:
            self._store(message.get("edits", []), action, message.get("key", ""))
        except DocAssistError as error:
            self.update(error=str(error), outcome=notice(str(error), "bad"), **answer)
            return
        outcome = self.state["outcome"] if self._draft == before else ""
        if action in ("save", "pack"):
            outcome = self._save(and_pack=action == "pack")
        self.update(**self._describe(), outcome=outcome, error="", **answer)
        if self._copy and self._draft != before:
            self._copy.update(show_reviews(self._run.folder))

    def _store(self, edits: list[Json], action: str | None, case_id: str) -> None:
        with drafts.editing_draft(self._run.folder) as draft:
            for edit in edits:
                key, name, result = edit["key"], edit["name"], edit.get("result")
                if edit["at"] > draft.time_of(key, name):
                    draft.write(key, name, edit["text"], edit["at"])
                    # The browser may have kept it from an earlier run.
                    draft.mark(key, result if key in self._digests and result != self._digests[key] else None)
            if action == "reveal":
                reveal(draft, case_id)
            if action == "confirm" and (texts := draft.texts.get(case_id)):
                name, text = next(iter(texts.items()))  # written again, so that later runs know of it
                latest = max(draft.written_at.get(case_id, {}).values(), default=0)
                draft.write(case_id, name, text, max(time.time() * 1000, latest) + 1)
        self._draft = draft

    def _texts(self, key: str) -> Fields:
        typed = self._draft.texts.get(key, {})
        return {
            name: typed.get(name, "").strip()
            for name in (ALL_REPORT_FIELDS if key == REPORT_KEY else (*REVIEW_FIELDS, PIECES))
        }

    def _save(self, *, and_pack: bool) -> str:
        run, problems = self._run, []
        for save in (
            lambda: reviews.save_reviews(run, {case_id: self._texts(case_id) for case_id in run.by_case}),
            lambda: reviews.save_report(run, self._texts(REPORT_KEY)),
        ):
            try:
                save()  # type: ignore[no-untyped-call]
            except DocAssistError as error:
                problems.append(str(error))
        if problems:
            return notice("\n".join(problems), "warn")
        if not and_pack:
            costs = describe_costs(check_run(run)["costs"])
            return notice("\n".join(["Zapisano oceny i raport.", *costs]), "warn" if costs else "ok")
        try:
            package = pack(run.folder, self._student)
        except DocAssistError as error:
            return notice(str(error), "bad")
        return notice(str(package), "warn" if package.warnings or package.costs else "ok")

    def _describe(self) -> Json:
        draft, report = self._draft, self._texts(REPORT_KEY)
        typed = {case_id: draft.texts.get(case_id, {}) for case_id in self._digests}
        answered = [case_id for case_id, review in typed.items() if is_answered(review)]
        waiting = [
            case_id
            for case_id, review in typed.items()
            if unfinished(reviews.with_evidence(review), REVIEW_FIELDS)
            or (asks_diagnosis(self._run, case_id) and case_id not in answered)
        ]
        if not all(all(reviews.puzzle_answer(draft.texts.get(name, {})).values()) for name in self._puzzles):
            waiting.append("zagadki")
        if reviews.report_left(report):
            waiting.append(REPORT_KEY)
        else:
            waiting += [f"„{LABELS[name]}”" for name in OPTIONAL_REPORT_FIELDS if unfinished(report, [name])]
        left = f"Zostało do zrobienia: {', '.join(waiting)}." if waiting else "Wszystko wypełnione."
        if draft.changed:
            left += f" Te oceny napisano dla innego wyniku, przejrzyj je: {', '.join(draft.changed)}."
        return draft.model_dump(include={"texts", "written_at", "changed"}) | {
            "waiting": waiting,
            "answered_cases": answered,
            "revealed": {
                case: revealed(self._run, case, review, self._chunks) for case, review in typed.items()
            },
            "left": notice(left, "warn" if waiting or draft.changed else "ok"),
            "verdicts": {case_id: self._verdict(case_id) for case_id in self._digests},
        }

    def _verdict(self, case_id: str) -> str:
        review = self._draft.texts.get(case_id, {})
        evidence = {name: review.get(name, "").strip() for name in ("dowod", PIECES)}
        if not reviews.with_evidence(evidence)["dowod"]:
            return ""
        if self._verdicts.get(case_id, ({}, ""))[0] != evidence:
            weighing = weigh(self._run, case_id, evidence, self._chunks)
            said = {"verdict": verdict_chip(weighing.verdict), "advice": advise(self._run, case_id, weighing)}
            self._verdicts[case_id] = evidence, render("weighing.html", weighing=weighing, **said)
        return self._verdicts[case_id][1]
