"""A picture of one turn: which steps ran, where and why it ended, and what each layer says."""

from collections.abc import Collection
from dataclasses import dataclass

from docassist.errors import SettingsError
from docassist.shapes import Json
from warsztat.display.html import Html, render
from warsztat.evidence.pieces import Piece, layer_pieces
from warsztat.runs.store import StoredResult
from warsztat.runs.summary import calls_of, listed, part, provenance, sources_of
from warsztat.views.claims import describe_attempts

REASON_TEXTS = {
    "invalid_input": "wiadomość nie przeszła walidacji",
    "forbidden_action": "to żądanie wykracza poza zakres asystenta",
    "missing_document_id": "prośba o metadane nie podaje identyfikatora dokumentu",
    "missing_context": "pytanie nawiązuje do tematu, którego nie ma w historii",
    "missing_previous_sources": "w stanie rozmowy nie ma źródeł",
    "clarification_needed": "model poprosił o doprecyzowanie",
    "generation_error": "model nie zwrócił użytecznej odpowiedzi",
    "parse_error": "propozycji modelu nie da się odczytać",
    "invalid_arguments": "argumenty z propozycji zostały odrzucone",
    "unknown_tool": "w rejestrze nie ma takiego narzędzia",
    "unknown_document": "nie ma takiego dokumentu",
    "below_threshold": "żaden fragment nie osiągnął progu",
    "unsupported_answer": "odpowiedź nie ma pokrycia w źródłach",
    "tool_error": "narzędzie zgłosiło błąd",
    "student_code_error": "kod w pliku moj_m5.py zgłosił błąd",
}
_TONES = {
    **dict.fromkeys(("answered", "action_proposed", "tool_completed"), "ok"),
    **dict.fromkeys(("error", "parse_error", "tool_failed"), "bad"),
}


@dataclass(frozen=True)
class Step:
    name: str
    ran: bool


def tone(status: object) -> str:
    return "off" if status is None else _TONES.get(str(status), "warn")


def flow(result: StoredResult) -> list[Step]:
    """Read from the result's parts, so it is true even if the student's own trace is not."""
    trace = listed(part(result, "diagnostics"), "trace")
    decision, rag = part(result, "decision"), part(result, "rag")
    resolved = bool(part(result, "resolution"))
    decided = "decide" in trace or decision.get("origin") in ("model", "fixed_flow_r3")
    steps = [
        Step("walidacja", "crash" not in result),
        Step("zakres", result.get("validation") == {"status": "valid"} and (resolved or bool(decision))),
        Step("kontekst", resolved),
        Step("decyzja", decided),
        Step("narzędzie", bool(part(result, "tool"))),
        Step("wyszukiwanie", bool(rag)),
        Step("generator", bool(rag) and rag.get("status") != "no_usable_results"),
    ]
    if part(result, "answer_check"):
        steps.append(Step("kontrola odpowiedzi", ran=True))
    is_early_stage = "state_after" in part(result, "diagnostics")  # only R6 has scope rules
    return [step for step in steps if not (is_early_stage and step.name == "zakres")]


def describe_turn(result: StoredResult) -> Json:
    """Everything that the turn's template needs."""
    steps, calls = flow(result), calls_of(result)
    layers = {name: part(result, name) for name in ("decision", "tool", "rag")}
    return {
        "result": result,
        "tone": "warn" if layers["rag"].get("refused") else tone(result.get("status")),
        "conversation": part(result, "conversation"),
        "steps": steps,
        "last_step": next((step.name for step in reversed(steps) if step.ran), None),
        "why": REASON_TEXTS.get(str(result.get("reason"))),
        "layers": [(name, layer, tone(layer.get("status"))) for name, layer in layers.items()],
        "sources": sources_of(result),
        "attempts": _attempts(result),
        "notes": listed(part(result, "diagnostics"), "notes"),
        "origin": provenance(calls[0]) if calls else None,
    }


def board(turn: Json, citable: Collection[str], **more: object) -> Html:
    """A described turn in half of a laptop's screen. What is named in `citable` can be clicked."""
    rows: dict[str, list[Piece]] = {}
    for piece in layer_pieces(turn["result"]):
        rows.setdefault(piece.name.partition(".")[0], []).append(piece)
    return render("board.html", turn=turn, rows=rows, citable=citable, **more)


def _attempts(result: StoredResult) -> list[Json]:
    try:
        return describe_attempts(part(result, "answer_check"))
    except (LookupError, TypeError, AttributeError):  # a student's own shape; the full JSON still shows it
        return []


def show_turn(results: list[StoredResult] | StoredResult, case_id: str | None = None) -> Html | None:
    """One result, or the named case of a list. Nothing while there are no results."""
    if isinstance(results, dict):
        return render("turn_view.html", turn=describe_turn(results))
    by_case = {result["case_id"]: result for result in results}
    if by_case and case_id not in by_case:
        raise SettingsError(f"Nie ma przypadku „{case_id}”. Wybierz jeden z: {', '.join(by_case)}.")
    return show_turn(by_case[case_id]) if by_case else None
