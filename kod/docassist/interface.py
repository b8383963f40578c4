"""Commands are handled here, before a turn begins, so they take no number and leave no trace."""

import json
import re
from collections.abc import Callable
from typing import cast

from docassist.shapes import Json, Result, State
from docassist.state import new_state
from docassist.text import without_controls
from docassist.tools import places, show_last_sources

COMMANDS_HELP = "/sources – źródła, /debug – diagnostyka, /clear – nowa rozmowa, /exit lub /koniec – koniec"


def parse_interface_input(text: object) -> Json:
    """A slash and one word make a command; "/etc/bursztyn to jaki katalog?" is a message."""
    if isinstance(text, str) and re.fullmatch(r"/\w+", text.strip()):
        return {"kind": "command", "command": text.strip().lower()}
    return {"kind": "message", "message": text}


def handle_interface_command(command: str | Json, state: State) -> Json:
    name = command["command"] if isinstance(command, dict) else command
    outcome = _carry_out(name, state) or {"answer": f"Nie znam komendy {name}. Dostępne: {COMMANDS_HELP}."}
    return {"kind": "command", "command": name, "exit": False, "sources": []} | outcome


def is_known_command(text: str) -> bool:
    return _carry_out(parse_interface_input(text).get("command"), new_state()) is not None


def _carry_out(name: str | None, state: State) -> Json | None:
    match name:
        case "/exit" | "/koniec":
            return {"exit": True, "answer": "Koniec rozmowy."}
        case "/help" | "/pomoc":
            return {"answer": f"Komendy: {COMMANDS_HELP}."}
        case "/debug":
            state["debug"] = not state["debug"]
            return {"answer": f"Diagnostyka {'włączona' if state['debug'] else 'wyłączona'}."}
        case "/sources":
            shown = show_last_sources(state)
            return {"answer": shown["answer"], "sources": shown["sources"]}
        case "/clear":
            state.update(new_state() | {"debug": state["debug"]})
            return {"answer": "Zaczynamy nową rozmowę. Zapisane pliki zostają bez zmian."}
    return None


def process_interface_input(
    text: object, state: State, step: Callable[..., Result], **options: object
) -> Json:
    """A command's reply, which has `kind="command"`, or a turn's result."""
    parsed = parse_interface_input(text)
    if parsed["kind"] == "command":
        return handle_interface_command(parsed["command"], state)
    return cast(Json, step(text, state, **options))


def run_assistant(process: Callable[[str, State], Json], state: State) -> State:
    print(f"DocAssist. Komendy: {COMMANDS_HELP}.")
    while True:
        try:
            reply = process(input("Ty: "), state)
        except (EOFError, KeyboardInterrupt) as stop:
            if isinstance(stop, KeyboardInterrupt) and stop.args:  # it says what was stopped
                print(stop)
            return state
        print(format_reply(reply, debug=state["debug"]))
        if reply.get("exit"):
            return state


def format_reply(reply: Json, *, debug: bool) -> str:
    lines = [*reply.get("printed", "").splitlines(), f"DocAssist: {reply['answer']}"]
    if reply.get("kind") != "command":
        if reply["rag"] and reply["sources"]:
            ids = ", ".join(source["chunk_id"] for source in reply["sources"])
            lines += places("Źródła:", reply["sources"]) or [f"Źródła: {ids}"]
        lines += [f"Uwaga: {note}" for note in reply["diagnostics"].get("notes", [])]
        if debug:
            shown = (
                "turn_number",
                "status",
                "reason",
                "conversation",
                "decision",
                "tool",
                "rag",
                "diagnostics",
            )
            lines.append(json.dumps({key: reply[key] for key in shown}, ensure_ascii=False, indent=2))
    return without_controls("\n".join(lines))
