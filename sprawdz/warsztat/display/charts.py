"""Charts as Vega-Lite, which JupyterLab draws by itself."""

from collections.abc import Sequence
from dataclasses import dataclass

from docassist.errors import DocAssistError
from docassist.shapes import Json


@dataclass(frozen=True, repr=False)
class Chart:
    spec: Json

    def _repr_mimebundle_(self, **_options: object) -> Json:
        return {"application/vnd.vegalite.v5+json": self.spec}

    def __repr__(self) -> str:
        return f"<wykres: {self.spec['title']}>"


def chart(
    rows: Sequence[Json],
    kind: str = "line",
    *,
    title: str = "",
    ylabel: str = "",
    ylim: tuple[float, float] | None = None,
    xticks: Sequence[float] | None = None,
    marker: str | None = None,
    grid: bool = True,
) -> Chart:
    """A row's first value places it, and each other key is a series. The keywords are those of pandas' `plot`.

    A "line" runs over numbers. In "barh", each row is a labelled group of bars.
    """
    if kind not in ("line", "barh"):
        raise DocAssistError(f'Nie ma wykresu „{kind}”. Wybierz "line" albo "barh".')
    place, *series = rows[0]
    # Fields have fixed names, since Vega-Lite reads a dot or a bracket in one as a path.
    values = [{"x": row[place], "series": name, "y": row[name]} for row in rows for name in series]
    by_series = {"field": "series", "type": "nominal", "sort": series, "title": None}
    amount: Json = {"field": "y", "type": "quantitative", "title": ylabel, "axis": {"grid": grid}}
    if ylim:
        amount["scale"] = {"domain": list(ylim), "nice": False}
    spec: Json
    along: Json
    if kind == "line":
        axis = {"grid": grid} | ({"values": list(xticks)} if xticks is not None else {})
        along = {"field": "x", "type": "quantitative", "title": place, "axis": axis}
        spec = {"mark": {"type": "line", "point": bool(marker)}, "height": 260}
        encoding = {"x": along, "y": amount}
    else:
        along = {"field": "x", "type": "nominal", "title": None, "sort": None, "axis": {"labelLimit": 320}}
        spec = {"mark": {"type": "bar"}}
        encoding = {"y": along, "x": amount, "yOffset": by_series}
        if all(isinstance(each["y"], int) for each in values):
            amount["axis"] |= {"tickMinStep": 1, "format": "d"}
    legend = {"orient": "bottom", "labelLimit": 320} if len(series) > 1 else None
    encoding["color"] = by_series | {"legend": legend}
    spec["mark"]["tooltip"] = True
    return Chart(spec | {"title": title, "width": 480, "data": {"values": values}, "encoding": encoding})
