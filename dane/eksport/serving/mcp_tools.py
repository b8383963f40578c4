"""Search and answering as MCP tools."""

from collections.abc import Awaitable
from functools import partial
from typing import Annotated, TypeVar

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.transport_security import TransportSecuritySettings
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field
from starlette.applications import Starlette

from docassist.history import MAX_STORED_TURNS
from docassist.keys import hide_keys
from docassist.shapes import Source
from docassist.text import printable, shorten
from docassist.turn import MAX_MESSAGE_LENGTH
from serving.assistant import Assistant, Exchange, TurnError
from serving.pending import Pending
from serving.threads import in_thread

T = TypeVar("T")
Question = Annotated[str, Field(description="Pytanie pełnym zdaniem.", max_length=MAX_MESSAGE_LENGTH)]
Earlier = Annotated[
    tuple[str, ...],
    Field(description="Poprzednie pytania tej rozmowy, od najstarszego.", max_length=10 * MAX_STORED_TURNS),
]


class Passage(BaseModel):
    place: str = Field(description="Plik oraz nagłówek albo strona.")
    chunk_id: str
    score: float = Field(description="Podobieństwo do pytania, od 0 do 1.")
    text: str


class Found(BaseModel):
    sources: list[Passage]


class Answered(BaseModel):
    answer: str
    status: str
    sources: list[Passage]


def _passages(sources: list[Source]) -> list[Passage]:
    return [Passage.model_validate(each | {"text": printable(hide_keys(each["text"]))}) for each in sources]


async def _explained(work: Awaitable[T]) -> T:
    """The SDK shows a client the words of a `ToolError` only."""
    try:
        return await work
    except TurnError as error:
        raise ToolError(str(error)) from None


def mcp_server(assistant: Assistant) -> MCPServer:
    titles = shorten("; ".join(each.title for each in assistant.library.documents.values()), 600)
    server = MCPServer(
        "docassist", instructions=f"Odpowiada na pytania o dokumenty: {titles}", log_level="WARNING"
    )
    only_reads = ToolAnnotations(read_only_hint=True, open_world_hint=False)

    @server.tool(annotations=only_reads)
    async def search_documents(question: Question) -> Found:
        """Wyszukuje fragmenty dokumentów pasujące do pytania, od najlepszego. Nie wywołuje modelu językowego."""
        found = await _explained(in_thread(partial(assistant.search, question), assistant.turn_seconds))
        return Found(sources=_passages(found))

    @server.tool(annotations=only_reads)
    async def answer_question(question: Question, earlier_questions: Earlier = ()) -> Answered:
        """Odpowiada na pytanie na podstawie dokumentów i podaje źródła. Odmawia, gdy nie ma w nich odpowiedzi."""
        answer = await _explained(Pending(assistant, question, [*map(Exchange, earlier_questions)]).answer())
        return Answered(answer=answer.text, status=answer.status, sources=_passages(answer.sources))

    return server


def mcp_app(assistant: Assistant) -> Starlette:
    """Only for mounting in `web`, which checks Host and Origin for every route."""
    unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    return mcp_server(assistant).streamable_http_app(stateless_http=True, transport_security=unchecked)
