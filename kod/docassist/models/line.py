"""Ending a call from another thread. A server stops working on a request only when its connection closes."""

import socket
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")

_CURRENT: ContextVar["Line | None"] = ContextVar("line", default=None)


class Line:
    """The connections that one call opens."""

    def __init__(self) -> None:
        self._sockets: list[socket.socket] = []
        self._is_hung_up = False

    def carry(self, call: Callable[[], T]) -> T:
        before = _CURRENT.set(self)
        try:
            return call()
        finally:
            _CURRENT.reset(before)

    def hang_up(self) -> None:
        """Closing the HTTP client would not do: a socket stays open while a thread reads from it."""
        self._is_hung_up = True
        for each in self._sockets:
            with suppress(OSError):  # already closed
                each.shutdown(socket.SHUT_RDWR)

    def notice(self, event: str, details: dict[str, Any]) -> None:
        if event.endswith((".connect_tcp.complete", ".start_tls.complete")):
            self._sockets.append(details["return_value"].get_extra_info("socket"))
            if self._is_hung_up:
                self.hang_up()


def watch(request: Any) -> None:
    """A hook for the HTTP client. It reports only new connections, so none is kept for the next request."""
    request.headers["Connection"] = "close"
    if line := _CURRENT.get():
        request.extensions["trace"] = line.notice
