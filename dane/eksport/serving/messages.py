"""The conversation in a request, as chat front ends send it. Fields that mean nothing here are ignored."""

from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException

from serving.assistant import Exchange


class _Part(BaseModel):
    type: str
    text: str | None = None


class _Message(BaseModel):
    role: str
    content: str | list[_Part] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part.text for part in self.content if part.text)
        return self.content or ""


class _StreamOptions(BaseModel):
    include_usage: bool | None = None


class ChatRequest(BaseModel):
    messages: list[_Message]
    stream: bool | None = None
    stream_options: _StreamOptions | None = None

    @classmethod
    def read(cls, body: bytes) -> "ChatRequest":
        try:
            return cls.model_validate_json(body)
        except ValidationError as error:
            place = ".".join(map(str, error.errors()[0]["loc"][:3]))
            fault = f"Brakuje pola {place} albo ma ono zły typ." if place else "Treść nie jest obiektem JSON."
            example = '{"messages": [{"role": "user", "content": "pytanie"}]}'
            raise HTTPException(400, f"{fault} Przykład: {example}") from None

    def conversation(self) -> tuple[str, list[Exchange]]:
        """The question, and what came before it. A system message cannot replace the assistant's own prompts."""
        spoken = [message for message in self.messages if message.role in ("user", "assistant")]
        if not spoken or spoken[-1].role != "user":
            raise HTTPException(
                400, "Lista messages musi się kończyć pytaniem, czyli wiadomością o roli user."
            )
        *before, asked = spoken
        if isinstance(asked.content, list) and any(part.text is None for part in asked.content):
            raise HTTPException(400, "Asystent czyta tylko tekst. Wyślij pytanie bez obrazów i załączników.")
        earlier: list[Exchange] = []
        for message in before:
            if message.role == "user":
                earlier.append(Exchange(message.text))
            elif earlier and message.text:
                earlier[-1] = earlier[-1]._replace(answer=message.text)
        return asked.text, earlier
