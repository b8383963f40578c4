"""Commands and product names that a claim writes as plain text, with no backticks to mark them."""

import re
from collections.abc import Iterator
from functools import lru_cache

from docassist.polish.morphology import readings
from docassist.polish.words import VERBS, describe
from docassist.rules.identifiers import exact_spans
from docassist.rules.markup import Span, blank, code_in, without_labels

_PLAIN_WORDS = re.compile(r"(?<![\w./-])[a-z][a-z-]*(?![\w/]|\.\w)")
_NAME = re.compile(r"\b[A-Za-z]+[A-Z][A-Za-z]*\b")  # MySQL, GB
_EVERYDAY_NAMES = frozenset("API CLI CPU HTTP ID IP IT OK RAM URL WWW DocAssist".split())


def plain_spans(claim: str, evidence: str) -> list[Span]:
    prose = blank(without_labels(claim), exact_spans(claim), "|")
    prose = blank(prose, (match.span() for match in code_in(claim)), "|")
    names = [
        name.span()
        for name in _NAME.finditer(prose)
        if name[0] not in _EVERYDAY_NAMES
        and not (name[0].isupper() and len(name[0]) > 3 and readings(name[0].lower()))
    ]
    return names + list(_commands(prose, evidence))


def _commands(prose: str, evidence: str) -> Iterator[Span]:
    """A command starts with a program that the evidence runs, and lasts until Polish resumes."""
    programs, arguments = _command_words(evidence)
    if not any(program in prose for program in programs):
        return iter(())
    runs: list[list[Span]] = []
    for match in _PLAIN_WORDS.finditer(prose):
        continues = runs and prose[runs[-1][-1][1] : match.start()] == " "
        if continues and _is_argument(match[0], arguments):
            runs[-1].append(match.span())
        elif match[0] in programs:
            runs.append([match.span()])
    return ((run[0][0], run[-1][1]) for run in runs if len(run) > 1)


def _is_argument(word: str, arguments: frozenset[str]) -> bool:
    if word in arguments or not describe(word).parts:
        return len(word) > 1
    # "restart" and "status" are Polish nouns as well, but an argument is never inflected.
    return (
        word in describe(word).lemmas
        and describe(word).is_content
        and not describe(word).parts & (VERBS | {"adv", "adj"})
    )


@lru_cache(maxsize=128)
def _command_words(evidence: str) -> tuple[frozenset[str], frozenset[str]]:
    lines = [line.split() for match in code_in(evidence) for line in match["code"].splitlines()]
    commands = [words[1:] if words[0] == "sudo" else words for words in lines if len(words) > 1]
    programs = {words[0] for words in commands if words[0].isalpha() and not readings(words[0].lower())}
    return frozenset({"sudo", *programs}), frozenset(word for words in commands for word in words)
