"""The base of the interactive views: plain JavaScript from `frontend/`, with no build and no download."""

from functools import cache
from pathlib import Path
from typing import Any

import anywidget
import traitlets
from IPython.display import display

from docassist.shapes import Json
from warsztat.display.html import Html, render

_FRONTEND = Path(__file__).with_name("frontend")
PANEL_STYLE = render("style.css") + "".join(
    (_FRONTEND / name).read_text("utf-8") for name in ("panel.css", "desk.css")
)


def notice(text: str, tone: str = "info") -> Html:
    return render("notice.html", text=text, tone=tone)


@cache
def script(*names: str | Path) -> str:
    """Files of `frontend/` by name, and others by their whole path."""
    return "\n".join((_FRONTEND / file).read_text("utf-8") for file in ("base.js", *names))


class Panel(anywidget.AnyWidget):
    """The kernel says what is true, and the browser sends what was done. So a view works while the kernel is busy."""

    _css = PANEL_STYLE
    content = traitlets.Dict().tag(sync=True)  # what never changes
    state = traitlets.Dict().tag(sync=True)

    def __init__(self, content: Json) -> None:
        super().__init__(content=content)
        self.on_msg(lambda _panel, message, _buffers: self.receive(message))

    def __repr__(self) -> str:
        """What a reopened notebook shows in the panel's place."""
        return "Ten panel pojawi się, gdy uruchomisz komórki notatnika."

    def receive(self, message: Json) -> None:
        raise NotImplementedError

    def update(self, **changes: Any) -> None:
        self.state = self.state | changes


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
