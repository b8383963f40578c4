"""R10's model-written replies. dane/dodatki/r10_rozmowy.toml says how one is chosen."""

from copy import deepcopy
from dataclasses import dataclass

from docassist.models import Reply, Request
from docassist.shapes import Json
from warsztat.labs.replies import NoReplyError

ORIGIN = (
    "To pokaz, a nie nagranie: odpowiedzi napisał wcześniej model językowy. "
    "Twój kod i narzędzia działają naprawdę."
)


@dataclass(frozen=True)
class Script:
    prompt: str
    replies: list[Json]
    applies: bool  # not once the student has rewritten the texts that it was written for

    def ask(self, request: Request) -> Reply:
        system, message, *_ = texts = [str(each["content"]) for each in request.messages]
        for reply in self.replies if self.applies else []:
            fits_prompt = system != self.prompt or not reply.get("warned")
            if fits_prompt and reply["message"] == message and reply["after"] in texts[-1]:
                calls = [{"function": deepcopy(reply["call"])}] if "call" in reply else []
                return Reply(reply.get("text", ""), tool_calls=calls)
        raise NoReplyError("Pokaz nie ma odpowiedzi na taką rozmowę.")
