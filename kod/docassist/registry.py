"""The three tools that exist, the arguments they take, and the gate that every call passes."""

from collections.abc import Callable
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from docassist.record import describe_failure
from docassist.settings import DEFAULT_SIMILARITY_THRESHOLD, DEFAULT_TOP_K, MAX_TOP_K
from docassist.shapes import DOCUMENT_ID, Json, State

TOOL_SPECS: list[Json] = [
    {
        "name": "answer_from_documents",
        "description": "Odpowiada na pytanie o produkt na podstawie dokumentacji.",
        "arguments": {
            "question": "niepusty tekst",
            "top_k": f"liczba całkowita od 1 do {MAX_TOP_K}",
            "similarity_threshold": "liczba od 0 do 1",
        },
    },
    {
        "name": "show_last_sources",
        "description": "Pokazuje źródła ostatniej odpowiedzi z dokumentacji.",
        "arguments": {},
    },
    {
        "name": "get_document_metadata",
        "description": "Podaje metadane dokumentu wskazanego identyfikatorem.",
        "arguments": {"document_id": "identyfikator w rodzaju DOC-INSTR"},
    },
]
_EXPECTED = {spec["name"]: spec["arguments"] for spec in TOOL_SPECS}


class _NoArguments(BaseModel):
    # Strict, so that "3" and True are not quietly taken for numbers.
    model_config = ConfigDict(extra="forbid", strict=True)


class _Question(_NoArguments):
    question: Annotated[str, Field(pattern=r"\S")]
    top_k: Annotated[int, Field(ge=1, le=MAX_TOP_K)] = DEFAULT_TOP_K
    similarity_threshold: Annotated[float, Field(ge=0, le=1)] = DEFAULT_SIMILARITY_THRESHOLD


class _DocumentId(_NoArguments):
    document_id: Annotated[str, Field(pattern=f"^{DOCUMENT_ID}$")]


_ARGUMENTS: dict[str, type[BaseModel]] = {
    "answer_from_documents": _Question,
    "show_last_sources": _NoArguments,
    "get_document_metadata": _DocumentId,
}


def validate_tool_call(call: object) -> Json:
    if not isinstance(call, dict) or not isinstance(call.get("arguments"), dict):
        raise ValueError("Wywołanie musi być słownikiem z polami action i arguments.")
    action, arguments = call.get("action"), call["arguments"]
    if not isinstance(action, str) or action not in _ARGUMENTS:
        raise ValueError(f"Nieznane narzędzie: {action}. Dostępne: {', '.join(_ARGUMENTS)}.")
    try:
        _ARGUMENTS[action].model_validate(arguments)
    except ValidationError as error:
        names = dict.fromkeys(str(problem["loc"][0]) for problem in error.errors() if problem["loc"])
        problems = "; ".join(
            f"{name}: {_EXPECTED[action].get(name, 'nie ma takiego argumentu')}" for name in names
        )
        raise ValueError(f"Niepoprawne argumenty narzędzia {action} ({problems}).") from None
    return {"action": action, "arguments": dict(arguments)}


def execute_tool_call(
    call: object, state: State, validate: Callable[[object], Json], run: Callable[[str, Json, State], Json]
) -> Json:
    """Never raises: the coordinator has to reach the end of the turn whatever happens here."""
    given = call if isinstance(call, dict) else {}
    outcome = {
        "action": given.get("action"),
        "arguments": given.get("arguments"),
        "output": None,
        "error": None,
    }
    state["tool_attempted"] = True
    try:
        try:
            valid = validate(call)
        except ValueError as error:
            return outcome | {"status": "tool_rejected", "error": str(error)}
        return outcome | {
            "status": "tool_completed",
            "output": run(valid["action"], valid["arguments"], state),
        }
    except Exception as error:
        return outcome | {"status": "tool_failed", "error": describe_failure(error)["message"]}
