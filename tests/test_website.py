"""The site, used in a real browser as a student uses it."""

from website import errors_of, text_of


def test_a_first_visit_opens_the_start_notebook_and_it_runs(site):
    tab = site.open()
    cells = tab.run("00_start.ipynb")
    assert errors_of(*cells) == []
    assert "Warsztat gotowy" in text_of(cells[0])
