"""The tools. Each is declared once, here; its description for the model, its check and its call follow from that."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from docassist.rag import answer_from_documents
from docassist.recipe import Recipe
from docassist.runtime import Runtime
from docassist.settings import DEFAULT_SIMILARITY_THRESHOLD, DEFAULT_TOP_K, MAX_TOP_K
from docassist.shapes import DOCUMENT_ID, Json, Source, State, ToolOutput, tool_output
from docassist.state import NO_SOURCES_MESSAGE
from docassist.text import shorten


class Arguments(BaseModel):
    # Strict, so that "3" and True are not quietly taken for numbers.
    model_config = ConfigDict(extra="forbid", strict=True)


@dataclass(frozen=True)
class Context:
    runtime: Runtime
    recipe: Recipe
    state: State


@dataclass(frozen=True)
class Tool:
    name: str
    kind: str  # one word for the kind of message that calls for it
    description: str
    arguments: type[Arguments]
    run: Callable[..., ToolOutput]  # takes the context, then the arguments by name
    model_gives_arguments: bool = True
    needs: str = ""  # a pattern that the message must hold for the tool to be on offer


class Question(Arguments):
    question: str = Field(pattern=r"\S", description="niepusty tekst")
    top_k: int = Field(DEFAULT_TOP_K, ge=1, le=MAX_TOP_K, description=f"liczba całkowita od 1 do {MAX_TOP_K}")
    similarity_threshold: float = Field(
        DEFAULT_SIMILARITY_THRESHOLD, ge=0, le=1, description="liczba od 0 do 1"
    )


class DocumentId(Arguments):
    document_id: str = Field(pattern=f"^{DOCUMENT_ID}$", description="identyfikator w rodzaju DOC-INSTR")


def _answer(context: Context, question: str, **limits: Any) -> ToolOutput:
    record = context.runtime.current_record(question)
    return answer_from_documents(context.runtime, context.recipe, question, record=record, **limits)


def places(title: str, sources: list[Source]) -> list[str]:
    """Lines that tell a person where each source stands. There are none if no source says so."""
    lines = [f"- {source['place']} [{source['chunk_id']}]" for source in sources if source.get("place")]
    return lines and [title, *lines]


def show_last_sources(state: State) -> ToolOutput:
    sources = state["last_sources"]
    if not sources:
        return tool_output("clarification_needed", "missing_previous_sources", NO_SOURCES_MESSAGE)
    lines = [f"- {source['chunk_id']} (podobieństwo {source['score']:.2f})" for source in sources]
    # The places come last, because the selector's prompt quotes only the start of an earlier answer.
    answer = "\n".join(["Źródła ostatniej odpowiedzi:", *lines, *places("\nGdzie ich szukać:", sources)])
    return tool_output("answered", None, answer, sources=deepcopy(sources))


def get_document_metadata(runtime: Runtime, document_id: str) -> ToolOutput:
    documents = runtime.library().documents
    if document_id not in documents:
        known = (
            name if each.file_name.startswith(f"{name}.") else f"{name} ({each.file_name})"
            for name, each in documents.items()
        )
        answer = f"Nie znam dokumentu {document_id}. Dostępne: {shorten(', '.join(known), 300)}."
        return tool_output("clarification_needed", "unknown_document", answer)
    document = documents[document_id]
    facts = {"tytul": document.title, **document.metadata, "plik": document.file_name}
    lines = [f"- {name}: {value}" for name, value in facts.items()]
    return tool_output("answered", None, "\n".join([f"Metadane dokumentu {document_id}:", *lines]))


_DECLARED = [
    Tool(
        "answer_from_documents",
        "question",
        "Odpowiada na pytanie o produkt na podstawie dokumentacji.",
        Question,
        _answer,
        model_gives_arguments=False,  # the application has them; having a model retype them only takes time
    ),
    Tool(
        "show_last_sources",
        "sources",
        "Pokazuje źródła ostatniej odpowiedzi z dokumentacji.",
        Arguments,
        lambda context: show_last_sources(context.state),
    ),
    Tool(
        "get_document_metadata",
        "metadata",
        "Podaje metadane dokumentu wskazanego identyfikatorem.",
        DocumentId,
        lambda context, document_id: get_document_metadata(context.runtime, document_id),
        needs=DOCUMENT_ID,
    ),
]
TOOLS = {tool.name: tool for tool in _DECLARED}


def run_tool(runtime: Runtime, action: str, arguments: Json, state: State, recipe: Recipe) -> ToolOutput:
    if action not in TOOLS:
        raise ValueError(f"Nieznane narzędzie: {action}.")
    return TOOLS[action].run(Context(runtime, recipe, state), **arguments)
