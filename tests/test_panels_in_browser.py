"""The form, used as people use it: while the kernel is busy, restarted or gone."""

import json
import random
import zipfile

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

from browser import restart_kernel
from helpers import REPORT, STUDENT
from warsztat.course.description import REVIEW_FIELDS
from warsztat.course.puzzles import PRACTICE, read_bank
from warsztat.runs.drafts import keep, read_draft
from warsztat.runs.store import read_manifest

SET_UP = """import sys, time; from pathlib import Path
sys.path[:0] = ["../kod", "../sprawdz"]
from sprawdz_moj_m5 import scenariusz_warsztatu
from warsztat import notebook as nb
m = nb.start()
"""
FORM = f"""{SET_UP}
is_new = Path("nowa").exists()
Path("nowa").unlink(missing_ok=True)
OUT = nb.open_or_start(m, {STUDENT!r}, "6_ksiazka", new=is_new)
nb.saved_results(OUT) or scenariusz_warsztatu(m, 6, OUT)
nb.review_form(OUT)
"""
BUSY = 'Path("zajety").touch()\nwhile Path("zajety").exists(): time.sleep(0.05)'
ON_DISK, IN_BROWSER = "Szkic jest zapisany.", "tylko w przeglądarce"


class Student:
    def __init__(self, workbook, lab, page, *cells):
        """Without cells, it is another tab with the same notebook."""
        self.workbook, self.page, self.folder = workbook, page, workbook.root / "notebooks"
        if cells:
            workbook.solve()
            kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
            notebook = new_notebook(cells=[new_code_cell(each) for each in cells], metadata=kernel)
            nbformat.write(notebook, self.folder / "proba.ipynb")
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(lab.format(f"lab/{'' if cells else 'workspaces/druga/'}tree/notebooks/proba.ipynb"))
        self.form = page.locator(".m5-panel:not([data-old])").first

    def run_cell(self, number):
        self.page.get_by_text("| Bezczynny").or_(self.page.get_by_text("| Idle")).first.wait_for()
        self.page.locator(".jp-CodeCell .cm-content").nth(number).click()
        self.page.keyboard.press("Control+Enter")

    def open_form(self):
        self.page.evaluate(
            "document.querySelectorAll('.m5-panel').forEach((each) => (each.dataset.old = ''))"
        )
        self.run_cell(0)
        self.form = self.page.locator(".m5-panel:not([data-old])").first
        expect(self.form).to_contain_text(ON_DISK)

    def field(self, prompt="Co się stało?"):
        return self.form.get_by_placeholder(prompt).filter(visible=True)

    def write(self, case_id, text):
        self.form.get_by_role("tab", name=case_id, exact=True).click()
        self.page.keyboard.press("Control+End")
        self.page.keyboard.type(text)

    def on_disk(self):
        texts = read_draft(self.workbook.runs[-1]).texts
        return {case_id: fields["obserwacja"] for case_id, fields in texts.items() if "obserwacja" in fields}

    def rivals(self):
        return [text for _, _, text in read_draft(self.workbook.runs[-1]).rivals()]

    def click(self, name):
        self.form.get_by_role("button", name=name, exact=True).click()

    def occupy_kernel(self):
        self.run_cell(1)
        while not (self.folder / "zajety").exists():
            self.page.wait_for_timeout(50)


def test_form_as_people_use_it(workbook, lab, page):
    student = Student(workbook, lab, page, FORM, BUSY, "nb.review_form(OUT)")
    student.open_form()
    student.occupy_kernel()
    student.write("tura_1", "w czasie pracy")
    expect(student.form).to_contain_text(IN_BROWSER)
    assert student.on_disk() == {}
    (student.folder / "zajety").unlink()
    expect(student.form).to_contain_text(ON_DISK)
    assert student.on_disk() == {"tura_1": "w czasie pracy"}

    student.click("status")
    page.keyboard.type(" dd ab x")
    expect(student.field("Pole z wartością")).to_have_value(" dd ab x")
    expect(page.locator(".jp-CodeCell")).to_have_count(3)

    low = student.field("Co z tego").bounding_box()["height"]
    student.field("Co z tego").fill("wiersz\n" * 8)
    assert student.field("Co z tego").bounding_box()["height"] > 3 * low

    student.run_cell(2)
    expect(student.form.get_by_text("jest już nieaktualny")).to_be_visible()
    expect(page.get_by_placeholder("Co się stało?").filter(visible=True)).to_have_value("w czasie pracy")


