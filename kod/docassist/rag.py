"""Answering from documents: retrieve chunks, then let a model answer from them alone."""

from dataclasses import dataclass

from docassist.errors import ModelError
from docassist.models import Request, ask
from docassist.record import TurnRecord
from docassist.replies import parse_json_object, schema_instruction, strict_object
from docassist.results import tool_output
from docassist.runtime import Runtime
from docassist.settings import DEFAULT_SIMILARITY_THRESHOLD, DEFAULT_TOP_K
from docassist.shapes import Json

ANSWER_SCHEMA = strict_object(answer={"type": "string"}, refused={"type": "boolean"})
NOTHING_FOUND = (
    "Żaden fragment dokumentacji nie osiągnął progu podobieństwa. Zapytaj inaczej albo obniż próg."
)


@dataclass(frozen=True)
class AnswerRecipe:
    """The parts of answering that live in the student's file."""

    prompt: str


def answer_from_documents(
    runtime: Runtime,
    recipe: AnswerRecipe,
    question: str,
    top_k: int = DEFAULT_TOP_K,
    similarity_threshold: float = DEFAULT_SIMILARITY_THRESHOLD,
) -> Json:
    rag = {"top_k": top_k, "similarity_threshold": similarity_threshold, "refused": False}
    sources = retrieve(runtime, question, top_k, similarity_threshold)
    if not sources:
        return tool_output("no_usable_results", "below_threshold", NOTHING_FOUND, rag=rag)

    record = runtime.current_record(question)
    try:
        reply = _generate(runtime, _answer_request(recipe.prompt, record.message, question, sources), record)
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
    messages = [
        {"role": "system", "content": f"{prompt}\n\n{schema_instruction(ANSWER_SCHEMA)}"},
        {"role": "user", "content": f"Fragmenty dokumentacji:\n{context}\n\nPytanie: {question}"},
    ]
    return Request("answer", typed, messages, ANSWER_SCHEMA, question, sources)


def _generate(runtime: Runtime, request: Request, record: TurnRecord) -> Json:
    reply = parse_json_object(ask(runtime.model(), request, record)) or {}
    answer, refused = reply.get("answer"), reply.get("refused")
    if not isinstance(answer, str) or not isinstance(refused, bool) or not (answer.strip() or refused):
        raise ModelError(
            "malformed", "Model odpowiedział w złym formacie. Zapytaj ponownie albo zmień model."
        )
    return {"answer": answer.strip() or "Dokumentacja nie odpowiada na to pytanie.", "refused": refused}
