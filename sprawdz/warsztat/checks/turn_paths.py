"""Playing a turn on the bench, and every way in which one can end."""

from collections.abc import Iterator
from dataclasses import dataclass

from docassist.errors import ModelError
from docassist.shapes import Json, Result, State
from warsztat.checks.bench import Bench, expect_dict, new_state, show
from warsztat.checks.stand_ins import proposal

QUESTION = "Gdzie zapisuje się raport roczny?"
FOLLOWUP = "A jak go wydrukować?"

_RESOLVED_STEPS = ["history", "resolve"]
_DECIDED_STEPS = [*_RESOLVED_STEPS, "decide"]
_TOOL_STEPS = [*_DECIDED_STEPS, "build_call", "tool"]
OWN_STEPS = [*_TOOL_STEPS, "rag", "build"]  # the ones that the coordinator adds to the trace
# One message for each way a turn can end: what the selector says, and the steps that run.
_PATHS: list[tuple[object, str | Exception, list[str]]] = [
    ("", "", []),
    ("Skasuj archiwum.", "", []),
    ("Podaj metadane.", "", []),
    (FOLLOWUP, "", _RESOLVED_STEPS),
    ("Podaj źródła", "", _RESOLVED_STEPS),
    (QUESTION, ModelError("timeout", "Model nie odpowiedział."), _DECIDED_STEPS),
    (QUESTION, "to nie JSON", _DECIDED_STEPS),
    (QUESTION, proposal("clarify", "O który raport chodzi?"), _DECIDED_STEPS),
    (QUESTION, proposal("reject", "Nie."), _DECIDED_STEPS),
    (QUESTION, proposal("get_document_metadata", document_id="DOC-KONTA"), _DECIDED_STEPS),
    (QUESTION, proposal("run_shell"), [*_TOOL_STEPS, "build"]),
    (
        "Metadane DOC-KONTA",
        proposal("get_document_metadata", document_id="DOC-KONTA"),
        [*_TOOL_STEPS, "build"],
    ),
    (QUESTION, proposal(question="x", top_k=9), [*_TOOL_STEPS, "rag", "build"]),
]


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
    """Six checks look at these turns, so each is played once a stage check."""
    for number, (message, says, steps) in enumerate(_PATHS):
        if number not in bench.shared:
            state = new_state() | {"turn_number": 4, "tool_attempted": True}
            result = play(bench, message, state, says)
            traces = list(bench.turn_traces), list(bench.tool_traces)
            bench.shared[number] = PlayedPath(message, says, steps, bench.sent, result, state, *traces)
        bench.sent = bench.shared[number].sent
        yield bench.shared[number]