@pytest.mark.heavy
def test_no_text_is_lost_whatever_happens_between_the_words(workbook, lab, page):
    student, chance, typed = Student(workbook, lab, page, FORM, BUSY), random.Random(12), {}
    student.open_form()

    def write():
        case_id, word = chance.choice(["tura_1", "tura_3", "tls_prog"]), f"słowo{chance.randrange(1000)} "
        student.write(case_id, word)
        typed[case_id] = typed.get(case_id, "") + word

    def restart():
        restart_kernel(page)
        write()

    def new_run():
        (student.folder / "nowa").touch()

    def reload_while_busy():
        student.occupy_kernel()
        write()
        page.reload()
        (student.folder / "zajety").unlink()

    def new_run_after_restart():
        restart()
        new_run()

    events = [restart, new_run, page.reload, reload_while_busy, new_run_after_restart]
    for event in chance.sample(events, len(events)):
        write()
        event()
        student.open_form()
        assert student.on_disk() == typed, event.__name__
        assert not student.rivals(), event.__name__
    assert len(workbook.runs) == 3


@pytest.mark.heavy
def test_texts_that_collide_are_both_kept_until_the_student_settles_it(workbook, lab, page):
    # Or JupyterLab would ask, at any moment, which tab's notebook to keep.
    settings = lab.format("lab/api/settings/@jupyterlab/docmanager-extension:plugin")
    assert page.request.put(settings, data={"raw": '{"autosave": false}'}).ok
    one = Student(workbook, lab, page, FORM, BUSY)
    one.open_form()
    one.write("tura_1", "Początek.")
    expect(one.form).to_contain_text(ON_DISK)
    other = Student(workbook, lab, page.context.new_page())
    other.open_form()

    restart_kernel(page)
    one.open_form()
    one.write("tura_1", " Zdanie z żółtej karty.")
    expect(one.form).to_contain_text(ON_DISK)
    other.write("tura_1", " Słowo.")
    other.open_form()
    expect(other.field()).to_have_value("Początek. Słowo.")
    expect(other.form.locator(".rival")).to_contain_text("Początek. Zdanie z żółtej karty.")
    other.click("Weź drugą")
    expect(other.form).to_contain_text(ON_DISK)
    assert (one.on_disk(), one.rivals()) == ({"tura_1": "Początek. Zdanie z żółtej karty."}, [])

    one.write("tura_2", "Wspólne.")
    expect(one.form).to_contain_text(ON_DISK)
    other.write("tura_2", "")
    expect(other.field()).to_have_value("Wspólne.")
    one.occupy_kernel()
    one.write("tura_2", " Pierwsza.")
    other.write("tura_2", " Druga.")
    (one.folder / "zajety").unlink()
    expect(one.form).to_contain_text(ON_DISK)
    expect(other.form).to_contain_text(ON_DISK)
    other.click("Połącz obie")
    expect(other.form).to_contain_text(ON_DISK)
    assert sorted(one.on_disk()["tura_2"].split()) == ["Druga.", "Pierwsza.", "Wspólne."]
    assert not one.rivals()

    # What the first release left in a browser. Its time is ancient, and decides nothing.
    left = {"key": "tura_1", "name": "obserwacja", "text": "Z przeglądarki.", "at": 1}
    place = f"m5-szkic/{read_manifest(workbook.runs[-1]).workbook_id}/6_ksiazka/tura_1/obserwacja"
    page.evaluate("([place, edit]) => localStorage.setItem(place, edit)", [place, json.dumps(left)])
    one.open_form()
    expect(one.field()).to_have_value("Z przeglądarki.")
    expect(one.form.locator(".rival")).to_contain_text("Zdanie z żółtej karty.")
    assert not page.evaluate("Object.keys(localStorage).filter((each) => each.startsWith('m5-'))")


