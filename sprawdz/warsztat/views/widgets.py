"""What the interactive views share."""

from collections.abc import Callable
from typing import Any

import ipywidgets
from IPython.display import display

from warsztat.display.html import Html, render

FULL_WIDTH = {"width": "auto"}


def notice(text: str, tone: str = "info") -> Html:
    return render("notice.html", text=text, tone=tone)


def button(label: str, action: Callable[[], object], **options: Any) -> ipywidgets.Button:
    made = ipywidgets.Button(description=label, layout={"width": "auto", "flex": "0 0 auto"}, **options)
    made.on_click(lambda _button: action())
    return made


def wrapping_row(*children: ipywidgets.Widget) -> ipywidgets.HBox:
    return ipywidgets.HBox(children, layout={"flex_flow": "row wrap"})


class StaticCopy:
    """A folded, plain copy under a widget. A saved notebook keeps it, and it shows if the widget fails."""

    def __init__(self, title: str, content: Html) -> None:
        self._title = title
        self._handle = display(self._folded(content), display_id=True)  # type: ignore[no-untyped-call]

    def update(self, content: Html) -> None:
        if self._handle:  # None outside a notebook
            self._handle.update(self._folded(content))

    def _folded(self, content: Html) -> Html:
        return render("folded.html", title=self._title, content=content)
