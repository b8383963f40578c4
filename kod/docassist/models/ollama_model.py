"""Replies from a local Ollama server."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

import httpx

from docassist import host
from docassist.errors import ModelError
from docassist.keys import variable
from docassist.models import faults, line
from docassist.models.base import Reply, Request
from docassist.models.schemas import in_fixed_order
from docassist.settings import Settings
from docassist.shapes import Json

# The package reads this variable as it is imported, and raises on a value that it cannot parse.
_host = os.environ.pop("OLLAMA_HOST", None)
try:
    import ollama
finally:
    if _host is not None:
        os.environ["OLLAMA_HOST"] = _host

# Pessimistic for Polish. An older server cuts a long prompt silently, so refusing early is the safer error.
_BYTES_PER_TOKEN = 2
_SEED = 5


class _Client(ollama.Client):
    def _request(self, *args: Any, **options: Any) -> Any:
        """The server can refuse a long prompt in place of cutting it, but the package has no keyword for that."""
        if "messages" in options.get("json", {}):
            options["json"] |= {"truncate": False, "shift": False}
        return super()._request(*args, **options)


def server_url(address: str | None) -> str:
    given = (address or variable("OLLAMA_HOST") or "127.0.0.1").strip()
    try:
        parts = urlsplit(given if "://" in given else f"http://{given}")
        has_port = parts.port is not None or "://" in given
    except ValueError:
        raise faults.bad_address("OLLAMA_HOST") from None
    if parts.hostname in ("0.0.0.0", "::", None):  # an address to listen on; Windows cannot call it
        return f"{parts.scheme}://127.0.0.1:{parts.port or 11434}"
    return parts.geturl() if has_port else parts._replace(netloc=f"{parts.netloc}:11434").geturl()


def make_client(settings: Settings) -> ollama.Client:
    url = server_url(settings.host)
    return _Client(
        url,
        timeout=settings.timeout,
        trust_env=not faults.is_loopback(url, "OLLAMA_HOST"),
        event_hooks={"request": [line.watch]},
        transport=host.current.transport(httpx),
    )


def _streamed(
    parts: Iterator[ollama.ChatResponse], on_text: Callable[[str], None]
) -> tuple[str, ollama.ChatResponse]:
    """The whole text, and the last part, which says how the reply ended."""
    text, last = "", None
    for last in parts:
        on_text(text := text + (last.message.content or ""))
    if last is None:
        raise ConnectionError
    return text, last


@dataclass(frozen=True)
class _Facts:
    context: int | None  # the server never gives a model more than this, whatever `num_ctx` asks for
    runs_on_mlx: bool  # that engine does not follow `allOf`


class OllamaModel:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._name = str(settings.model_name)
        self._url = server_url(settings.host)
        self._client = make_client(settings)
        self._options = {
            "temperature": settings.temperature,
            "seed": _SEED if settings.seed is None else settings.seed,
            "num_predict": settings.max_tokens,
            "num_ctx": settings.context_tokens,
            # A penalty punishes whatever stands in the last lines: the examples' action, a quotation's words.
            "repeat_penalty": 1,
        }

    def describe(self) -> Json:
        return {"origin": "ollama", "model": self._name, "settings": dict(self._options)}

    def check(self) -> None:
        self._facts = self._ask_facts()

    def _ask_facts(self) -> _Facts:
        with self._translated():
            shown = self._client.show(self._name)
            about = shown.modelinfo or {}
            lengths = [int(value) for key, value in about.items() if key.endswith(".context_length")]
        weights = shown.details.format if shown.details else None
        return _Facts(max(lengths, default=None), runs_on_mlx=weights == "safetensors")

    @cached_property
    def _facts(self) -> _Facts:
        return self._ask_facts()

    def installed_models(self) -> list[str]:
        with self._translated():
            return [str(entry.model) for entry in self._client.list().models]

    def complete(self, request: Request) -> Reply:
        size = sum(len(message["content"].encode("utf-8", "replace")) for message in request.messages)
        self._require_room(size // _BYTES_PER_TOKEN + self._settings.max_tokens)
        schema = request.schema if self._facts.runs_on_mlx else in_fixed_order(request.schema)
        asked: Json = {"format": schema or None, "options": self._options, "think": False}
        with self._translated():
            if request.on_text is None:
                response = self._client.chat(self._name, request.messages, tools=request.tools, **asked)
                text = response.message.content or ""
            else:
                text, response = _streamed(
                    self._client.chat(self._name, request.messages, stream=True, **asked), request.on_text
                )
        # With text, it is the model's fault: the server drops a reply that repeats one token over and over.
        if response.done is False and not text:
            raise faults.unfinished("odpowiedź nie została dokończona")
        self._require_room((response.prompt_eval_count or 0) + 1)
        return Reply(
            text,
            response.done_reason or "stop",
            response.prompt_eval_count,
            response.eval_count,
            tool_calls=[call.model_dump() for call in response.message.tool_calls or []],
        )

    def _require_room(self, tokens: int) -> None:
        if self._facts.context and tokens > self._facts.context:
            raise faults.prompt_too_long(f"model {self._name} przyjmuje {self._facts.context} tokenów")
        if tokens > self._settings.context_tokens:
            raise faults.prompt_too_long(f"ustawienie context_tokens={self._settings.context_tokens}")

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except (ConnectionError, httpx.ConnectTimeout, httpx.NetworkError, httpx.ProtocolError):
            raise ModelError("unreachable", host.current.no_ollama(faults.shown_address(self._url))) from None
        except httpx.TimeoutException:
            raise faults.timed_out(self._settings.timeout) from None
        except ollama.ResponseError as error:
            if error.status_code < 0:  # sent in the middle of a stream
                raise faults.unfinished(str(error.error)) from None
            if error.status_code == 404 and "model" not in str(error.error):  # an address that ends in /v1
                raise faults.bad_address("OLLAMA_HOST") from None
            if error.status_code == 404:
                raise ModelError(
                    "missing_model",
                    f"Ollama nie ma modelu {self._name}. {host.current.to_pull(self._name)}",
                ) from None
            raise faults.http_failure(error.status_code, str(error.error)) from None
        except httpx.TransportError:
            raise faults.bad_address("OLLAMA_HOST") from None
        except (ValueError, TypeError):  # the body is not JSON, or not of the shape that the client reads
            raise faults.not_a_reply() from None
