"""Drugie poprawne rozwiązanie etapów R8–R11: z pakietem numpy, rekurencją i opakowaniem narzędzi."""

import numpy as np


def split_into_chunks(text, size, overlap):
    if overlap < 0 or overlap >= size:
        raise ValueError(f"overlap={overlap}, size={size}")
    rest, chunks = text.split(), []
    while len(rest) > size:
        chunks.append(rest[:size])
        rest = rest[size - overlap :]
    return [" ".join(chunk) for chunk in [*chunks, rest] if chunk]


def recall_at_k(rankings, relevant, k):
    return np.mean([np.mean([each in rankings[i][:k] for each in right]) for i, right in enumerate(relevant)])


def mean_reciprocal_rank(rankings, relevant):
    places = [
        min((rankings[i].index(each) + 1 for each in right if each in rankings[i]), default=math.inf)
        for i, right in enumerate(relevant)
    ]
    return (1 / np.array(places)).mean()


def bm25_scores(query, chunks, k1=1.5, b=0.75):
    bags, terms = list(map(Counter, chunks)), sorted(set(query))
    tf = np.array([[bag[term] for term in terms] for bag in bags]).reshape(len(bags), len(terms))
    n, lengths = (tf > 0).sum(axis=0), np.array([[len(chunk)] for chunk in chunks])
    saturated = tf * (k1 + 1) / (tf + k1 * (1 - b + b * lengths / lengths.mean()))
    return saturated @ np.log1p((len(chunks) - n + 0.5) / (n + 0.5))


def cosine_ranking(query, vectors):
    lengths = np.linalg.norm(vectors, axis=1) * np.linalg.norm(query)
    cosines = np.array(vectors) @ query / np.where(lengths == 0, 1, lengths)
    return [[row, cosines[row]] for row in np.argsort(-cosines, kind="stable")]


def fuse_rankings(first, second, k=60):
    points = Counter({number: 1 / (k + index + 1) for index, number in enumerate(first)})
    points.update({number: 1 / (k + index + 1) for index, number in enumerate(second)})
    return sorted(sorted(points), key=points.get, reverse=True)


def compare_paired(old, new):
    pairs = Counter(zip(old, new, strict=True))
    if not pairs:
        raise ValueError("brak pytań")
    result = {"wins": pairs[False, True], "losses": pairs[True, False]}
    better, worse, size = result["wins"] + 0.5, result["losses"] + 0.5, len(old) + 2
    error = (better + worse - (better - worse) ** 2 / size) ** 0.5 / size
    ends = {"low": (better - worse) / size - 1.96 * error, "high": (better - worse) / size + 1.96 * error}
    return result | ends | {"gain": np.mean(new) - np.mean(old)}


def build_answer_prompt(instructions, question, chunks, budget, count_tokens):
    system, user = prompt = format_messages(instructions, question, chunks)
    if count_tokens(system["content"]) + count_tokens(user["content"]) <= budget:
        return prompt
    if not chunks:
        raise ValueError("za mały budżet")
    return build_answer_prompt(instructions, question, chunks[:-1], budget, count_tokens)


def check_citations(answer, given_ids):
    found = {"valid": [], "invented": []}
    for match in re.finditer(CHUNK_ID, answer):
        kind = found["valid" if match[0] in given_ids else "invented"]
        if match[0] not in kind:
            kind.append(match[0])
    return found


def failure_cause(case, answer, given_ids):
    right, cited = case["chunk_id"], check_citations(answer, given_ids)
    causes = {"no_refusal": not is_refusal(answer)}
    if right:
        causes = {
            "retrieval": right not in given_ids,
            "false_refusal": is_refusal(answer),
            "missing_fact": case["fact"].casefold() not in answer.casefold(),
            "citation": cited["invented"] or right not in cited["valid"],
        }
    return next((cause for cause, holds in causes.items() if holds), None)


def my_cases():
    rows = [
        ("Czy jest wtyczka do Outlooka?", None, None),
        ("Ile plików obejmuje jeden import?", "DOC-ARCH-002", "10 000"),
        ("Jakiego portu używa poczta?", "DOC-KONF-005", "587"),
        ("Czym są podpisane webhooki?", "DOC-API-006", "hmac-sha256"),
        ("Jak zapowiedzieć przerwę?", "DOC-INSTR-007", "notice set"),
        ("Jak wykupić dłuższe wsparcie?", None, None),
    ]
    return [dict(zip(("question", "chunk_id", "fact"), row, strict=True)) for row in rows]


def tool_message(call, result):
    link = {"tool_call_id": call["id"]} if call.get("id") else {"tool_name": call["function"]["name"]}
    return {"content": result, "role": "tool", **link}


def read_arguments(call):
    match call["function"]["arguments"]:
        case dict(arguments):
            return deepcopy(arguments)
        case str(text) if text.lstrip().startswith("{"):
            return json.loads(text)
    raise ValueError("to nie jest obiekt JSON")


def execute_call(call, tools):
    try:
        if (tool := tools.get(call["function"]["name"])) is None:
            raise LookupError(f"nie ma narzędzia {call['function']['name']}.")
        return tool(**read_arguments(call))
    except Exception as error:
        return "Błąd: " + str(error)


def run_tool_loop(messages, ask_model, execute, max_steps=5):
    result, seen = {"status": None, "answer": None, "messages": deepcopy(messages)}, set()
    while not result["status"] and max_steps > 0:
        max_steps -= 1
        result["messages"] += [reply := ask_model(result["messages"])]
        waiting = list(reply.get("tool_calls") or [])
        if not waiting:
            result.update(status="answered", answer=reply["content"])
        while waiting and (key := json.dumps(waiting[0]["function"], sort_keys=True)) not in seen:
            seen.add(key)
            call = waiting.pop(0)
            result["messages"] += [tool_message(call, execute(call))]
        if waiting:
            result["status"] = "repeated_call"
    return result | {"status": result["status"] or "out_of_steps"}


def execute_with_approval(call, tools, approve):
    def asking_first(name):
        return lambda **arguments: tools[name](**arguments) if approve(name, arguments) is True else DENIED

    return execute_call(call, tools | {name: asking_first(name) for name in NEEDS_APPROVAL & tools.keys()})


def rewrite_followup(client, model, earlier, message):
    from openai import APITimeoutError
    from pydantic import BaseModel, ValidationError

    class Rewritten(BaseModel):
        question: str

    asked = {
        "messages": rewrite_messages(earlier, message),
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "pytanie", "strict": True, "schema": REWRITE_SCHEMA},
        },
    }
    try:
        [choice] = (
            client.with_options(timeout=REWRITE_TIMEOUT).chat.completions.create(model=model, **asked).choices
        )
        question = Rewritten.model_validate_json(choice.message.content or "").question.strip()
    except (APITimeoutError, ValidationError):
        return None
    return question if question and choice.finish_reason == "stop" else None
