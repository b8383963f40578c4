"""The marking tool, in a real browser."""

import csv
import io
import re
import socket
import subprocess
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from browser import restart_kernel, run_all
from classroom import lay_out, moodle
from docassist.folders import FOLDERS
from students import answered_run, hand_in, mixed, prose, sound, summary
from warsztat.grading.grader import grade_class
from warsztat.grading.store.marks import read_marks
from warsztat.handin import reviews
from warsztat.handin.packing import pack
from warsztat.marking.desk import Desk

SAVED = re.compile("zapisane na dysku|są ocenione|są aktualne")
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

    def wait(self):
        expect(self.status).to_contain_text(SAVED)


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def test_class_of_75_is_marked_by_keyboard_across_a_kill(workbook, page, tmp_path, port, record_property):
    entries = {}
    for number in range(75):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(FOLDERS, "runs", tmp_path / f"komputer{number}")
            entries[moodle(f"Osoba {number}", number)] = hand_in(f"Osoba {number}", texts=mixed, knows=0.7)
    out, marker = grade_class(lay_out(tmp_path / "prace", entries), tmp_path / "oceny").folder, Marker(page)

    def mark_one():
        page.wait_for_selector(".marking[aria-busy=false]")
        shown = page.inner_text(".marking")
        if "są ocenione" not in shown:
            marker.press("1" if "✗ diagnoza" in shown else "Enter")
        return "są ocenione" not in shown and "(" in page.inner_text(".marking > .line")

    with served(workbook, out, port) as (server, address):
        page.goto(address)
        expect(marker.tool).to_contain_text("automat nie umiał ocenić")
        marker.new_item("Wniosek nie wskazuje winnej części.", "-0,1")
        for _ in range(40):
            mark_one()
        marker.wait()
        before = read_marks(out).marks
        marker.press("ArrowRight")
        marker.wait()
        server.kill()
        marker.press("Enter", "0")
        expect(marker.status).to_contain_text("tylko w przeglądarce: 2")
    with (out / "oznaczenia.jsonl").open("ab") as log:
        log.write(b'{"format_version": 1, "id": "uci')
    with served(workbook, out, port) as (_, address):
        page.goto(address)
        marker.wait()
        after = read_marks(out).marks
        assert all(after[key] == mark for key, mark in before.items())
        assert [mark for key, mark in after.items() if key not in before and mark.points == 0]
        while mark_one():
            pass
        marker.press("w")
        expect(marker.status).to_contain_text("Pliki z ocenami są aktualne")
    record_property("key_presses", marker.presses)
    assert len(read_marks(out).marks) == 75 * 16
    assert marker.presses <= 25 * 75
    assert {len(each["to_review"]) for each in summary(out).values()} == {0}


def twin(case, result, chance):
    """The same words as every other twin."""
    return sound(case, result, type(chance)(1))


def test_tool_in_jupyterlab(workbook, lab, page):
    entries = {
        moodle(name, number): hand_in(name, texts=twin)
        for number, name in enumerate(["Anna Pierwsza", "Jan Drugi"], 1)
    }
    run = answered_run("Ewa Trzecia", texts=prose, guess="generator")
    written = reviews.saved_reviews(run)
    written["tura_1"]["obserwacja"] = MARKUP
    reviews.save_reviews(run, written)
    lay_out(workbook.root / "prace", entries | {moodle("Ewa Trzecia", 3): pack(run.folder).path})
    out, marker, dialogs = workbook.root / "wyniki/oceny", Marker(page), []
    page.on("dialog", lambda dialog: (dialogs.append(dialog.type), dialog.accept()))
    page.goto(lab.format("lab/tree/prowadzacy/ocenianie.ipynb"))
    run_all(page)
    marker.tool.get_by_text("Grupa 1 z 2").click()
    expect(marker.tool).to_contain_text(MARKUP)
    cells = page.locator(".jp-Cell").count()

    marker.press("u")
    expect(marker.tool).not_to_contain_text("Ewa Trzecia")
    marker.press("u", "ArrowDown")
    expect(marker.tool).to_contain_text("Anna Pierwsza, Jan Drugi")
    marker.new_item("Brak odsyłacza do źródła.", "-0,2")
    marker.press("r")
    expect(marker.tool).to_contain_text("z 3, liczba odpowiedzi: 1")
    marker.press("k")
    page.keyboard.type("dd ab x")
    marker.press("Enter", "0", "z")
    marker.wait()
    assert sorted((mark.comment, mark.points) for mark in read_marks(out).marks.values()) == [
        ("", None),
        ("dd ab x", None),
    ]
    assert page.locator(".jp-Cell").count() == cells

    restart_kernel(page)
    marker.press("e", "1", "Tab", *"-0,5", "Enter")
    expect(marker.status).to_contain_text("tylko w przeglądarce: 1")
    run_all(page)
    marker.wait()
    marker.tool.get_by_text("Grupa 1 z").click()
    marker.press("t")
    marker.tool.get_by_role("button", name="Punkty").click()
    expect(marker.tool.locator(".students tbody tr").first).to_contain_text("Ewa Trzecia")
    expect(marker.tool.locator(".students tbody tr").last).to_contain_text("19,5")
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
    desk = Desk(out)

    def groups(question):
        return desk.receive({"ask": {"what": "question", "question": question}})["view"]["groups"]

    keys = [groups(question)[0]["wordings"][0]["keys"][0] for question in ("tura_2", "tura_3")]
    marks = {keys[0]: {"items": ["u"]}, keys[1]: {"points": 0, "comment": "Zupełnie <nie> tak"}}
    step = {"id": "1", "items": {"u": {"comment": "Za mało o selektorze", "points": -1}}, "marks": marks}
    desk.receive({"steps": [step, step], "ask": {"what": "write"}})
    [found] = summary(out).values()
    assert (found["points"], found["grade"], found["automatic_points"]) == (17.45, 4.5, 20)
    assert (out / "usos.csv").read_text("utf-8").split()[1] == "7;Anna;Pilna;4,5"
    assert list(csv.reader(io.StringIO((out / "moodle.csv").read_text("utf-8-sig"))))[1][1] == "17.45"
    for name in ("oceny.csv", "oceny.html", "moodle.csv", found["feedback"]):
        assert "tura_2 (-1 pkt): Za mało o selektorze" in (out / name).read_text("utf-8"), name

    def improved(case, result, chance):
        return twin(case, result, chance) | (
            {"wniosek": "Zawiodło wyszukiwanie fragmentu."} if case == "tura_3" else {}
        )

    grade_class(lay_out(download, {moodle("Anna Pilna", 1): hand_in("Anna Pilna", texts=improved)}), out)
    assert summary(out)["Anna Pilna"]["points"] == 19
    assert [bool(groups(question)[0]["mark"]) for question in ("tura_2", "tura_3")] == [True, False]


def test_server_answers_only_at_its_own_address(workbook, page, tmp_path, port):
    out = grade_class(hand_in("Anna Pilna"), tmp_path / "o").folder
    with served(workbook, out, port) as (_, address):
        step = {"steps": [{"id": "1", "splits": ["x"]}]}
        assert page.request.post(f"http://127.0.0.1:{port}/", data=step).status == 404
        assert read_marks(out).splits == set()
        assert page.request.post(address, data=step).ok
        assert read_marks(out).splits == {"x"}
        assert "jest zajęty" in workbook.m5("oznacz", "--wynik", out, "--port", port).stderr
