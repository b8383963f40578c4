"""Following a turn as it goes: the step under way, and the answer as it is written."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from docassist.models import Reply, Request
from docassist.models.base import Wrapper
from docassist.replies import answer_so_far
from warsztat.host import interruptibly

OnStep = Callable[[str, str], None]  # the step, and as much of the answer as may be shown

_STEPS = {
    "selector": "Model wybiera narzędzie",
    "answer": "Model pisze odpowiedź",
    "judge": "Sędzia sprawdza odpowiedź",
}


@dataclass
class Followed(Wrapper):
    on_step: OnStep
    shows_text: bool  # not under validation, where the text is still to be checked
    is_over: bool = False  # text that was on its way at Stop is not shown

    def complete(self, request: Request) -> Reply:
        step = (
            "Model poprawia odpowiedź"
            if (request.kind, request.attempt) == ("answer", 2)
            else _STEPS[request.kind]
        )

        def on_text(text: str) -> None:
            if self.shows_text and request.kind == "answer" and not self.is_over:
                self.on_step(step, answer_so_far(text))

        self.on_step(step, "")
        return interruptibly(partial(self.model.complete, replace(request, on_text=on_text)))
