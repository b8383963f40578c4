"""What each tool does once its call has been validated."""

from copy import deepcopy

from docassist.rag import answer_from_documents
from docassist.recipe import Recipe
from docassist.results import tool_output
from docassist.runtime import Runtime
from docassist.shapes import Json, State
from docassist.state import NO_SOURCES_MESSAGE
from docassist.text import shorten


def run_tool(runtime: Runtime, action: str, arguments: Json, state: State, recipe: Recipe) -> Json:
    match action:
        case "answer_from_documents":
            return answer_from_documents(runtime, recipe, **arguments)
        case "show_last_sources":
            return show_last_sources(state, **arguments)
        case "get_document_metadata":
            return get_document_metadata(runtime, **arguments)
    raise ValueError(f"Nieznane narzędzie: {action}.")


def show_last_sources(state: State) -> Json:
    sources = state["last_sources"]
    if not sources:
        return tool_output("clarification_needed", "missing_previous_sources", NO_SOURCES_MESSAGE)
    lines = [f"- {source['chunk_id']} (podobieństwo {source['score']:.2f})" for source in sources]
    answer = "\n".join(["Źródła ostatniej odpowiedzi:", *lines])
    return tool_output("answered", None, answer, sources=deepcopy(sources))


def get_document_metadata(runtime: Runtime, document_id: str) -> Json:
    documents = runtime.library().documents
    if document_id not in documents:
        answer = f"Nie znam dokumentu {document_id}. Dostępne: {shorten(', '.join(documents), 300)}."
        return tool_output("clarification_needed", "unknown_document", answer)
    document = documents[document_id]
    facts = {"tytul": document.title, **document.metadata, "plik": document.file_name}
    lines = [f"- {name}: {value}" for name, value in facts.items()]
    return tool_output("answered", None, "\n".join([f"Metadane dokumentu {document_id}:", *lines]))
