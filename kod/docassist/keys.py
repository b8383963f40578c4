"""The API key lives in the environment only; whatever is stored or shown passes through here."""

import os
import re

KEY_VARIABLE = "OPENAI_API_KEY"
ADDRESS_VARIABLE = "OPENAI_BASE_URL"
_OFFICIAL_URL = "https://api.openai.com/v1"
_KEY_SHAPE = re.compile(r"\bsk-[A-Za-z0-9_*-]{20,}")
_HIDDEN = "[ukryty klucz]"


def variable(name: str) -> str:
    """On Windows, `set NAME="value"` keeps the quotation marks in the value."""
    return os.environ.get(name, "").strip("\"' \t\r\n")


def api_key() -> str:
    return variable(KEY_VARIABLE)


def service_url(given: str | None = None) -> str:
    """Where the key is sent."""
    return (given or variable(ADDRESS_VARIABLE) or _OFFICIAL_URL).strip()


def hide_keys(text: str) -> str:
    key = api_key()
    # Local servers take a dummy such as "ollama", and hiding that word would damage ordinary text.
    if len(key) >= 8 and not (key.isalpha() and len(key) < 20):
        text = text.replace(key, _HIDDEN)
    return _KEY_SHAPE.sub(_HIDDEN, text) if "sk-" in text else text
