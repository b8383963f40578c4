"""No work is lost on the site."""

import json
import os
import re
import shutil

import pytest
from playwright.sync_api import Error, expect

from classroom import SOLUTION
from helpers import STUDENT, TEMPLATE, Workbook
from warsztat.course.description import COURSE
from warsztat.runs import drafts
from warsztat.website.archives import unzipped
from warsztat.workbook.copies import write_workbook
from website import CODE, COURSE_PATH, R6, errors_of, text_of

IN_EDITOR = f"lab/index.html?path={CODE}"  # so that no kernel starts
OBSERVATION = "Odpowiedź podaje polecenie z instrukcji."
SLOW_CELL = """
import asyncio, js, pathlib
told, channel = asyncio.Future(), js.BroadcastChannel.new("dalej")
channel.onmessage = told.set_result
pathlib.Path("notatki.txt").write_text("początek")
print("czekam")
await told
pathlib.Path("notatki.txt").write_text("koniec")
"""
HELD_SAVE = """() => {
  const {contents} = jupyterapp.serviceManager, held = new Promise((resolve) => (window.finishSaving = resolve));
  const save = Object.getPrototypeOf(contents).save.bind(contents);
  contents.save = (...given) => save(...given).then((saved) => held.then(() => saved));
}"""
ENDLESS_UPLOAD = """async () => {
  const part = {type: "file", format: "base64", content: "AAAA".repeat(5e6)};
  for (let chunk = 1; chunk < 20; chunk++) await jupyterapp.serviceManager.contents.save("film.pdf", {...part, chunk});
}"""
UNCONFIRMED = "Ten wniosek nie dotarł do jądra."


def test_backup_comes_back_in_another_browser_and_on_a_desktop(site, tmp_path):
    tab = site.open(query=IN_EDITOR)
    tab.type_code(SOLUTION)
    tab.write("moje_dokumenty/Co to? Notatka.md", "# Żółć")
    tab.edit_cell(R6, 'STUDENT = "UZUPEŁNIJ"', f'STUDENT = "{STUDENT}"')
    assert errors_of(*tab.run(R6, last="nb.review_form")) == []
    tab.form.get_by_role("tab", name="tura_1").click()
    tab.page.keyboard.insert_text(OBSERVATION)
    [run] = [name for name in tab.listing("wyniki") if "__" in name]
    tab.wait_until_stored(f"wyniki/{run}/{drafts.DRAFT}", OBSERVATION)
    tab.page.evaluate(
        "void jupyterapp.shell.currentWidget.sessionContext.session.kernel.requestExecute({code: 'while 1: pass'})"
    )
    tab.form.get_by_placeholder("Co z tego wynika?").filter(visible=True).fill(UNCONFIRMED)
    expect(tab.page.locator("#m5-backup")).to_contain_text("Nie pobrano jeszcze kopii")
    backup = tab.back_up(tmp_path)
    assert UNCONFIRMED not in unzipped(backup)[f"wyniki/{run}/{drafts.DRAFT}"].decode()

    tab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    assert "Otwarto zapisane wyniki" in text_of(*tab.run(R6, last="nb.review_form"))
    tab.wait_until_stored(f"wyniki/{run}/{drafts.DRAFT}", UNCONFIRMED)
    tab.command("docmanager:open", path=f"notebooks/{COURSE.start}")
    expect(tab.page.locator(".m5-storage")).to_contain_text(
        re.compile(r"Ostatnia kopia: \d+ \w+ 20.*Są nowsze zmiany", re.DOTALL)
    )
    site.close()

    desktop = Workbook(write_workbook(tmp_path / "komputer"))
    assert desktop.m5("przywroc", backup).returncode == 0
    assert desktop.student_file.read_text("utf-8") == TEMPLATE + SOLUTION
    assert (desktop.root / "moje_dokumenty/Co to_ Notatka.md").read_text("utf-8") == "# Żółć"
    assert drafts.read_draft(*desktop.runs).texts["tura_1"] == {
        "obserwacja": OBSERVATION,
        "wniosek": UNCONFIRMED,
    }

    tab = site.another("inna").open(query=IN_EDITOR)
    tab.type_code("# napisane tutaj")
    assert STUDENT in tab.restore(backup)
    tab.page.wait_for_function(f"{tab.SHOWN}.includes({json.dumps(SOLUTION)})")
    [kept] = [name for name in tab.listing("") if name.startswith("przed_przywroceniem")]
    assert tab.read(f"{kept}/{CODE}").endswith("# napisane tutaj")
    assert "Otwarto zapisane wyniki" in text_of(*tab.run(R6, last="nb.review_form"))
    expect(tab.form.get_by_placeholder("Co z tego wynika?").first).to_have_value(UNCONFIRMED)


def test_two_tabs_follow_each_other_and_keep_both_versions(site):
    first, second = site.open(query=IN_EDITOR), site.open(query=IN_EDITOR)
    first.type_code("# z pierwszej")
    second.page.wait_for_function(f"{second.SHOWN}.endsWith('# z pierwszej')")

    second.command("docmanager:toggle-autosave")
    second.type_code("\n# z drugiej", wait=False)
    first.write(CODE, "# w tym samym czasie")
    second.page.keyboard.press("Control+s")
    second.page.get_by_role("button", name="Nadpisz").click()
    expect(second.page.locator(".Toastify")).to_contain_text("moj_m5 (inna wersja).py")
    second.wait_until_saved()
    assert first.read(CODE).endswith("# z pierwszej\n# z drugiej")
    assert first.read("kod/moj_m5 (inna wersja).py") == "# w tym samym czasie"


