"""R11's notebook, as a student goes through it."""

import re

from helpers import EXTRAS_SOLUTION, WITH_REWRITER, extras_with
from warsztat.course.description import EXTRAS
from warsztat.labs.project import ProjectLab
from warsztat.measuring import store


def test_notebook_leads_from_a_first_figure_to_a_better_one_on_the_hidden_half(workbook):
    def work(cells):
        saving = f"with (WORKBOOK / 'kod/moje_dodatki.py').open('a') as file: file.write({WITH_REWRITER!r})"
        cells["check"].source = f"{saving}\n{cells['check'].source}"
        cells["result"].source = cells["result"].source.removeprefix("# ")

    outputs = workbook.solve().solve_extras().execute(EXTRAS[11].notebook, work)
    assert "Twój kod przechodzi" in outputs["check"]
    assert "nagranie" in outputs["second"].lower()
    assert "rewriter: nie → tak" in outputs["history"]
    before, after = re.search(r"było (\d+), jest (\d+) z 48", outputs["result"]).groups()
    assert int(before) < int(after)
    assert "Ten panel pojawi się" in outputs["export"]  # a refusal is plain HTML
    for stop in ("czeka na Twój kod", "Nagranie zna tylko", "jeszcze nie działa", "Traceback"):
        assert [cell for cell, text in outputs.items() if stop in text] == []


def test_recording_gives_the_figures_that_the_notebook_states(m):
    m.__extras__ = extras_with(EXTRAS_SOLUTION + WITH_REWRITER)
    found = ProjectLab(m, rewriter_mode="checkpoint").measure()
    assert (found.rate.hits, found.kinds["zależne"].hits) == (62, 24)


def test_no_figure_comes_from_a_wrong_rewriter(m, capsys):
    m.__extras__ = extras_with(EXTRAS_SOLUTION.replace('!= "stop"', '== "x"') + WITH_REWRITER)
    assert ProjectLab(m, rewriter_mode="checkpoint").measure() is None
    assert "napisz albo popraw: rewrite_followup." in capsys.readouterr().out
    assert list(store.newest_first()) == []


def test_own_documents_need_own_questions(m, tmp_path, capsys):
    (tmp_path / "basen.md").write_text("# Basen\n\nBilet kosztuje 14 zł.", "utf-8")
    ProjectLab(m, documents=tmp_path).overview()
    assert "nie ma gotowych pytań" in capsys.readouterr().out
