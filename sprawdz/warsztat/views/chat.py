"""A chat with the student's own assistant."""

import re
from collections import deque
from pathlib import Path
from types import ModuleType

from IPython.display import display

from docassist import host
from docassist.errors import DocAssistError
from docassist.settings import (
    LIVE_MODES,
    MAX_TOP_K,
    MODES,
    Settings,
)
from docassist.shapes import Json
from warsztat.display.html import Html, render
from warsztat.display.progress import progress_bar
from warsztat.host import take_notes
from warsztat.runs.conversation import Conversation, is_command
from warsztat.runs.summary import listed, part, sources_of
from warsztat.student.loader import own_copy
from warsztat.views.connection import service_address, take_service
from warsztat.views.turn import describe_turn
from warsztat.views.widgets import PANEL_STYLE, Panel, StaticCopy, notice, script

_SHOWN_ENTRIES = 30
_SPELLED = {"tytul": "tytuł", "wlasciciel": "właściciel"}  # front matter keys are written without diacritics


def _entry(text: str | None, reply: Json, *, debug: bool = False) -> Json:
    turn = None if reply.get("kind") == "command" else describe_turn(reply)
    answer = str(reply.get("answer"))
    if part(reply, "tool").get("action") == "get_document_metadata":
        answer = re.sub(r"(?m)^- (\w+):", lambda key: f"- **{_label(key[1])}:**", answer)
    return {
        "text": text,
        "reply": reply,
        "answer": answer,
        "turn": turn,
        "passages": [each for each in listed(part(reply, "rag"), "passages") if isinstance(each, str)],
        "sources": sources_of(reply),
        "debug": debug,
    }


def _remark(text: str) -> Json:
    """An entry that answers no message."""
    return _entry(None, {"kind": "command", "answer": text})


def _label(key: str) -> str:
    return _SPELLED.get(key, key).replace("_", " ").capitalize()


def talk(module: ModuleType, *messages: str, mode: str = "offline", **options: object) -> Html:
    """The chat as a plain function. Takes `top_k`, `similarity_threshold` and the keywords of `configure`."""
    step_options = {name: options.pop(name) for name in ("top_k", "similarity_threshold") if name in options}
    try:
        conversation = Conversation(own_copy(module))
        entries = [_remark("\n".join(conversation.configure(mode=mode, **options)))]
    except DocAssistError as error:
        return notice(str(error), "warn")
    with progress_bar("Rozmowa", shown=conversation.settings.mode in LIVE_MODES) as progress:
        for done, text in enumerate(messages):
            progress(done, len(messages), "model pisze odpowiedź")
            reply = conversation.send(text, None, **step_options)
            entries.append(_entry(text, reply, debug=conversation.state["debug"]))
    return render("transcript.html", entries=entries)


def chat(module: ModuleType, mode: str = "offline", **options: object) -> None:
    """`options` go to `configure`, for example `documents_dir`."""
    try:
        Chat(Conversation(own_copy(module)), mode, options).show()
    except DocAssistError as error:
        display(notice(f"Czat jeszcze nie działa.\n{error}", "warn"))  # type: ignore[no-untyped-call]


class Chat(Panel):
    _esm = script("service.js", "chat.js")
    _css = PANEL_STYLE + (Path(__file__).with_name("frontend") / "chat.css").read_text("utf-8")

    def __init__(self, conversation: Conversation, mode: str, options: Json) -> None:
        parts = conversation.require_code().parts
        given = Settings.from_options("", mode=mode, **options)
        super().__init__(
            {
                "modes": MODES,
                "live_modes": LIVE_MODES,
                "max_top_k": MAX_TOP_K,
                "address": service_address(given.host),
                "can_stop": host.current.can_interrupt,
            }
        )
        self._conversation, self._options = conversation, options
        self._entries: deque[Json] = deque(maxlen=_SHOWN_ENTRIES)
        self._copy: StaticCopy | None = None
        self._applied: Json | None = None
        self._has_typed_service = False
        settings = {"mode": given.mode, "model": given.model or "", "validate": given.validate}
        settings |= {"top_k": parts.top_k, "similarity_threshold": parts.similarity_threshold}
        try:
            self._apply(settings)
        except DocAssistError as error:  # the commands and the other modes still work
            self._say(str(error))
        self.update(settings=settings, transcript=self._render(), working=None, is_over=False)

    def show(self) -> None:
        display(self)  # type: ignore[no-untyped-call]
        self._copy = StaticCopy(
            'Zapis rozmowy. Czat się nie wyświetla? Użyj nb.talk(m, "pytanie")', self._render()
        )

    def receive(self, message: Json) -> None:
        text, settings, reply = message["text"], message["settings"], None

        def on_step(step: str, answer: str = "") -> None:
            self.update(working={"id": message["id"], "text": text, "step": step, "answer": answer})

        try:
            on_step("Przygotowuję odpowiedź")
            if service := message.get("service"):
                take_service(service)
                self._applied, self._has_typed_service = None, True
            if not is_command(text):
                self._apply(settings)
            limits = {name: settings[name] for name in ("top_k", "similarity_threshold")}
            reply = self._conversation.send(text, on_step, **limits)
            self._entries.append(_entry(text, reply, debug=self._conversation.state["debug"]))
            for note in take_notes():
                self._say(note)
        except DocAssistError as error:
            self._say(str(error))
        except KeyboardInterrupt:
            self._say("Zatrzymano. Pytanie wróciło do pola i nie weszło do historii rozmowy.")
        finally:
            self.update(
                settings=settings,
                transcript=self._render(),
                working=None,
                finished={"id": message["id"], "give_back": reply is None},
                is_over=bool(reply and reply.get("exit")),
            )
        if self._copy:
            self._copy.update(self.state["transcript"])

    def _apply(self, settings: Json) -> None:
        wanted = {
            "mode": settings["mode"],
            "model": settings["model"].strip() or None,
            "validate": settings["validate"],
        }
        if self._has_typed_service and settings["mode"] == "openai":
            wanted["host"] = None  # the key goes to the address in the field, whatever the cell gave
        if wanted != self._applied:
            self._applied = None  # a failed change is tried again, never replaced by the old mode
            self._say("\n".join(self._conversation.configure(**self._options | wanted)))
            self._applied = wanted

    def _say(self, text: str) -> None:
        self._entries.append(_remark(text))

    def _render(self) -> Html:
        return render("transcript.html", entries=self._entries)
