"""The chat, as a widget and in a real browser."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

from browser import run_all
from docassist.generator import ANSWER_SCHEMA
from docassist.models import Request
from helpers import solution_of
from model_server import sensible
from warsztat.runs.conversation import Conversation
from warsztat.student.loader import load_module
from warsztat.views.chat import Chat, talk
from warsztat.views.turn import show_turn

SET_UP = """import sys
sys.path[:0] = ["../kod", "../sprawdz"]
from warsztat import notebook as nb
m = nb.start()
"""


def say(chat, text, **settings):
    """The states that the browser is sent while the message is handled."""
    states = []
    chat.observe(lambda change: states.append(change["new"]), "state")
    chat.receive({"id": text, "text": text, "settings": chat.state["settings"] | settings})
    return states


def test_commands_work_without_the_model_and_a_question_is_given_back(m, server):
    server.stop()
    conversation = Conversation(m)
    chat = Chat(conversation, "ollama", {"host": server.url})
    assert "/sources" in say(chat, "/help")[-1]["transcript"]
    assert not say(chat, "/clear")[-1]["finished"]["give_back"]
    assert say(chat, "Jak zatrzymać usługę?")[-1]["finished"]["give_back"]
    say(chat, "Jak zatrzymać usługę?", mode="offline", top_k=1)
    assert (conversation.state["turn_number"], len(conversation.state["last_sources"])) == (1, 1)


@pytest.mark.parametrize("mode", ["ollama", "openai"])
@pytest.mark.parametrize("validate", [False, True])
def test_answer_streams_unless_it_is_still_to_be_checked(m, server, mode, validate):
    options = server.options(mode)
    chat = Chat(Conversation(m), options.pop("mode"), options)
    working = [state["working"] for state in say(chat, "Jak zatrzymać usługę?", validate=validate)[:-1]]
    assert {"Model wybiera narzędzie", "Model pisze odpowiedź"} <= {each["step"] for each in working}
    shown = {each["answer"] for each in working}
    assert shown == {""} if validate else len(shown) > 2 and "Odpowiedź serwera." in shown


def test_real_ollama_streams(m, live_ollama):
    for mode, host in (("ollama", live_ollama.host), ("openai", f"{live_ollama.host}/v1")):
        m.configure("", mode=mode, host=host, model=live_ollama.model, max_tokens=6)
        seen = []
        request = Request(
            "answer", "", [{"role": "user", "content": "Hi"}], ANSWER_SCHEMA, on_text=seen.append
        )
        reply = m.RUNTIME.model().complete(request)
        assert (reply.text, reply.finish_reason, len(set(seen)) > 2) == (seen[-1], "length", True)


def test_chat_renders_markdown_safely_and_shows_labels_and_prints(workbook):
    code = solution_of(6).replace(
        "    turn = begin_turn(state)\n", "    print('tu jestem')\n    turn = begin_turn(state)\n"
    )
    shown = talk(
        load_module(workbook.solve(code).student_file),
        "Podaj metadane DOC-API.",
        "Jakie są role użytkowników?",
    )
    assert all(part in shown for part in ("<strong>Tytuł:</strong>", "<table>", "tu jestem"))
    hostile = "**a** ![x](http://example.com/x.png) <img src=x> [y](javascript:alert(1))"
    view = show_turn({"answer": hostile})
    assert ("<strong>a</strong>" in view, "<img" in view, "<a " in view) == (True, False, False)


def test_message_is_escaped(workbook):
    shown = talk(load_module(workbook.solve().student_file), "/debug", "<script>alert(1)</script>")
    assert ("&lt;script&gt;" in shown, "<script>" in shown) == (True, False)


def open_chat(workbook, lab, page, options):
    """The chat and its field, on a laptop's screen."""
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = new_notebook(cells=[new_code_cell(f"{SET_UP}nb.chat(m, **{options!r})")], metadata=kernel)
    nbformat.write(notebook, workbook.solve().root / "notebooks/proba.ipynb")
    page.set_viewport_size({"width": 1366, "height": 768})
    page.goto(lab.format("lab/tree/notebooks/proba.ipynb"))
    run_all(page)
    return page.locator(".m5-panel"), page.get_by_placeholder("Napisz pytanie")


def test_chat_streams_stops_and_takes_the_next_message_meanwhile(workbook, lab, page, server):
    chat, field = open_chat(workbook, lab, page, server.options())
    server.answer = lambda body: sensible(body).replace("serwera", "serwera, która jeszcze trwa")
    server.gate.clear()
    field.press_sequentially("Jak zatrzymać usługę?\nJak uruchomić usługę?\nTrzecie")
    expect(chat.locator(".draft").first).to_contain_text("Odpowiedź serwera")
    expect(chat.locator(".question")).to_have_text(["Jak zatrzymać usługę?", "Jak uruchomić usługę?"])
    server.gate.set()
    expect(chat.locator(".md", has_text="Odpowiedź serwera")).to_have_count(2)
    expect(field).to_have_value("Trzecie")

    server.gate.clear()
    field.fill("Kiedy jest okno serwisowe?")
    field.press("Enter")
    expect(chat.locator(".draft")).to_contain_text("Odpowiedź serwera")
    chat.get_by_role("button", name="Stop").click()
    expect(chat).to_contain_text("Zatrzymano")
    expect(field).to_have_value("Kiedy jest okno serwisowe?")
    server.gate.set()
    field.press("Enter")
    expect(chat.locator(".md", has_text="Odpowiedź serwera")).to_have_count(3)
