"""The marking tool in a page of its own, served to this computer alone."""

import json
import secrets
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from docassist.errors import DocAssistError
from warsztat.display.html import Html, render
from warsztat.marking.assets import SCRIPT, STYLE
from warsztat.marking.desk import Desk

# The same one each time, since a browser keeps unsaved steps under the page's address.
USUAL_PORT = 8765


def serve(folder: Path, port: int | None, *, open_browser: bool) -> None:
    """Until Ctrl+C."""
    desk, lock, path = Desk(folder), threading.Lock(), f"/{secrets.token_urlsafe(16)}"
    page = render(
        "marking/templates/marking.html", code=Html(SCRIPT), style=Html(STYLE), content=desk.content
    ).encode("utf-8")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self._reply("text/html", lambda: page)

        def do_POST(self) -> None:
            self._reply("application/json", self._answer)

        def _answer(self) -> bytes:
            message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            with lock:
                return json.dumps(desk.receive(message)).encode("ascii")

        def _reply(self, kind: str, make: Callable[[], bytes]) -> None:
            is_ours = secrets.compare_digest(self.path.encode("utf-8"), path.encode("ascii"))
            body = make() if is_ours else "Ten adres wygasł. Otwórz nowy, wypisany w terminalu.".encode()
            self.send_response(HTTPStatus.OK if is_ours else HTTPStatus.NOT_FOUND)
            self.send_header("Content-Type", f"{kind}; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_args: object) -> None:
            """The terminal shows only the address."""

    try:
        server = ThreadingHTTPServer(("127.0.0.1", port or USUAL_PORT), Handler)
    except (OSError, OverflowError):
        raise DocAssistError(
            f"Port {port or USUAL_PORT} jest zajęty albo niedostępny. Zamknij poprzednie ocenianie albo użyj opcji --port."
        ) from None
    address = f"http://127.0.0.1:{server.server_port}{path}"
    print(
        f"Ocenianie działa pod adresem: {address}\nKażdy krok zapisuje się od razu. Ctrl+C kończy.",
        flush=True,
    )
    if open_browser:
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    with server, suppress(KeyboardInterrupt):
        server.serve_forever()
