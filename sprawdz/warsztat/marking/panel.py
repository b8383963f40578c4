"""The marking tool in a notebook."""

from pathlib import Path

from docassist.shapes import Json
from warsztat.marking.assets import SCRIPT, STYLE
from warsztat.marking.desk import Desk
from warsztat.views.widgets import Panel


class MarkingPanel(Panel):
    _esm, _css = SCRIPT, STYLE

    def __init__(self, folder: Path | str) -> None:
        self._desk = Desk(folder)
        super().__init__(self._desk.content)

    def receive(self, message: Json) -> None:
        self.send(self._desk.receive(message))
