"""The marking page's script and style, the same in a notebook and in a page of its own."""

from pathlib import Path

from warsztat.views.widgets import PANEL_STYLE, script

_FRONTEND = Path(__file__).with_name("frontend")
SCRIPT = script(*(_FRONTEND / name for name in ("steps.js", "editor.js", "class_table.js", "marking.js")))
STYLE = PANEL_STYLE + (_FRONTEND / "marking.css").read_text("utf-8")
