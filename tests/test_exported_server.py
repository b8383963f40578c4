"""An exported project's server, through the real `openai` and MCP clients and in Chromium."""

import asyncio
import json
import re
import shutil
import subprocess
import venv
import zipfile
from concurrent.futures import ThreadPoolExecutor

import mcp
import nbformat
import openai
import psutil
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

from browser import run_all
from exported import command, environment, serving
from helpers import EXTRAS_SOLUTION, STUDENT, TEMPLATE, Workbook, solution_of
from model_server import MODEL, asked_fields, sensible
from test_export import KEY, REWRITER, student
from test_install import package_downloads, run, scripts  # noqa: F401
from test_release import RELEASES, upgraded
from warsztat import paths
from warsztat.exporting.contents import gather
from warsztat.exporting.writing import write_folder
from warsztat.measuring.defaults import PROJECT_DOCUMENTS, PROJECT_QUESTIONS
from warsztat.measuring.facts import holds, plain
from warsztat.measuring.questions import read_questions
from warsztat.workbook.copies import write_workbook
from website import errors_of

pytestmark = pytest.mark.heavy

MARKUP = "<img src=x onerror=document.title='XSS'>"
DOCUMENTS = {
    "rower.md": "# Rower\n\n## Miejsce\n\nRower stoi w piwnicy.\n\n## Cena\n\nRower kosztuje 900 zł.",
    "łódź/kajak.md": "# Kajak\n\n## Miejsce\n\nKajak stoi w hangarze.\n\n## Cena\n\nKajak kosztuje 2500 zł.",
    "baner.md": f"# Baner `{MARKUP}`\n\n## Kod `<b>`\n\nBaner reklamowy wstawia kod `{MARKUP}` na stronę.",
    "serwis.md": "# Serwis\n\nUsterkę zgłasza się przez [formularz](https://example.com/usterki?a=1&b=2) serwisu.",
    "logo.txt": f"Logo firmy wstawia kod {MARKUP} albo ![logo](logo.png) w stopce.",
}
BIKE, CANOE, PRICE = "Gdzie stoi rower?", "Gdzie stoi kajak?", "A ile to kosztuje?"
FAULTY = """
import sys
sound_step = assistant_step

def assistant_step(message, state, **options):
    print("Wydruk studenta")
    if message == "awaria":
        return 1 / 0
    if message == "wyjście":
        sys.exit()
    if message == "nic":
        return None
    if message == "pętla":
        try:
            while True:
                pass
        finally:
            print("Pętla przerwana")
    return sound_step(message, state, **options)
"""


