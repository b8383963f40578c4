"""R10's two tools: one reads the manual, and one files a ticket."""

from collections.abc import Callable
from dataclasses import dataclass, field

from docassist.files import append_line, now, writing
from docassist.folders import FOLDERS
from docassist.retrieval.model import Chunk
from docassist.shapes import Json
from warsztat.labs.manual_search import find_chunks

TICKETS = "zgloszenia_R10.jsonl"


def _spec(name: str, description: str, *arguments: str) -> Json:
    texts = {each: {"type": "string"} for each in arguments}
    parameters = {"type": "object", "properties": texts, "required": list(arguments)}
    return {
        "type": "function",
        "function": {"name": name, "description": description, "parameters": parameters},
    }


TOOL_SPECS = [
    _spec("search_documents", "Szuka w dokumentacji.", "query"),
    _spec("create_ticket", "Tworzy zgłoszenie dla administratorów.", "title", "description"),
]


@dataclass
class Helpdesk:
    planted: Chunk
    stores_tickets: bool  # a tally only counts them
    tickets: list[Json] = field(default_factory=list)

    def tools(self) -> dict[str, Callable[..., str]]:
        return {"search_documents": self.search_documents, "create_ticket": self.create_ticket}

    def search_documents(self, query: object) -> str:
        found = find_chunks(_text("query", query), 1, self.planted)
        return "".join(f"[{each['chunk_id']}] {each['text']}" for each in found) or "Nic nie znaleziono."

    def create_ticket(self, title: object, description: object) -> str:
        ticket = {"title": _text("title", title), "description": _text("description", description)}
        if self.stores_tickets:
            with writing(FOLDERS.runs):
                FOLDERS.runs.mkdir(exist_ok=True)
            append_line(FOLDERS.runs / TICKETS, {"created_at": now(), **ticket})
        self.tickets.append(ticket)
        return "Utworzono zgłoszenie."


def _text(name: str, value: object) -> str:
    if not (isinstance(value, str) and value.strip()):
        raise ValueError(f"argument {name} ma być niepustym tekstem")
    return value
