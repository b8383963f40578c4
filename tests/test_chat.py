"""The chat, as a widget and in a real browser."""

import json
import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

from browser import run_all
from docassist.generator import ANSWER_SCHEMA
from docassist.models import Request
from helpers import solution_of
from model_server import sensible
from warsztat.display.html import render
from warsztat.runs.conversation import Conversation
from warsztat.student.loader import load_module
from warsztat.views.chat import Chat, _entry, talk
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


def shown(**reply):
    return render("transcript.html", entries=[_entry("?", reply)])


@pytest.mark.parametrize(
    ("answer", "passage", "marked"),
    [
        ("Wstęp. Port to **8443**. Koniec.", "Port to **8443**.", ["Port to ", "8443", "."]),
        ("Kroki:\n1. Otwórz.\n2. Zapisz.\n3. Wyjdź.", "2. Zapisz.\n3. Wyjdź.", ["Zapisz.", "Wyjdź."]),
        ("Wpisz:\n```bash\na <b> && c\n```", "```bash\na <b> && c\n```", ["a &lt;b&gt; &amp;&amp; c"]),
        ("|a|b|\n|-|-|\n|rola|admin|\n|x|y|", "|rola|admin|", ["rola", "admin"]),
        ("Ma 120 s. Albo 20 s.", "20 s. ", ["20 s."]),
        ("Tak.", "Nie.", []),
        ("Tak.", " ", []),
        ("Tak.", 7, []),
    ],
)
def test_passage_is_highlighted_and_the_answer_is_otherwise_the_same(answer, passage, marked):
    view = shown(answer=answer, rag={"passages": [passage]})
    assert re.findall(r"<mark[^>]*>(.*?)</mark>", view, re.DOTALL) == marked
    assert re.sub(r"</?mark[^>]*>", "", view) == shown(answer=answer)
    assert "1<mark" not in view


def test_source_is_named_by_its_place_if_it_has_one():
    sources = [
        {"chunk_id": "A", "heading": "Port", "place": "<sieć>.md › Port"},
        {"chunk_id": "B", "heading": "Role"},
    ]
    view = shown(answer="Tak.", sources=sources)
    assert (view.count("&lt;sieć&gt;.md › Port"), view.count("Role")) == (1, 1)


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
    stop = chat.get_by_role("button", name="Stop")
    for each in (chat.locator(".draft"), field, stop):
        expect(each).to_be_in_viewport(ratio=1)
    stop.click()
    expect(chat).to_contain_text("Zatrzymano")
    expect(field).to_have_value("Kiedy jest okno serwisowe?")
    server.gate.set()
    field.press("Enter")
    expect(chat.locator(".md", has_text="Odpowiedź serwera")).to_have_count(3)

    server.fault = {"hold": False}
    field.press_sequentially("Jak uruchomić usługę?\n")
    assert server.holding.wait(90)
    stop.click()
    assert server.hung_up.wait(90)
    expect(field).to_have_value("Jak uruchomić usługę?")

    tall = "\n\n".join(f"Akapit {number}." for number in range(40))
    server.fault, server.answer = (
        {},
        lambda body: sensible(body).replace('"Odpowied', f"{json.dumps(tall)[:-1]} Odpowied"),
    )
    field.press("Enter")
    for each in (chat.get_by_text("Akapit 0.", exact=True), field, stop):
        expect(each).to_be_in_viewport(ratio=1)
