"""For any message and any reply, a turn ends once, in a valid result, and keeps the user out of its traces."""

import gc
import json
import sys
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docassist.errors import ModelError
from docassist.files import encode_json
from docassist.runtime import Environment
from docassist.settings import Settings
from docassist.shapes import REASONS, RESULT_KEYS, STATUSES
from docassist.tools import TOOLS
from docassist.traces import TURN_TRACES
from helpers import module_with, solution_of
from warsztat.checks.stand_ins import ScriptedModel
from warsztat.views.turn import show_turn

SECRET = "sekretuzytkownika"
M = module_with(solution_of(6))

texts = st.text(st.characters(), max_size=30) | st.just("\ud800") | st.just(SECRET)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=4,
)
openings = [
    "Jak zatrzymać usługę?",
    "A jak ją uruchomić?",
    "Pokaż źródła",
    "Metadane DOC-INSTR",
    "Zrestartuj",
    "",
]
messages = (
    st.builds(f"{{}} {{}} {SECRET}".format, st.sampled_from(openings), texts)
    | st.sampled_from(openings)
    | values
)
arguments = st.dictionaries(
    st.sampled_from(["question", "top_k", "document_id", SECRET]), values | st.just("DOC-INSTR"), max_size=2
)


def replies(**fields):
    shaped = st.fixed_dictionaries(fields).map(json.dumps)
    return st.one_of(
        shaped,
        shaped.map(lambda text: f"```json\n{text}\n```"),
        values.map(json.dumps),
        texts,
        st.just(ModelError("timeout", SECRET)),
    )


usable = st.just('{"action": "answer_from_documents", "arguments": {}}')
scripts = st.fixed_dictionaries(
    {
        "selector": usable
        | replies(
            action=st.sampled_from([*TOOLS, "clarify", "reject"]) | values,
            arguments=arguments | values,
            message=values,
        ),
        "answer": replies(answer=texts | values, refused=st.booleans() | values),
        "judge": replies(
            verdicts=st.lists(
                st.fixed_dictionaries({"id": st.just(1), "supported": values, "quote": values}), max_size=2
            )
        ),
    }
)


@settings(max_examples=200)
@given(st.lists(st.tuples(messages, scripts, st.booleans()), min_size=1, max_size=3), st.booleans())
def test_every_turn_ends_exactly_once(turns, validate):
    state, rows = M.new_state(), []
    for number, (message, script, use_selector) in enumerate(turns, 1):
        model = ScriptedModel(script)
        with M.RUNTIME.using(
            Environment(Settings(validate=validate), model, write_row=lambda *row: rows.append(row))
        ):
            result = M.assistant_step(message, state, use_selector=use_selector)
        assert tuple(result) == RESULT_KEYS
        assert (
            result["turn_number"]
            == state["turn_number"]
            == number
            == [name for name, _ in rows].count(TURN_TRACES)
        )
        assert result["status"] in STATUSES
        assert result["reason"] is None if result["status"] == "answered" else result["reason"] in REASONS
        assert result["answer"].strip()
        assert (result["diagnostics"]["failure"] or {}).get("kind") not in ("program_error", "tool_failed")
        assert len(model.calls("selector")) <= 1
        assert len(model.calls("answer")) <= 1 + validate
        json.dumps(json.loads(encode_json(result)), allow_nan=False)
        assert show_turn(result).encode("utf-8")
    assert SECRET not in json.dumps(rows)


@pytest.mark.heavy
def test_long_conversation_does_not_grow(m):
    m.configure("A", mode="offline")
    state, sizes = m.new_state(), []
    tracemalloc.start()
    for number in range(1000):
        m.assistant_step(openings[number % 3], state)
        if number in (249, 999):
            gc.collect()
            sys._clear_type_cache()  # Python keeps up to 4,096 looked-up names alive, by chance
            sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert state["turn_number"] == 1000
    assert sizes[1] - sizes[0] < 10_000
