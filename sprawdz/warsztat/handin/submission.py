"""Is a run ready to hand in? Reads files only and never runs the student's code."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from docassist.errors import DocAssistError
from warsztat.course.description import MAIN_PLACE, MAIN_STAGE
from warsztat.course.diagnoses import model_reviews
from warsztat.handin import reviews as stored
from warsztat.handin.answers import Answer, read_answers
from warsztat.handin.newest import unsaved
from warsztat.runs.corpus import corpus
from warsztat.runs.drafts import read_draft
from warsztat.runs.store import Run, open_run
from warsztat.runs.texts import Fields
from warsztat.student.outside import describe_from_cells

VERDICT_NAMES = {
    "confirmed": "potwierdzony",
    "contradicted": "sprzeczny z wynikiem",
    "vague": "niepotwierdzony",
}
PARTLY_CONFIRMED = "sprawdzony częściowo"


@dataclass
class Submission:
    """What is saved in a run."""

    run: Run
    problems: list[str]
    reviews: dict[str, Fields] = field(default_factory=dict)
    puzzles: dict[str, Fields] = field(default_factory=dict)
    report: Fields = field(default_factory=dict)
    answers: dict[str, Answer] = field(default_factory=dict)


class Checklist(dict[str, Any]):
    """`complete`, `problems`, `evidence`, `advice` and `costs`; prints as a checklist."""

    def __repr__(self) -> str:
        return "\n".join([self.summary, *describe_costs(self["costs"])])

    @property
    def summary(self) -> str:
        if self["complete"]:
            lines = ["✓ Próba, oceny i raport są kompletne."]
        else:
            lines = [
                "✗ Praca nie jest jeszcze kompletna:",
                *(f"  - {problem}" for problem in self["problems"]),
            ]
        if evidence := self["evidence"]:
            confirmed = list(evidence.values()).count("confirmed")
            lines.append(f"Dowody potwierdzone w wynikach: {confirmed} z {len(evidence)}.")
            lines += [
                f"  - {case_id}: dowód {VERDICT_NAMES[evidence[case_id]]}. {advice}"
                for case_id, advice in self["advice"].items()
            ]
            lines += [
                f"  - {case_id}: dowód {PARTLY_CONFIRMED}. To wystarcza; reszta zostaje dla prowadzącego."
                for case_id, verdict in evidence.items()
                if verdict == "vague" and case_id not in self["advice"]
            ]
            lines.append("Trafność obserwacji i wniosków oceni prowadzący.")
        return "\n".join(lines)


def check_submission(folder: Path | str) -> Checklist:
    try:
        run = open_run(folder)
    except DocAssistError as error:
        return Checklist(complete=False, problems=[str(error)], evidence={}, advice={}, costs=[])
    return check_run(run)


def read_submission(run: Run) -> Submission:
    saved = Submission(run, list(run.problems))
    try:
        saved.reviews, saved.puzzles = stored.saved_reviews(run), stored.saved_puzzles(run)
        saved.problems += [f"Ocena {item}." for item in stored.reviews_left(run, saved.reviews)]
        if foreign := [key for key in saved.reviews if key not in run.by_case]:
            saved.problems.append(
                f"Plik {stored.REVIEWS} ocenia wyniki spoza tej próby: {', '.join(foreign)}."
            )
    except DocAssistError as error:
        saved.problems.append(str(error))
    try:
        saved.report = stored.saved_report(run)
        saved.problems += [f"Niepełny {item}." for item in stored.report_left(saved.report)]
    except DocAssistError as error:
        saved.problems.append(str(error))
    saved.answers = read_answers(run, saved.reviews, saved.report, corpus(run))
    return saved


def check_run(run: Run) -> Checklist:
    saved = read_submission(run)
    return Checklist(
        complete=not saved.problems,
        problems=saved.problems,
        evidence={case_id: answer.verdict for case_id, answer in saved.answers.items() if answer.verdict},
        advice={case_id: answer.advice for case_id, answer in saved.answers.items() if answer.advice},
        costs=[*_costs_of_code(run), *_costs_of_answers(saved), *_costs_of_draft(saved)],
    )


def asks_diagnosis(run: Run, case_id: str) -> bool:
    return run.manifest.stage == MAIN_STAGE and case_id in model_reviews()


def _costs_of_code(run: Run) -> Iterator[str]:
    if run.manifest.from_cells:
        yield f"{describe_from_cells(run.manifest.from_cells, MAIN_PLACE)} Potem wykonaj nową próbę."
    elif run.manifest.check_passed is False:
        yield (
            f"Kod tej próby nie przechodzi sprawdzenia R{run.manifest.stage}, a niektóre sprawdzenia są obowiązkowe. "
            "Popraw go i uruchom scenariusze w nowej próbie; oceny zostaną przeniesione."
        )


def _costs_of_answers(saved: Submission) -> Iterator[str]:
    """What the default rubric will take points for, though the work may be complete. It gives no diagnosis away."""
    if weak := [key for key, answer in saved.answers.items() if answer.evidence not in ("", "confirmed")]:
        yield f"Te przypadki nie mają sprawdzonego dowodu, który trafia w ich sedno: {', '.join(weak)}."
    if blank := [
        key
        for key in saved.reviews
        if asks_diagnosis(saved.run, key) and key in saved.answers and not saved.answers[key].diagnosis
    ]:
        yield f"Nie wybrano diagnozy: {', '.join(blank)}."
    if left := [
        str(number) for number, answer in enumerate(saved.puzzles.values(), 1) if not all(answer.values())
    ]:
        yield f"Nie rozwiązano zagadek: {', '.join(left)}. Są w formularzu ocen."


def _costs_of_draft(saved: Submission) -> Iterator[str]:
    with suppress(DocAssistError):
        draft = read_draft(saved.run.folder)
        if saved.reviews and saved.report and (newer := unsaved(saved.run)):
            yield f"Szkic ma nowszy tekst niż zapisana wersja ({', '.join(newer)}). Spakuj pracę, a trafi do paczki."
        if rivals := dict.fromkeys(key for key, _, _ in draft.rivals()):
            yield f"Tu masz dwie wersje tekstu, a do paczki trafia jedna: {', '.join(rivals)}. Wybierz ją w formularzu."
        if draft.changed:
            yield f"Te oceny napisano dla innego wyniku, więc przejrzyj je: {', '.join(draft.changed)}."


def describe_costs(costs: list[str]) -> list[str]:
    return ["", "UWAGA, to może kosztować punkty:", *(f"  - {cost}" for cost in costs)] if costs else []
