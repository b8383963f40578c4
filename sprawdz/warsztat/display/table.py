"""A table that shows itself without pandas, which a browser's Python lacks, and becomes a DataFrame on request."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from docassist.errors import DocAssistError
from docassist.shapes import Json
from docassist.text import shorten, squeeze
from warsztat.display.charts import chart
from warsztat.display.html import render

if TYPE_CHECKING:
    import pandas as pd

_LONGEST_CELL = 400


class NoPandasError(DocAssistError, AttributeError):
    pass


class Table:
    """The first column names the rows. Whatever else a DataFrame can do is passed on to `frame`."""

    def __init__(self, rows: Sequence[Json]) -> None:
        self._names = list(dict.fromkeys(name for row in rows for name in row))
        self.rows = [{name: row.get(name) for name in self._names} for row in rows]

    @property
    def index(self) -> list[Any]:
        return [row[self._names[0]] for row in self.rows]

    def head(self, n: int = 5) -> "Table":
        return Table(self.rows[:n])

    def plot(self, kind: str = "line", **options: Any) -> None:
        """Shows a chart at once, as pandas does. `chart` names the options."""
        from IPython.display import display

        display(chart(self.rows, kind, **options))  # type: ignore[no-untyped-call]

    @cached_property
    def frame(self) -> "pd.DataFrame":
        try:
            import pandas as pd
        except ImportError:
            raise NoPandasError(
                "Tutaj nie ma biblioteki pandas, więc użyj pola rows: to wiersze tabeli jako lista słowników."
            ) from None
        return pd.DataFrame(self.rows).set_index(self._names[0])

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # IPython asks for every way of showing an object
            raise AttributeError(name)
        return getattr(object.__getattribute__(self, "frame"), name)

    def __getitem__(self, key: Any) -> Any:
        return self.frame[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names[1:])

    def __len__(self) -> int:
        return len(self.rows)

    def _lines(self) -> list[list[str]]:
        return [[_shown(value) for value in row.values()] for row in self.rows]

    def _repr_html_(self) -> str:
        return str(render("table.html", names=self._names, lines=self._lines()))

    def __repr__(self) -> str:
        return "\n".join(" | ".join(map(str, line)) for line in (self._names, *self._lines()))


def _shown(value: object) -> str:
    if value is None:
        return "–"
    return shorten(squeeze(str(round(value, 6) if isinstance(value, float) else value)), _LONGEST_CELL)
