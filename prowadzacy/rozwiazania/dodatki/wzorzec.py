"""Rozwiązanie wzorcowe etapów R8–R11. Jest doklejane na końcu pliku dane/moje_dodatki.szablon."""


def split_into_chunks(text, size, overlap):
    if not 0 <= overlap < size:
        raise ValueError("Zakładka musi być nieujemna i mniejsza od rozmiaru fragmentu.")
    words, pieces = text.split(), []
    for start in range(0, len(words), size - overlap):
        pieces.append(" ".join(words[start : start + size]))
        if start + size >= len(words):
            break
    return pieces


def recall_at_k(rankings, relevant, k):
    shares = []
    for ranking, wanted in zip(rankings, relevant, strict=True):
        found = set(ranking[:k]) & set(wanted)
        shares.append(len(found) / len(wanted))
    return sum(shares) / len(shares)


def mean_reciprocal_rank(rankings, relevant):
    total = 0.0
    for ranking, wanted in zip(rankings, relevant, strict=True):
        for place, chunk in enumerate(ranking, 1):
            if chunk in wanted:
                total += 1 / place
                break
    return total / len(rankings)


def bm25_scores(query, chunks, k1=1.5, b=0.75):
    average = sum(map(len, chunks)) / len(chunks)
    scores = [0.0] * len(chunks)
    for word in dict.fromkeys(query):
        holders = sum(word in chunk for chunk in chunks)
        idf = math.log(1 + (len(chunks) - holders + 0.5) / (holders + 0.5))
        for index, chunk in enumerate(chunks):
            tf = chunk.count(word)
            scores[index] += idf * tf * (k1 + 1) / (tf + k1 * (1 - b + b * len(chunk) / average))
    return scores


def cosine_ranking(query, vectors):
    pairs = []
    for index, vector in enumerate(vectors):
        lengths = math.hypot(*query) * math.hypot(*vector)
        dot = sum(x * y for x, y in zip(query, vector, strict=True))
        pairs.append((index, dot / lengths if lengths else 0.0))
    return sorted(pairs, key=lambda pair: -pair[1])


def fuse_rankings(first, second, k=60):
    points = {}
    for ranking in (first, second):
        for place, number in enumerate(ranking, start=1):
            points[number] = points.get(number, 0) + 1 / (k + place)
    return sorted(points, key=lambda number: (-points[number], number))


def compare_paired(old, new):
    if not old or len(old) != len(new):
        raise ValueError("Oba prompty trzeba ocenić na tych samych pytaniach.")
    n = len(old)
    wins = sum(after and not before for before, after in zip(old, new, strict=True))
    losses = sum(before and not after for before, after in zip(old, new, strict=True))
    centre = (wins - losses) / (n + 2)
    margin = 1.96 * math.sqrt(wins + losses + 1 - (wins - losses) ** 2 / (n + 2)) / (n + 2)
    gain = (wins - losses) / n
    return {"wins": wins, "losses": losses, "gain": gain, "low": centre - margin, "high": centre + margin}


def build_answer_prompt(instructions, question, chunks, budget, count_tokens):
    for kept in range(len(chunks), -1, -1):
        messages = format_messages(instructions, question, chunks[:kept])
        if sum(count_tokens(message["content"]) for message in messages) <= budget:
            return messages
    raise ValueError("Sama instrukcja z pytaniem przekracza budżet.")


def check_citations(answer, given_ids):
    cited = list(dict.fromkeys(re.findall(CHUNK_ID, answer)))
    return {
        "valid": [name for name in cited if name in given_ids],
        "invented": [name for name in cited if name not in given_ids],
    }


def failure_cause(case, answer, given_ids):
    if case["chunk_id"] is None:
        return None if is_refusal(answer) else "no_refusal"
    if case["chunk_id"] not in given_ids:
        return "retrieval"
    if is_refusal(answer):
        return "false_refusal"
    if case["fact"].lower() not in answer.lower():
        return "missing_fact"
    citations = check_citations(answer, given_ids)
    if case["chunk_id"] not in citations["valid"] or citations["invented"]:
        return "citation"
    return None


def my_cases():
    return [
        {"question": "Ile etykiet może mieć dokument?", "chunk_id": "DOC-ARCH-003", "fact": "20"},
        {"question": "Jak wymusić pobranie kont z LDAP?", "chunk_id": "DOC-KONTA-006", "fact": "ldap sync"},
        {"question": "Po jakim czasie wygasa kursor?", "chunk_id": "DOC-API-004", "fact": "10 minut"},
        {"question": "W jakiej strefie są godziny w logach?", "chunk_id": "DOC-MONIT-001", "fact": "UTC"},
        {"question": "Jak zmienić język panelu?", "chunk_id": None, "fact": None},
        {"question": "Czy program obsługuje IPv6?", "chunk_id": None, "fact": None},
    ]


def tool_message(call, result):
    if "id" in call:
        return {"role": "tool", "tool_call_id": call["id"], "content": result}
    return {"role": "tool", "tool_name": call["function"]["name"], "content": result}


def read_arguments(call):
    arguments = call["function"]["arguments"]
    if isinstance(arguments, str):
        arguments = json.loads(arguments)
    if not isinstance(arguments, dict):
        raise ValueError("argumenty mają być obiektem JSON")
    return arguments


def execute_call(call, tools):
    name = call["function"]["name"]
    if name not in tools:
        return f"Błąd: nie ma narzędzia {name}."
    try:
        return tools[name](**read_arguments(call))
    except Exception as error:
        return f"Błąd: {error}"


def run_tool_loop(messages, ask_model, execute, max_steps=5):
    talk, done = list(messages), []
    for _ in range(max_steps):
        reply = ask_model(talk)
        talk.append(reply)
        if not reply.get("tool_calls"):
            return {"status": "answered", "answer": reply["content"], "messages": talk}
        for call in reply["tool_calls"]:
            if call["function"] in done:
                return {"status": "repeated_call", "answer": None, "messages": talk}
            done.append(call["function"])
            talk.append(tool_message(call, execute(call)))
    return {"status": "out_of_steps", "answer": None, "messages": talk}


def execute_with_approval(call, tools, approve):
    name = call["function"]["name"]
    if name in NEEDS_APPROVAL:
        try:
            shown = read_arguments(call)
        except ValueError as problem:
            return f"Błąd: {problem}"
        if approve(name, shown) is not True:
            return DENIED
    return execute_call(call, tools)


def rewrite_followup(client, model, earlier, message):
    import openai

    shape = {"name": "rewrite", "schema": REWRITE_SCHEMA, "strict": True}
    try:
        response = client.chat.completions.create(
            model=model,
            messages=rewrite_messages(earlier, message),
            response_format={"type": "json_schema", "json_schema": shape},
            timeout=REWRITE_TIMEOUT,
        )
    except openai.APITimeoutError:
        return None
    choice = response.choices[0]
    if choice.finish_reason != "stop" or choice.message.content is None:
        return None
    try:
        written = json.loads(choice.message.content)
    except json.JSONDecodeError:
        return None
    question = written.get("question") if isinstance(written, dict) else None
    if not isinstance(question, str):
        return None
    return question.strip() or None
