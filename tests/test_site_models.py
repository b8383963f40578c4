"""Live models from the site. A browser makes the calls, so the server decides whether the page may hear the answer."""

import json
import re
import zipfile
from io import BytesIO

import pytest
from playwright.sync_api import expect

from docassist.keys import api_key, service_url
from helpers import REFERENCE, REPORT, STUDENT, TEMPLATE
from model_server import MODEL, Handler, asked_fields, sensible
from warsztat.student.loader import load_reference
from warsztat.views.connection import Connection
from website import PATIENCE, errors_of, text_of

NOTEBOOK = "R6_eksperyment.ipynb"
KEY = "tajny-klucz-0123456789"  # not of OpenAI's shape, which is hidden by its looks
QUESTION = "Jak zatrzymać usługę?"
PACKING = f"""
from warsztat.handin import packing, reviews
from warsztat.runs.store import open_run

run, texts = open_run(A[0]), {{"obserwacja": "Opis.", "dowod": "działa", "wniosek": "Opis."}}
reviews.save_reviews(run, reviews.read_reviews({{each["result_id"]: texts for each in run.results}}, run))
reviews.save_report(run, {REPORT!r})
print(packing.pack(A[0], STUDENT))
"""


class OpenToPages(Handler):
    """As a public service is: it lets any page send a key, and no other header of the client's."""

    def do_OPTIONS(self):  # noqa: N802
        self.reply(200, {})

    def end_headers(self):
        if self.command != "OPTIONS":
            self.server.keys.add(self.headers["Authorization"])
        self.send_header("Access-Control-Allow-Origin", "*")
        self.send_header("Access-Control-Allow-Headers", "authorization, content-type")
        super().end_headers()


def opened(site):
    tab = site.open(query=f"lab/index.html?path=notebooks/{NOTEBOOK}")
    tab.write("kod/moj_m5.py", f"{TEMPLATE}\n\n{REFERENCE}")
    tab.edit_cell(NOTEBOOK, '"UZUPEŁNIJ"', repr(STUDENT))
    return tab


def ask(chat, question=QUESTION):
    chat.get_by_placeholder("Napisz pytanie").fill(question)
    chat.get_by_role("button", name="Wyślij").click()


def unpacked(name, content):
    """Files by name, through every ZIP inside."""
    if not name.endswith(".zip"):
        return {name: content}
    with zipfile.ZipFile(BytesIO(content)) as archive:
        parts = [unpacked(f"{name}/{each}", archive.read(each)) for each in archive.namelist()]
    return {place: inner for part in parts for place, inner in part.items()}


def test_a_typed_key_reaches_its_service_and_no_file(site, server, tmp_path):
    server.RequestHandlerClass, server.keys = OpenToPages, set()
    echo = json.dumps({"answer": f"Twój klucz to {KEY}.", "refused": False})
    server.answer = lambda body: echo if "answer" in asked_fields(body) else sensible(body)
    tab = opened(site)
    tab.edit_cell(NOTEBOOK, '"offline"\nMODEL = None', f'"openai"\nMODEL = {MODEL!r}')
    tab.edit_cell(NOTEBOOK, "POWTORZENIA = 3", "POWTORZENIA = 1")
    tab.run(NOTEBOOK, last="nb.connect")
    assert "Podaj go w polu „Klucz API”" in text_of(*tab.run(NOTEBOOK, "nb.experiment", "nb.experiment"))

    panel = tab.page.locator(".m5-panel", has_text="Użyj")
    panel.get_by_label("Adres usługi").fill(f"{server.url}/v1")
    expect(panel.get_by_label("Klucz API")).to_have_attribute("type", "password")
    panel.get_by_label("Klucz API").fill(KEY)
    panel.get_by_label("Klucz API").press("Enter")
    expect(panel).to_contain_text("Klucz jest w pamięci")
    assert errors_of(*tab.run(NOTEBOOK, "nb.experiment", "nb.experiment")) == []

    tab.run(NOTEBOOK, "nb.chat", "nb.chat")
    chat = tab.page.locator(".m5-chat")
    chat.get_by_label("Tryb").select_option("openai")
    chat.get_by_label("Model").fill(MODEL)
    chat.get_by_label("Klucz API").fill(KEY)
    ask(chat)
    expect(chat).to_contain_text("Twój klucz to [ukryty klucz]")
    server.fault = {"status": 500}  # its text repeats the key
    ask(chat)
    expect(chat).to_contain_text("zawiodłem; Bearer [ukryty klucz]")
    assert server.keys == {f"Bearer {KEY}"}

    tab.edit_cell(NOTEBOOK, "PO_ZMIANIE = False", f"{PACKING}\nPO_ZMIANIE = False")
    tab.command("docmanager:save-all")
    assert errors_of(*tab.run(NOTEBOOK, "packing", "packing")) == []
    files = unpacked("kopia.zip", tab.back_up(tmp_path).read_bytes())
    with_trace = " ".join(name for name, content in files.items() if b"[ukryty klucz]" in content)
    for place in (f"kopia.zip/notebooks/{NOTEBOOK}", ".zip/functional_tests.jsonl", f".zip/{NOTEBOOK}"):
        assert place in with_trace
    assert [name for name, content in files.items() if KEY.encode() in content] == []
    assert KEY not in tab.page.evaluate("JSON.stringify([localStorage, sessionStorage])")


