"""Two conversations in two threads, on one loaded module, share nothing but its settings."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from docassist.errors import ModelError
from docassist.models.offline import OfflineModel
from docassist.runtime import Environment
from docassist.settings import Settings
from docassist.traces import TURN_TRACES
from helpers import read_rows
from test_release import RELEASES, released, solution

START = "Jak uruchomić usługę?"


class InStep(OfflineModel):
    """Each call waits for the other thread's, and its reply says whose it is."""

    def __init__(self, barrier, failing=None):
        self.barrier, self.failing = barrier, failing

    def complete(self, request):
        self.barrier.wait()
        name = threading.current_thread().name
        if (name, request.kind) == ("b", self.failing):
            if request.kind == "selector":
                self.barrier.wait()  # stands in for the call that this turn will never make
            raise ModelError("timeout", "awaria b")
        return replace(super().complete(request), stale=f"uwaga {name}", prompt_tokens=ord(name))


@pytest.fixture
def barrier():
    return threading.Barrier(2, timeout=60)


@pytest.fixture(params=["today", *RELEASES])
def module(request, m, barrier):
    """Neither turn goes on until both have opened their records."""
    loaded = m if request.param == "today" else released(request.param, solution(request.param))
    validate = loaded.validate_chat_message

    def validate_together(message):
        barrier.wait()
        return validate(message)

    loaded.validate_chat_message = validate_together
    return loaded


def in_two_threads(work):
    def named(name):
        threading.current_thread().name = name
        return work(name)

    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(named, "ab"))


def callers(calls):
    return "".join(chr(call["prompt_tokens"] or ord("-")) for call in calls)


@pytest.mark.parametrize("second", [START, "Jak zatrzymać usługę?"])
@pytest.mark.parametrize(("failing", "calls_of_b"), [(None, "bb"), ("answer", "b-"), ("selector", "-")])
def test_each_turn_keeps_its_own_record(module, barrier, tmp_path, second, failing, calls_of_b):
    module.configure("", mode="offline", output_dir=tmp_path)
    module.RUNTIME.environment.model = InStep(barrier, failing)
    messages = {"a": START, "b": second}
    results = in_two_threads(lambda name: module.assistant_step(messages[name], module.new_state()))

    a, b = (result["diagnostics"] for result in results)
    assert (callers(a["model_calls"]), a["notes"], a["failure"]) == ("aa", ["uwaga a"], None)
    assert callers(b["model_calls"]) == calls_of_b
    assert b["notes"] == ([] if failing == "selector" else ["uwaga b"])
    assert b["failure"] == (failing and {"kind": "timeout", "message": "awaria b"})
    traces = {
        row["result_id"]: (callers(row["model_calls"]), row["failure"])
        for row in read_rows(tmp_path / TURN_TRACES)
    }
    assert [traces[each["result_id"]] for each in results] == [
        ("aa", None),
        (calls_of_b, failing and "timeout"),
    ]


def test_each_thread_keeps_the_environment_that_it_was_lent(module, barrier):
    configured, rows = module.RUNTIME.environment, {"a": [], "b": []}

    def talk(name):
        lent = Environment(Settings(), InStep(barrier), write_row=lambda _, row: rows[name].append(row))
        with module.RUNTIME.using(lent):
            return module.assistant_step(START, module.new_state())["result_id"]

    ids = in_two_threads(talk)
    assert [[row["result_id"] for row in rows[name]] for name in "ab"] == [[each, each] for each in ids]
    assert module.RUNTIME.environment is configured


def test_configuring_reaches_every_thread_unless_it_is_inside_using(m):
    m.configure("Ola")
    with m.RUNTIME.using(Environment(Settings())):
        m.configure("Jan")
        assert m.RUNTIME.settings.student == "Jan"
        assert in_two_threads(lambda _: m.RUNTIME.settings.student) == ["Ola", "Ola"]
    assert m.RUNTIME.settings.student == "Ola"
