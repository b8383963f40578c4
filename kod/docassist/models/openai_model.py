"""Replies from the OpenAI API, or from any server that speaks it."""

import difflib
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any, cast

import httpx2
import openai

from docassist import host
from docassist.errors import ModelError
from docassist.keys import ADDRESS_VARIABLE, KEY_VARIABLE, api_key, hide_keys, service_url
from docassist.models import faults, keep_alive, line
from docassist.models.base import Reply, Request
from docassist.models.dialect import Dialect
from docassist.settings import Settings
from docassist.shapes import Json

_NAMES_SUGGESTED = 5


def make_client(settings: Settings) -> openai.OpenAI:
    url = service_url(settings.host)
    local = faults.is_loopback(url, ADDRESS_VARIABLE)
    key = api_key() or ("local" if local else "")  # a server on this computer needs no key
    if not re.fullmatch(r"[!-~]+", key):
        raise ModelError(
            "missing_key",
            f"Brakuje poprawnego klucza API. {host.current.to_give_key()} Nie wpisuj klucza do kodu ani do notatnika.",
        )
    return openai.OpenAI(
        api_key=key,
        base_url=url,
        timeout=settings.timeout,
        max_retries=0,  # the library's default is two silent retries
        http_client=openai.DefaultHttpxClient(
            trust_env=not local,
            event_hooks={
                "request": [line.watch],
                "response": [partial(keep_alive.watch, timeout=settings.timeout)],
            },
            transport=host.current.transport(httpx2),
        ),
    )


class OpenAIModel:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._name = str(settings.model_name)
        self._url = service_url(settings.host)
        self._listed: list[str] = []
        self._client = make_client(settings)
        self.dialect = Dialect(settings, self._url)

    def describe(self) -> Json:
        return {"origin": "openai", "model": self._name, "settings": self.dialect.describe()}

    def check(self) -> None:
        """A server's list may spell a name otherwise, or be missing, so only a call can rule a model out."""
        no_list = (openai.APIStatusError, ValueError, TypeError, AttributeError)
        with self._translated():
            with suppress(*no_list):
                self._listed = [str(model.id) for model in self._client.models.list().data]
            if self._name not in self._listed:
                brief = {limit: 16 for limit in self.dialect.options if limit.startswith("max_")}
                asked = {"model": self._name, "messages": [{"role": "user", "content": "OK?"}], **brief}
                try:
                    _whole_reply(self._client.chat.completions.create(**cast(Any, asked)))
                except openai.BadRequestError as error:
                    # It may only dislike so short a limit.
                    if not re.search(r"max_\w*tokens", _detail(error)):
                        raise

    def complete(self, request: Request) -> Reply:
        asked = self.dialect.body(request)
        with self._translated():
            if request.on_text:
                return self._stream(asked, request.on_text)
            return _whole_reply(self._client.chat.completions.create(**asked))

    def _stream(self, asked: Json, on_text: Callable[[str], None]) -> Reply:
        text, refusal, finish, usage = "", "", None, None
        with self._client.chat.completions.create(
            **asked, stream=True, stream_options={"include_usage": True}
        ) as parts:
            for part in parts:
                usage = part.usage or usage
                for choice in (part.choices or [])[:1]:
                    _require_no_failure(choice)
                    finish = choice.finish_reason or finish
                    if choice.delta:  # a content filter's remarks come without one
                        refusal += choice.delta.refusal or ""
                        on_text(hide_keys(text := text + _text_of(choice.delta.content)))
        if finish is None:
            raise ConnectionError
        return _reply(text, refusal, finish, usage)

    def _missing_model(self, said: str) -> ModelError:
        by_folded = {name.lower(): name for name in self._listed}
        similar = difflib.get_close_matches(self._name.lower(), by_folded, _NAMES_SUGGESTED, cutoff=0)
        advice = (
            f"Sprawdź jego nazwę; serwer wymienia m.in.: {', '.join(by_folded[name] for name in similar)}."
            if similar
            else f"Sprawdź jego nazwę i {host.current.place_of(ADDRESS_VARIABLE)} (zwykle kończy się na /v1)."
        )
        return ModelError("missing_model", f"Serwer nie udostępnia modelu {self._name} ({said}). {advice}")

    def _refusal(self, status: int, detail: str) -> ModelError:
        said, fault = faults.in_servers_words(status, detail), faults.http_failure(status, detail)
        if fault.kind == "bad_request" and (remedy := self.dialect.remedy(detail)):
            return faults.refused(said, remedy)
        return self._missing_model(said) if status == 404 else fault

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except (openai.APITimeoutError, TimeoutError):
            raise faults.timed_out(self._settings.timeout) from None
        except (openai.APIConnectionError, ConnectionError):
            raise ModelError("unreachable", host.current.no_server(faults.shown_address(self._url))) from None
        except openai.AuthenticationError:  # its text may show a part of the key
            raise ModelError(
                "bad_key", f"Serwer nie przyjął klucza API. Sprawdź {host.current.place_of(KEY_VARIABLE)}."
            ) from None
        except openai.PermissionDeniedError as error:
            said = faults.in_servers_words(error.status_code, _detail(error))
            advice = f"Sprawdź {host.current.place_of(KEY_VARIABLE)} i uprawnienia klucza."
            raise ModelError("bad_key", f"Serwer odmówił dostępu ({said}). {advice}") from None
        except openai.APIStatusError as error:
            raise self._refusal(error.status_code, _detail(error)) from None
        except openai.APIError as error:  # sent in the middle of a stream
            raise _late_failure(error.body or error.message) from None
        except (openai.OpenAIError, ValueError, TypeError, AttributeError, LookupError):
            # The library does not validate a body, so one of the wrong shape fails when it is read.
            raise faults.not_a_reply() from None


def _detail(error: openai.APIError) -> str:
    return hide_keys(str(error.body or error.message))


def _late_failure(error: object) -> ModelError:
    match error:
        case {"code": int(status)} if status >= 400:
            return faults.http_failure(status, hide_keys(str(error)))
    return faults.unfinished(hide_keys(str(error)))


def _require_no_failure(part: Any) -> None:
    """A router answers HTTP 200 at once, so its provider's failure comes inside the reply."""
    if error := getattr(part, "error", None):
        raise _late_failure(error)
    if (finish := getattr(part, "finish_reason", None)) in ("error", "abort"):
        raise faults.unfinished(f"finish_reason={finish}")


def _whole_reply(response: Any) -> Reply:
    _require_no_failure(response)
    _require_no_failure(choice := response.choices[0])
    said = choice.message
    reply = _reply(_text_of(said.content), said.refusal, choice.finish_reason, response.usage)
    return replace(reply, tool_calls=[call.to_dict() for call in said.tool_calls or []])


def _reply(text: str, refusal: str | None, finish: str | None, usage: Any) -> Reply:
    return Reply(
        hide_keys(refusal or text),
        "refusal" if refusal else finish or "stop",
        int(usage.prompt_tokens or 0) if usage else None,
        int(usage.completion_tokens or 0) if usage else None,
    )


def _text_of(content: Any) -> str:
    """Some servers send a list of parts, in which only those of type `text` are the reply."""
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part["type"] in ("text", "output_text"))
    return cast(str, content or "")
