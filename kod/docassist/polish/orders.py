"""Telling an order from a question by its grammar. Rules, so they can be wrong both ways."""

import re

from docassist.polish import phrases
from docassist.polish.verbs import is_finished_action, is_imperative

# How the verbs begin that ask for words, or only catch attention.
_TELLING = tuple(
    """pokaz poda powie wyjasn wytlumacz opis napis wypis wymien wyswietl przypomn pomo podpowie porad dorad polec
    wskaz znal wyszuk poszuk stres podsum porown zacyt rozwin odpowie opowie powtorz przetlumacz sprawdz zobacz
    posluch wybacz poczek ratuj zapomn wiedz""".split()
)
_CLAUSE_START = re.compile(rf"{phrases.CLAUSE_START}(\w+)")
# "Możesz mi to włączyć?", "żebyś włączył", "proszę o włączenie"
_ASKED_TO = re.compile(
    rf"\b(?:mozesz|mozecie|moglbys|moglabys|dasz rade|(?:po)?prosze(?: o)?|zebys|abys|zebyscie) {phrases.LEAD_IN}(\w+)"
)
_WOULD_YOU = re.compile(r"\b(\w+l[ai]?bys(?:cie)?)\b")


def is_order(message: str) -> bool:
    text = phrases.without_questions(message)

    def verbs(pattern: re.Pattern[str]) -> list[str]:
        said = (found[1] for found in pattern.finditer(text) if not _wants_text(text, found))
        return [word for word in said if not word.startswith(_TELLING)]

    asked_for = verbs(_ASKED_TO) + verbs(_WOULD_YOU)
    return any(map(is_imperative, verbs(_CLAUSE_START))) or any(map(is_finished_action, asked_for))


def _wants_text(text: str, verb: re.Match[str]) -> bool:
    return not re.compile(phrases.NOT_ABOUT_TEXT).match(text, verb.end())
