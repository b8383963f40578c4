"""What is sent to a server that speaks the OpenAI API. No two of them take quite the same request."""

import re
from urllib.parse import urlsplit

from docassist import host
from docassist.errors import ModelError
from docassist.keys import variable
from docassist.models.base import Request
from docassist.models.schemas import without_empty_choice
from docassist.replies import schema_instruction
from docassist.settings import Settings
from docassist.shapes import Json

FORMAT_VARIABLE = "OPENAI_RESPONSE_FORMAT"
EFFORT_VARIABLE = "OPENAI_REASONING_EFFORT"
OPENROUTER = "openrouter.ai"
DEEPSEEK = "api.deepseek.com"

_OTHER_FORMAT = {"json_schema": "json_object", "json_object": "json_schema"}
# Routers and clouds put their own prefix before the name: openai/gpt-5, azure-gpt-5, ft:o4-mini.
_REASONING_NAMES = re.compile(r"(?<![a-z\d])(o\d\b|gpt-([5-9]|oss))", re.IGNORECASE)
_THINKING_NAMES = re.compile(r"gemini", re.IGNORECASE)  # they reason too, but take the usual settings
_ROOM_FOR_REASONING = 4000  # hidden reasoning counts against the same limit as the reply
# These take tools only with reasoning_effort="none". Many other models refuse that value.
_TOOLS_WITHOUT_REASONING = re.compile(r"gpt-(5\.6|6-(luna|sol))", re.IGNORECASE)
_ABOUT_FORMAT = re.compile(r"response[_ ](format|schema)|json_schema|requested parameters", re.IGNORECASE)


class Dialect:
    def __init__(self, settings: Settings, url: str) -> None:
        self._name, self._host = str(settings.model_name), urlsplit(url).hostname
        self._format = settings.response_format or variable(FORMAT_VARIABLE) or "json_schema"
        if self._format not in _OTHER_FORMAT:
            raise ModelError(
                "bad_request",
                f"Nieznany format odpowiedzi „{self._format}”. W ustawieniu response_format albo w zmiennej "
                f"{FORMAT_VARIABLE} wpisz json_schema lub json_object.",
            )
        self.options = self._options(settings)

    def _options(self, settings: Settings) -> Json:
        reasons = _REASONING_NAMES.search(self._name) if settings.reasoning is None else settings.reasoning
        options: Json = {"max_tokens": settings.max_tokens, "temperature": settings.temperature}
        if reasons:  # such models refuse the usual settings, but OpenRouter's providers list only max_tokens
            limit = "max_tokens" if self._host == OPENROUTER else "max_completion_tokens"
            options = {limit: settings.max_tokens + _ROOM_FOR_REASONING}
        elif settings.reasoning is None and _THINKING_NAMES.search(self._name):
            options["max_tokens"] += _ROOM_FOR_REASONING
        elif self._host == DEEPSEEK:  # it reasons unless told not to
            options["extra_body"] = {"thinking": {"type": "disabled"}}
        # Only on request: Gemini refuses a seed, and each model has its own levels of effort.
        if settings.seed is not None:
            options["seed"] = settings.seed
        if effort := settings.reasoning_effort or variable(EFFORT_VARIABLE):
            options["reasoning_effort"] = effort
        return options

    def describe(self) -> Json:
        return self.options | {"response_format": self._format}

    def body(self, request: Request) -> Json:
        asked: Json = {"model": self._name, "messages": request.messages, **self.options}
        if request.tools:
            asked["tools"] = request.tools
            if _TOOLS_WITHOUT_REASONING.search(self._name):
                asked.setdefault("reasoning_effort", "none")
        return asked | self._asking_for_json(request) if request.schema else asked

    def _asking_for_json(self, request: Request) -> Json:
        if self._format == "json_object":  # the server enforces no shape, and wants JSON named in the prompt
            *earlier, last = request.messages
            told = last | {"content": f"{last['content']}\n\n{schema_instruction(request.schema)}"}
            return {"messages": [*earlier, told], "response_format": {"type": "json_object"}}
        shape = {"name": request.kind, "schema": without_empty_choice(request.schema), "strict": True}
        asked: Json = {"response_format": {"type": "json_schema", "json_schema": shape}}
        if self._host == OPENROUTER:  # or it may pick a provider that ignores the schema
            asked["extra_body"] = {"provider": {"require_parameters": True}}
        return asked

    def other_format(self) -> str:
        other = _OTHER_FORMAT[self._format]
        aside = host.current.in_terminal(f" albo zmienną środowiskową {FORMAT_VARIABLE}={other}")
        return f'Ustaw w notatniku response_format="{other}"{aside}.'

    def remedy(self, refusal: str) -> str | None:
        """The setting that answers a server's refusal. Nothing is changed and sent again unasked."""
        if _ABOUT_FORMAT.search(refusal):
            return f"Ten model może nie przyjmować formatu {self._format}. {self.other_format()}"
        if "reasoning_effort" in refusal:
            aside = host.current.in_terminal(f" lub w zmiennej środowiskowej {EFFORT_VARIABLE}")
            return (
                f"Wpisz wartość, którą ten model przyjmuje, w ustawieniu reasoning_effort{aside} "
                "albo wybierz inny model. Narzędzia zwykle wymagają wartości none."
            )
        return None
