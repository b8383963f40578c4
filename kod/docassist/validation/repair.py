"""One more attempt, and never a third."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from docassist.errors import ModelError
from docassist.models import Model, Request, ask
from docassist.record import TurnRecord
from docassist.shapes import Json
from docassist.text import shorten
from docassist.validation.review import RULE_NAMES, Review

_LISTED_VIOLATIONS = 15


@dataclass
class Attempts:
    replies: list[str] = field(default_factory=list)
    reviews: list[Review] = field(default_factory=list)
    error: ModelError | None = None  # the model gave no whole reply, so there was nothing to review

    @property
    def status(self) -> str:
        """One of: verified, unverified, rejected, error."""
        return "error" if self.error else self.reviews[-1].status

    @property
    def warning(self) -> str | None:
        is_unverified = self.status == "unverified"
        return (
            f"Uwaga: ta odpowiedź nie została zweryfikowana. {self.reviews[-1].warning}"
            if is_unverified
            else None
        )

    @property
    def failure(self) -> str | None:
        """What the user is told in place of the answer; it never repeats the rejected text."""
        if self.status != "rejected":
            return str(self.error) if self.error else None
        broken = ", ".join(dict.fromkeys(RULE_NAMES[each.rule] for each in self.reviews[-1].violations))
        return (
            f"Żadna z dwóch odpowiedzi modelu nie miała pokrycia w źródłach ({broken}), więc ich nie pokazuję. "
            "Zajrzyj do źródeł albo zapytaj inaczej."
        )

    def as_json(self) -> Json:
        return {
            "status": self.status,
            "repaired": len(self.reviews) > 1 and self.status != "rejected",
            "warning": self.warning,
            "attempts": [
                {"attempt": number, **each.as_json()} for number, each in enumerate(self.reviews, 1)
            ],
        }


def ask_with_one_repair(
    model: Model, request: Request, record: TurnRecord, review: Callable[[str, int], Review]
) -> Attempts:
    attempts = Attempts()
    for number in (1, 2):
        try:
            attempts.replies.append(ask(model, request, record))
        except ModelError as error:
            record.fail(error)
            attempts.error = error
            break
        attempts.reviews.append(review(attempts.replies[-1], number))
        if attempts.status != "rejected":
            break
        request = _repair_request(request, attempts.replies[-1], attempts.reviews[-1])
    return attempts


def _repair_request(request: Request, reply: str, review: Review) -> Request:
    broken = [
        f"- {RULE_NAMES[each.rule]}{f' („{shorten(each.fragment, 120)}”)' if each.fragment else ''}: {each.message}"
        for each in review.violations[:_LISTED_VIOLATIONS]
    ]
    complaint = "\n".join(
        [
            "Ta odpowiedź łamie reguły:",
            *broken,
            "Napisz ją od nowa w tym samym formacie, tylko z tego, co jest w dowodach.",
        ]
    )
    added = [{"role": "assistant", "content": reply}, {"role": "user", "content": complaint}]
    return replace(request, messages=request.messages + added, attempt=2)
