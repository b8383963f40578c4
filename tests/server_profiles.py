"""What each service refuses or ignores, by its docs, its source and its users' reports. None was run.

A profile takes a request and gives the fault that the loopback server answers with, or None.
"""

import json


def refusal(message, status=400):
    return {"status": status, "body": {"error": {"message": message}}}


def format_of(body):
    return body.get("response_format", {}).get("type")


def choices_in(value):
    """Every value of every `enum`."""
    if isinstance(value, dict):
        yield from value.get("enum", [])
        value = list(value.values())
    for each in value if isinstance(value, list) else []:
        yield from choices_in(each)


def fields_of(schema):
    """In the order of llama.cpp's grammar, which reads `allOf` only where the object itself says nothing."""
    if "properties" in schema or "additionalProperties" in schema:
        return list(schema.get("properties", {}))
    return [name for part in schema.get("allOf", []) for name in part["properties"]]


def with_sorted_keys(schema):
    return json.loads(json.dumps(schema, sort_keys=True))


def gemini(body):
    if "seed" in body:
        return refusal('Unknown name "seed": Cannot find field.')
    if "" in choices_in(body):
        return refusal("response_schema.properties[quote].enum[1]: cannot be empty")
    if body["max_tokens"] < 1000 and format_of(body):  # its thinking has used the limit up
        return {"text": "", "finish": "length"}
    return None


def _json_object_only(body, message):
    if format_of(body) == "json_schema":
        return refusal(message)
    if format_of(body) and "json" not in json.dumps(body["messages"]).lower():
        return refusal("Prompt must contain the word 'json' to use 'response_format' of type 'json_object'.")
    return None


def deepseek(body):
    thinks = format_of(body) and body.get("thinking") != {"type": "disabled"}
    cut = {"text": "", "finish": "length"} if thinks else None
    return _json_object_only(body, "This response_format type is unavailable now") or cut


def groq(body):
    return _json_object_only(body, "This model does not support response format `json_schema`.")


def openrouter(body):
    if not body.get("provider", {}).get("require_parameters"):
        return {"text": "Zwykły tekst."} if format_of(body) == "json_schema" else None
    if "max_completion_tokens" in body or body["model"] == "bez-schematu":
        return refusal("No endpoints found that can handle the requested parameters.", 404)
    return None


def openai(body):
    effort, name = body.get("reasoning_effort"), body["model"]
    if effort == "none" and name != "gpt-6-luna":
        return refusal("Unsupported value: 'reasoning_effort' does not support 'none' with this model.")
    if body.get("tools") and name.startswith("gpt-6") and effort != "none":
        return refusal(f"Function tools with reasoning_effort are not supported for {name}.")
    return None


def ollama_0_30(body):
    """Writes the fields in the order that is left after the keys are sorted."""
    return {"text": json.dumps(dict.fromkeys(fields_of(with_sorted_keys(body["format"])), ""))}


def ollama_mlx(body):
    """Its grammar takes any JSON for an `allOf` of several parts."""
    return {"text": "7"} if "allOf" in body["format"] else None


def short_of_memory(_body):
    return {
        "status": 500,
        "body": {"error": "model requires more system memory (5.3 GiB) than is available (3.3 GiB)"},
    }
