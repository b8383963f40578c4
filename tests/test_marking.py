"""The marking tool, in a real browser."""

import csv
import io
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from browser import restart_kernel, run_all
from classroom import VOCABULARY, lay_out, moodle
from docassist.folders import FOLDERS
from semester import sheet
from students import answered_run, grade_unread, hand_in, mark, marks_of, prose, sound, summary
from warsztat.grading.grader import grade_class
from warsztat.handin import reviews
from warsztat.handin.packing import pack
from warsztat.marking.desk import Desk

SAVED = re.compile("zapisane na dysku|są ocenione|są aktualne")
NAMES = [
    f"{first} {last}"
    for first in ("Ada", "Ewa", "Iga")
    for last in ("Testowa", "Próbna", "Umowna", "Wzorowa")
]
MARKUP = "Selektor <img src=x onerror=alert(1)> wybrał złe narzędzie."


@contextmanager
def served(workbook, folder, port):
    command = workbook.command("oznacz", "--wynik", folder, "--port", port, "--bez-przegladarki")
    with subprocess.Popen(command, cwd=workbook.root, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            yield server, server.stdout.readline().split()[-1]
        finally:
            server.kill()


class Marker:
    def __init__(self, page):
        self.page, self.presses = page, 0
        self.tool = page.locator(".marking").last
        self.status = self.tool.locator(".status")

    def press(self, *keys):
        for key in keys:
            self.page.wait_for_selector(".marking[aria-busy=false]")
            self.page.keyboard.press(key)
            self.presses += 1

    def new_item(self, comment, points):
        self.press("n")
        self.page.keyboard.type(comment)
        self.press("Tab", *points, "Enter")

    def comment(self, text):
        self.press("k")
        self.page.keyboard.type(text)
        self.press("Enter")

    def wait(self):
        expect(self.status).to_contain_text(SAVED)


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def twin(case, result, chance):
    """The same words as every other twin."""
    return sound(case, result, type(chance)(1))


def differing(case, result, chance):
    """No two students' answers fall into one group."""
    return sound(case, result, chance) | {"wniosek": " ".join(chance.sample(VOCABULARY, 20))}


@pytest.fixture(scope="module")
def graded_twelve(tmp_path_factory):
    """The first three wrote the same."""
    root = tmp_path_factory.mktemp("dwunastka")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(FOLDERS, "runs", root / "wyniki")
        entries = {
            moodle(name, at): hand_in(name, texts=twin if at < 3 else differing)
            for at, name in enumerate(NAMES)
        }
    listed = sheet(root / "lista.csv", ["Student"], *([name] for name in [*NAMES, "Olga Nieobecna"]))
    return grade_class(lay_out(root / "prace", entries), root / "oceny", class_list=listed).folder


@pytest.fixture
def twelve(graded_twelve, out):
    return shutil.copytree(graded_twelve, out)


@pytest.fixture
def tabs(workbook, twelve, port, page):
    """Opens the page in one more tab."""
    with served(workbook, twelve, port) as (_, address):

        def open_tab(is_stale=False):
            tab = page.context.browser.new_page(viewport={"width": 1366, "height": 768})
            if is_stale:  # it hears of nobody else's steps
                tab.add_init_script("window.setInterval = () => 0")
            tab.goto(address)
            (marker := Marker(tab)).wait()
            opened.append(tab)
            return marker

        opened = []
        yield open_tab
        for each in opened:
            each.close()


def comments(folder):
    return sorted(
        (key.split("/")[1], mark.comment) for key, mark in marks_of(folder).marks.items() if mark.comment
    )


def test_class_is_marked_by_keyboard_across_a_kill(workbook, page, twelve, port):
    marker = Marker(page)
    with served(workbook, twelve, port) as (server, address):
        page.goto(address)
        expect(marker.tool.locator(".progress")).to_have_text("Ocenione: 0 z 60")
        marker.new_item("Wniosek nie wskazuje winnej części.", "-0,1")
        marker.press("Enter", "1", "Enter", "Enter")
        marker.wait()
        before = marks_of(twelve).marks
        server.kill()
        marker.press("Enter", "0")
        expect(marker.status).to_contain_text("tylko w przeglądarce: 2")
    with served(workbook, twelve, port) as (_, address):
        page.goto(address)
        marker.wait()
        after = marks_of(twelve).marks
        assert after.items() >= before.items()
        assert [mark for key, mark in after.items() if key not in before and mark.points == 0]
        while "60 z 60" not in marker.tool.locator(".progress").inner_text():
            marker.press("Enter")
        marker.press("w")
        expect(marker.status).to_contain_text("Ocenione prace: 12. Czekają na Ciebie: 0.")
    assert len(marks_of(twelve).marks) == 60
    assert {each["status"] for each in summary(twelve).values()} == {"graded"}


def test_stale_page_overwrites_nothing_and_shows_the_conflict(tabs, twelve):
    one, other = tabs(), tabs(is_stale=True)
    one.comment("Pierwsza ocena.")
    one.wait()
    other.press("Enter")
    expect(other.tool.locator(".clash")).to_contain_text("W innym oknie zapisano: Pierwsza ocena.")
    expect(other.status).not_to_contain_text("zapisane na dysku")
    assert {text for _, text in comments(twelve)} == {"Pierwsza ocena."}
    other.tool.get_by_role("button", name="Zostaw tamtą").click()
    one.press("ArrowDown")
    one.comment("Druga ocena.")
    one.wait()
    other.comment("Moje zdanie.")
    other.page.reload()
    expect(other.tool.locator(".clash")).to_contain_text("Twoja zmiana NIE jest zapisana: Moje zdanie.")
    other.tool.get_by_role("button", name="Zapisz moją").click()
    other.wait()
    expect(one.tool).to_contain_text("Moje zdanie.")
    one.press("z")
    expect(one.tool.locator(".clash")).to_contain_text("Nie cofnięto")
    assert {text for _, text in comments(twelve)} == {"Pierwsza ocena.", "Moje zdanie."}


def test_undo_takes_back_this_tabs_step_says_which_and_can_be_redone(tabs, twelve):
    one, other = tabs(), tabs()
    one.comment("Moje.")
    other.press("ArrowRight")
    other.comment("Cudze.")
    other.wait()
    one.press("z")
    expect(one.status).to_have_text("Cofnięto: komentarz „Moje.” (tura_2).")
    assert set(comments(twelve)) == {("tura_3", "Cudze.")}
    one.press("z", "y")
    expect(one.status).to_contain_text("Ponowiono")
    assert set(comments(twelve)) == {("tura_2", "Moje."), ("tura_3", "Cudze.")}


def test_key_keeps_its_comment_whatever_others_add_or_delete(tabs):
    one, other = tabs(), tabs()
    other.new_item("Cudza", "-0,1")
    expect(one.tool).to_contain_text("1. Cudza")
    one.press("ArrowDown")
    one.new_item("Moja", "-0,2")
    one.wait()
    other.press("e", "1", "Backspace", "Enter")
    expect(one.tool).not_to_contain_text("Cudza (")
    one.page.reload()
    expect(one.tool.locator("button.item")).to_have_text(["2. Moja (-0,2)"])


def test_open_box_keeps_its_answer_and_every_key(tabs, twelve):
    marker = tabs()
    marker.press("Enter", "k")
    marker.page.keyboard.type("Tylko tutaj: ")
    marker.tool.get_by_role("button", name="tura_3").click()
    marker.tool.locator(".wording dd").first.dblclick(position={"x": 10, "y": 8})
    marker.page.keyboard.type("zobacz")
    marker.page.reload()
    expect(marker.tool.get_by_label("Komentarz")).to_have_value("Tylko tutaj: zobacz")
    marker.press("Enter")
    marker.wait()
    assert set(comments(twelve)) == {("tura_2", "Tylko tutaj: zobacz")}
    assert len(marks_of(twelve).marks) > len(comments(twelve))


def test_points_are_what_the_page_shows(tabs):
    marker = tabs()
    marker.new_item("Bez znaku", "0,2")
    expect(marker.tool.locator(".editor")).to_contain_text("Dopisz znak")
    marker.press("Home", "-", "Enter", "ArrowDown", "p", "1", "Enter", "Shift+Digit1")
    expect(marker.tool.locator(".points")).to_contain_text("✓ 0,8 /")


def test_split_group_stays_together(tabs):
    marker = tabs()
    while "liczba odpowiedzi: 3" not in (head := marker.tool.locator(".head").inner_text()):
        marker.press("ArrowDown")
    marker.press("r")
    expect(marker.tool.locator(".head")).to_contain_text(f"Grupa {head.split()[1]} z 12")
    seen = set()
    for _ in range(3):
        seen.add(marker.tool.locator(".wording > .muted").inner_text().strip())
        marker.press("Enter")
    assert seen == set(NAMES[:3])


def test_hidden_names_are_nowhere(tabs):
    marker = tabs()
    marker.press("u", "t")
    marker.tool.get_by_role("button", name="Osoba 3", exact=True).click()
    expect(marker.tool.locator(".student")).to_contain_text("Kryterium")
    shown = marker.tool.inner_html()
    marker.press("w")
    expect(marker.status).to_contain_text("są aktualne")
    assert not [name for name in [*NAMES, "Olga Nieobecna"] if name in shown + marker.tool.inner_html()]


def test_answer_nine_comments_and_the_box_fit_a_laptop(tabs):
    marker = tabs()
    for number in range(9):
        marker.new_item(f"Uwaga numer {number}: wniosek pomija przyczynę.", "-0,1")
    for part in (".wording", "button.item", ".points", ".help"):
        expect(marker.tool.locator(part).last).to_be_in_viewport(ratio=1)
    marker.press("k")
    expect(marker.tool.locator(".editor")).to_be_in_viewport(ratio=1)
    assert marker.page.evaluate("document.documentElement.scrollHeight") <= 768


@pytest.mark.heavy
def test_tool_in_jupyterlab(workbook, lab, page):
    entries = {
        moodle(name, number): hand_in(name, texts=twin)
        for number, name in enumerate(["Anna Pierwsza", "Jan Drugi"], 1)
    }
    run = answered_run("Ewa Trzecia", texts=prose, guess="generator")
    written = reviews.saved_reviews(run)
    written["tura_2"]["obserwacja"] = MARKUP
    reviews.save_reviews(run, written)
    lay_out(workbook.root / "prace", entries | {moodle("Ewa Trzecia", 3): pack(run.folder).path})
    out, marker, dialogs = workbook.root / "wyniki/oceny", Marker(page), []
    page.on("dialog", lambda dialog: (dialogs.append(dialog.type), dialog.accept()))
    page.goto(lab.format("lab/tree/prowadzacy/ocenianie.ipynb"))
    run_all(page)
    marker.tool.get_by_text("Grupa 1 z 2").click()
    cells = page.locator(".jp-Cell").count()
    is_first = "Ewa Trzecia" in marker.tool.inner_text()
    marker.press("ArrowUp" if is_first else "ArrowDown")
    expect(marker.tool).to_contain_text(MARKUP)
    marker.press("ArrowDown" if is_first else "ArrowUp")
    marker.new_item("Brak odsyłacza do źródła.", "-0,2")
    marker.press("r")
    expect(marker.tool).to_contain_text("z 3, liczba odpowiedzi: 1")
    marker.comment("dd ab x")
    marker.press("0", "z")
    expect(marker.status).to_contain_text("Cofnięto: zero punktów")
    assert sorted((mark.comment, mark.points) for mark in marks_of(out).marks.values()) == [
        ("", None),
        ("dd ab x", None),
    ]
    assert page.locator(".jp-Cell").count() == cells

    restart_kernel(page)
    marker.press("e", "1", "Tab", *"-0,5", "Enter")
    expect(marker.status).to_contain_text("tylko w przeglądarce: 1")
    run_all(page)
    marker.wait()
    assert [item.points for item in marks_of(out).items.values()] == [-0.5]
    marker.tool.locator(".head").click()
    marker.press("t")
    marker.tool.get_by_role("button", name="Automat").click()
    expect(marker.tool.locator(".students tbody tr").first).to_contain_text("Ewa Trzecia")
    expect(marker.tool.locator(".students tbody tr").last).to_contain_text("czeka")
    expect(marker.tool.locator("#mistakes")).to_contain_text("generator (1)")
    marker.tool.get_by_role("button", name="Jan Drugi").click()
    expect(marker.tool.locator(".student")).to_contain_text("def assistant_step")
    assert "alert" not in dialogs


def test_marks_follow_the_text_and_reach_every_output(tmp_path):
    download, out = (
        lay_out(tmp_path / "prace", {moodle("Anna Pilna", 1): hand_in("Anna Pilna", texts=twin)}),
        tmp_path / "o",
    )
    (worksheet := tmp_path / "a.csv").write_text(
        "Identifier,Grade,Maximum Grade,Feedback comments\nParticipant 1,,20,\n", "utf-8"
    )
    (protocol := tmp_path / "p.csv").write_text("os_id;imie;nazwisko;ocena\n7;Anna;Pilna;\n", "utf-8")
    grade_class(download, out, moodle=worksheet, usos=protocol)
    step = {"id": "1", "items": {"u": {"comment": "Za mało o selektorze", "points": -1}}}
    Desk(out).receive({"steps": [step, step]})
    mark(out, "Anna Pilna", "tura_2", items=["u"])
    mark(out, "Anna Pilna", "tura_3", points=0, comment="Zupełnie <nie> tak")
    grade_unread(None, out)
    [found] = summary(out).values()
    assert (found["points"], found["grade"], found["automatic_points"]) == (16.82, 4.5, 14)
    assert (out / "usos.csv").read_text("utf-8").split()[1] == "7;Anna;Pilna;4,5"
    assert list(csv.reader(io.StringIO((out / "moodle.csv").read_text("utf-8-sig"))))[1][1] == "16.82"
    for name in ("oceny.csv", "oceny.html", "moodle.csv", found["feedback"]):
        assert "tura_2 (-1 pkt): Za mało o selektorze" in (out / name).read_text("utf-8"), name

    def improved(case, result, chance):
        return twin(case, result, chance) | (
            {"wniosek": "Zawiodło wyszukiwanie fragmentu."} if case == "tura_3" else {}
        )

    grade_unread(lay_out(download, {moodle("Anna Pilna", 1): hand_in("Anna Pilna", texts=improved)}), out)
    assert summary(out)["Anna Pilna"]["points"] == 19


def test_server_answers_only_at_its_own_address(workbook, page, tmp_path, port):
    out = grade_class(hand_in("Anna Pilna"), tmp_path / "o").folder
    with served(workbook, out, port) as (_, address):
        step = {"steps": [{"id": "1", "splits": {"x": True}}]}
        assert page.request.post(f"http://127.0.0.1:{port}/", data=step).status == 404
        assert marks_of(out).splits == set()
        assert page.request.post(address, data=step).ok
        assert marks_of(out).splits == {"x"}
        assert "jest zajęty" in workbook.m5("oznacz", "--wynik", out, "--port", port).stderr
