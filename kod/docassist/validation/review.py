"""What validation found in one reply."""

from dataclasses import asdict, dataclass, field
from typing import ClassVar, Literal, Protocol

from docassist.record import TurnRecord
from docassist.rules.check import is_absence_claim
from docassist.rules.violation import RULE_NAMES as LEXICAL_RULES
from docassist.rules.violation import Violation
from docassist.shapes import Json

RULE_NAMES = {
    "format": "format odpowiedzi",
    **LEXICAL_RULES,
    "verifier": "werdykt weryfikatora",
    "quote": "cytat",
    "judge": "werdykt sędziego",
}
Layer = Literal["rules", "verifier", "judge"]
LAYER_NAMES: dict[Layer, str] = {"rules": "reguły", "verifier": "weryfikator", "judge": "sędzia"}


@dataclass
class CheckedClaim:
    text: str
    start: int
    end: int
    attribute: str | None = None  # what an analyst's claim is about
    quote: str | None = None  # checked by code
    verified: bool = False
    decided_by: Layer | None = None
    # Places count from the start of the reply's text.
    violations: list[Violation] = field(default_factory=list)

    @property
    def status(self) -> str:
        return "rejected" if self.violations else "verified" if self.verified else "unverified"

    def reject(self, rule: str, message: str) -> None:
        self.violations.append(Violation(rule, self.start, self.end, self.text, message))


@dataclass
class Review:
    text: str
    claims: list[CheckedClaim] = field(default_factory=list)
    format_faults: list[str] = field(default_factory=list)
    warning: str | None = None  # why some claims are unverified

    @property
    def violations(self) -> list[Violation]:
        whole = [Violation("format", 0, len(self.text), "", fault) for fault in self.format_faults]
        return whole + [violation for claim in self.claims for violation in claim.violations]

    @property
    def status(self) -> str:
        if self.violations:
            return "rejected"
        return "verified" if self.claims and all(claim.verified for claim in self.claims) else "unverified"

    def as_json(self) -> Json:
        return {
            "text": self.text,
            "status": self.status,
            "claims": [asdict(claim) | {"status": claim.status} for claim in self.claims],
            "violations": [asdict(violation) for violation in self.violations],
            "warning": self.warning if self.status == "unverified" else None,
        }


@dataclass(frozen=True)
class Inquiry:
    """What a reply's claims are checked against."""

    evidence: str
    record: TurnRecord
    attempt: int = 1
    is_refusal: bool = False

    def is_advice(self, claim: CheckedClaim) -> bool:
        """ "Zapytaj inaczej" in a refusal is advice, which nothing could be quoted for."""
        return self.is_refusal and not is_absence_claim(claim.text)


class Verifier(Protocol):
    layer: ClassVar[Layer]

    def verify(self, claims: list[CheckedClaim], inquiry: Inquiry) -> str | None:
        """Reject a claim, mark it verified, or leave it to the next verifier. Returns a warning, if any."""
