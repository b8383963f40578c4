"""The form, used as people use it: while the kernel is busy, restarted or gone."""

import json
import random

import nbformat
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

from browser import restart_kernel
from helpers import STUDENT
from warsztat.course.puzzles import PRACTICE, read_bank
from warsztat.runs.drafts import read_draft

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
ON_DISK, IN_BROWSER = "Szkic jest zapisany na dysku", "tylko w przeglądarce"


class Student:
    def __init__(self, workbook, lab, page, *cells):
        self.workbook, self.page, self.folder = workbook.solve(), page, workbook.root / "notebooks"
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        notebook = new_notebook(cells=[new_code_cell(each) for each in cells], metadata=kernel)
        nbformat.write(notebook, self.folder / "proba.ipynb")
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(lab.format("lab/tree/notebooks/proba.ipynb"))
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
        self.form.get_by_role("button", name=case_id).first.click()
        self.page.keyboard.press("Control+End")
        self.page.keyboard.type(text)

    def on_disk(self):
        texts = read_draft(self.workbook.runs[-1]).texts
        return {case_id: fields.get("obserwacja") for case_id, fields in texts.items()}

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

    student.form.get_by_role("button", name="status=answered").first.click()
    page.keyboard.type(" dd ab x")
    expect(student.field("Pole z wartością")).to_have_value(" dd ab x")
    expect(page.locator(".jp-CodeCell")).to_have_count(3)

    low = student.field("Co z tego").bounding_box()["height"]
    student.field("Co z tego").fill("wiersz\n" * 8)
    assert student.field("Co z tego").bounding_box()["height"] > 3 * low

    student.run_cell(2)
    expect(student.form.get_by_text("zastąpiono nowszym")).to_be_visible()
    expect(page.get_by_placeholder("Co się stało?").filter(visible=True)).to_have_value("w czasie pracy")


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
    assert len(workbook.runs) == 3


def test_editor_shows_line_numbers(workbook, lab, page):
    page.goto(lab.format("lab/tree/kod/moj_m5.py"))
    expect(page.locator(".jp-FileEditor .cm-lineNumbers")).to_be_visible()


def test_evidence_diagnosis_and_puzzles_by_clicking(workbook, lab, page):
    student = Student(workbook, lab, page, FORM, "nb.practice()")
    student.open_form()
    form = student.form
    student.write("tura_3", "Asystent nie pomógł przy stanie failed.")
    student.field("Co z tego").fill("Zabrakło właściwego fragmentu.")
    form.get_by_role("button", name="rag.refused=True").filter(visible=True).click()
    form.get_by_label("Brak w źródłach").filter(visible=True).select_option("DOC-AWARIE-001")
    form.locator(".md p").filter(visible=True).first.evaluate(
        "(p) => getSelection().setBaseAndExtent(p.firstChild, 2, p.firstChild, 10)"
    )
    form.get_by_role("button", name="Cytuj zaznaczenie").filter(visible=True).click()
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
    own, puzzle = (form.locator("select[data-name=diagnoza]").filter(visible=True).nth(n) for n in (0, 1))
    own.select_option("generator")
    reveal.click()
    expect(form).to_contain_text("zagłuszył")
    expect(own).to_be_disabled()
    puzzle.select_option("resolver")
    form.locator("select[data-name=wskazanie]").filter(visible=True).select_option("answer")
    expect(form).to_contain_text("✓ Zagadka 1")

    student.run_cell(1)
    practice, solution = page.locator(".m5-panel").last, read_bank(PRACTICE).puzzles[0].solution
    practice.get_by_role("button", name="Sprawdź", exact=True).wait_for()
    practice.locator("select").nth(0).select_option(solution.diagnosis)
    practice.locator("select").nth(1).select_option("turn_number")
    practice.get_by_role("button", name="Sprawdź", exact=True).click()
    expect(practice.locator(".feedback")).to_contain_text(f"to wskazanie jej nie dowodzi. {solution.why}")