def test_last_cell_packs_the_newest_text_and_downloads_it(workbook, lab, page):
    student = Student(workbook, lab, page, FORM, f"nb.hand_in(OUT, {STUDENT!r})")
    student.open_form()
    written = dict.fromkeys(REVIEW_FIELDS, "Tekst.")
    keep(
        workbook.runs[-1], dict.fromkeys(read_manifest(workbook.runs[-1]).cases, written) | {"raport": REPORT}
    )
    student.run_cell(1)
    expect(student.field()).to_have_value("Tekst.")
    last = page.locator(".m5-panel").nth(1)

    def packed():
        last.get_by_role("button", name="Spakuj do oddania").click()
        last.get_by_role("button", name="Spakuj mimo to").click()
        expect(last.locator(".zip.ok")).to_be_visible()
        with page.expect_download() as download:
            last.get_by_role("button", name="Pobierz ZIP").click()
        with zipfile.ZipFile(download.value.path()) as archive:
            return archive.read("oceny.json").decode()

    assert "Dopisek." not in packed()
    student.write("tura_1", " Dopisek.")
    expect(last).to_contain_text("jest nieaktualna")
    assert "Tekst. Dopisek." in packed()
    expect(student.form).to_contain_text("jest aktualna")


def test_editor_shows_line_numbers(workbook, lab, page):
    page.goto(lab.format("lab/tree/kod/moj_m5.py"))
    expect(page.locator(".jp-FileEditor .cm-lineNumbers")).to_be_visible()


def test_evidence_diagnosis_and_puzzles_by_clicking(workbook, lab, page):
    student = Student(workbook, lab, page, FORM, "nb.practice()")
    student.open_form()
    form = student.form
    student.write("tura_3", "Asystent nie pomógł przy stanie failed.")
    student.field("Co z tego").fill("Zabrakło właściwego fragmentu.")
    student.click("rag.refused")
    form.get_by_label("Brak w źródłach").filter(visible=True).select_option("DOC-AWARIE-001")
    student.click("Cytuj brak")
    answer = form.locator(".answer .md p").filter(visible=True).bounding_box()
    page.mouse.move(answer["x"] + 12, answer["y"] + 8)
    page.mouse.down()
    page.mouse.move(answer["x"] + 75, answer["y"] + 8)
    page.mouse.up()
    student.click("Cytuj zaznaczenie")
    expect(form.get_by_text("Dowód potwierdzony").filter(visible=True)).to_contain_text(
        "Te słowa są w wyniku"
    )
    pieces = json.loads(read_draft(workbook.runs[-1]).texts["tura_3"]["wskazane"])
    assert [piece["kind"] for piece in pieces] == ["field", "absence", "quote"]
    assert pieces[2]["name"] == "Podane fragmenty"
    student.field("Pole z wartością").fill("top_k=3; generator nie dostał fragmentu o awariach")
    expect(
        form.locator("li", has_text="Tych słów formularz nie czytał: generator nie dostał")
    ).to_be_visible()

    reveal = form.get_by_role("button", name="Porównaj z oceną wzorcową").filter(visible=True)
    expect(reveal).to_be_disabled()
    assert "zagłuszył" not in page.content()
    own = form.get_by_label("Diagnoza").filter(visible=True)
    own.select_option("generator")
    reveal.click()
    expect(form).to_contain_text("zagłuszył")
    expect(own).to_be_disabled()
    form.get_by_role("tab", name="Zagadka 1").click()
    own.select_option("resolver")
    student.click("answer")
    expect(form.get_by_label("Co tego dowodzi?").filter(visible=True)).to_have_value("answer")
    expect(form.get_by_role("tab", name="Zagadka 1")).to_have_attribute("data-tone", "info")

    student.run_cell(1)
    practice, solution = page.locator(".m5-panel").nth(1), read_bank(PRACTICE).puzzles[0].solution
    practice.get_by_label("Diagnoza").first.select_option(solution.diagnosis)
    practice.get_by_role("button", name="turn_number").click()
    practice.get_by_role("button", name="Sprawdź", exact=True).click()
    expect(practice.locator(".feedback")).to_contain_text(f"to wskazanie jej nie dowodzi. {solution.why}")
    page.keyboard.press("Control+Enter")
    expect(practice.get_by_text("Ćwiczenie 2 z")).to_be_in_viewport()

    solutions = [each.solution for each in read_bank(PRACTICE).puzzles]
    place, model = next((n, each.recorded_from) for n, each in enumerate(solutions, 1) if each.recorded_from)
    practice.get_by_role("tab", name=f"Ćwiczenie {place}", exact=True).click()
    page.keyboard.press("ArrowDown")
    practice.get_by_role("button", name="turn_number").click()
    expect(practice).not_to_contain_text(model)
    practice.get_by_role("button", name="Sprawdź", exact=True).click()
    expect(practice).to_contain_text(f"prawdziwy model ({model})")
