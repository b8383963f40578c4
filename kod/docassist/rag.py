"""Answering from documents: retrieve chunks, then let a model answer from them alone."""

import re

from docassist.errors import ModelError
from docassist.generator import NO_GROUNDS, REFUSAL, answer_request, read_answer
from docassist.models import Request, ask
from docassist.recipe import Recipe
from docassist.record import TurnRecord
from docassist.results import tool_output
from docassist.runtime import Runtime
from docassist.settings import DEFAULT_SIMILARITY_THRESHOLD, DEFAULT_TOP_K
from docassist.shapes import DOCUMENT_ID, Json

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
    request = answer_request(recipe.answer_prompt, record, question, sources)
    try:
        if runtime.settings.validate:
            return _validated_answer(runtime, recipe, request, record, rag)
        reply = read_answer(ask(runtime.model(), request, record), sources)
        if reply is None:
            raise ModelError(
                "malformed", "Model odpowiedział w złym formacie. Zapytaj ponownie albo zmień model."
            )
    except ModelError as error:
        record.fail(error)
        return tool_output("error", "generation_error", str(error), sources=sources, rag=rag)
    return tool_output("answered", None, reply.text, sources=sources, rag=rag | {"refused": reply.refused})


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


def _validated_answer(
    runtime: Runtime, recipe: Recipe, request: Request, record: TurnRecord, rag: Json
) -> Json:
    """Stage R7. Imported here, because a turn without validation should not pay for loading it."""
    from docassist.validation.repair import ask_with_one_repair
    from docassist.validation.review import Review
    from docassist.validation.validator import Validator, absence_of

    validator, sources = Validator.of(runtime, recipe), request.sources
    evidence = "\n\n".join(f"{source['heading']}\n\n{source['text']}" for source in sources)

    def review(text: str, attempt: int) -> Review:
        if (reply := read_answer(text, sources)) is None:
            return Review(text, format_faults=["Zwróć obiekt JSON z polami quote, found i answer."])
        if reply.text == NO_GROUNDS:
            return Review(text, format_faults=["Pole quote musi być zdaniem skopiowanym z fragmentów."])
        # Our own wording of a refusal names no topic, so it is checked as the claim that it stands for.
        claims = absence_of(request.question) if reply.text == REFUSAL else reply.text
        found = validator.review_text(claims, evidence, record, attempt, is_refusal=reply.refused)
        cited = set(re.findall(rf"\b{DOCUMENT_ID}-\d+", reply.text))
        for chunk_id in sorted(cited - {source["chunk_id"] for source in sources}):
            found.format_faults.append(f"Fragmentu {chunk_id} nie ma wśród podanych.")
        return found

    attempts = ask_with_one_repair(runtime.model(), request, record, review)
    if attempts.failure:
        status, reason = "error", "generation_error" if attempts.error else "unsupported_answer"
        return tool_output(
            status, reason, attempts.failure, sources=sources, rag=rag, answer_check=attempts.as_json()
        )
    accepted = read_answer(attempts.replies[-1], sources)
    assert accepted, "an unreadable reply is never accepted"
    answer = "\n\n".join(filter(None, [accepted.text, attempts.warning]))
    rag = rag | {"refused": accepted.refused}
    return tool_output("answered", None, answer, sources=sources, rag=rag, answer_check=attempts.as_json())
