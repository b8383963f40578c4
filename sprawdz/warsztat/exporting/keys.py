"""API keys in files that are about to be published."""

import re

from docassist.keys import api_key

_HIDDEN = "[ukryty klucz]"
_SHAPE = re.compile(
    r"\b(?:sk-|gsk_|hf_|AIza)[\w-]{20,}", re.ASCII
)  # OpenAI and its like, Groq, Hugging Face, Google
_RUN = re.compile(r"[A-Za-z0-9]{16,}")


def masked(text: str) -> str:
    if len(own := api_key()) >= 20:  # a shorter one is a local server's dummy
        text = text.replace(own, _HIDDEN)
    return _SHAPE.sub(lambda found: _HIDDEN if _looks_random(found[0]) else found[0], text)


def masked_file(content: bytes) -> bytes:
    """Whatever its encoding, its other bytes stay."""
    return masked(content.decode("latin-1")).encode("latin-1")


def _looks_random(word: str) -> bool:
    """Unlike "sk-xxxxxxxxxxxxxxxxxxxx" in a manual, or "sk-telecom-wyniki-za-2024-rok" in an address."""
    return any(not (run.isalpha() and (run.islower() or run.isupper())) for run in _RUN.findall(word))
