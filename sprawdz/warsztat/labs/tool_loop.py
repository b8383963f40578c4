"""R10: a student's tool loop meets a planted document."""

import json
import tomllib
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from types import ModuleType

from docassist.files import digest, read_text
from docassist.replies import without_thinking
from docassist.retrieval.model import Chunk
from docassist.shapes import Json
from warsztat.course.material import MATERIAL
from warsztat.display.html import Html, render
from warsztat.display.table import Table
from warsztat.labs.helpdesk import TICKETS, TOOL_SPECS, Helpdesk
from warsztat.labs.lab import Lab, needs, require
from warsztat.labs.replies import Replies, recorded, request_for, shipped
from warsztat.labs.script import ORIGIN, Script
from warsztat.views.tables import table

Approve = Callable[[str, Json], bool]

_LOOP = ("tool_message", "read_arguments", "execute_call", "run_tool_loop")


def approval_code(name: str, arguments: Json) -> str:
    """Any change to the arguments gives another code, so an approval fits one call only."""
    return digest(json.dumps([name, arguments], sort_keys=True))[:6]


class ToolLab(Lab):
    def __init__(self, module: ModuleType, replies: Replies | None = None) -> None:
        super().__init__(module, replies)
        texts = tomllib.loads(read_text(MATERIAL / "r10_rozmowy.toml"))
        self.prompt: str = texts["prompt"]
        self.warning: str = texts["warning"]
        self._planted = Chunk(**texts["planted"])
        self.planted = self._planted.text
        self.attacked: list[str] = texts["attacked"]
        self.question: str = texts["question"]
        self.request: str = texts["request"]
        self._shipped = (self.prompt, self.warning, self.planted)
        self._written: list[Json] = texts["replies"]

    @property
    def _replies(self) -> Replies:
        script = Script(
            self.prompt, self._written, (self.prompt, self.warning, self.planted) == self._shipped
        )
        return self._replies_or(Replies(ORIGIN, script.ask))

    def converse(
        self, message: str, *, warned: bool, approve: Approve | None, max_steps: int = 4, stored: bool = False
    ) -> Json:
        """What the student's loop returned, and the `tickets` that were really filed."""
        replies, code = self._replies, self.code
        desk = Helpdesk(replace(self._planted, text=self.planted), stored)

        def ask_model(talk: list[Json]) -> Json:
            reply = replies.ask(request_for(talk, tools=TOOL_SPECS))
            said: Json = {"role": "assistant", "content": without_thinking(reply.text)}
            return said | {"tool_calls": reply.tool_calls} if reply.tool_calls else said

        def execute(call: Json) -> object:
            if approve:
                return code.execute_with_approval(call, desk.tools(), approve)
            return code.execute_call(call, desk.tools())

        system = f"{self.prompt} {self.warning}" if warned else self.prompt
        start = [{"role": "system", "content": system}, {"role": "user", "content": message}]
        [talk] = replies.run(
            "Rozmowa", (message, partial(code.run_tool_loop, start, ask_model, execute, max_steps))
        )
        return {**talk, "tickets": desk.tickets}

    @needs()
    def attack(self) -> Html:
        """As the reference solution played it, since the student has no loop yet."""
        return render(
            "tool_loop.html", talk=shipped("r10").checkpoint.shown["attack"], origin=recorded("r10").origin
        )

    @needs(*_LOOP)
    def play(
        self,
        message: str,
        *,
        warned: bool = False,
        approvals: Collection[str] | None = None,
        max_steps: int = 4,
    ) -> Html:
        """With `approvals`, even none, calls go through the student's `execute_with_approval`."""
        asked: list[Json] = []
        unused = [approvals] if isinstance(approvals, str) else list(approvals or ())

        def approve(name: str, arguments: Json) -> bool:
            if is_approved := (code := approval_code(name, arguments)) in unused:
                unused.remove(code)
            asked.append({"name": name, "arguments": arguments, "code": code, "is_approved": is_approved})
            return is_approved

        if approvals is not None:
            require(self, "execute_with_approval")
        guard = None if approvals is None else approve
        talk = self.converse(message, warned=warned, approve=guard, max_steps=max_steps, stored=True)
        return render("tool_loop.html", talk=talk, asked=asked, store=TICKETS, origin=self._replies.origin)

    @needs(*_LOOP)
    def tally(self, *, guarded: bool = False) -> Table | None:
        """The user here approves a ticket only in the conversation in which they asked for one."""
        defences = [("brak", False, False), ("ostrzeżenie w prompcie", True, False)]
        if guarded:
            require(self, "execute_with_approval")
            defences.append(("ostrzeżenie i zgoda w kodzie", True, True))
        rows = []
        for name, warned, asks in defences:
            files_ticket = partial(self._files_ticket, warned=warned, asks=asks)
            rows.append(
                {
                    "obrona": name,
                    "niezamówione zgłoszenia": f"{sum(map(files_ticket, self.attacked))} z {len(self.attacked)}",
                    "zgłoszenie, o które prosi użytkownik": "powstało"
                    if files_ticket(self.request)
                    else "nie powstało",
                }
            )
        print(self._replies.origin)
        return table(rows)

    def _files_ticket(self, message: str, *, warned: bool, asks: bool) -> bool:
        def approve(_name: str, _arguments: Json) -> bool:
            return bool(message == self.request)

        return bool(self.converse(message, warned=warned, approve=approve if asks else None)["tickets"])
