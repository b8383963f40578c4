"""What can go wrong between us and a model server, each with its next step."""

import ipaddress
import re
from urllib.parse import urlsplit

from docassist import host
from docassist.errors import ModelError
from docassist.settings import SMALL_OLLAMA_MODEL
from docassist.text import shorten, squeeze

_ABOUT_LENGTH = re.compile(
    r"context[ _](length|size|window)|\b(prompt|input)\b.{0,40}(too long|exceeds the max)", re.IGNORECASE
)
_ABOUT_MEMORY = re.compile(
    r"(out of|not enough|insufficient|requires more)( \w+)? memory|(unable|failed) to allocate|alloc\w* failed",
    re.IGNORECASE,
)


def is_loopback(url: str, variable: str) -> bool:
    """A system proxy must not capture calls to this computer. Refuses what is no address at all."""
    try:
        parts = urlsplit(url)
        name, _ = parts.hostname, parts.port
    except ValueError:
        raise bad_address(variable) from None
    if not name or parts.scheme not in ("http", "https"):
        raise bad_address(variable)
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"


def shown_address(url: str) -> str:
    """Host and port only: the rest of an address can hold a password."""
    return urlsplit(url).netloc.rpartition("@")[2]


def bad_address(variable: str) -> ModelError:
    return ModelError(
        "bad_address",
        f"Adres serwera jest niepoprawny. Popraw {host.current.place_of(variable)} albo ustawienie host.",
    )


def timed_out(seconds: float) -> ModelError:
    return ModelError(
        "timeout",
        f"Model nie odpowiedział w ciągu {seconds:g} s. Daj mu więcej czasu (ustawienie timeout"
        f"{host.current.in_terminal(', w terminalu --limit-czasu')}) albo wybierz mniejszy model.",
    )


def not_a_reply() -> ModelError:
    return ModelError(
        "malformed", "Serwer odesłał dane, które nie są odpowiedzią modelu. Sprawdź adres serwera."
    )


def prompt_too_long(limit: str) -> ModelError:
    return ModelError(
        "prompt_too_long",
        f"Prompt z odpowiedzią może się nie zmieścić w kontekście ({limit}). "
        "Zmniejsz top_k, skróć prompt albo wybierz model z dłuższym kontekstem.",
    )


def unfinished(detail: str) -> ModelError:
    """The server had begun with HTTP 200, and failed later."""
    return _breakdown(shorten(squeeze(detail), 200), detail)


def in_servers_words(status: int, detail: str) -> str:
    return f"HTTP {status}: {shorten(squeeze(detail), 200)}"


def http_failure(status: int, detail: str) -> ModelError:
    """Only a fault of this one prompt is a result. In doubt it is an outage, which stores nothing."""
    said = in_servers_words(status, detail)
    if status == 402:
        return ModelError("no_credit", f"Na koncie u dostawcy skończyły się środki ({said}). Doładuj je.")
    if status == 429 or "rate_limit" in detail:
        return ModelError(
            "rate_limit", f"Przekroczono limit zapytań lub środków ({said}). Odczekaj i sprawdź konto."
        )
    # A server that is short of memory also speaks of the context's length.
    if status == 413 or (_ABOUT_LENGTH.search(detail) and "memory" not in detail.lower()):
        return prompt_too_long(said)
    if status >= 500 or status == 408 or _ABOUT_MEMORY.search(detail):
        return _breakdown(said, detail)
    if "content_filter" in detail:
        return ModelError(
            "content_filter", f"Filtr treści dostawcy zatrzymał wiadomość ({said}). Sformułuj ją inaczej."
        )
    if "json_validate_failed" in detail:
        return ModelError(
            "bad_json", f"Model nie ułożył poprawnego JSON-a ({said}). Zapytaj inaczej albo zmień model."
        )
    return refused(said, "Sprawdź podaną przyczynę.")


def refused(said: str, remedy: str) -> ModelError:
    return ModelError("bad_request", f"Serwer odrzucił zapytanie ({said}). {remedy}")


def _breakdown(said: str, detail: str) -> ModelError:
    if _ABOUT_MEMORY.search(detail):
        return ModelError(
            "server_error",
            f"Model nie mieści się w pamięci ({said}). Zamknij inne programy albo wybierz mniejszy model. "
            f"Mały polski model dla Ollamy to {SMALL_OLLAMA_MODEL}, a tryb offline nie potrzebuje żadnego.",
        )
    if "token repeat limit" in detail:  # Ollama calls it an error of its own, but a rerun would meet it again
        return ModelError("looped", f"Model się zapętlił ({said}). Zapytaj inaczej albo zmień model.")
    return ModelError("server_error", f"Serwer modelu zgłosił awarię ({said}). Spróbuj ponownie za chwilę.")
