import sys

import pytest

from docassist.errors import DocAssistError
from warsztat.display.charts import chart
from warsztat.display.table import Table

ROWS = [{"próg": 0.1, "k.1": 1, "tekst": "<b>$a$</b>\nb"}, {"próg": 0.1 + 0.2, "k.1": 3, "inne": None}]


def test_table_shows_text_as_text_and_needs_no_pandas(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    table = Table(ROWS)
    assert "<td>&lt;b&gt;$a$&lt;/b&gt; b</td>" in table._repr_html_()
    assert repr(table).splitlines()[::2] == ["próg | k.1 | tekst | inne", "0.3 | 3 | – | –"]
    assert table.head(1).index == [0.1]
    for use in (lambda: table.loc, lambda: table["k.1"], lambda: table.frame):
        with pytest.raises(DocAssistError, match="użyj pola rows"):
            use()


def test_table_is_a_dataframe_where_pandas_is():
    table = Table(ROWS)
    assert (table["k.1"].sum(), table.loc[0.1, "k.1"], table.shape) == (4, 1, (2, 3))


def test_chart_has_a_series_for_each_further_column():
    spec = chart([{"próg": 0.1, "k.1": 1, "k[2]": 2}], ylim=(0, 3)).spec
    assert spec["data"]["values"] == [
        {"x": 0.1, "series": "k.1", "y": 1},
        {"x": 0.1, "series": "k[2]", "y": 2},
    ]
    assert (spec["encoding"]["x"]["title"], spec["encoding"]["y"]["scale"]["domain"]) == ("próg", [0, 3])
    with pytest.raises(DocAssistError, match="Nie ma wykresu „pie”"):
        chart(ROWS, "pie")
