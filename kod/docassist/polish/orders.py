"""Telling an order from a question by its grammar, whatever the verb."""

import re
from importlib.util import find_spec

from docassist.polish import phrases
from docassist.polish.letters import composed, fold
from docassist.polish.morphology import Reading, guessed_readings, readings

# Verbs that ask for words, or only catch attention.
_TELLING = frozenset(
    """pokazać podać powiedzieć wyjaśnić wytłumaczyć opisać napisać wypisać wymienić wyświetlić przypomnieć pomóc
    podpowiedzieć poradzić doradzić polecić wskazać znaleźć wyszukać poszukać streścić podsumować porównać zacytować
    rozwinąć odpowiedzieć opowiedzieć powtórzyć przetłumaczyć sprawdzić zobaczyć dać wziąć słuchać posłuchać
    witać wybaczyć czekać poczekać ratować zapomnieć wiedzieć informacja""".split()
)
_LEAD_IN = r"(?:(?:a|no|to|i|teraz|potem|szybko|wez|prosze|wiec|mi|nam) )*"
_CLAUSE_START = re.compile(rf"(?:^|[,.;:!?] | i |\bwez ){_LEAD_IN}(\w+)")
# "Możesz mi to włączyć?", "żebyś włączył", "proszę o włączenie"
_ASKED_TO = re.compile(
    rf"\b(?:mozesz|mozecie|moglbys|moglabys|dasz rade|(?:po)?prosze(?: o)?|zebys|abys|zebyscie) {_LEAD_IN}(\w+)"
)
_WOULD_YOU = re.compile(r"\b(\w+l[ai]?bys(?:cie)?)\b")


def is_order(message: str) -> bool:
    """Where the dictionary has no build, only the policy's listed verbs are recognised."""
    if not find_spec("morfeusz2"):
        return False
    spelling = {fold(word): word for word in re.findall(r"\w+", composed(message).lower())}
    text = phrases.without_questions(" ".join(fold(message).split()))

    def verbs(pattern: re.Pattern[str]) -> list[tuple[Reading, ...]]:
        folded: list[str] = [found[1] for found in pattern.finditer(text) if not _wants_text(text, found)]
        words = [spelling.get(word, word) for word in folded]
        known = (readings(word) or guessed_readings(word) for word in words)
        return [each for each in known if each and not any(reading.lemma in _TELLING for reading in each)]

    return (
        any(all(r.part == "impt" and "sec" in r.tags for r in each) for each in verbs(_CLAUSE_START))
        or any(
            r.part in ("inf", "praet", "ger") and "perf" in r.tags for each in verbs(_ASKED_TO) for r in each
        )
        or any("perf" in r.tags for each in verbs(_WOULD_YOU) for r in each)
    )


def _wants_text(text: str, verb: re.Match[str]) -> bool:
    return not re.compile(phrases.NOT_ABOUT_TEXT).match(text, verb.end())
