import json
import zipfile
from itertools import count

import pytest
from playwright.sync_api import expect

from browser import run_all
from helpers import STUDENT
from warsztat import formats
from warsztat.course.puzzles import GRADED, draw, read_bank
from warsztat.runs.people import PEOPLE, Name, People

MARKUP = "<img src=x onerror=\"document.title='wykonano'\">"


def deal_the_longest_puzzle_first(workbook):
    """Puzzles are drawn by the student's id, which would be random."""
    bank = read_bank(GRADED)
    longest = max(bank.puzzles, key=lambda puzzle: len(puzzle.message))
    ids = (f"osoba_{number}" for number in count())
    person = next(each for each in ids if bank.puzzles[draw(bank, each).numbers[0]] is longest)
    (runs := workbook.root / "wyniki").mkdir()
    formats.PEOPLE.write(runs / PEOPLE, People(names=[Name(name=STUDENT, person=person)]).model_dump())


def test_start_opens_the_first_notebook_in_polish(lab, page):
    page.goto(lab.format(""))
    run_all(page)
    expect(page.locator(".m5 tr", has_text="R6 Integracja")).to_contain_text("jeszcze nie napisano")
    page.locator(".m5").get_by_role("link", name="R6 Integracja").click()
    expect(page.get_by_role("heading", name="Scenariusze własnego modułu")).to_be_attached()


@pytest.mark.heavy
def test_chat_review_form_and_hand_in(workbook, lab, page):
    notebook = workbook.solve().root / "notebooks/R6_integracja.ipynb"
    text = notebook.read_text("utf-8").replace('STUDENT = \\"UZUPEŁNIJ', f'STUDENT = \\"{STUDENT}')
    notebook.write_text(text, "utf-8")
    deal_the_longest_puzzle_first(workbook)
    page.goto(lab.format("lab/tree/notebooks/R6_integracja.ipynb"))
    run_all(page)
    chat, form = page.locator(".m5-panel").first, page.locator(".desk", has_text="Przypadki")
    expect(form).to_be_attached()
    expect(page.locator(".jp-InputPrompt", has_text="*")).to_have_count(0)

    message = page.get_by_placeholder("Napisz pytanie")
    message.fill("Jak zatrzymać usługę?")
    message.press("Enter")
    expect(chat).to_contain_text("sudo systemctl stop bursztyn")
    page.get_by_role("button", name="Diagnostyka").click()
    expect(chat).to_contain_text("Diagnostyka włączona")
    message.fill(f"Zrestartuj ją {MARKUP}")
    page.get_by_role("button", name="Wyślij").click()
    expect(chat).to_contain_text("application_policy")
    expect(chat).to_contain_text(MARKUP)

    def field(prompt):
        return form.get_by_placeholder(prompt).filter(visible=True)

    def in_sight(*selectors):
        for selector in selectors:
            for each in form.locator(selector).filter(visible=True).all():
                expect(each).to_be_in_viewport(ratio=0.95)

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    field("Pole z wartością").fill("status=rejected")
    expect(form.get_by_text("Dowód sprzeczny z wynikiem")).to_be_visible()
    field("Pole z wartością").fill("")
    form.get_by_role("tab", name="tura_1").click()  # from here on, the keyboard alone
    [run] = workbook.runs
    for case_id in json.loads((run / "manifest.json").read_bytes())["cases"]:
        expect(form.get_by_role("tab", selected=True)).to_have_accessible_name(case_id)
        page.keyboard.insert_text(f"Obserwacja {case_id} {MARKUP}")
        press("Tab", "F2", "Home", "ArrowRight", "ArrowRight", "ArrowRight", "Enter", "F2")
        expect(form.locator(".verdict").filter(visible=True)).to_contain_text("✓ turn_number=")
        expect(field("Pole z wartością")).to_be_focused()
        press("Tab")
        page.keyboard.insert_text(f"Wniosek {case_id}")
        press("Tab", "ArrowDown")
        in_sight(".tabs, .asked, .answer, .sources summary, textarea, .verdict, .field select, .footer")
        press("Control+Enter")
    press("ArrowDown", "F2", "Enter")  # a long message is folded, and is the turn's first stop
    expect(form.locator(".asked details .text").filter(visible=True)).to_be_visible()
    press("Enter", "ArrowRight", "Enter")
    in_sight(".asked, .answer, .sources summary, .field select")
    press("Control+Enter")
    for _ in range(6):
        in_sight(".asked, .answer, .sources summary, .field select")
        press("ArrowDown", "F2", "ArrowRight", "Enter", "Control+Enter")
    press("Control+Enter", "Control+Enter", "Enter")
    expect(form).to_contain_text("Nie utworzono paczki")
    expect(form.locator(".left .card", has_text="który trafia w sedno")).to_contain_text("tura_2")
    expect(form.locator(".left .card", has_text="Do dokończenia").get_by_role("button")).to_have_text(
        ["Zagadka 8", "Raport"]
    )

    press("Control+Shift+Enter")
    for _ in range(5):
        page.keyboard.insert_text("Treść raportu.")
        press("Tab")
    expect(page.locator("details", has_text="Oceny i raport w tabeli")).to_contain_text("Błąd modelu")
    with page.expect_response(lambda response: response.request.method == "PUT" and ".ipynb" in response.url):
        press("Control+s")
    press("Enter", "Enter")
    expect(form).to_contain_text("Nierozwiązane zagadki: 1 z 8. Spakować mimo to?")
    assert not list(run.glob("*.zip"))
    press("Tab", "Tab", "Enter")
    expect(form).to_contain_text("jest aktualna")
    with page.expect_download() as download:
        press("Tab", "Enter")
    assert download.value.path().read_bytes() == (run / download.value.suggested_filename).read_bytes()

    assert page.locator(".m5 img").count() == 0
    assert len((run / "slady_tur.jsonl").read_bytes().splitlines()) == 11  # the chat wrote nothing here
    with zipfile.ZipFile(next(run.glob("*.zip"))) as archive:
        warnings = json.loads(archive.read("zgloszenie.json"))["warnings"]
        assert "który trafia w ich sedno: tura_1" in warnings[0]  # the number of a turn proves little
        for warning in warnings:
            expect(form).to_contain_text(warning)
        reviews = json.loads(archive.read("oceny.json"))["oceny"].values()
        assert all(review["wniosek"] == f"Wniosek {review['case_id']}" for review in reviews)
        saved_notebook = archive.read("R6_integracja.ipynb").decode("utf-8")
        assert all(text in saved_notebook for text in ("systemctl stop bursztyn", "Wniosek zrodla_po_clear"))
