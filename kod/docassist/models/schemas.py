"""One JSON Schema, in the words that each kind of server follows. The prompt keeps the plain one."""

from collections.abc import Callable

from docassist.shapes import Json


def in_fixed_order(schema: Json) -> Json:
    """From 0.30, Ollama can sort a schema's keys, and with them the reply's fields. A list keeps its order."""
    return _rewritten(schema, _fields_as_list)


def without_empty_choice(schema: Json) -> Json:
    """Gemini refuses an empty string in an `enum`."""
    return _rewritten(schema, _empty_as_length)


def _fields_as_list(part: Json) -> Json:
    fields = part.get("properties", {})
    # The grammar made from `allOf` requires every field and allows no other, so only such an object fits.
    is_strict = set(part.get("required", ())) == set(fields) and not part.get("additionalProperties")
    if len(fields) < 2 or not is_strict:
        return part
    rest = {key: value for key, value in part.items() if key not in ("properties", "additionalProperties")}
    return rest | {"allOf": [{"properties": {name: field}} for name, field in fields.items()]}


def _empty_as_length(part: Json) -> Json:
    if "" not in part.get("enum", ()):
        return part
    empty, others = {"type": "string", "maxLength": 0}, [each for each in part["enum"] if each != ""]
    return {"anyOf": [part | {"enum": others}, empty]} if others else empty


def _rewritten(schema: Json, change: Callable[[Json], Json]) -> Json:
    part = dict(schema)
    if "properties" in part:
        part["properties"] = {name: _rewritten(field, change) for name, field in part["properties"].items()}
    if "items" in part:
        part["items"] = _rewritten(part["items"], change)
    if "anyOf" in part:
        part["anyOf"] = [_rewritten(each, change) for each in part["anyOf"]]
    return change(part)
