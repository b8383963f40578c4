"""The routes, and who may call them."""

from collections.abc import Collection
from dataclasses import dataclass
from http import HTTPStatus

from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from serving import chat_page, openai_api
from serving.assistant import Assistant

MAX_REQUEST_BYTES = 1_000_000
LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")

_TOO_LARGE = f"Żądanie ma ponad {MAX_REQUEST_BYTES // 10**6} MB. Skróć wiadomość albo zacznij nową rozmowę."
_WRONG_ADDRESS = (
    "Serwer obsługuje GET /v1/models i POST /v1/chat/completions. Adres w kliencie kończy się na /v1."
)


def build_app(assistant: Assistant, names: Collection[str], mcp: Starlette | None = None) -> Starlette:
    """`names` are those by which clients may call this computer."""
    app = Starlette(
        routes=[
            chat_page.file_route("/", "index.html", "text/html"),
            chat_page.file_route("/chat.js", "chat.js", "text/javascript"),
            chat_page.file_route("/chat.css", "chat.css", "text/css"),
            Route("/chat/about", chat_page.about),
            Route("/chat/turn", chat_page.converse, methods=["POST"]),
            Route("/v1/models", openai_api.list_models),
            Route("/v1/models/{name:path}", openai_api.show_model),
            Route("/v1/chat/completions", openai_api.complete, methods=["POST"]),
            *(mcp.routes if mcp else []),
        ],
        middleware=[Middleware(_Gate, names), Middleware(RequestBodyLimitMiddleware, MAX_REQUEST_BYTES)],
        exception_handlers={HTTPException: _explain},
        lifespan=mcp.router.lifespan_context if mcp else None,
    )
    app.state.assistant = assistant
    return app


def _explain(_request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    said = error.detail
    if said == HTTPStatus(error.status_code).phrase or error.status_code == 413:  # the framework's own
        said = _TOO_LARGE if error.status_code == 413 else _WRONG_ADDRESS
    return openai_api.error_response(error.status_code, said)


@dataclass
class _Gate:
    """Any site open in the user's browser can call loopback: from its own origin, or under its own name."""

    app: ASGIApp
    names: Collection[str]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(Headers(scope=scope)) if scope["type"] == "http" else None
        await (refusal or self.app)(scope, receive, send)

    def _refusal(self, headers: Headers) -> Response | None:
        host = headers.get("host", "").lower()
        name, _, port = host.rpartition(":")
        if (name if port.isdecimal() else host) not in self.names:
            advice = "Serwer nie zna tej nazwy komputera. Jeśli jest Twoja, podaj ją w opcji --nazwa."
            return openai_api.error_response(403, advice)
        if headers.get("origin", "").lower() not in ("", f"http://{host}", f"https://{host}"):
            return openai_api.error_response(403, "Serwer nie przyjmuje żądań z innych stron.")
        if int(headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
            return openai_api.error_response(413, _TOO_LARGE)
        return None
