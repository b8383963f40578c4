"""Is a run ready to hand in? Reads files only and never runs the student's code."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from docassist.errors import DocAssistError
from docassist.shapes import Json
from warsztat.course.cases import REPORT_KEY, cases_of
from warsztat.course.description import LABELS, OPTIONAL_REPORT_FIELDS
from warsztat.evidence import Weighing, weigh_evidence
from warsztat.handin import reviews as stored
from warsztat.runs.corpus import corpus as corpus
from warsztat.runs.drafts import read_draft
from warsztat.runs.store import Run, open_run
from warsztat.runs.texts import MAX_FIELD_LENGTH, Fields, unfinished

VERDICT_NAMES = {"confirmed": "potwierdzony", "contradicted": "sprzeczny z wynikiem", "vague": "zbyt ogólny"}
VAGUE_ADVICE = "Podaj pole i jego wartość, identyfikator fragmentu albo cytat."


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
            lines.append("Trafność obserwacji i wniosków oceni prowadzący.")
        return "\n".join(lines)

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(repr(self))


def check_submission(folder: Path | str) -> Checklist:
    try:
        run = open_run(folder)
    except DocAssistError as error:
        return Checklist(complete=False, problems=[str(error)], evidence={}, advice={}, costs=[])
    return check_run(run)


def check_run(run: Run) -> Checklist:
    problems = list(run.problems)
    reviews: dict[str, Fields] = {}
    report: Fields = {}
    try:
        reviews = stored.saved_reviews(run)
        problems += [f"Ocena {item}." for item in stored.reviews_left(run, reviews)]
        if foreign := [key for key in reviews if key not in run.by_case]:
            problems.append(f"Plik {stored.REVIEWS} ocenia wyniki spoza tej próby: {', '.join(foreign)}.")
    except DocAssistError as error:
        problems.append(str(error))
    try:
        report = stored.saved_report(run)
        problems += [f"Niepełny {item}." for item in stored.report_left(report)]
    except DocAssistError as error:
        problems.append(str(error))

    evidence: Json = {}
    advice: Json = {}
    chunks = corpus(run) if reviews else {}
    for case_id in run.by_case:
        if case_id in reviews:
            text = reviews[case_id].get("dowod", "")
            weighing = weigh(run, case_id, text, chunks)
            evidence[case_id] = weighing.verdict
            if remark := advise(run, case_id, text, weighing):
                advice[case_id] = remark
    costs = list(_costs(run, reviews, report, evidence))
    return Checklist(complete=not problems, problems=problems, evidence=evidence, advice=advice, costs=costs)


def _costs(run: Run, reviews: dict[str, Fields], report: Fields, evidence: Json) -> Iterator[str]:
    """What the default rubric will take points for, though the work may be complete."""
    if run.manifest.check_passed is False:
        yield (
            f"Kod tej próby nie przechodzi sprawdzenia R{run.manifest.stage}. "
            "Popraw go i uruchom scenariusze w nowej próbie; oceny zostaną przeniesione."
        )
    if report and (empty := [LABELS[name] for name in OPTIONAL_REPORT_FIELDS if unfinished(report, [name])]):
        yield f"W raporcie nie wypełniono ocenianych pól: {', '.join(empty)}."
    if weak := [case_id for case_id, verdict in evidence.items() if verdict != "confirmed"]:
        yield f"Dowody, których nie udało się potwierdzić: {', '.join(weak)}."
    saved = reviews | ({REPORT_KEY: dict.fromkeys(OPTIONAL_REPORT_FIELDS, "") | report} if report else {})
    with suppress(DocAssistError):
        draft = read_draft(run.folder)
        if newer := [key for key, fields in saved.items() if _differs(draft.texts.get(key, {}), fields)]:
            yield f"Szkic ma nowszy tekst niż zapisana wersja ({', '.join(newer)}), a liczy się zapisana. Zapisz go."
        if draft.changed:
            yield f"Te oceny napisano dla innego wyniku, więc przejrzyj je: {', '.join(draft.changed)}."


def _differs(typed: Fields, saved: Fields) -> bool:
    return any(typed.get(name, text).strip() != text for name, text in saved.items())


def describe_costs(costs: list[str]) -> list[str]:
    return ["", "UWAGA, to może kosztować punkty:", *(f"  - {cost}" for cost in costs)] if costs else []


def weigh(run: Run, case_id: str, text: str, chunks: Mapping[str, str]) -> Weighing:
    results = run.by_case
    return weigh_evidence(text[:MAX_FIELD_LENGTH], results[case_id], results, chunks)


def advise(run: Run, case_id: str, text: str, weighing: Weighing) -> str:
    if weighing.verdict == "contradicted":
        return " ".join(finding.explanation for finding in weighing.findings if not finding.holds)
    if weighing.verdict == "vague":
        return VAGUE_ADVICE
    case = cases_of(run.manifest.stage).get(case_id)
    return f"Omija jednak sedno przypadku. {case.look_at}" if case and case.missed_by(text) else ""
