"""A chat with the student's own assistant."""

from collections import deque
from functools import partial
from pathlib import Path
from types import ModuleType

import ipywidgets
from IPython.display import display

from docassist.errors import DocAssistError
from docassist.settings import DEFAULT_SIMILARITY_THRESHOLD, DEFAULT_TOP_K, LIVE_MODES, MAX_TOP_K, MODES
from docassist.shapes import Json
from warsztat.display.html import Html, render
from warsztat.display.progress import progress_bar
from warsztat.runs.conversation import Conversation
from warsztat.runs.summary import sources_of
from warsztat.student.loader import load_module
from warsztat.views.turn import describe_turn
from warsztat.views.widgets import StaticCopy, button, notice, wrapping_row

_SHOWN_ENTRIES = 30
_COMMANDS = {"/sources": "Źródła", "/debug": "Diagnostyka", "/clear": "Nowa rozmowa"}


def _entry(text: str | None, reply: Json, *, debug: bool = False) -> Json:
    turn = None if reply.get("kind") == "command" else describe_turn(reply)
    return {"text": text, "reply": reply, "turn": turn, "sources": sources_of(reply), "debug": debug}


def _own_conversation(module: ModuleType) -> Conversation:
    return Conversation(load_module(Path(str(module.__file__))))


def talk(module: ModuleType, *messages: str, mode: str = "offline", **options: object) -> Html:
    """The chat as a plain function. Takes `top_k`, `similarity_threshold` and the keywords of `configure`."""
    step_options = {name: options.pop(name) for name in ("top_k", "similarity_threshold") if name in options}
    try:
        conversation = _own_conversation(module)
        entries = [
            _entry(
                None, {"kind": "command", "answer": "\n".join(conversation.configure(mode=mode, **options))}
            )
        ]
    except DocAssistError as error:
        return notice(str(error), "warn")
    with progress_bar("Rozmowa", shown=conversation.settings.mode in LIVE_MODES) as progress:
        for done, text in enumerate(messages):
            progress(done, len(messages), "model pisze odpowiedź")
            reply = conversation.send(text, **step_options)
            entries.append(_entry(text, reply, debug=conversation.state["debug"]))
    return render("transcript.html", entries=entries)


def chat(module: ModuleType, mode: str = "offline", **options: object) -> None:
    """`options` go to `configure`, for example `documents_dir`."""
    try:
        Chat(_own_conversation(module), mode, options).show()
    except DocAssistError as error:
        display(notice(f"Czat jeszcze nie działa.\n{error}", "warn"))  # type: ignore[no-untyped-call]


class Chat:
    def __init__(self, conversation: Conversation, mode: str, options: Json) -> None:
        self._conversation, self._options = conversation, options
        self._entries: deque[Json] = deque(maxlen=_SHOWN_ENTRIES)
        self._copy: StaticCopy | None = None
        self._transcript = ipywidgets.HTML()
        self._say("\n".join(conversation.configure(mode=mode, **options)))

        label = {"description_width": "initial"}
        self.mode = ipywidgets.Dropdown(
            options=MODES,
            value=conversation.settings.mode,
            description="Tryb",
            style=label,
            layout={"width": "160px"},
        )
        self.model = ipywidgets.Text(
            options.get("model") or "",
            description="Model",
            placeholder="domyślny",
            style=label,
            continuous_update=False,
        )
        self.validate = ipywidgets.Checkbox(
            conversation.settings.validate,
            description="Walidacja (R7)",
            indent=False,
            layout={"width": "auto"},
        )
        self.top_k = ipywidgets.IntSlider(DEFAULT_TOP_K, 1, MAX_TOP_K, description="top_k", style=label)
        self.threshold = ipywidgets.FloatSlider(
            DEFAULT_SIMILARITY_THRESHOLD, min=0, max=1, step=0.05, description="Próg", style=label
        )
        self.message = ipywidgets.Text(
            placeholder="Napisz pytanie i naciśnij Enter", layout={"flex": "1 1 auto"}
        )
        self._waiting = ipywidgets.IntProgress(1, max=2, description="Czekam…", layout={"display": "none"})
        self._applied = (self.mode.value, self.model.value, self.validate.value)
        self._show_model_field()
        self.mode.observe(lambda _change: self._show_model_field(), "value")
        # Enter arrives as a custom message; watching the value would also send when the field loses focus.
        self.message.on_msg(self._on_key)

    def show(self) -> None:
        # Reversed, a column keeps its end in view as it grows.
        log = ipywidgets.Box(
            [self._transcript],
            layout={"flex_flow": "column-reverse", "max_height": "480px", "overflow": "auto"},
        )
        self._transcript.layout.flex = "0 0 auto"
        commands = [
            button(label, partial(self.send, command), tooltip=command)
            for command, label in _COMMANDS.items()
        ]
        panel = ipywidgets.VBox(
            [
                wrapping_row(self.mode, self.model, self.top_k, self.threshold, self.validate),
                log,
                self._waiting,
                wrapping_row(self.message, button("Wyślij", self.submit, button_style="primary"), *commands),
            ],
            layout={"max_width": "1100px"},
        )
        display(panel)  # type: ignore[no-untyped-call]
        self._copy = StaticCopy(
            'Zapis rozmowy. Czat się nie wyświetla? Użyj nb.talk(m, "pytanie")', self._render()
        )

    def submit(self) -> None:
        text, self.message.value = self.message.value, ""
        self.send(text)

    def send(self, text: str) -> None:
        self._waiting.layout.display = None
        try:
            self._apply_settings()
            reply = self._conversation.send(
                text, top_k=self.top_k.value, similarity_threshold=self.threshold.value
            )
            self._add(_entry(text, reply, debug=self._conversation.state["debug"]))
            if reply.get("exit"):
                self.message.disabled, self.message.placeholder = (
                    True,
                    "Kliknij „Nowa rozmowa”, aby zacząć od nowa",
                )
            elif reply.get("command") == "/clear":
                self.message.disabled, self.message.placeholder = False, "Napisz pytanie i naciśnij Enter"
        except DocAssistError as error:
            self.message.value = text  # so that it need not be typed again
            self._say(str(error))
        finally:
            self._waiting.layout.display = "none"

    def _on_key(self, _widget: object, content: Json, _buffers: object) -> None:
        if content.get("event") == "submit":
            self.submit()

    def _apply_settings(self) -> None:
        if (wanted := (self.mode.value, self.model.value, self.validate.value)) != self._applied:
            self._applied = ("", "", False)  # a failed change is tried again, never replaced by the old mode
            options = self._options | {
                "mode": self.mode.value,
                "model": self.model.value.strip() or None,
                "validate": self.validate.value,
            }
            self._say("\n".join(self._conversation.configure(**options)))
            self._applied = wanted

    def _show_model_field(self) -> None:
        self.model.layout.display = None if self.mode.value in LIVE_MODES else "none"

    def _say(self, text: str) -> None:
        self._add(_entry(None, {"kind": "command", "answer": text}))

    def _add(self, entry: Json) -> None:
        self._entries.append(entry)
        self._transcript.value = shown = self._render()
        if self._copy:
            self._copy.update(shown)

    def _render(self) -> Html:
        return render("transcript.html", entries=self._entries)
