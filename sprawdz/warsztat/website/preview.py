"""Serving a site to this computer alone, as any static host would."""

import sys
import webbrowser
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from docassist.errors import DocAssistError

USUAL_PORT = 8766  # the same one each time, since a browser keeps the work under the page's address


class Server(ThreadingHTTPServer):
    allow_reuse_address = sys.platform != "win32"  # there it would let two previews share a port
    request_queue_size = 64


class Files(SimpleHTTPRequestHandler):
    # Windows takes types from its registry, where a script is often plain text.
    extensions_map = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}  # noqa: RUF012
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_args: object) -> None:
        """The terminal shows only the address."""

    def handle(self) -> None:
        with suppress(ConnectionError):  # a tab was closed
            super().handle()


def preview(folder: Path, port: int | None, *, open_browser: bool) -> None:
    """Until Ctrl+C."""
    try:
        server = Server(("127.0.0.1", port or USUAL_PORT), partial(Files, directory=folder))
    except (OSError, OverflowError):
        raise DocAssistError(
            f"Port {port or USUAL_PORT} jest zajęty albo niedostępny. Zamknij poprzedni podgląd albo użyj opcji --port."
        ) from None
    address = f"http://127.0.0.1:{server.server_port}/"
    print(f"Podgląd: {address}\nZakończysz go, naciskając Ctrl+C.", flush=True)
    with server, suppress(KeyboardInterrupt):
        if open_browser:
            webbrowser.open(address)
        server.serve_forever()
