"""`m5 strona`, and the site used in a real browser as a student uses it."""

import json
import os
import re
import subprocess
from urllib.request import ProxyHandler, build_opener

import pytest
from playwright.sync_api import expect

from browser import free_port
from classroom import SOLUTION
from docassist.errors import DocAssistError
from helpers import REPORT, STUDENT
from students import answered_run, grade_unread, summary
from test_own_course import MANUAL
from test_own_documents import pdf
from warsztat import paths
from warsztat.course.description import COURSE
from warsztat.grading.keys import read_key
from warsztat.handin.newest import saved_texts
from warsztat.handin.packing import pack
from warsztat.sides import INSTRUCTOR_PLACES
from warsztat.website.archives import read_folder, unzipped
from warsztat.website.building import write_site
from website import R6, errors_of, text_of


def workbook_of(folder):
    course = json.loads((folder / "m5/kurs.json").read_bytes())
    return unzipped(folder / "m5" / course["workbook"])


def solved_puzzles(tab):
    """A cell with the right answers to this student's own puzzles."""
    [run] = [name for name in tab.listing("wyniki") if "__" in name]
    given = json.loads(tab.read(f"wyniki/{run}/manifest.json"))["puzzles"]
    key = [read_key(given["bank"]).solutions[number] for number in given["numbers"]]
    answers = {
        n: {"diagnoza": each.diagnosis, "wskazanie": each.pointers[0]} for n, each in enumerate(key, 1)
    }
    return f"nb.keep_puzzles(OUT, {answers!r})"


def test_r6_from_the_link_to_a_grade(site, tmp_path):
    desktop = answered_run(STUDENT)
    texts = saved_texts(desktop)
    tab = site.open()
    page = tab.page
    page.get_by_role("link", name="R6 Integracja").first.click()
    page.get_by_role("heading", name="Scenariusze własnego modułu").wait_for(state="attached")
    tab.edit_cell(R6, 'STUDENT = "UZUPEŁNIJ"', f'STUDENT = "{STUDENT}"')
    tab.type_code(SOLUTION)
    cells = tab.run(R6)
    assert errors_of(*cells) == []
    [check] = [cell for cell in cells if cell["source"] == "sprawdz_etap(m, 6)"]
    assert "Twój kod przechodzi sprawdzenia" in text_of(check)

    form = tab.form
    for case in desktop.by_case:
        form.get_by_role("tab", name=case, exact=True).click()
        for name in ("obserwacja", "dowod", "wniosek"):
            page.keyboard.insert_text(texts[case][name])
            page.keyboard.press("Tab")
        form.get_by_label("Diagnoza").filter(visible=True).select_option(texts[case]["diagnoza"])
    form.get_by_role("tab", name="Raport").click()
    for field in COURSE.report:
        page.keyboard.insert_text(REPORT[field.name])
        page.keyboard.press("Tab")
    tab.edit_cell(R6, "nb.keep_puzzles(OUT, moje_zagadki)", solved_puzzles(tab))
    tab.run(R6, "moje_zagadki", "moje_zagadki")
    expect(form).to_contain_text("Szkic jest zapisany")
    tab.wait_until_saved()

    site.close()
    tab = site.open()
    cells = tab.run(R6)
    assert errors_of(*cells) == []
    assert "Otwarto zapisane wyniki" in text_of(*cells)
    tab.form.get_by_role("tab", name="Oddanie").click()
    tab.form.get_by_role("button", name="Spakuj do oddania").click()
    expect(tab.form).to_contain_text("jest aktualna")
    package = tab.download(tab.form.get_by_role("button", name="Pobierz ZIP"), tmp_path)

    grades = []
    for name, sent in {"strona": package, "komputer": pack(desktop.folder).path}.items():
        grade_unread(sent, tmp_path / name)
        grades.append(summary(tmp_path / name)[STUDENT] | {"key": None, "feedback": None})
    assert grades[0] == grades[1]
    assert (grades[0]["points"], grades[0]["flags"]) == (grades[0]["max_points"], [])
    assert unzipped(package).keys() >= unzipped(pack(desktop.folder).path).keys()


