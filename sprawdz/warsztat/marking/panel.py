"""The marking tool in a notebook."""

from pathlib import Path

from docassist.shapes import Json
from warsztat.marking.desk import Desk
from warsztat.views.widgets import Panel, script


class MarkingPanel(Panel):
    _esm = script("steps.js", "class_table.js", "marking.js")

    def __init__(self, folder: Path | str) -> None:
        self._desk = Desk(folder)
        super().__init__(self._desk.content)

    def receive(self, message: Json) -> None:
        self.send(self._desk.receive(message))
