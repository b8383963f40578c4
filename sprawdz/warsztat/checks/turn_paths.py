"""Playing a turn on the bench, and every way in which one can end."""

from collections.abc import Iterator
from dataclasses import dataclass

from docassist.errors import ModelError
from docassist.shapes import Json, Reason, Result, State
from warsztat.checks.bench import Bench, expect_dict, new_state, show
from warsztat.checks.stand_ins import proposal

QUESTION = "Gdzie zapisuje się raport roczny?"
FOLLOWUP = "A jak go wydrukować?"

_RESOLVED_STEPS = ["history", "resolve"]
_DECIDED_STEPS = [*_RESOLVED_STEPS, "decide"]
_TOOL_STEPS = [*_DECIDED_STEPS, "build_call", "tool"]
OWN_STEPS = [*_TOOL_STEPS, "rag", "build"]  # the ones that the coordinator adds to the trace
_METADATA = proposal("get_document_metadata", document_id="DOC-KONTA")
# One message for each way a turn can end: what the selector says, the reason, and the steps that run.
_PATHS: list[tuple[object, str | Exception, Reason | None, list[str]]] = [
    ("", "", "invalid_input", []),
    ("Skasuj archiwum.", "", "forbidden_action", []),
    ("Podaj metadane.", "", "missing_document_id", []),
    (FOLLOWUP, "", "missing_context", _RESOLVED_STEPS),
    ("Podaj źródła", "", "missing_previous_sources", _RESOLVED_STEPS),
    (QUESTION, ModelError("timeout", "Model nie odpowiedział."), "generation_error", _DECIDED_STEPS),
    (QUESTION, "to nie JSON", "parse_error", _DECIDED_STEPS),
    (QUESTION, proposal("clarify", "O który raport chodzi?"), "clarification_needed", _DECIDED_STEPS),
    (QUESTION, proposal("reject", "Nie."), "forbidden_action", _DECIDED_STEPS),
    (QUESTION, _METADATA, "invalid_arguments", _DECIDED_STEPS),
    (QUESTION, proposal("run_shell"), "unknown_tool", [*_TOOL_STEPS, "build"]),
    ("Metadane DOC-KONTA", _METADATA, None, [*_TOOL_STEPS, "build"]),
    (QUESTION, proposal(question="x", top_k=9), None, [*_TOOL_STEPS, "rag", "build"]),
]
_MOST_ASTRAY = 2  # with more, too little would be left to judge by


@dataclass(frozen=True)
class PlayedPath:
    message: object
    says: str | Exception
    steps: list[str]
    sent: str
    result: Result
    state: State
    turn_traces: list[Json]
    tool_traces: list[Json]


def play(
    bench: Bench, message: object, state: State | None = None, says: str | Exception = "", **options: object
) -> Result:
    state = new_state() if state is None else state
    context = [f"wpisów w historii: {len(state['history'])}, źródeł w stanie: {len(state['last_sources'])}"]
    if says:
        bench.model.script["selector"] = says
        context.append(f"selektor {'odpowiada' if isinstance(says, str) else 'zgłasza'} {show(says)}")
    result: Result = bench.call("assistant_step", message, state, context="; ".join(context), **options)
    expect_dict(result, "słownik z wynikiem tury")
    return result


def every_path(bench: Bench) -> Iterator[PlayedPath]:
    """Six checks look at these turns, so each is played once a stage check.

    A turn that a faulty rule sent another way is left out. That rule's own check reports it, and here it
    would look like a missing trace or a turn never begun.
    """
    astray = []
    for number, (message, says, reason, steps) in enumerate(_PATHS):
        if number not in bench.shared:
            state = new_state() | {"turn_number": 4, "tool_attempted": True}
            result = play(bench, message, state, says)
            traces = list(bench.turn_traces), list(bench.tool_traces)
            bench.shared[number] = PlayedPath(message, says, steps, bench.sent, result, state, *traces)
        if bench.shared[number].result.get("reason", reason) != reason:
            astray.append(number)
    for number in range(len(_PATHS)):
        if number not in astray or len(astray) > _MOST_ASTRAY:
            bench.sent = bench.shared[number].sent
            yield bench.shared[number]