def test_uploaded_documents_are_read_on_a_server_without_https(site, tmp_path):
    """A browser gives such a page no service worker and no lasting storage."""
    (tmp_path / "Rowery – żółte.md").write_text(MANUAL, "utf-8")
    (tmp_path / "kask.pdf").write_bytes(pdf("Kask wydaje kasa na dworcu."))
    (tmp_path / "cennik.html").write_text(
        "<meta charset=utf-8><h1>Cennik</h1><p>Druga godzina kosztuje 4 zł.</p>", "utf-8"
    )
    site.host.origin = site.host.origin.replace("127.0.0.1", site.PLAIN_HOST)
    tab = site.open()
    page = tab.page
    assert page.evaluate("isSecureContext") is False
    expect(page.locator("#m5-status")).to_contain_text("Pythona")
    expect(page.locator(".m5-storage")).to_contain_text("nie obiecała")
    tab.command("filebrowser:go-to-path", path="/")
    page.locator('[data-command="filebrowser:create-new-directory"]').click()
    page.locator(".jp-DirListing-editor").fill("moje_dokumenty")
    page.keyboard.press("Enter")
    page.locator(".jp-DirListing-item", has_text="moje_dokumenty").dblclick()
    expect(page.locator(".jp-BreadCrumbs")).to_contain_text("moje_dokumenty")
    tab.upload(*(tmp_path / name for name in ("Rowery – żółte.md", "kask.pdf", "cennik.html")))

    asked = 'm.configure("", mode="offline", documents_dir=WORKBOOK / "moje_dokumenty")\nnb.documents(m)'
    tab.edit_cell(COURSE.start, "nb.documents(m)", asked)
    tab.edit_cell(COURSE.start, "Jak często wykonywana jest kopia zapasowa?", "Kto wydaje kask?")
    cells = tab.run(COURSE.start)
    assert errors_of(*cells) == []
    for text in ("Rowery – żółte.md", "cennik.html", "kasa na dworcu"):
        assert text in text_of(*cells[2:])
    expect(page.locator("#m5-status")).to_be_hidden()


def test_site_is_the_students_copy_of_the_instructors_course(source, site_cache, tmp_path):
    (source.root / "dane/dokumenty/DOC-ROWERY.md").write_text(MANUAL, "utf-8")
    source.solve()
    assert source.m5("zagadki").returncode == 0
    (target := tmp_path / "moja strona").mkdir()
    (target / ".git").mkdir()
    built = json.loads(source.m5("strona", target, "--json", env=site_cache).stdout)
    files, workbook = read_folder(target), workbook_of(target)
    assert (built["bytes"], built["notes"]) == (sum(map(len, files.values())), [])
    assert built["bytes"] <= 100_000_000
    assert source.m5("nowy", tmp_path / "kopia").returncode == 0
    assert workbook == read_folder(tmp_path / "kopia")
    assert (
        workbook["dane/dokumenty/DOC-ROWERY.md"]
        == (source.root / "dane/dokumenty/DOC-ROWERY.md").read_bytes()
    )
    assert workbook["kod/moj_m5.py"] == workbook["dane/moj_m5.szablon"]
    assert not [
        name for name in (*workbook, *files) if name.startswith(INSTRUCTOR_PLACES) or "prowadzacy" in name
    ]
    assert max(map(len, files)) < 130  # Windows allows 260 letters in a whole path

    (target / "CNAME").write_text("m5.example.org")
    (source.root / "dane/dokumenty/DOC-ROWERY.md").unlink()
    command = source.command("strona", target, "--podglad", "--bez-przegladarki", "--port", free_port())
    with subprocess.Popen(
        command, env=os.environ | site_cache, stdout=subprocess.PIPE, encoding="utf-8"
    ) as preview:
        try:
            address = next(found[0] for line in preview.stdout if (found := re.search(r"http://\S+", line)))
            with build_opener(ProxyHandler({})).open(f"{address}m5/kurs.json") as answer:
                assert answer.read() == (target / "m5/kurs.json").read_bytes()
        finally:
            preview.terminate()
    assert "dane/dokumenty/DOC-ROWERY.md" not in workbook_of(target)
    assert len(list(target.glob("m5/*.zip"))) == 1
    assert ((target / ".git").is_dir(), (target / "CNAME").read_text()) == (True, "m5.example.org")


@pytest.mark.parametrize(
    ("place", "said"), [("dokumenty", "Niczego nie zmieniono"), ("dane/strona", "wewnątrz")]
)
def test_wrong_folder_is_refused_before_anything_is_fetched(monkeypatch, tmp_path, place, said):
    (tmp_path / "dokumenty").mkdir()
    (tmp_path / "dokumenty/index.html").write_text("moja strona")
    monkeypatch.setattr(paths, "WORKBOOK", tmp_path)
    with pytest.raises(DocAssistError, match=said):
        write_site(tmp_path / place)
    assert read_folder(tmp_path) == {"dokumenty/index.html": b"moja strona"}