def test_slow_save_meets_no_conflict_with_itself_and_misses_no_typing(site):
    tab = site.open(query=IN_EDITOR)
    tab.page.evaluate(HELD_SAVE)
    tab.type_code("# przed zapisem")
    tab.page.keyboard.insert_text(" i w trakcie")
    tab.page.evaluate("void jupyterapp.shell.currentWidget.context.save()")  # as the next autosave does
    tab.listing("kod")
    tab.page.evaluate("finishSaving()")
    tab.wait_until_stored(CODE, "i w trakcie")

    tab.wait_until_saved()
    tab.page.evaluate(HELD_SAVE)
    tab.type_code(" raz")
    tab.page.evaluate(
        "jupyterapp.shell.currentWidget.content.editor.replaceSelection(' dwa'), finishSaving()"
    )
    tab.wait_until_stored(CODE, "raz dwa")
    assert (tab.page.locator(".jp-Dialog").count(), len(tab.listing("kod"))) == (0, 4)


def test_running_cell_keeps_what_another_tab_wrote_meanwhile(site):
    first, second = site.open(query=IN_EDITOR), site.open(query=IN_EDITOR)
    first.python("import sys")
    names = first.page.evaluate(
        "async () => (await scratch.requestComplete({code: 'sys.pa', cursor_pos: 6})).content"
    )
    assert ".path" in names["matches"]
    first.page.evaluate("(code) => void scratch.requestExecute({code})", SLOW_CELL)
    second.wait_until_stored("notatki.txt", "początek")
    second.read("notatki.txt")
    second.write("notatki.txt", "z drugiej karty")
    second.page.evaluate("new BroadcastChannel('dalej').postMessage(0)")
    second.wait_until_stored("notatki.txt", "koniec")
    assert second.read("notatki (inna wersja).txt") == "z drugiej karty"


def test_what_stops_the_site_is_named(site, built_site, tmp_path):
    folder = site.host.sites[COURSE_PATH] = shutil.copytree(built_site, tmp_path / "strona")
    tab = site.open(query=IN_EDITOR)
    with pytest.raises(Error, match="najwyżej 200 MB"):
        tab.page.evaluate(ENDLESS_UPLOAD)
    assert "film.pdf" not in tab.listing("")

    next(folder.glob("m5/*/worker.js")).unlink()  # as when the connection is lost
    tab.command("docmanager:open", path=f"notebooks/{COURSE.start}")
    expect(tab.page.locator("#m5-status")).to_contain_text("Python się nie uruchomił")

    tab.page.add_init_script(
        "IDBFactory.prototype.open = () => { throw new DOMException('', 'SecurityError') }"
    )
    tab.page.reload()
    expect(tab.page.get_by_role("alert")).to_contain_text("nie pozwala tej stronie zapisywać")


def test_work_belongs_to_one_course_however_its_link_is_spelt(site, built_site):
    site.host.sites["inny kurs"] = built_site
    tab = site.open(query=IN_EDITOR)
    tab.type_code("# mój kod")
    assert tab.reload().read(CODE).endswith("# mój kod")
    tab.page.goto(site.host.address("inny kurs") + IN_EDITOR)
    assert tab.ready().read(CODE) == TEMPLATE
    tab.page.goto(site.host.address().replace("~", "%7E") + IN_EDITOR)
    assert tab.ready().read(CODE).endswith("# mój kod")


def test_rebuilt_site_updates_the_course_and_not_the_students_files(
    site, built_site, source, site_cache, tmp_path
):
    folder = site.host.sites[COURSE_PATH] = shutil.copytree(built_site, tmp_path / "strona")
    worked_in, untouched = "notebooks/R1_tura.ipynb", "notebooks/R2_historia.ipynb"
    tab = site.open(query=IN_EDITOR)
    tab.type_code("# mój kod")
    tab.edit_cell("R1_tura.ipynb", "import sys", "import sys  # moja uwaga")
    tab.wait_until_saved()
    tab.close_notebooks()

    for name in (worked_in, untouched, "dane/moj_m5.szablon", "sprawdz/warsztat/notebook.py"):
        path = source.root / name
        path.write_text(path.read_text("utf-8").replace("import ", "import  ", 1), "utf-8")
    assert source.m5("strona", folder, env=site_cache).returncode == 0
    tab.page.goto(site.host.address() + IN_EDITOR)
    tab.ready()
    assert all("import  " in tab.read(name) for name in (untouched, "sprawdz/warsztat/notebook.py"))
    assert tab.read(CODE) == f"{TEMPLATE}# mój kod"
    assert "moja uwaga" in tab.read(worked_in)

    tab.command("docmanager:open", path=worked_in)
    tab.page.get_by_role("button", name="Weź nową").click()
    tab.page.wait_for_function(f"{tab.SHOWN}.includes('import  ')")
    assert "moja uwaga" in tab.read("notebooks/R1_tura (moja wersja).ipynb")


def test_full_storage_is_named_and_the_backup_has_what_is_on_the_screen(site, tmp_path):
    first = site.visit(site.host.address() + "jupyter-lite.json")  # the storage reads its quota when it opens
    tools = first.context.new_cdp_session(first)
    tools.send("Storage.overrideQuotaForOrigin", {"origin": site.host.origin, "quotaSize": 500_000})
    tab = site.open(query=IN_EDITOR)
    tab.type_code(long_comment := "# " + os.urandom(600_000).hex(), wait=False)
    expect(tab.page.locator("#m5-status")).to_contain_text("brakuje miejsca")
    assert unzipped(tab.back_up(tmp_path))[CODE].decode().endswith(long_comment)
    tools.send("Storage.overrideQuotaForOrigin", {"origin": site.host.origin})
    tab.wait_until_stored(CODE, long_comment)
    expect(tab.page.locator("#m5-status")).to_be_hidden()
