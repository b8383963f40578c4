"""The gate that every call to a tool passes."""

from collections.abc import Callable

from pydantic import ValidationError

from docassist.record import describe_failure
from docassist.shapes import Json, State, ToolCall, ToolOutput, ToolResult
from docassist.tools import TOOLS

_EXPECTED = {
    name: {argument: field.description for argument, field in tool.arguments.model_fields.items()}
    for name, tool in TOOLS.items()
}
TOOL_SPECS: list[Json] = [
    {"name": name, "description": tool.description, "arguments": _EXPECTED[name]}
    for name, tool in TOOLS.items()
]


def validate_tool_call(call: object) -> ToolCall:
    if not isinstance(call, dict) or not isinstance(call.get("arguments"), dict):
        raise ValueError("Wywołanie musi być słownikiem z polami action i arguments.")
    action, arguments = call.get("action"), call["arguments"]
    if not isinstance(action, str) or action not in TOOLS:
        raise ValueError(f"Nieznane narzędzie: {action}. Dostępne: {', '.join(TOOLS)}.")
    try:
        TOOLS[action].arguments.model_validate(arguments)
    except ValidationError as error:
        names = dict.fromkeys(str(problem["loc"][0]) for problem in error.errors() if problem["loc"])
        problems = "; ".join(
            f"{name}: {_EXPECTED[action].get(name, 'nie ma takiego argumentu')}" for name in names
        )
        raise ValueError(f"Niepoprawne argumenty narzędzia {action} ({problems}).") from None
    return {"action": action, "arguments": dict(arguments)}


def execute_tool_call(
    call: object,
    state: State,
    validate: Callable[[object], ToolCall],
    run: Callable[[str, Json, State], ToolOutput],
) -> ToolResult:
    """Never raises: the coordinator has to reach the end of the turn whatever happens here."""
    given = call if isinstance(call, dict) else {}
    outcome: ToolResult = {
        "status": "tool_failed",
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
        return outcome | {"error": describe_failure(error)["message"]}
