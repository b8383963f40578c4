"""Answering from documents: retrieve chunks, then let a model answer from them alone."""

import re

from docassist.errors import ModelError
from docassist.models import Request, ask
from docassist.recipe import Recipe
from docassist.record import TurnRecord
from docassist.replies import parse_json_object, prompt_messages, strict_object
from docassist.results import tool_output
from docassist.runtime import Runtime
from docassist.settings import DEFAULT_SIMILARITY_THRESHOLD, DEFAULT_TOP_K
from docassist.shapes import DOCUMENT_ID, Json

ANSWER_SCHEMA = strict_object(answer={"type": "string"}, refused={"type": "boolean"})
NOTHING_FOUND = (
    "Żaden fragment dokumentacji nie osiągnął progu podobieństwa. Zapytaj inaczej albo obniż próg."
)


def answer_from_documents(
    runtime: Runtime,
    recipe: Recipe,
    question: str,
    top_k: int = DEFAULT_TOP_K,
    similarity_threshold: float = DEFAULT_SIMILARITY_THRESHOLD,
) -> Json:
    rag = {"top_k": top_k, "similarity_threshold": similarity_threshold, "refused": False}
    sources = retrieve(runtime, question, top_k, similarity_threshold)
    if not sources:
        return tool_output("no_usable_results", "below_threshold", NOTHING_FOUND, rag=rag)

    record = runtime.current_record(question)
    request = _answer_request(recipe.answer_prompt, record.message, question, sources)
    try:
        if runtime.settings.validate:
            return _validated_answer(runtime, recipe, request, record, rag)
        reply = _read_reply(ask(runtime.model(), request, record))
        if reply is None:
            raise ModelError(
                "malformed", "Model odpowiedział w złym formacie. Zapytaj ponownie albo zmień model."
            )
    except ModelError as error:
        record.fail(error)
        return tool_output("error", "generation_error", str(error), sources=sources, rag=rag)
    return tool_output(
        "answered", None, reply["answer"], sources=sources, rag=rag | {"refused": reply["refused"]}
    )


def retrieve(runtime: Runtime, question: str, top_k: int, similarity_threshold: float) -> list[Json]:
    return [
        {
            "document_id": hit.chunk.document_id,
            "chunk_id": hit.chunk.chunk_id,
            "score": hit.score,
            "heading": hit.chunk.heading,
            "text": hit.chunk.text,
        }
        for hit in runtime.library().search(question, top_k)
        if hit.score >= similarity_threshold
    ]


def _answer_request(prompt: str, typed: str, question: str, sources: list[Json]) -> Request:
    context = "\n\n".join(
        f"[{source['chunk_id']}] {source['heading']}\n{source['text']}" for source in sources
    )
    messages = prompt_messages(
        prompt, ANSWER_SCHEMA, f"Fragmenty dokumentacji:\n{context}\n\nPytanie: {question}"
    )
    return Request("answer", typed, messages, ANSWER_SCHEMA, question, sources)


def _read_reply(text: str) -> Json | None:
    match parse_json_object(text):
        case {"answer": str(answer), "refused": bool(refused)} if answer.strip() or refused:
            return {
                "answer": answer.strip() or "Dokumentacja nie odpowiada na to pytanie.",
                "refused": refused,
            }
    return None


def _validated_answer(
    runtime: Runtime, recipe: Recipe, request: Request, record: TurnRecord, rag: Json
) -> Json:
    """Stage R7. Imported here, because a turn without validation should not pay for loading it."""
    from docassist.validation.repair import ask_with_one_repair
    from docassist.validation.review import Review
    from docassist.validation.validator import Validator

    validator, sources = Validator.of(runtime, recipe), request.sources
    evidence = "\n\n".join(f"{source['heading']}\n\n{source['text']}" for source in sources)

    def review(text: str, attempt: int) -> Review:
        if (reply := _read_reply(text)) is None:
            return Review(text, format_faults=["Zwróć obiekt JSON z polami answer i refused."])
        found = validator.review_text(reply["answer"], evidence, record, attempt, is_refusal=reply["refused"])
        cited = set(re.findall(rf"\b{DOCUMENT_ID}-\d+", reply["answer"]))
        for chunk_id in sorted(cited - {source["chunk_id"] for source in sources}):
            found.format_faults.append(f"Fragmentu {chunk_id} nie ma wśród podanych.")
        return found

    attempts = ask_with_one_repair(runtime.model(), request, record, review)
    if attempts.failure:
        status, reason = "error", "generation_error" if attempts.error else "unsupported_answer"
        return tool_output(
            status, reason, attempts.failure, sources=sources, rag=rag, answer_check=attempts.as_json()
        )
    accepted = _read_reply(attempts.replies[-1]) or {}
    answer = "\n\n".join(filter(None, [accepted["answer"], attempts.warning]))
    rag = rag | {"refused": accepted["refused"]}
    return tool_output("answered", None, answer, sources=sources, rag=rag, answer_check=attempts.as_json())
