"""What one can change in the assistant with a line in `my_project`."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from types import ModuleType
from typing import Any

from docassist.errors import SettingsError
from docassist.retrieval.own import METHODS, needs_vectors
from docassist.settings import DEFAULT_SIMILARITY_THRESHOLD, DEFAULT_TOP_K, MAX_TOP_K
from docassist.shapes import Json

_WHERE = "W funkcji my_project"


@dataclass(frozen=True)
class Parts:
    top_k: int = DEFAULT_TOP_K
    similarity_threshold: float = DEFAULT_SIMILARITY_THRESHOLD
    use_selector: bool = True
    chunking: Callable[[str], list[str]] | None = None
    search: str | None = None  # one of `METHODS`
    prompt: str | None = None
    rewriter: Callable[..., str | None] | None = None

    def __post_init__(self) -> None:
        for name, (fits, wanted) in _RULES.items():
            value = getattr(self, name)
            if not (fits(value) or (value is None and getattr(Parts, name) is None)):
                raise SettingsError(f'{_WHERE} wartość "{name}" musi być {wanted}, a jest {value!r:.80}.')

    @classmethod
    def of(cls, code: ModuleType | None) -> "Parts":
        """A file with no `my_project` changes nothing."""
        chosen: object = getattr(code, "my_project", dict)()
        if not isinstance(chosen, dict):
            raise SettingsError(f"{_WHERE} brakuje return ze słownikiem ustawień.")
        if unknown := [str(name) for name in chosen if name not in _RULES]:
            raise SettingsError(
                f"{_WHERE} jest nieznany klucz: {', '.join(unknown)}. Dostępne: {', '.join(_RULES)}."
            )
        return cls(**chosen)

    @property
    def step_options(self) -> Json:
        """The keywords of `assistant_step`."""
        return {name: getattr(self, name) for name in ("top_k", "similarity_threshold", "use_selector")}

    @property
    def needs_vectors(self) -> bool:
        return self.search is not None and needs_vectors(self.search)

    def describe(self) -> Json:
        """As JSON: of a function, only that it is there."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: True if callable(value) else value for name, value in values.items()}


_RULES: dict[str, tuple[Callable[[Any], bool], str]] = {
    "top_k": (lambda k: type(k) is int and 1 <= k <= MAX_TOP_K, f"liczbą całkowitą od 1 do {MAX_TOP_K}"),
    "similarity_threshold": (
        lambda score: type(score) in (int, float) and 0 <= score <= 1,
        "liczbą od 0 do 1",
    ),
    "use_selector": (lambda value: isinstance(value, bool), "wartością True albo False"),
    "chunking": (callable, "funkcją, która dostaje tekst dokumentu"),
    "search": (lambda name: isinstance(name, str) and name in METHODS, f"jedną z nazw: {', '.join(METHODS)}"),
    "prompt": (lambda text: isinstance(text, str) and bool(text.strip()), "niepustym tekstem"),
    "rewriter": (callable, "funkcją (podaj jej nazwę bez nawiasów)"),
}