def exported(folder, module):
    for name, text in DOCUMENTS.items():
        (path := folder / "teksty" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("M5_CACHE_DIR", str(folder / "cache"))
        return write_folder(gather(module, folder / "teksty"), folder / "mój asystent", folder / "teksty")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return exported(tmp_path_factory.mktemp("eksport"), student(FAULTY))


@pytest.fixture(scope="module")
def offline(project):
    with serving(project, "--mcp") as served:
        yield served


def quoting(body):
    """It adds what no document says, so the assistant discards its draft."""
    if "found" not in asked_fields(body):
        return sensible(body)
    return json.dumps(
        {"quote": "Rower stoi w piwnicy.", "found": True, "answer": "Rower stoi w piwnicy, na dole."}
    )


@pytest.fixture
def live(project, server):
    server.answer = quoting
    with serving(project, "--tryb", "ollama", "--model", MODEL, OLLAMA_HOST=server.url) as served:
        yield served


def test_openai_client_gets_the_answer_with_its_place(offline):
    assert [model.id for model in offline.client.models.list()] == ["docassist"]
    assert offline.client.models.retrieve("docassist").id == "docassist"
    reply = offline.complete(CANOE)
    text = reply.choices[0].message.content
    assert text.startswith("Kajak stoi w hangarze.")
    assert re.search(r"Źródła:\n- łódź/kajak\.md › .*Miejsce", text)
    assert reply.docassist["sources"][0]["text"].strip() == "Kajak stoi w hangarze."

    *chunks, last = offline.complete(CANOE, stream=True, stream_options={"include_usage": True})
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == text
    assert (chunks[-1].choices[0].finish_reason, last.usage.total_tokens) == ("stop", 0)
    with offline.client.chat.completions.stream(
        model="inny", messages=[{"role": "user", "content": CANOE}]
    ) as stream:
        assert stream.get_final_completion().choices[0].message.content == text


def test_the_conversation_comes_from_the_request(offline):
    assert offline.talk(BIKE, PRICE).startswith("Rower kosztuje 900 zł.")
    assert offline.ask(CANOE, "Tej odpowiedzi serwer nie dał.", PRICE).startswith("Kajak kosztuje 2500 zł.")
    assert offline.complete(PRICE).docassist["status"] == "clarification_needed"
    assert "kajak.md" in offline.ask(CANOE, "W hangarze.", "Pokaż źródła")
    messages = [
        {"role": "system", "content": "Mów tylko o rowerach."},
        {"role": "assistant", "content": "Dzień dobry!"},
        {
            "role": "user",
            "content": [{"type": "text", "text": "Gdzie stoi"}, {"type": "text", "text": "kajak?"}],
        },
        {"role": "assistant", "content": [{"type": "text", "text": "W hangarze."}]},
        {"role": "user", "content": [{"type": "text", "text": PRICE}]},
        {"role": "developer", "content": "Krótko."},
    ]
    reply = offline.client.chat.completions.create(model="docassist", messages=messages, temperature=1)
    assert reply.choices[0].message.content.startswith("Kajak kosztuje 2500 zł.")


def test_conversations_at_once_stay_apart(offline):
    with ThreadPoolExecutor(40) as pool:
        answers = list(pool.map(lambda first: offline.talk(first, PRICE)[:5], [BIKE, CANOE] * 40))
    assert answers == ["Rower", "Kajak"] * 40


def body_of(content, role="user"):
    return json.dumps({"messages": [{"role": role, "content": content}]}).encode()


@pytest.mark.parametrize("path", ["/v1/chat/completions", "/chat/turn"])
def test_bad_requests_are_explained(offline, path):
    for body, cause in [
        (b"{nie json", "nie jest obiektem JSON"),
        (b"\xff\xfe", "nie jest obiektem JSON"),
        (b"[" * 100_000, "nie jest obiektem JSON"),
        (b"{}", "messages"),
        (b'{"messages": []}', "roli user"),
        (body_of(5), "messages.0.content"),
        (body_of(BIKE, "assistant"), "roli user"),
        (body_of([{"type": "image_url", "image_url": {"url": "data:,"}}]), "tylko tekst"),
    ]:
        response = offline.http.post(path, content=body)
        assert (response.status_code, cause in response.json()["error"]["message"]) == (400, True), body[:50]


def test_wrong_address_and_wrong_message_are_explained(offline):
    assert "kończy się na /v1" in offline.http.post("/chat/completions", content=body_of(BIKE)).text
    assert "za długa" in offline.ask("rower " * 1000)
    assert "pusta" in offline.ask("")


@pytest.mark.parametrize("path", ["/v1/chat/completions", "/chat/turn", "/mcp"])
def test_oversized_and_foreign_requests_are_refused(offline, path):
    accepted = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    for content in (body_of("a" * 5_000_000), iter([b" " * 100_000] * 11)):  # the second tells no length
        assert offline.http.post(path, content=content, headers=accepted).status_code == 413
    for header in ({"Origin": "https://example.com"}, {"Origin": "null"}, {"Host": "example.com"}):
        assert offline.http.post(path, content=body_of(BIKE), headers=accepted | header).status_code == 403


def test_it_listens_on_loopback_and_says_when_its_port_is_taken(project, offline):
    listening = [
        each.laddr for each in psutil.Process(offline.pid).net_connections() if each.status == "LISTEN"
    ]
    assert [address.ip for address in listening] == ["127.0.0.1"]
    second = subprocess.run(
        command(project, "--port", listening[0].port),
        env=environment(project),
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert (second.returncode, second.stdout) == (2, "")
    assert f"Port {listening[0].port} jest zajęty" in second.stderr


@pytest.mark.parametrize("stream", [False, True])
def test_a_crash_costs_one_request(offline, stream):
    for message, cause in {
        "awaria": "ZeroDivisionError",
        "wyjście": "SystemExit",
        "nic": "brakuje return",
    }.items():
        with pytest.raises(openai.APIError, match=cause):
            offline.ask(message, stream=stream)
    assert offline.ask(BIKE, "W piwnicy.", "awaria", "", PRICE).startswith("Rower kosztuje")
    assert "return 1 / 0" in offline.log.read_text("utf-8")


def test_an_endless_loop_is_stopped(project):
    with serving(project, "--limit-tury", "6") as served, ThreadPoolExecutor() as pool:
        endless = pool.submit(served.ask, "pętla", stream=True)  # its stream has opened by then
        with pytest.raises(openai.APIError, match="pętli bez końca"):
            endless.result()
        while "Pętla przerwana" not in served.log.read_text("utf-8"):
            assert served.ask(BIKE).startswith("Rower stoi")
        assert served.ask(BIKE).startswith("Rower stoi")


async def use_tools(target):
    async with mcp.Client(target) as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == [
            "search_documents",
            "answer_question",
        ]
        found = await client.call_tool("search_documents", {"question": CANOE})
        assert found.structured_content["sources"][0]["place"].startswith("łódź/kajak.md")
        failed = await client.call_tool("answer_question", {"question": "awaria"})
        assert failed.is_error
        assert "ZeroDivisionError" in failed.content[0].text
        assert (await client.call_tool("search_documents", {"question": "a" * 5000})).is_error
        answered = await client.call_tool("answer_question", {"question": PRICE, "earlier_questions": [BIKE]})
        assert answered.structured_content["answer"].startswith("Rower kosztuje 900 zł.")


def over_stdio(root, **how):
    program, *arguments = command(root, "--mcp", **how)
    return mcp.StdioServerParameters(command=program, args=arguments, env=environment(root))


def test_mcp_over_http(offline, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    asyncio.run(use_tools(f"{offline.url}/mcp"))


def test_mcp_over_stdio_whatever_the_student_prints(project):
    asyncio.run(use_tools(over_stdio(project)))


def test_a_model_is_asked_for_the_last_turn_only_and_its_outage_is_no_answer(live, server):
    reply = live.complete(CANOE, "W hangarze.", BIKE)
    assert reply.choices[0].message.content.startswith("Rower stoi w piwnicy. [")
    assert (len(server.requests), reply.usage.total_tokens) == (2, 20)

    server.fault = {"status": 500}
    for good in (0, 1):  # the selector's call fails, then the generator's
        server.requests.clear()
        server.good_replies = good
        with pytest.raises(openai.InternalServerError, match="zgłosił awarię") as failed:
            live.ask(BIKE)
        assert (failed.value.status_code, len(server.requests)) == (502, good + 1)
    server.fault = {}
    assert live.ask(BIKE, stream=True).startswith("Rower stoi w piwnicy. [")

    server.fault, server.good_replies = {"hold": False}, 0
    with live.complete(BIKE, stream=True):
        assert server.holding.wait(120)
    assert server.hung_up.wait(120)


def test_the_students_prompt_and_rewriter_reach_the_model_and_the_key_goes_nowhere_else(tmp_path, server):
    parts = "{'rewriter': rewrite_followup, 'prompt': 'Mów jak pirat.'}"
    root = exported(tmp_path, student(extras=f"{EXTRAS_SOLUTION}\ndef my_project(): return {parts}"))
    server.answer = lambda body: (
        json.dumps({"question": BIKE}) if list(asked_fields(body)) == ["question"] else quoting(body)
    )
    variables = {"OPENAI_BASE_URL": f"{server.url}/v1", "OPENAI_API_KEY": KEY}
    with serving(root, "--tryb", "openai", "--model", MODEL, **variables) as served:
        assert served.ask(CANOE, "W hangarze.", "A ten drugi?").startswith("Rower stoi w piwnicy. [")
        assert "Mów jak pirat." in server.requests[-1]["messages"][-1]["content"]
        server.fault = {"status": 500}  # its text repeats the key
        with pytest.raises(openai.InternalServerError, match="ukryty klucz"):
            served.ask(CANOE, "W hangarze.", "A ten drugi?")
    assert KEY not in served.log.read_text("utf-8")
    with serving(root) as served:
        assert served.talk(CANOE, PRICE).startswith("Kajak kosztuje")
    assert "rewriter nie ma modelu" in served.log.read_text("utf-8")


def test_real_ollama(tmp_path, live_ollama):
    """Its small model may well fail a turn; then the turn says how, and is no outage."""
    root = exported(
        tmp_path, student(extras=REWRITER.replace("{'rewriter'", "{'use_selector': False, 'rewriter'"))
    )
    flags = "--tryb", "ollama", "--model", live_ollama.model, "--limit-tokenow", 120, "--limit-czasu", 280
    with serving(root, *flags, OLLAMA_HOST=live_ollama.host) as served:
        *progress, last = map(json.loads, served.http.post("/chat/turn", content=body_of(BIKE)).iter_lines())
    assert "Model pisze odpowiedź" in [each["step"] for each in progress]
    if "answer" in last:
        assert last["answer"]["completion_tokens"] > 0
        assert last["answer"]["sources"][0]["place"].startswith("rower.md")
    else:
        assert re.search("ucięta|zapętlił", last["error"]["message"])


@pytest.mark.usefixtures("package_downloads")
def test_installed_alone_it_is_the_assistant_that_was_measured(tmp_path):
    workbook = Workbook(write_workbook(tmp_path / "warsztat")).solve()
    (workbook.root / "kod/ciecie.py").write_text("SIZE = 40", "utf-8")
    parts = "{'top_k': 1, 'search': 'bm25', 'chunking': lambda text: split_into_chunks(text, SIZE, 5)}"
    workbook.solve_extras(f"from ciecie import SIZE\n{EXTRAS_SOLUTION}\ndef my_project(): return {parts}")
    documents = shutil.copytree(PROJECT_DOCUMENTS, tmp_path / "teksty")
    shutil.copytree(paths.WORKBOOK / "tests/samples/documents", documents / "formaty")
    assert workbook.m5("scenariusze", "--student", STUDENT).returncode == 0
    measured = json.loads(workbook.m5("zmierz", PROJECT_QUESTIONS, "--dokumenty", documents, "--json").stdout)
    cases = json.loads((workbook.root / "wyniki/pomiary/001.json").read_bytes())["cases"]
    done = workbook.m5("eksport", root := tmp_path / "projekt", "--dokumenty", documents)
    assert "wyniki pomiaru nr 1" in done.stdout, done.stderr
    for gone in (workbook.root, documents):
        shutil.rmtree(gone)

    assert f"| wszystkie | {measured['right']} z {measured['cases']} " in (root / "README.md").read_text(
        "utf-8"
    )
    assert not [
        path for path in root.rglob("*.*") if path.is_file() and STUDENT.encode() in path.read_bytes()
    ]
    venv.create(root / ".venv", with_pip=True)
    python = scripts(root / ".venv") / "python"
    bare = subprocess.run(command(root, python=python), capture_output=True, encoding="utf-8", check=False)
    assert bare.stderr.startswith("Brakuje pakietu")
    run(python, "-m", "pip", "install", "--prefer-binary", "--no-compile", "-r", "requirements.txt", cwd=root)

    async def search():
        async with mcp.Client(over_stdio(root, python=python)) as client:
            return await client.call_tool("search_documents", {"question": "Ile kosztuje duplikat dyplomu?"})

    assert len(asyncio.run(search()).structured_content["sources"]) == 1
    with serving(root, python=python) as served:
        assert "Pominięto" not in served.log.read_text("utf-8")
        for question, case in zip(read_questions(PROJECT_QUESTIONS), cases, strict=True):
            text = served.talk(*question.messages).partition("\n\nŹródła:")[0]
            if case["cause"]:
                assert text == case["turn"]["answer"]
            elif question.facts:
                assert holds(plain(text), question.facts)
    assert 0 < measured["right"] < measured["cases"]


@pytest.mark.parametrize("release", RELEASES)
def test_released_files_with_only_r6_are_exported(workbook, tmp_path, release):
    workbook.extras_file.unlink()  # the first release had none
    upgraded(workbook, release)
    done = workbook.m5("eksport", tmp_path / "projekt")
    assert done.returncode == 0, done.stdout + done.stderr
    with serving(tmp_path / "projekt") as served:
        assert "15 listopada" in served.ask("Do kiedy trzeba wybrać promotora?")


def send(page, text):
    page.get_by_label("Pytanie").fill(text)
    page.keyboard.press("Enter")


def last_reply(page):
    return page.locator(".reply").last


def test_page_keeps_a_conversation_for_each_tab_and_shows_markup_as_text(offline, page):
    other, requested = page.context.new_page(), []
    page.on("request", lambda request: requested.append(request.url.removeprefix(offline.url)))
    for tab, question in ((page, BIKE), (other, CANOE)):
        tab.goto(offline.url)
        expect(tab.locator("#titles")).to_contain_text(MARKUP)
        send(tab, question)
        expect(last_reply(tab)).to_contain_text("Źródła")
    page.reload()
    for tab, answer in ((page, "Rower kosztuje 900 zł."), (other, "Kajak kosztuje 2500 zł. [1]")):
        send(tab, PRICE)
        expect(last_reply(tab)).to_contain_text(answer)
    source = last_reply(other).locator("details").first
    expect(source.locator("summary")).to_contain_text(re.compile(r"łódź/kajak\.md › .*Cena"))
    source.click()
    expect(source.locator("blockquote")).to_be_visible()

    for question, heading in (("Co wstawia baner reklamowy?", "<b>"), (f"Logo firmy {MARKUP}", "logo.txt")):
        send(page, question)
        expect(last_reply(page).locator("summary").first).to_contain_text(heading)
        expect(last_reply(page).locator("div").first).to_contain_text("<img src=x")
    expect(page.locator(".question").last).to_contain_text(MARKUP)
    send(page, "Jak zgłosić usterkę?")
    expect(last_reply(page).locator("div").first).to_contain_text("przez formularz serwisu")
    expect(last_reply(page).get_by_title("https://example.com/usterki?a=1&b=2")).to_have_text("formularz")
    assert (page.title(), page.locator("main img, main b, main a").count()) == ("DocAssist", 0)
    assert set(requested) == {"/", "/chat.css", "/chat.js", "/chat/about", "/chat/turn"}

    for message, cause in (("awaria", "ZeroDivisionError"), ("a" * 1_100_000, "ponad 1 MB")):
        send(page, message)
        expect(last_reply(page)).to_contain_text(cause)
        assert page.get_by_label("Pytanie").input_value() == message
    page.get_by_role("button", name="Nowa rozmowa").click()
    send(page, PRICE)
    expect(page.locator(".reply > div")).to_have_count(1)
    expect(last_reply(page)).not_to_contain_text("900")


def test_page_streams_keeps_what_is_typed_meanwhile_and_stops(live, server, page):
    page.goto(live.url)
    server.gate.clear()
    send(page, BIKE)
    expect(page.locator(".draft")).to_contain_text("Rower stoi w")
    page.keyboard.type(PRICE)
    page.keyboard.press("Enter")
    server.gate.set()
    expect(last_reply(page)).to_contain_text("Źródła")
    expect(last_reply(page)).not_to_contain_text("na dole")
    expect(last_reply(page)).to_contain_text(
        re.compile(r"Źródła\[1\] rower\.md.*Inne znalezione fragmenty\[2\]", re.DOTALL)
    )
    expect(page.locator(".question")).to_have_count(1)
    expect(page.get_by_label("Pytanie")).to_have_value(PRICE)

    server.fault = {"hold": True}
    page.get_by_role("button", name="Wyślij").dblclick()
    assert server.holding.wait(120)
    page.get_by_role("button", name="Zatrzymaj").click()
    expect(last_reply(page)).to_have_text("Zatrzymano.")
    assert server.hung_up.wait(120)
    expect(page.get_by_label("Pytanie")).to_have_value(PRICE)


START = """import sys; sys.path[:0] = ["../kod", "../sprawdz"]
from warsztat import notebook as nb
m = nb.start()"""
MEASURE = """from pathlib import Path
from warsztat.measuring.measure import measure
from warsztat.student.loader import own_copy
measure(own_copy(m), Path("pytania.csv"));"""
EXPORT = "nb.export_project(m)"


def notebook_of(kernel, *cells):
    about = {"kernelspec": {"name": kernel, "display_name": "Python"}}
    return nbformat.writes(new_notebook(cells=[*map(new_code_cell, (START, *cells))], metadata=about))


def test_notebook_offers_the_code_as_it_is_at_the_click(workbook, lab, page):
    workbook.solve()
    (workbook.root / "notebooks/proba.ipynb").write_text(notebook_of("python3", EXPORT), "utf-8")
    page.goto(lab.format("lab/tree/notebooks/proba.ipynb"))
    run_all(page)
    panel = page.locator(".m5-panel")
    expect(panel).to_contain_text("nie ma jeszcze żadnego pomiaru")

    workbook.solve_extras("def (")
    panel.get_by_role("button").click()
    expect(panel).to_contain_text("Nie wyeksportowano projektu.")
    workbook.solve_extras("NOWE = 1")
    with page.expect_download() as download:
        panel.get_by_role("button", name="Pobierz moj-asystent.zip").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        assert archive.read("moj-asystent/moje_dodatki.py") == workbook.extras_file.read_bytes()
    expect(panel).not_to_contain_text("Nie wyeksportowano")


def test_the_site_offers_a_project_that_runs(site, tmp_path):
    tab = site.open()
    tab.write("kod/moj_m5.py", f"{TEMPLATE}\n\n{solution_of(6)}")
    tab.write("notebooks/pytania.csv", "pytanie;fakty\nDo kiedy trzeba wybrać promotora?;15 listopada")
    tab.write("notebooks/proba.ipynb", notebook_of("python", MEASURE, EXPORT))
    assert errors_of(*tab.run("proba.ipynb")) == []
    with tab.page.expect_download() as download:
        tab.page.get_by_role("button", name="Pobierz moj-asystent.zip").click()
    shutil.unpack_archive(download.value.path(), tmp_path, "zip")
    assert "| wszystkie | 1 z 1 " in (tmp_path / "moj-asystent/README.md").read_text("utf-8")
    with serving(tmp_path / "moj-asystent") as served:
        assert "15 listopada" in served.ask("Do kiedy trzeba wybrać promotora?")
