"""Results in a few words: one row a case, and where the replies came from."""

import textwrap
from typing import Any

from docassist.shapes import Json
from warsztat.course.description import MAIN_PLACE
from warsztat.runs.drafts import read_draft
from warsztat.runs.people import name_change
from warsztat.runs.store import Run, StoredResult
from warsztat.student.outside import describe_from_cells


def part(result: StoredResult, key: str) -> Json:
    """A nested dict of a result; empty if it did not run, or if a student's code put something else there."""
    value = result.get(key)
    return value if isinstance(value, dict) else {}


def listed(owner: Json, key: str) -> list[Any]:
    """As `part`, for a list."""
    value = owner.get(key)
    return value if isinstance(value, list) else []


def sources_of(result: StoredResult) -> list[Json]:
    return [source for source in listed(result, "sources") if isinstance(source, dict)]


def calls_of(result: StoredResult) -> list[Json]:
    return [call for call in listed(part(result, "diagnostics"), "model_calls") if isinstance(call, dict)]


def summary_row(result: StoredResult) -> Json:
    return {
        "case_id": result.get("case_id"),
        "wiadomość": part(result, "conversation").get("user_message"),
        "tura": result.get("turn_number"),
        "status": result.get("status"),
        "reason": result.get("reason"),
        "akcja": part(result, "decision").get("action"),
        "odmowa": part(result, "rag").get("refused"),
        "źródła": ", ".join(str(source.get("chunk_id")) for source in sources_of(result)),
        "odpowiedź": result.get("answer"),
    }


def provenance(model: Json) -> str:
    """`model` is a manifest's entry, or any one call of a result."""
    match model.get("origin"), model.get("source"):
        case "checkpoint", "recorded" if not model.get("model"):
            return "Odtworzono nagranie trybu offline: bez modelu językowego, odpowiedzi są cytatami z dokumentów."
        case "checkpoint", "recorded":
            return (
                f"Odtworzono nagranie modelu {model.get('model')} z dnia {str(model.get('created_at'))[:10]}."
            )
        case "checkpoint", _:
            return (
                "Odpowiedzi z checkpointu napisał model językowy na potrzeby pokazu. "
                "Nie są nagraniem i nie mierzą jakości żadnego modelu."
            )
        case "offline", _:
            return "Tryb offline: bez modelu językowego, odpowiedzi są cytatami z dokumentów."
    return f"Odpowiada model {model.get('model')} (tryb {model.get('origin')})."


def print_notes(*notes: str) -> None:
    """Wrapped here, because JupyterLab breaks a long line in the middle of a word."""
    for note in notes:
        wrapped = textwrap.fill(
            note, 100, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
        )
        print(note if note.startswith(" ") else wrapped)  # an indented one is a command, to be copied whole


def run_notes(run: Run, *, about_reviews: bool = True) -> list[str]:
    notes = [f"Próba: wyniki/{run.folder.name}", provenance(run.manifest.model)]
    cases_by_note: dict[str, list[str]] = {}
    for result in run.results:
        failed = [result.get("answer")] if result.get("status") == "error" else []
        for note in [*failed, *(part(result, "diagnostics").get("notes") or [])]:
            cases_by_note.setdefault(str(note), []).append(result["case_id"])
    notes += [f"Uwaga ({', '.join(cases)}): {note}" for note, cases in cases_by_note.items()]
    if about_reviews and (changed := read_draft(run.folder).changed):
        notes.append(
            f"Oceny przeniesiono z poprzedniej próby. Te wyniki są inne, przejrzyj je: {', '.join(changed)}."
        )
    if run.manifest.from_cells:
        notes.append(f"Tej próby nie oddawaj. {describe_from_cells(run.manifest.from_cells, MAIN_PLACE)}")
    if change := name_change(run.manifest.student):
        notes += change.notes
    return notes + run.problems
