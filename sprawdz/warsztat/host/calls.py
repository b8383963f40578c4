"""HTTP from a browser's worker, which has no sockets."""

from types import ModuleType
from typing import Any

# The clients' other headers only describe the client, and a server that does not list one has the call blocked.
_SENT = ("accept", "authorization", "content-type", "openai-organization", "openai-project")


def exchange(library: ModuleType, request: Any) -> Any:
    """One whole reply, as a response of `library`. The time-out covers all of it.

    A blocking XMLHttpRequest works in every browser and in a widget's callback, and lets no other cell in meanwhile.
    """
    from js import XMLHttpRequest  # type: ignore[import-not-found]
    from pyodide.ffi import JsException, to_js  # type: ignore[import-not-found]

    call = XMLHttpRequest.new()
    try:
        call.open(request.method, str(request.url), False)
        call.responseType = "arraybuffer"
        call.timeout = 1000 * (request.extensions["timeout"]["read"] or 0)
        for name in request.headers.keys() & _SENT:
            call.setRequestHeader(name, request.headers[name])
        call.send(to_js(request.read()))
    except JsException as error:
        fault = library.ReadTimeout if error.name == "TimeoutError" else library.ConnectError
        raise fault(error.name, request=request) from None
    return library.Response(
        call.status,
        headers={"content-type": call.getResponseHeader("content-type") or ""},
        content=call.response.to_bytes(),
    )


def origin() -> str:
    """The site's address as a server sees it."""
    from js import location

    return str(location.origin)


def is_secure() -> bool:
    from js import isSecureContext

    return bool(isSecureContext)