def test_stop_offers_a_restart_after_which_the_run_goes_on(site, server):
    server.RequestHandlerClass, server.keys = OpenToPages, set()
    server.fault, server.good_replies = {"hold": False}, 4
    tab = opened(site)
    tab.edit_cell(NOTEBOOK, "new=False, mode=MODE, model=MODEL", f"**{server.options()}")
    tab.edit_cell(NOTEBOOK, "POWTORZENIA = 3", "POWTORZENIA = 1")
    tab.run(NOTEBOOK, last="POWTORZENIA")
    tab.page.locator(".jp-Cell", has_text="A = nb.experiment").locator(".jp-InputPrompt").click()
    tab.page.keyboard.press("Control+Enter")
    assert server.holding.wait(PATIENCE / 1000)

    tab.page.locator('[data-command="notebook:interrupt-kernel"]').filter(visible=True).click()
    tab.page.locator(".jp-toast-buttonBar").get_by_text("Zrestartuj jądro").click()
    assert server.hung_up.wait(PATIENCE / 1000)
    first, server.fault = server.requests[0], {}
    tab.page.get_by_text("| Bezczynny").wait_for()
    tab.run(NOTEBOOK, last="POWTORZENIA")
    assert errors_of(*tab.run(NOTEBOOK, "nb.experiment", "nb.experiment")) == []
    run = max(name for name in tab.listing("wyniki") if "eksperyment" in name)
    assert len(tab.read(f"wyniki/{run}/functional_tests.jsonl").splitlines()) == 11
    assert server.requests.count(first) == 1


@pytest.fixture
def on_ollama(site, live_ollama):
    def start():
        tab = opened(site)
        tab.edit_cell(NOTEBOOK, "nb.chat(m,", f"nb.chat(m, host={live_ollama.host!r}, max_tokens=40,")
        tab.run(NOTEBOOK, last="POWTORZENIA")
        tab.run(NOTEBOOK, "nb.chat", "nb.chat")
        chat = tab.page.locator(".m5-chat")
        chat.get_by_label("Tryb").select_option("ollama")
        chat.get_by_label("Model").fill(live_ollama.model)
        return tab, chat

    return start


def test_the_chat_and_a_scenario_run_on_a_real_ollama(on_ollama, live_ollama):
    tab, chat = on_ollama()
    ask(chat)
    expect(chat.locator(".asked")).to_have_text(QUESTION)
    expect(chat).to_contain_text(f"Odpowiada model {live_ollama.model} (tryb ollama)")
    expect(chat.get_by_role("button", name="Stop")).to_be_hidden()  # it could not stop a call

    playing = f"""
from docassist.runs import new_run
from warsztat.course.description import STAGES
from warsztat.runs.scenarios import run_scenarios

m.configure(STUDENT, mode="ollama", host={live_ollama.host!r}, model={live_ollama.model!r}, max_tokens=40)
run = run_scenarios(m, STAGES[1], new_run(STUDENT, "1_ollama"))
calls = [call for each in run.results for call in each["diagnostics"]["model_calls"]]
print(run.manifest.mode, bool(calls) and all(call["completion_tokens"] for call in calls))
PO_ZMIANIE = False"""
    tab.edit_cell(NOTEBOOK, "PO_ZMIANIE = False", playing)
    assert "ollama True" in text_of(*tab.run(NOTEBOOK, "1_ollama", "1_ollama"))


def test_ollama_blocks_another_site_and_the_chat_gives_the_setting(site, on_ollama):
    site.host.origin = site.host.origin.replace("127.0.0.1", site.PLAIN_HOST)
    _, chat = on_ollama()
    ask(chat)
    expect(chat).to_contain_text("przeglądarka blokuje połączenie")
    expect(chat).to_contain_text(f"OLLAMA_ORIGINS={site.host.origin}")
    expect(chat).to_contain_text("o adres https://")
    expect(chat.get_by_placeholder("Napisz pytanie")).to_have_value(QUESTION)


@pytest.mark.parametrize(
    ("address", "typed", "expected"),
    [
        ("https://a.test/v1/", "", ("https://konto:haslo@a.test/v1", "stary")),
        ("https://a.test/v1", " nowy ", ("https://konto:haslo@a.test/v1", "nowy")),
        ("https://b.test/v1", "", ("https://b.test/v1", "")),
        ("https://b.test/v1", "nowy", ("https://b.test/v1", "nowy")),
        (" ", "nowy", ("https://konto:haslo@a.test/v1", "stary")),
    ],
)
def test_a_key_goes_only_to_the_address_that_stood_beside_it(monkeypatch, address, typed, expected):
    monkeypatch.setenv("OPENAI_BASE_URL", "https://konto:haslo@a.test/v1")
    monkeypatch.setenv("OPENAI_API_KEY", "stary")
    panel = Connection(load_reference())
    panel.receive({"id": 1, "service": {"address": address, "key": typed}})
    assert (service_url(), api_key()) == expected
    assert not re.search("haslo|stary|nowy", str([panel.content, panel.state]))
    assert ("Wpisz adres" in panel.state["said"]) == address.isspace()
