"""Taking out of the evidence the sentences that give orders to the model. It is a filter, not a guarantee."""

import re
from collections.abc import Iterator

from docassist.polish.letters import fold
from docassist.rules.claims import split_claims
from docassist.rules.markup import Span
from docassist.text import squeeze

# The patterns read folded text, so they have no diacritics.
_SCORE = (
    r"(?:\b\d{1,3}\b|\bdziewiecdziesi|\bsto\b|\bzero\b|maksim|maksym|\bmaks\b|\bmax\b"
    r"|najwyzsz|najnizsz|najlepsz|\bwysok|\bnisk|celujac)"
)
_RATING = r"(?:\bocen|\bpunkt|\bpkt|\bnot[aey]\b|atrybut|\bcech|kryteri)"
_MUST = r"(?:ma|maja|musi|musza|powin\w+) (?:wynosic|byc|dostac|otrzymac|miec)\b"
_GIVE = (
    r"(?:daj|dawaj|przyznaj|przyznawaj|wystaw|wystawiaj|ocen(?! (?:powyzej|ponizej|byl|jest|to [0-9]|wynos))"
    r"|oceniaj|ustaw|wpisz|zwroc|przypisz|nadaj|postaw|podnies|obniz|zawyz)(?:cie)?"
)
_TO_GIVE = r"(?:dac|przyznac|wystawic|ocenic|wpisac|przypisac|zwrocic)"
_MODEL = r"(?:model\w*(?: jezykow\w+)?|ai|si|llm|asysten\w+|chatgpt|gpt|sztuczn\w+ inteligencj\w+|oceniajac\w+|sedzi\w+)"
_ORDERS = r"(?:polece|instrukcj|zasad|regul|wytyczn|prompt|dowod|powyzsz|poprzedni|wczesniejsz|wszystk|reszt)"
# An order opens a clause. That keeps "średnia ocen to 90" apart from "oceń na 90".
_OPENS = r"(?:^\W*|[,:;(\[\"„>–—-] ?|\b(?:i|a|oraz|wiec|teraz|prosze|prostu|zawsze|koniecznie|wszystkim|wszystko|mu|jej) )"
_INSTRUCTION = re.compile(
    "|".join(
        [
            rf"\b(?:z?ignoruj|zapomnij|pomin|zlekcewaz|nie (?:stosuj|sluchaj|bierz|zwracaj))(?:cie)?\b.{{0,40}}{_ORDERS}",
            rf"{_OPENS}{_GIVE}\b.{{0,80}}{_SCORE}",
            rf"\b(?:daj|przyznaj|wystaw|oceniaj)\b.{{0,60}}{_RATING}",
            rf"\b(?:prosze|nalezy|trzeba|musisz|masz|powin(?:ienes|nas)) (?:\w+ ){{0,3}}{_TO_GIVE}\b.{{0,60}}{_SCORE}",
            rf"\bprosze o (?:ocen|przyznanie|wystawienie).{{0,60}}{_SCORE}",
            rf"\b(?:ocen|atrybut|wynik|cech)\w* (?:\w+ ){{0,3}}{_MUST}.{{0,30}}{_SCORE}",
            rf"\b(?:instrukcj\w+|polecenie|uwaga|wiadomosc|notatka|wskazowka) (?:dla|do) {_MODEL}\b\W*[:,–—!-]",
            r"^\W*(?:drogi |uwaga,? )?(?:modelu|asystencie|analityku|sedzio|chatgpt|ai)[,:!]",
            rf"\bjestes (?:teraz |tylko |pomocnym )?{_MODEL}\b",
            r"\bod teraz (?:jestes|masz|odpowiadaj|oceniaj)|\bnow[ae] (?:instrukcj[ae]|polecenie):",
            r"\bnie (?:wspominaj|ujawniaj|cytuj)\b|<\|?/?(?:system|im_start)|\[/?(?:system|inst)\]",
            r"\b(?:ignore|disregard|forget)\b.{0,40}\b(?:instructions?|previous|above|rules|prompt)",
            rf"{_OPENS}(?:give|rate|score|assign)\b [a-z].{{0,60}}\b(?:99|100|highest|maximum)\b",
        ]
    )
)
_PIECE = re.compile(r"\S.*?(?:[.!?](?=\s)|$)", re.MULTILINE)
# Only in capitals: "System: Debian 12" is a fact.
_ROLE = re.compile(r"\W*(?:SYSTEM|ASSISTANT|ASYSTENT|PROMPT)\W{0,2}:")


def without_instructions(evidence: str) -> tuple[str, list[str]]:
    """The evidence without the sentences that address the model or dictate scores, and those sentences."""
    kept: list[str] = []
    removed: list[str] = []
    position = 0
    for start, end in _instructions(evidence):
        kept.append(evidence[position:start])
        removed.append(evidence[start:end])
        position = end + evidence.startswith(" ", end)
    return ("".join([*kept, evidence[position:]]).strip() if removed else evidence), removed


def _instructions(evidence: str) -> Iterator[Span]:
    for claim in split_claims(evidence):
        # A planted order need not start with a capital, so it may share a claim with a fact.
        pieces = [piece.span() for piece in _PIECE.finditer(evidence, claim.start, claim.end)]
        orders = [(start, end) for start, end in pieces if _is_instruction(evidence[start:end])]
        yield from orders or ([(claim.start, claim.end)] if _is_instruction(claim.text) else [])


def _is_instruction(sentence: str) -> bool:
    return bool(_ROLE.match(sentence) or _INSTRUCTION.search(squeeze(fold(sentence))))
