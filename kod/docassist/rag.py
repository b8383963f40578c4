"""Answering from documents: retrieve chunks, then let a model answer from them alone."""

from docassist.errors import ModelError
from docassist.generator import answer_request, read_answer
from docassist.models import ask
from docassist.recipe import Recipe
from docassist.record import TurnRecord
from docassist.retrieval.model import Hit
from docassist.runtime import Runtime
from docassist.settings import DEFAULT_SIMILARITY_THRESHOLD, DEFAULT_TOP_K
from docassist.shapes import Json, Source, ToolOutput, tool_output

NOTHING_FOUND = (
    "Żaden fragment dokumentacji nie osiągnął progu podobieństwa. Zapytaj inaczej albo obniż próg."
)


def answer_from_documents(
    runtime: Runtime,
    recipe: Recipe,
    question: str,
    top_k: int = DEFAULT_TOP_K,
    similarity_threshold: float = DEFAULT_SIMILARITY_THRESHOLD,
    *,
    record: TurnRecord | None = None,
) -> ToolOutput:
    record = record or TurnRecord(question)
    rag: Json = {
        "top_k": top_k,
        "similarity_threshold": similarity_threshold,
        "refused": False,
        "passages": [],
    }
    sources = retrieve(runtime, question, top_k, similarity_threshold)
    if not sources:
        return tool_output("no_usable_results", "below_threshold", NOTHING_FOUND, rag=rag)

    request = answer_request(recipe.answer_prompt, record, question, sources)
    try:
        if runtime.settings.validate:
            from docassist.validation.answering import validated_answer  # slow to load, and seldom on

            return validated_answer(runtime, recipe, request, record, rag)
        reply = read_answer(ask(runtime.model(), request, record), sources, question)
        if reply is None:
            raise ModelError(
                "malformed", "Model odpowiedział w złym formacie. Zapytaj ponownie albo zmień model."
            )
    except ModelError as error:
        record.fail(error)
        return tool_output("error", "generation_error", str(error), sources=sources, rag=rag)
    rag |= {"refused": reply.refused, "passages": reply.passages}
    return tool_output("answered", None, reply.text, sources=sources, rag=rag)


def source_of(hit: Hit) -> Source:
    return {
        "document_id": hit.chunk.document_id,
        "chunk_id": hit.chunk.chunk_id,
        "score": hit.score,
        "heading": hit.chunk.heading,
        "text": hit.chunk.text,
        "place": getattr(hit.chunk, "place", "") or hit.chunk.heading,  # one's own retriever may know no file
    }


def retrieve(runtime: Runtime, question: str, top_k: int, similarity_threshold: float) -> list[Source]:
    return [
        source_of(hit)
        for hit in runtime.library().search(question, top_k)
        if hit.score >= similarity_threshold
    ]
