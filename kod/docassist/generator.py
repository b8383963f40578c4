"""What the generator is asked, and how its reply is read."""

import re
from dataclasses import dataclass

from docassist.models import Request
from docassist.record import TurnRecord
from docassist.replies import parse_json_object, strict_object
from docassist.shapes import Message, Source
from docassist.text import squeeze

# In this order the model finds a sentence, says whether it is what was asked for, and only then writes.
ANSWER_SCHEMA = strict_object(quote={"type": "string"}, found={"type": "boolean"}, answer={"type": "string"})
ANSWER_FORMAT = """Zwróć JSON z polami:
- quote: jedno zdanie skopiowane słowo w słowo z fragmentów, które odpowiada na pytanie,
- found: true, jeśli takie zdanie jest; false, jeśli dokumentacja nie opisuje tego, o co pyta użytkownik,
- answer: krótka odpowiedź po polsku, pełnym zdaniem, zgodna z cytatem.
Jeśli fragmenty są o czymś innym, nie zgaduj: napisz „Dokumentacja tego nie opisuje.” i ustaw found na false."""
REFUSAL = "Znalezione fragmenty dokumentacji nie odpowiadają na to pytanie."
NO_GROUNDS = "Model nie wskazał odpowiedzi w znalezionych fragmentach dokumentacji. Zajrzyj do źródeł albo zapytaj inaczej."

_SHARE_OF_QUOTE = 0.5  # small models reword as they copy; with less than this, they made the quotation up
_SENTENCE_WORDS = 3
_SENTENCE_WORDS_WITHOUT_STOP = 6
_CONVINCING_SCORE = 0.22
_CLOSE_RIVAL = 0.9  # of the best score


@dataclass(frozen=True)
class Answer:
    text: str
    refused: bool


def answer_request(prompt: str, record: TurnRecord, question: str, sources: list[Source]) -> Request:
    """Goes on from the selector's dialogue, if there was one.

    A local server remembers the start of its last prompt. Two unrelated prompts would push each other
    out, and the selector's examples would be read again in every turn.
    """
    passages = [f"[{each['chunk_id']}] {each['heading']}\n{each['text']}" for each in sources]
    asked = _question_lines(squeeze(record.message), squeeze(question))
    if _has_clear_leader(sources):  # it goes beside the question, or a small model often quotes another
        leader, *passages = passages
        asked = f"Najlepiej pasujący fragment:\n{leader}\n\n{asked}"
    chunks, rules = "\n\n".join(["Fragmenty dokumentacji:", *passages]), f"{prompt} {ANSWER_FORMAT}"
    messages: list[Message] = (
        [*record.dialogue, {"role": "user", "content": f"{chunks}\n\n{rules}\n\n{asked}"}]
        if record.dialogue
        else [{"role": "system", "content": rules}, {"role": "user", "content": f"{chunks}\n\n{asked}"}]
    )
    return Request("answer", record.message, messages, ANSWER_SCHEMA, question, sources)


def _has_clear_leader(sources: list[Source]) -> bool:
    """Retrieval is seldom wrong about such a chunk. Between close rivals, the model chooses better."""
    best, *rivals = (each["score"] for each in sources)
    return bool(rivals) and best >= _CONVINCING_SCORE and max(rivals) < _CLOSE_RIVAL * best


def _question_lines(typed: str, question: str) -> str:
    """Given the old topic and the new question in one line, a small model answers the old one."""
    if typed and typed != question and question.endswith(typed):
        return f"Temat rozmowy: {question.removesuffix(typed).strip()}\nPytanie: {typed}"
    return f"Pytanie: {question}"


def read_answer(reply: str, sources: list[Source]) -> Answer | None:
    """None if the reply has neither shape."""
    match parse_json_object(reply):
        case {"found": False}:  # whatever the model wrote after that is a guess
            return Answer(REFUSAL, refused=True)
        case {"found": True, "quote": str(quote), "answer": str(text)} if text.strip():
            return _with_source(text.strip(), quote.strip(), sources)
        # A finished answer, as offline mode and stored checkpoints give it.
        case {"answer": str(text), "refused": bool(refused)} if text.strip() or refused:
            return Answer(text.strip() or REFUSAL, refused)
    return None


def _with_source(text: str, quote: str, sources: list[Source]) -> Answer:
    """The code names the chunk, by finding the quotation: a model often gives a neighbour's id."""
    from docassist.polish.stems import search_terms
    from docassist.rules.silence import missing_topic

    quoted, said = set(search_terms(quote)), set(search_terms(text))
    held = {each["chunk_id"]: set(search_terms(f"{each['heading']} {each['text']}")) for each in sources}
    grounds = [
        name for name, terms in held.items() if len(quoted & terms) >= _SHARE_OF_QUOTE * len(quoted) > 0
    ]
    if not grounds:
        return Answer(NO_GROUNDS, refused=True)
    chunk_id = max(grounds, key=lambda name: len(quoted & held[name]) + len(said & held[name]))
    if any(missing_topic(sentence) is not None for sentence in re.split(r"[.?] ", text)):
        # It found a sentence and then wrote that there is none. Retrieval breaks the tie.
        if next(each["score"] for each in sources if each["chunk_id"] == chunk_id) < _CONVINCING_SCORE:
            return Answer(REFUSAL, refused=True)
        text = quote
    elif len(text.split()) < (_SENTENCE_WORDS if text.endswith(".") else _SENTENCE_WORDS_WITHOUT_STOP):
        # A bare "Tak." or "Kierownik Zespołu Utrzymania" says too little.
        text = quote if said and said <= quoted else f"{text.rstrip('.')}. {quote}"
    # A mark after a closing fence would become part of the code.
    gap = "\n" if text.endswith("```") else " "
    return Answer(text if f"[{chunk_id}]" in text else f"{text}{gap}[{chunk_id}]", refused=False)
