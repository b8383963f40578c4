"""An answer from the documents that is checked, and repaired once if need be."""

import re

from docassist.generator import NO_GROUNDS, REFUSAL, read_answer
from docassist.models import Request
from docassist.recipe import Recipe
from docassist.record import TurnRecord
from docassist.runtime import Runtime
from docassist.shapes import DOCUMENT_ID, Json, Reason, ToolOutput, tool_output
from docassist.validation.repair import ask_with_one_repair
from docassist.validation.review import Review
from docassist.validation.validator import Validator, absence_of


def validated_answer(
    runtime: Runtime, recipe: Recipe, request: Request, record: TurnRecord, rag: Json
) -> ToolOutput:
    validator, sources = Validator.of(runtime, recipe), request.sources
    evidence = "\n\n".join(f"{source['heading']}\n\n{source['text']}" for source in sources)

    def review(text: str, attempt: int) -> Review:
        if (reply := read_answer(text, sources, request.question)) is None:
            return Review(text, format_faults=["Zwróć obiekt JSON z polami quote, found i answer."])
        if reply.text == NO_GROUNDS:
            return Review(text, format_faults=["Pole quote musi być zdaniem skopiowanym z fragmentów."])
        # Our own wording of a refusal names no topic, so it is checked as the claim that it stands for.
        claims = absence_of(request.question) if reply.text == REFUSAL else reply.said or reply.text
        found = validator.review_text(claims, evidence, record, attempt, is_refusal=reply.refused)
        cited = set(re.findall(rf"\b{DOCUMENT_ID}-\d+", claims))
        for chunk_id in sorted(cited - {source["chunk_id"] for source in sources}):
            found.format_faults.append(f"Fragmentu {chunk_id} nie ma wśród podanych.")
        return found

    attempts = ask_with_one_repair(runtime.model(), request, record, review)
    if attempts.failure:
        reason: Reason = "generation_error" if attempts.error else "unsupported_answer"
        return tool_output(
            "error", reason, attempts.failure, sources=sources, rag=rag, answer_check=attempts.as_json()
        )
    accepted = read_answer(attempts.replies[-1], sources, request.question)
    assert accepted, "an unreadable reply is never accepted"
    answer = "\n\n".join(filter(None, [accepted.text, attempts.warning]))
    rag = rag | {"refused": accepted.refused, "passages": accepted.passages}
    return tool_output("answered", None, answer, sources=sources, rag=rag, answer_check=attempts.as_json())
