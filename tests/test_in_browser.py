import json
import zipfile

from playwright.sync_api import expect

from browser import run_all
from helpers import STUDENT

MARKUP = "<img src=x onerror=\"document.title='wykonano'\">"


def test_start_opens_the_first_notebook_in_polish(lab, page):
    page.goto(lab.format(""))
    run_all(page)
    expect(page.locator(".m5 tr", has_text="R6 Integracja")).to_contain_text("jeszcze nie napisano")
    page.locator(".m5").get_by_role("link", name="R6 Integracja").click()
    expect(page.get_by_role("heading", name="Scenariusze własnego modułu")).to_be_attached()


def test_chat_review_form_and_hand_in(workbook, lab, page):
    notebook = workbook.solve().root / "notebooks/R6_integracja.ipynb"
    text = notebook.read_text("utf-8").replace('STUDENT = \\"UZUPEŁNIJ', f'STUDENT = \\"{STUDENT}')
    notebook.write_text(text, "utf-8")
    page.goto(lab.format("lab/tree/notebooks/R6_integracja.ipynb"))
    run_all(page)
    expect(page.locator(".jp-OutputArea-output", has_text="Co dalej: dokończ oceny")).to_be_attached()
    chat, form = page.locator(".m5-panel").first, page.locator(".m5-panel").last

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

    field("Pole z wartością").fill("status=rejected")
    expect(form.get_by_text("Dowód sprzeczny z wynikiem")).to_be_visible()
    field("Pole z wartością").fill("")
    [run] = workbook.runs
    for case_id in json.loads((run / "manifest.json").read_bytes())["cases"]:
        expect(form.locator("button.main", has_text=case_id)).to_be_visible()
        expect(field("Co się stało?")).to_have_value("")
        field("Co się stało?").fill(f"Obserwacja {case_id} {MARKUP}")
        form.get_by_role("button", name="turn_number=").click()
        expect(form.get_by_text("Dowód potwierdzony").filter(visible=True)).to_be_visible()
        field("Co z tego wynika?").fill(f"Wniosek {case_id}")
        form.locator("select[data-name=diagnoza]").filter(visible=True).first.select_option("poprawnie")
        form.get_by_role("button", name="Następny przypadek").click()
    expect(form).to_contain_text("Zostało do zrobienia: zagadki, raport.")
    page.get_by_role("button", name="Spakuj do oddania").click()
    expect(form).to_contain_text("Nie zapisano raportu")

    for prompt in (
        "Czego prototyp",
        "Które wyniki",
        "Co trzeba zmierzyć",
        "Który przypadek",
        "Gdzie pomylił",
    ):
        field(prompt).fill("Treść raportu.")
    expect(form).to_contain_text("Zostało do zrobienia: zagadki.")
    expect(page.locator("details", has_text="Oceny i raport w tabeli")).to_contain_text("Błąd modelu")
    expect(field("Gdzie pomylił")).to_be_focused()
    with page.expect_response(lambda response: response.request.method == "PUT" and ".ipynb" in response.url):
        page.keyboard.press("Control+s")
    page.get_by_role("button", name="Spakuj do oddania").click()
    expect(form).to_contain_text("Plik do oddania")

    assert page.locator(".m5 img").count() == 0
    assert len((run / "slady_tur.jsonl").read_bytes().splitlines()) == 11  # the chat wrote nothing here
    with zipfile.ZipFile(next(run.glob("*.zip"))) as archive:
        warnings = json.loads(archive.read("zgloszenie.json"))["warnings"]
        assert "powtórzone: tura_1.obserwacja" in warnings[0]  # these texts differ by the case's id alone
        for warning in warnings:
            expect(form).to_contain_text(warning)
        reviews = json.loads(archive.read("oceny.json"))["oceny"].values()
        assert all(review["wniosek"] == f"Wniosek {review['case_id']}" for review in reviews)
        saved_notebook = archive.read("R6_integracja.ipynb").decode("utf-8")
        assert all(text in saved_notebook for text in ("systemctl stop bursztyn", "Wniosek zrodla_po_clear"))
