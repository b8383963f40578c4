"""What a user is shown of a model's answer. A source mark stands only after the document's own words."""

import re
from dataclasses import dataclass, field

from docassist.passages import Passage, best_passage, excerpt, passages_of, terms_in
from docassist.polish.english import is_english
from docassist.polish.letters import words
from docassist.polish.stems import question_terms, search_terms
from docassist.rules.claims import split_claims
from docassist.rules.markup import blank, code_in
from docassist.shapes import Source
from docassist.text import squeeze

SHARE_IN_CHUNK = 0.6  # of the answer's words that were not in the question

_WORDS_WORTH_A_PASSAGE = 3
_EDGE_PUNCTUATION = ".,;:!?()„”\"'*"
_OPTION_OR_PATH = re.compile(r"--?[a-zA-Z]|[~.]*/\w|\w+://")
_PROGRAM = re.compile(r"(?:sudo )?([a-z][\w-]+) ")


@dataclass(frozen=True)
class Answer:
    text: str
    refused: bool
    passages: list[str] = field(default_factory=list)  # the sources' own words in `text`
    said: str = ""  # what the model wrote, shown or not; a validator checks this


def marked(quotation: str, source: Source) -> str:
    # A mark after a closing fence or a table's row would become part of it.
    gap = "\n\n" if quotation.endswith(("```", "~~~", "|")) else " "
    return f"{quotation}{gap}[{source['chunk_id']}]"


def with_quotation(said: str, quote: str, question: str, source: Source) -> Answer:
    """The model's words, if the chunk bears them out, and then the chunk's own."""
    passages = passages_of(source["text"])
    is_shown = is_borne_out(said, question, source)
    leads = [quote, *(claim.text for claim in split_claims(said) if is_shown), *_code_lines(said)]
    chosen = _nearest(leads, passages) or [best_passage(set(question_terms(question)), passages)]
    quotation = excerpt(source["text"], chosen)
    text = marked(quotation, source)
    if is_shown and f" {' '.join(words(said))} " not in f" {' '.join(words(quotation))} ":
        text = f"{said}\n\n{'Source' if is_english(said) else 'Źródło'}:\n\n{text}"
    return Answer(text, refused=False, passages=[each.text for each in chosen])


def _nearest(leads: list[str], passages: list[Passage]) -> list[Passage]:
    """For each piece of the reply, the passages that hold its words. A stray word is not worth another."""
    chosen: set[Passage] = set()
    for lead in leads:
        chosen.update(each for each in passages if squeeze(each.text) in squeeze(lead))
        terms = set(search_terms(lead))
        while left := terms - terms_in(terms, " ".join(each.text for each in chosen)):
            best = best_passage(left, passages)
            if len(terms_in(left, best.text)) < (1 if left == terms else _WORDS_WORTH_A_PASSAGE):
                break
            chosen.add(best)
    return sorted(chosen)


def is_borne_out(said: str, question: str, source: Source) -> bool:
    """By words, so a false sentence made of the chunk's own words passes. That is left to validation."""
    chunk = f"{source['heading']}\n\n{source['text']}"
    if not said or _alters_code(said, chunk):
        return False
    if is_english(said) and not is_english(chunk):
        return True  # a translation shares no words with its original
    own = set(question_terms(said))
    own -= terms_in(own, question)
    return len(terms_in(own, chunk)) >= SHARE_IN_CHUNK * len(own)


def _code_lines(text: str) -> list[str]:
    return [squeeze(line) for code in code_in(text) for line in code["code"].splitlines() if line.strip()]


def _tokens(text: str) -> list[str]:
    return [token.strip(_EDGE_PUNCTUATION) for token in text.replace("`", " ").split()]


def _alters_code(said: str, chunk: str) -> bool:
    """A command must be one of the chunk's, whole: a lost option can do as much harm as an added one."""
    commands, known = _code_lines(chunk), set(_tokens(chunk))
    if any(line not in commands and line not in known for line in _code_lines(said)):
        return True
    prose = squeeze(blank(said, (code.span() for code in code_in(said))))
    for command in sorted(commands, key=len, reverse=True):
        prose = re.sub(rf"(?<![\w-]){re.escape(command)}(?![\w/-])", " ", prose)
    programs = {"sudo"} | {found[1] for found in map(_PROGRAM.match, commands) if found}
    return any(
        token in programs or (_OPTION_OR_PATH.match(token) and token not in known) for token in _tokens(prose)
    )
