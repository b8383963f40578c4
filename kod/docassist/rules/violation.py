"""What a rule reports."""

from dataclasses import dataclass

RULE_NAMES = {
    "number": "liczba spoza źródeł",
    "adjective": "określenie spoza źródeł",
    "action": "czynność spoza źródeł",
    "negation": "odwrócone przeczenie",
    "identifier": "polecenie, ścieżka lub identyfikator spoza źródeł",
    "absence": "fałszywy brak informacji",
}


@dataclass(frozen=True)
class Violation:
    rule: str
    start: int  # within the claim
    end: int
    fragment: str
    message: str


def violation(rule: str, claim: str, start: int, end: int, message: str) -> Violation:
    return Violation(rule, start, end, claim[start:end], message)
