"""What can go wrong between us and a model server, each with its next step."""

import ipaddress
import re
from urllib.parse import urlsplit

from docassist.errors import ModelError
from docassist.text import shorten, squeeze

_ABOUT_CONTEXT = re.compile(r"context[ _](length|size|window)", re.IGNORECASE)


def is_loopback(url: str, variable: str) -> bool:
    """A system proxy must not capture calls to this computer. Refuses what is no address at all."""
    try:
        parts = urlsplit(url)
        host, _ = parts.hostname, parts.port
    except ValueError:
        raise bad_address(variable) from None
    if not host or parts.scheme not in ("http", "https"):
        raise bad_address(variable)
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def shown_address(url: str) -> str:
    """Host and port only: the rest of an address can hold a password."""
    return urlsplit(url).netloc.rpartition("@")[2]


def bad_address(variable: str) -> ModelError:
    return ModelError(
        "bad_address", f"Adres serwera jest niepoprawny. Popraw zmienną {variable} albo ustawienie host."
    )


def timed_out(seconds: float) -> ModelError:
    return ModelError(
        "timeout",
        f"Model nie odpowiedział w ciągu {seconds:g} s. Zwiększ timeout albo wybierz mniejszy model.",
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


def http_failure(status: int, detail: str) -> ModelError:
    said = f"HTTP {status}: {shorten(squeeze(detail), 200)}"
    if status == 402:
        return ModelError("no_credit", f"Na koncie u dostawcy skończyły się środki ({said}). Doładuj je.")
    if status == 429:
        return ModelError(
            "rate_limit", f"Przekroczono limit zapytań lub środków ({said}). Odczekaj i sprawdź konto."
        )
    if status == 413 or _ABOUT_CONTEXT.search(detail):
        return prompt_too_long(said)
    if status >= 500 or status == 408:
        return ModelError(
            "server_error", f"Serwer modelu zgłosił awarię ({said}). Spróbuj ponownie za chwilę."
        )
    return ModelError("bad_request", f"Serwer odrzucił zapytanie ({said}). Sprawdź podaną przyczynę.")
