"""What `configure` sets."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import get_args, get_type_hints

from docassist.errors import SettingsError
from docassist.folders import FOLDERS

DEFAULT_TOP_K = 3
DEFAULT_SIMILARITY_THRESHOLD = 0.15
MAX_TOP_K = 20

MODES = ("checkpoint", "offline", "ollama", "openai")
LIVE_MODES = ("ollama", "openai")
DEFAULT_MODELS = {"ollama": "SpeakLeash/bielik-4.5b-v3.0-instruct:Q8_0", "openai": "gpt-6-luna"}
SMALL_OLLAMA_MODEL = "SpeakLeash/bielik-1.5b-v3.0-instruct:Q8_0"
DEFAULT_EMBEDDING_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DEFAULT_RERANKER_MODEL = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
DEFAULT_VERIFIER_MODEL = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
_SEMANTIC_MODELS = ("embedding_model", "reranker_model", "verifier_model")

_ACCEPTED: dict[type, tuple[tuple[type, ...], str]] = {
    str: ((str,), "tekstem w cudzysłowie"),
    bool: ((bool,), "wartością True albo False"),
    int: ((int,), "liczbą całkowitą"),
    float: ((int, float), "liczbą"),
    Path: ((str, os.PathLike), "ścieżką"),
}
_RANGES = {
    "timeout": (0.1, 3600),
    "temperature": (0, 2),
    "seed": (0, 2**31 - 1),
    "max_tokens": (1, 100_000),
    "context_tokens": (256, 1_000_000),
}


@dataclass(frozen=True)
class Settings:
    student: str = ""
    mode: str = "checkpoint"
    output_dir: Path | None = None  # where traces go; None writes nothing
    save_raw: bool = False  # also keep each turn's full result, the user's text included
    model: str | None = None
    documents_dir: Path | None = field(default_factory=lambda: FOLDERS.documents)
    checkpoint: Path | None = field(default_factory=FOLDERS.default_checkpoint)
    host: str | None = None  # None reads OLLAMA_HOST or OPENAI_BASE_URL
    timeout: float = 180  # seconds a call; a laptop with no GPU needs minutes
    temperature: float = 0
    seed: int | None = None  # None is a fixed seed for Ollama, and none at all for other servers
    max_tokens: int = 700
    context_tokens: int = 8192
    reasoning: bool | None = None  # an OpenAI reasoning model; None goes by the model's name
    validate: bool = False  # check answers with rules and a judge
    judge_mode: str | None = None  # None means the same as `mode`; "offline" means no judge
    judge_model: str | None = None
    judge_host: str | None = None
    rewriter_mode: str | None = None  # for a `Project`'s rewriter; None is `mode` if that is live, else off
    rewriter_model: str | None = None
    semantic: bool = False  # search, and check claims, by meaning too
    embedding_model: str = DEFAULT_EMBEDDING_MODEL  # a name on the Hugging Face Hub, or a folder
    verifier_model: str = DEFAULT_VERIFIER_MODEL
    reranker_model: str = DEFAULT_RERANKER_MODEL
    response_format: str | None = None  # json_schema or json_object; None reads OPENAI_RESPONSE_FORMAT
    reasoning_effort: str | None = None  # None reads OPENAI_REASONING_EFFORT

    def __post_init__(self) -> None:
        if not isinstance(self.student, str):
            raise SettingsError("STUDENT musi być tekstem: wpisz imię i nazwisko w cudzysłowie.")
        object.__setattr__(self, "mode", _known_mode("mode", self.mode))
        for name in ("judge_mode", "rewriter_mode"):
            if (mode := getattr(self, name)) is not None:
                object.__setattr__(self, name, _known_mode(name, mode))
        for name in _SEMANTIC_MODELS:
            if isinstance(folder := getattr(self, name), os.PathLike):
                object.__setattr__(self, name, os.fspath(folder))
        for name in _TYPES:
            _check_setting(name, getattr(self, name))
        if self.checkpoint is not None:
            object.__setattr__(self, "checkpoint", _named_checkpoint(Path(self.checkpoint)))
        # Absolute at once, so that a later change of directory cannot redirect them.
        for name in ("output_dir", "documents_dir", "checkpoint"):
            if (path := getattr(self, name)) is not None:
                object.__setattr__(self, name, _absolute(name, path))

    @classmethod
    def from_options(cls, student: str, **options: object) -> "Settings":
        """Options that are left out, or None, take their defaults."""
        if unknown := sorted(options.keys() - cls.__dataclass_fields__.keys()):
            known = ", ".join(name for name in cls.__dataclass_fields__ if name != "student")
            raise SettingsError(f"Nieznane ustawienie: {', '.join(unknown)}. Dostępne: {known}.")
        given = {name: value for name, value in options.items() if value is not None}
        return replace(cls(student), **given)  # type: ignore[arg-type]

    def for_judge(self) -> "Settings":
        """A judge in the same mode inherits the model and the server, unless it names its own."""
        mode = self.judge_mode or self.mode
        model, host = (self.model, self.host) if mode == self.mode else (None, None)
        return replace(self, mode=mode, model=self.judge_model or model, host=self.judge_host or host)

    def for_rewriter(self) -> "Settings":
        """Mode "offline" means no rewriter. As for a judge, the same mode inherits the model and the server."""
        mode = self.rewriter_mode or (self.mode if self.mode in LIVE_MODES else "offline")
        model = self.model if mode == self.mode else None
        # With no other live model, the server is the rewriter's.
        host = self.host if mode == self.mode or self.mode not in LIVE_MODES else None
        return replace(self, mode=mode, model=self.rewriter_model or model, host=host)

    @property
    def semantic_models(self) -> dict[str, str]:
        """Those that a turn will load, by the setting that names each."""
        used = [name for name in _SEMANTIC_MODELS if self.validate or name != "verifier_model"]
        return {name: getattr(self, name) for name in used if self.semantic}

    @property
    def is_live(self) -> bool:
        """Whether a turn can call a real model."""
        modes = self.mode, self.rewriter_mode, self.judge_mode if self.validate else None
        return any(mode in LIVE_MODES for mode in modes)

    @property
    def model_name(self) -> str | None:
        return (self.model or DEFAULT_MODELS[self.mode]) if self.mode in LIVE_MODES else None


_TYPES = {name: get_args(hint) or (hint,) for name, hint in get_type_hints(Settings).items()}


def _check_setting(name: str, value: object) -> None:
    kind, *others = _TYPES[name]
    if value is None and others:
        return
    accepted, wanted = _ACCEPTED[kind]
    # To Python, True is also a number.
    fits = isinstance(value, accepted) and isinstance(value, bool) == (kind is bool)
    if name in _RANGES:
        lowest, highest = _RANGES[name]
        fits = fits and isinstance(value, int | float) and lowest <= value <= highest
        wanted += f" od {lowest} do {highest}"
    if not fits:
        raise SettingsError(f"Ustawienie {name}={value!r} musi być {wanted}.")


def _known_mode(keyword: str, mode: object) -> str:
    name = str(mode).strip().lower()
    if name not in MODES:
        raise SettingsError(
            f"Nieznany tryb „{mode}” (ustawienie {keyword}). Wybierz jeden z: {', '.join(MODES)}."
        )
    return name


def _absolute(keyword: str, path: Path) -> Path:
    try:
        return Path(path).expanduser().absolute()
    except RuntimeError:
        raise SettingsError(
            f"W ustawieniu {keyword} ścieżka „{path}” wskazuje nieznanego użytkownika. Po ~ dopisz /."
        ) from None


def _named_checkpoint(given: Path) -> Path:
    """A bare name, such as "smollm3", means a file in the folder of checkpoints."""
    if len(given.parts) > 1 or given.is_file():
        return given
    known = FOLDERS.known_checkpoints()
    if (name := given.name.lower().removesuffix(".json")) not in known:
        names = f" albo nazwę: {', '.join(known)}" if known else ""
        raise SettingsError(
            f"Nie ma checkpointu „{given}”. W ustawieniu checkpoint podaj ścieżkę pliku{names}."
        )
    return known[name]
