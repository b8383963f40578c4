"""Reading a model's JSON, which may be anything at all."""

import json
import math
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NoReturn

from pydantic_core import from_json

from docassist.shapes import Json, Message

_MAX_DEPTH = 20  # more than any honest reply needs, and safe to copy and store
# Reasoning that a server left in the reply. Some templates write the opening mark themselves.
_THINKING = re.compile(
    r"\A(?!\s*[{`]).*?"
    r"(</(\w+:)?(think|thinking|thought|reasoning)>|\[/THINK\]|<channel\|>|<\|channel\|>final<\|message\|>)",
    re.DOTALL | re.IGNORECASE,
)


def without_thinking(text: str) -> str:
    return _THINKING.sub("", text).strip()


def answer_so_far(text: str) -> str:
    """What a generator that is still writing has put in its `answer`."""
    with suppress(ValueError, AttributeError):
        reply = from_json(without_thinking(text), allow_partial="trailing-strings")
        return str(reply.get("answer", "")) if reply.get("found", True) else ""
    return ""


def parse_json_object(text: object) -> Json | None:
    """The object in a reply, also after reasoning or in a Markdown fence; None when there is none."""
    if not isinstance(text, str):
        return None
    bare = re.sub(r"\A```(?i:json)?|```\Z", "", without_thinking(text))
    try:
        value = json.loads(bare, parse_constant=_refuse, parse_float=_finite)
    except (ValueError, RecursionError):
        return None
    is_shallow = bare.count("{") + bare.count("[") < _MAX_DEPTH or _depth(value) <= _MAX_DEPTH
    return value if isinstance(value, dict) and is_shallow else None


def _refuse(constant: str) -> NoReturn:
    raise ValueError(constant)  # NaN and Infinity are not JSON, and a result must be


def _finite(literal: str) -> float:
    return number if math.isfinite(number := float(literal)) else _refuse(literal)


def _depth(value: object) -> int:
    depth, level = 0, [value]
    while level := [
        child
        for item in level
        if isinstance(item, dict | list)
        for child in (item.values() if isinstance(item, dict) else item)
    ]:
        depth += 1
    return depth


def strict_object(**properties: Json) -> Json:
    """A JSON Schema object in the form that OpenAI's strict mode demands."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def array_of(item: Json, count: int | None = None) -> Json:
    """Unless the schema counts the items, a small model may keep adding them until it is cut off."""
    return {"type": "array", "items": item} | ({"minItems": count, "maxItems": count} if count else {})


def schema_instruction(schema: Json) -> str:
    """Constrained decoding does not show the model the schema, so the prompt has to."""
    return (
        f"Odpowiedz wyłącznie obiektem JSON zgodnym ze schematem:\n{json.dumps(schema, ensure_ascii=False)}"
    )


def example_turns(examples: Iterable[tuple[str, Json]]) -> list[Message]:
    """A small model follows turns that it seems to have taken already, far better than it follows a rule."""
    return [
        {"role": role, "content": content}
        for said, reply in examples
        for role, content in (("user", said), ("assistant", json.dumps(reply, ensure_ascii=False)))
    ]


def prompt_messages(
    prompt: str, schema: Json | None, data: str, examples: Iterable[Message] = ()
) -> list[Message]:
    """Our instructions in the system message; the data in the user's. Examples can stand in for the schema."""
    rules = f"{prompt}\n\n{schema_instruction(schema)}" if schema else prompt
    return [{"role": "system", "content": rules}, *examples, {"role": "user", "content": data}]
