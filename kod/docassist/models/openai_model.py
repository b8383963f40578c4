"""Replies from the OpenAI API, or from any server that speaks it."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

import openai

from docassist.errors import ModelError
from docassist.keys import KEY_VARIABLE, api_key, hide_keys
from docassist.models import faults
from docassist.models.base import Reply, Request
from docassist.settings import Settings
from docassist.shapes import Json

_OFFICIAL_URL = "https://api.openai.com/v1"
_REASONING_NAMES = re.compile(r"o\d|gpt-[5-9]")
_ROOM_FOR_REASONING = 4000  # hidden reasoning counts against the same limit as the reply


class OpenAIModel:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._name = str(settings.model_name)
        self._url = (settings.host or os.environ.get("OPENAI_BASE_URL") or _OFFICIAL_URL).strip()
        local = faults.is_loopback(self._url, "OPENAI_BASE_URL")
        key = api_key() or ("local" if local else "")  # a server on this computer needs no key
        if not re.fullmatch(r"[!-~]+", key):
            raise ModelError(
                "missing_key",
                f"Brakuje poprawnego klucza API. Ustaw zmienną środowiskową {KEY_VARIABLE} w terminalu "
                "i uruchom z niego warsztat. Nie wpisuj klucza do notatnika.",
            )
        self._client = openai.OpenAI(
            api_key=key,
            base_url=self._url,
            timeout=settings.timeout,
            max_retries=0,  # the library's default is two silent retries
            http_client=openai.DefaultHttpxClient(trust_env=not local),
        )
        reasons = (
            bool(_REASONING_NAMES.match(self._name)) if settings.reasoning is None else settings.reasoning
        )
        # Reasoning models refuse the usual settings, while Ollama ignores max_completion_tokens.
        self._options: Json = (
            {"max_completion_tokens": settings.max_tokens + _ROOM_FOR_REASONING}
            if reasons
            else {
                "max_tokens": settings.max_tokens,
                "temperature": settings.temperature,
                "seed": settings.seed,
            }
        )

    def describe(self) -> Json:
        return {"origin": "openai", "model": self._name, "settings": dict(self._options)}

    def check(self) -> None:
        with self._translated():
            try:
                listed = [model.id for model in self._client.models.list().data]
            except openai.PermissionDeniedError:  # a restricted key may chat but not list models
                return
            except openai.NotFoundError:
                raise faults.bad_address("OPENAI_BASE_URL (zwykle kończy się na /v1)") from None
        if self._name not in listed and f"{self._name}:latest" not in listed:
            raise self._missing_model()

    def complete(self, request: Request) -> Reply:
        with self._translated():
            response = self._client.chat.completions.create(
                model=self._name,
                messages=cast(Any, request.messages),
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": request.kind, "schema": request.schema, "strict": True},
                },
                **self._options,
            )
            choice, usage = response.choices[0], response.usage
            return Reply(
                hide_keys(choice.message.refusal or choice.message.content or ""),
                "refusal" if choice.message.refusal else choice.finish_reason or "stop",
                int(usage.prompt_tokens or 0) if usage else None,
                int(usage.completion_tokens or 0) if usage else None,
            )

    def _missing_model(self) -> ModelError:
        return ModelError("missing_model", f"Serwer nie udostępnia modelu {self._name}. Sprawdź jego nazwę.")

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except openai.APITimeoutError:
            raise faults.timed_out(self._settings.timeout) from None
        except openai.APIConnectionError:
            raise ModelError(
                "unreachable",
                f"Serwer {faults.shown_address(self._url)} nie odpowiada. "
                "Sprawdź połączenie z siecią i zmienną OPENAI_BASE_URL.",
            ) from None
        except (openai.AuthenticationError, openai.PermissionDeniedError):
            raise ModelError(
                "bad_key", f"Serwer nie przyjął klucza API. Sprawdź zmienną {KEY_VARIABLE}."
            ) from None
        except openai.NotFoundError:
            raise self._missing_model() from None
        except openai.APIStatusError as error:
            raise faults.http_failure(
                error.status_code, hide_keys(str(error.body or error.message))
            ) from None
        except (openai.OpenAIError, ValueError, TypeError, AttributeError, LookupError):
            # The library does not validate a body, so one of the wrong shape fails when it is read.
            raise faults.not_a_reply() from None
