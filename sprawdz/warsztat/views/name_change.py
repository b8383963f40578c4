"""Asking in a notebook whether a new name is a correction or another person."""

from functools import partial

import ipywidgets
from IPython.display import display

from docassist.errors import DocAssistError
from warsztat.runs.people import ANOTHER, CORRECTION, NameChange, answer_name_change
from warsztat.views.hand_in import close_panels
from warsztat.views.widgets import notice

_MOST_OFFERED = 4


def ask_about_name(change: NameChange) -> ipywidgets.VBox:
    said = ipywidgets.HTML(notice(change.question, "warn"))

    def answer(given: str, earlier: str | None, _button: object) -> None:
        try:
            outcome = answer_name_change(change.name, given, earlier)
        except DocAssistError as error:
            said.value = notice(str(error), "bad")
            return
        if given == CORRECTION:
            close_panels()
        said.value = notice(f"{outcome} Uruchom teraz notatnik ponownie.", "ok")
        box.children = [said]

    choices: list[tuple[str, str, str | None]] = [
        (f"To ja, dawniej „{name}”", CORRECTION, name) for name in change.earlier[:_MOST_OFFERED]
    ]
    buttons = []
    for label, given, earlier in [*choices, ("Jestem inną osobą", ANOTHER, None)]:
        buttons.append(ipywidgets.Button(description=label, layout={"width": "auto"}))
        buttons[-1].on_click(partial(answer, given, earlier))
    box = ipywidgets.VBox([said, ipywidgets.HBox(buttons, layout={"flex_flow": "row wrap"})])
    display(box)  # type: ignore[no-untyped-call]
    return box
