"""One format and one lookup for every stored reply, and the runner that keeps them."""

import json
import shutil
from pathlib import Path

import pytest

from docassist.errors import ModelError
from docassist.files import digest
from docassist.folders import FOLDERS
from docassist.models import Reply, Request
from docassist.models.checkpoint import FORMAT, Recording, StoredReply, read_checkpoint
from helpers import EXTRAS_SOLUTION, STUDENT, extras_with
from warsztat import paths
from warsztat.evaluation.database import open_database
from warsztat.labs.prompts import PromptLab
from warsztat.labs.replies import Live, request_for
from warsztat.runs.journal import Journal
from warsztat.runs.runner import Runner, Step

SAMPLES = Path(__file__).parent / "samples"
ASKED = [{"role": "user", "content": "Pytanie?"}]
REWORDED = [{"role": "user", "content": "Pytanie? "}]


@pytest.mark.parametrize(
    ("name", "released"),
    [
        ("checkpointy/pilotaz", "7086c4a171f7d66a"),
        ("checkpointy/smollm3", "bed75e296fb26465"),
        ("dodatki/r9_nagranie", "7aedade247049017"),
        ("dodatki/r10_nagranie", "05befa901ed7b5a7"),
    ],
)
def test_shipped_replies_are_those_of_the_release(name, released):
    """The digests are of release 94748d1's files. Only a new recording may change one."""
    path = paths.DATA / f"{name}.json"
    said = [[each.text, each.finish_reason, each.tool_calls] for each in read_checkpoint(path).replies]
    assert digest(json.dumps(said)) == released
    assert json.loads(path.read_bytes())["format_version"] == FORMAT.version


def test_labs_recording_of_the_release_opens_whole():
    old = json.loads((path := SAMPLES / "94748d1/r10_nagranie.json").read_bytes())
    new = read_checkpoint(path)
    assert {each.message: vars(each.as_reply()) for each in new.replies} == old["replies"]
    assert (new.shown, new.created_at) == ({"attack": old["attack"]}, old["created_at"])


def test_only_a_turns_request_is_answered_when_reworded():
    turn, direct = Request("answer", "Pytanie?", ASKED, {}), request_for(ASKED)
    recording = Recording(StoredReply.of(each, Reply(each.kind)) for each in (turn, direct))
    assert [recording.find(each).text for each in (turn, direct)] == ["answer", "direct"]
    assert not recording.find(reworded := Request("answer", "Pytanie?", REWORDED, {})).saw(reworded)
    others = [request_for(REWORDED), request_for(ASKED, {"type": "object"}), request_for(ASKED, tools=[{}])]
    assert [recording.find(each) for each in others] == [None] * 3


@pytest.fixture
def live_lab(m, server):
    m.__extras__ = extras_with(EXTRAS_SOLUTION)
    m.configure(STUDENT, **server.options())
    server.answer = lambda _: "Nowa odpowiedź."
    return PromptLab(m)


def test_replies_that_the_release_kept_are_not_asked_again(live_lab, server):
    """The sample holds what the tests' server said in R9."""
    shutil.copytree(SAMPLES / "94748d1/wznowienie", FOLDERS.runs / ".wznowienie")
    assert set(live_lab.answers("krotki")["odpowiedź"]) == {"Nie wiem."}
    assert server.requests == []


def test_lab_stops_at_an_outage_and_asks_only_the_rest(live_lab, server, capsys):
    server.fault, server.good_replies = {"drop": True}, 5
    assert live_lab.answers("krotki") is None
    assert "ukończono 5 z 12" in capsys.readouterr().out
    server.fault, server.requests = {}, []
    assert (len(live_lab.answers("krotki")), len(server.requests)) == (12, 7)


class Stub:
    def __init__(self, said):
        self.said = said

    def describe(self):
        return {"model": "stub"}

    def complete(self, _request):
        if isinstance(self.said, Exception):
            raise self.said
        return self.said


def test_kept_reply_comes_back_whole():
    reply = Reply("pół znaku: \ud83d", "length", 3, 4, tool_calls=[{"function": {"name": "a"}}])
    assert Live(Stub(reply)).ask(request_for(ASKED)) == reply
    assert Live(Stub(Reply("inna"))).ask(request_for(ASKED)) == reply


def test_outage_that_a_step_swallows_is_not_logged():
    runner = Runner()
    model = runner.watched(Stub(ModelError("timeout", "Cisza.")))

    def swallow():
        with pytest.raises(ModelError):
            model.complete(request_for(ASKED))
        return {}

    with pytest.raises(ModelError, match=r"drugi, ukończono 1 z 2\. Cisza"):
        list(runner.run([Step("a", "pierwszy", dict), Step("b", "drugi", swallow)], None, Journal("job")))
    assert list(Journal("job").finished) == ["a"]


def test_stop_and_a_cut_line_cost_only_the_step_under_way():
    def stop():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(Runner().run([Step("a", "A", lambda: {"n": 1}), Step("b", "B", stop)], None, Journal("job")))
    with Journal("job").path.open("ab") as file:
        file.write(b'{"step": "b", "val')
    shown, steps = [], [Step("a", "A", stop), Step("b", "B", lambda: {"n": 2})]
    assert list(Runner().run(steps, lambda *at: shown.append(at), Journal("job"))) == [{"n": 1}, {"n": 2}]
    assert (shown, list(Journal("job").finished)) == ([(1, 2, "B")], ["a", "b"])


def test_released_evaluation_is_found_by_its_set_up(tmp_path):
    with open_database(Path(shutil.copy(SAMPLES / "1f644fa/ewaluacja.sqlite", tmp_path))) as database:
        [[setup]] = database._connection.execute("SELECT setup FROM evaluations")
        database.resume(json.loads(setup))
        assert list(database.finished.values()) == database.outcomes(1) != []
