"""The API key lives in the environment only; whatever is stored or shown passes through here."""

import os
import re

KEY_VARIABLE = "OPENAI_API_KEY"
_KEY_SHAPE = re.compile(r"\bsk-[A-Za-z0-9_*-]{20,}")
_HIDDEN = "[ukryty klucz]"


def api_key() -> str:
    return os.environ.get(KEY_VARIABLE, "").strip().strip("\"'")


def hide_keys(text: str) -> str:
    key = api_key()
    # Local servers take a dummy such as "ollama", and hiding that word would damage ordinary text.
    if len(key) >= 8 and not (key.isalpha() and len(key) < 20):
        text = text.replace(key, _HIDDEN)
    return _KEY_SHAPE.sub(_HIDDEN, text) if "sk-" in text else text
