"""The chat page's files, and its two calls."""

from collections.abc import AsyncIterator, Sequence
from html import escape
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from docassist.files import encode_json
from docassist.polish.letters import counted
from docassist.shapes import Json
from serving.assistant import Answer, Assistant, TurnError
from serving.messages import ChatRequest
from serving.openai_api import json_response
from serving.pending import Pending

_PAGE = Path(__file__).with_name("page")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


def _open_link(_renderer: object, tokens: Sequence[Token], at: int, *_rest: object) -> str:
    return f'<abbr title="{escape(str(tokens[at].attrs["href"]))}">'


# HTML and images stay text, since they could fetch things. A link leads nowhere, and shows its address on hover.
_MARKDOWN = MarkdownIt("js-default", {"breaks": True}).disable("reference")
_MARKDOWN.add_render_rule("link_open", _open_link)
_MARKDOWN.add_render_rule("link_close", lambda *_: "</abbr>")
_MARKDOWN.add_render_rule("image", lambda _renderer, tokens, at, *_: escape(tokens[at].content))


def file_route(path: str, name: str, media_type: str) -> Route:
    """The type is given, because Windows' registry often has a wrong one for scripts."""
    return Route(path, lambda _request: Response((_PAGE / name).read_bytes(), 200, _HEADERS, media_type))


def describe(assistant: Assistant) -> str:
    documents = counted(len(assistant.library.documents), "dokument", "dokumenty", "dokumentów")
    model = assistant.settings.model_name
    return (
        f"{documents} · {f'model {model}' if model else 'tryb offline: odpowiedzi są cytatami z dokumentów'}"
    )


async def about(request: Request) -> Response:
    assistant = request.app.state.assistant
    titles = [document.title for document in assistant.library.documents.values()]
    return json_response({"description": describe(assistant), "titles": titles})


async def converse(request: Request) -> Response:
    asked = ChatRequest.read(await request.body())
    pending = Pending(request.app.state.assistant, *asked.conversation(), followed=True)
    return StreamingResponse(_lines(pending), media_type="application/x-ndjson")


async def _lines(pending: Pending) -> AsyncIterator[bytes]:
    """Each line replaces the one before it; the last has `answer` or `error`."""
    shown = None
    try:
        while not await pending.ends_within(0.05):
            if shown != (progress := {"step": pending.step, "draft": pending.draft}):
                yield encode_json(shown := progress)
        yield encode_json({"answer": _shown(await pending.answer())})
    except TurnError as error:
        yield encode_json({"error": {"message": str(error)}})
    finally:
        pending.stop()


def _shown(answer: Answer) -> Json:
    """The page has numbers in place of the chunks' long ids."""
    text, sources = answer.text, []
    for number, source in enumerate(answer.sources, 1):
        mark = f"[{source['chunk_id']}]"
        sources.append({**source, "number": number, "is_cited": answer.is_from_sources and mark in text})
        text = text.replace(mark, f"[{number}]")
    return vars(answer) | {"html": _MARKDOWN.render(text), "content": answer.with_sources, "sources": sources}
