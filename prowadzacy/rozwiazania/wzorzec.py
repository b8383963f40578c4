# Rozwiązanie wzorcowe wszystkich etapów. Działa po dopisaniu na końcu pliku kod/moj_m5.py.


def validate_chat_message(message: object) -> str:
    if not isinstance(message, str):
        raise TypeError("Wiadomość musi być tekstem.")
    text = message.strip()
    if not is_visible(text):
        raise ValueError("Wiadomość jest pusta. Wpisz pytanie.")
    if len(text) > MAX_MESSAGE_LENGTH:
        raise ValueError("Wiadomość jest za długa.")
    return text


def begin_turn(state: State) -> Turn:
    turn = {"result_id": new_id("wynik"), "started_at": now()}
    turn["conversation_id"] = state["conversation_id"]
    turn["turn_number"] = state["turn_number"] + 1
    state["tool_attempted"] = False
    return turn


def finalize_turn(state: State, result: Result, turn: Turn) -> Result:
    remembered = result["status"] in ("answered", "no_usable_results")
    if remembered:
        entry = history_entry(result, state["history"])
        state["history"] = [*state["history"], entry][-MAX_STORED_TURNS:]
    if remembered and result["rag"] is not None:
        state["last_sources"] = deepcopy(result["sources"])
    state["turn_number"] = turn["turn_number"]
    append_turn_trace(state, result, turn)
    return result


def get_recent_history(history: list[Json], max_turns: int = MAX_RECENT_TURNS) -> list[Json]:
    start = max(0, len(history) - max_turns)
    return deepcopy(history[start:])


def resolve_followup_question(message: str, history: list[Json]) -> Json:
    dependent = looks_like_followup(message)
    topic = history[-1]["topic"] if history else None
    stuck = dependent and not topic
    joined = dependent and not stuck
    return {
        "resolution_status": "clarification_needed" if stuck else "resolved",
        "standalone_question": f"{topic} {message}" if joined else message,
        "history_used": joined,
        "reason": "missing_context" if stuck else None,
        "clarification_question": "Czego dotyczy to pytanie?" if stuck else None,
    }


def is_last_sources_request(message: str) -> bool:
    said = [word for word in words(message) if word not in ("prosze", "mi")]
    return " ".join(said) in ("pokaz zrodla", "podaj zrodla", "jakie byly zrodla", "skad to wiesz")


def build_state_summary(state: State) -> Json:
    ids = [source["document_id"] for source in state["last_sources"]]
    return {
        "has_last_sources": len(ids) > 0,
        "last_document_ids": list(dict.fromkeys(ids)),
        "completed_turns": state["turn_number"],
    }


ARGUMENT_RULES = {
    "question": lambda value: isinstance(value, str) and value.strip() != "",
    "top_k": lambda value: type(value) is int and 1 <= value <= MAX_TOP_K,
    "similarity_threshold": lambda value: type(value) in (int, float) and 0 <= value <= 1,
    "document_id": lambda value: isinstance(value, str) and re.fullmatch("DOC-[A-Z]+", value),
}


def validate_tool_call(call: object) -> Json:
    if not isinstance(call, dict) or not isinstance(call.get("arguments"), dict):
        raise ValueError("Wywołanie ma zły kształt.")
    arguments = call["arguments"]
    spec = next((spec for spec in TOOL_SPECS if spec["name"] == call.get("action")), None)
    if spec is None:
        raise ValueError("Nie ma takiego narzędzia.")
    for name, value in arguments.items():
        if name not in spec["arguments"]:
            raise ValueError(f"Nieznany argument: {name}.")
        if not ARGUMENT_RULES[name](value):
            raise ValueError(f"Zła wartość argumentu {name}.")
    for name in ("question", "document_id"):
        if name in spec["arguments"] and name not in arguments:
            raise ValueError(f"Brakuje argumentu {name}.")
    return {"action": spec["name"], "arguments": arguments}


def execute_tool_call(call: object, state: State) -> Json:
    def outcome(status: str, output: Json | None = None, error: str | None = None) -> Json:
        asked = {key: call.get(key) if isinstance(call, dict) else None for key in ("action", "arguments")}
        return {**asked, "status": status, "output": output, "error": error}

    state["tool_attempted"] = True
    try:
        valid = validate_tool_call(call)
    except ValueError as error:
        return outcome("tool_rejected", error=str(error))
    try:
        output = run_tool(valid["action"], valid["arguments"], state)
    except Exception as error:
        return outcome("tool_failed", error=f"{type(error).__name__}: {error}")
    return outcome("tool_completed", output)


def build_selector_messages(
    message: str,
    history: list[Json],
    state_summary: Json,
    tool_specs: list[Json],
    standalone_question: str | None = None,
) -> list[Message]:
    tool_list = "\n".join(f"- {spec['name']}: {spec['description']}" for spec in tool_specs)
    rules = f"{SELECTOR_PROMPT}\n\nNarzędzia:\n{tool_list}\n\n{PROPOSAL_FORMAT}"
    question = describe_message(message, history, state_summary, standalone_question)
    return [{"role": "system", "content": rules}, *SELECTOR_EXAMPLES, {"role": "user", "content": question}]


def normalize_action_proposal(selection: Json) -> Json:
    decision = {"status": "parse_error", "action": None, "arguments": {}, "message": None, "origin": "model"}
    proposal = parse_json_object(selection.get("raw"))
    if proposal is None:
        return decision
    name = proposal.get("action")
    given = {} if proposal.get("arguments") is None else proposal["arguments"]
    if not isinstance(name, str) or not name or not isinstance(given, dict):
        return decision
    if isinstance(proposal.get("message"), str):
        decision["message"] = proposal["message"]
    if name == "clarify":
        return decision | {"status": "clarification_needed"}
    if name == "reject":
        return decision | {"status": "rejected"}
    return decision | {"status": "action_proposed", "action": name, "arguments": given}


def unsupported_numbers(claim: str, evidence: str) -> list[float]:
    known = numbers_in(evidence)
    missing = []
    for number in numbers_in(claim):
        if number not in known and number not in missing:
            missing.append(number)
    return missing


def quote_is_in_evidence(quote: str, evidence: str) -> bool:
    needle, haystack = words(quote), words(evidence)
    if len(needle) < MIN_QUOTE_WORDS:
        return False
    return any(haystack[at : at + len(needle)] == needle for at in range(len(haystack)))


def build_tool_call(
    decision: Json,
    resolved: Json,
    *,
    top_k: int = DEFAULT_TOP_K,
    similarity_threshold: float = DEFAULT_SIMILARITY_THRESHOLD,
) -> Json:
    action = decision["action"]
    proposed = deepcopy(decision.get("arguments", {}))
    trusted = {
        "question": resolved["standalone_question"],
        "top_k": top_k,
        "similarity_threshold": similarity_threshold,
    }
    arguments = proposed | trusted if action == "answer_from_documents" else proposed
    return {"action": action, "arguments": arguments}


# Status decyzji, po której nie ma narzędzia -> status i powód wyniku oraz tekst, gdy model nie podał własnego.
DECISION_ENDINGS = {
    "parse_error": ("error", "parse_error", "Model nie zwrócił czytelnej propozycji. Zapytaj inaczej."),
    "clarification_needed": (
        "clarification_needed",
        "clarification_needed",
        "Napisz dokładniej, o co pytasz.",
    ),
    "rejected": ("rejected", "forbidden_action", "Niczego nie wykonuję. Możesz zapytać, jak to zrobić."),
}


def assistant_step(
    user_message: object,
    state: State,
    *,
    top_k: int = DEFAULT_TOP_K,
    similarity_threshold: float = DEFAULT_SIMILARITY_THRESHOLD,
    use_selector: bool = True,
) -> Result:
    turn = begin_turn(state)
    result = _base_turn(user_message, turn)
    steps = result["diagnostics"]["trace"]

    def stop(status: str, reason: str, answer: str, origin: str | None = None) -> Result:
        if origin:
            result["decision"] = {"status": status, "origin": origin}
        return _finish_early(state, result, turn, status, reason, answer)

    try:
        message = validate_chat_message(user_message)
    except (TypeError, ValueError) as problem:
        invalid = build_validation_error_result(problem, turn)
        return finalize_turn(state, invalid, turn)
    result["validation"] = {"status": "valid"}

    named_ids = re.findall(r"\bDOC-[A-Z]+\b", message)
    if _forbidden(message):
        answer = "Nie wykonuję operacji w systemie. Mogę opisać, jak to zrobić."
        return stop("rejected", "forbidden_action", answer, "application_policy")
    if "metadan" in message.lower() and not named_ids:
        answer = "O który dokument chodzi? Napisz jego identyfikator, na przykład DOC-INSTR."
        return stop("clarification_needed", "missing_document_id", answer, "application_policy")

    recent = get_recent_history(state["history"])
    resolved = resolve_followup_question(message, recent)
    steps.extend(["history", "resolve"])
    result["resolution"] = resolved
    for key in ("standalone_question", "history_used"):
        result["conversation"][key] = resolved[key]
    if resolved["resolution_status"] == "clarification_needed":
        return stop("clarification_needed", resolved["reason"], resolved["clarification_question"])
    wants_sources = is_last_sources_request(message)
    if wants_sources and not state["last_sources"]:
        reason = "missing_previous_sources"
        return stop("clarification_needed", reason, NO_SOURCES_MESSAGE, "application_state")

    steps.append("decide")
    if not use_selector:
        action = "show_last_sources" if wants_sources else "answer_from_documents"
        decision = {"status": "action_proposed", "action": action, "arguments": {}, "message": None}
        decision["origin"] = "fixed_flow_r3"
    else:
        summary = build_state_summary(state)
        try:
            selection = propose_action(message, recent, summary, TOOL_SPECS, resolved["standalone_question"])
        except Exception:
            logger.exception("Selektor zawiódł")
            return stop("error", "generation_error", "Selektor nie wybrał działania.")
        result["diagnostics"]["selection"] = selection
        decision = normalize_action_proposal(selection)
    result["decision"] = decision

    if decision["status"] in DECISION_ENDINGS:
        status, reason, own_text = DECISION_ENDINGS[decision["status"]]
        return stop(status, reason, decision["message"] or own_text)
    asks_metadata = decision["action"] == "get_document_metadata"
    if asks_metadata and decision["arguments"].get("document_id") not in named_ids:
        return stop("rejected", "invalid_arguments", "Model wybrał dokument, o który nikt nie pytał.")

    call = build_tool_call(decision, resolved, top_k=top_k, similarity_threshold=similarity_threshold)
    tool_result = execute_tool_call(call, state)
    append_tool_trace(tool_result, turn)
    final = build_assistant_result(user_message, resolved, decision, tool_result, turn)
    steps.extend(["build_call", "tool", "rag", "build"] if final["rag"] else ["build_call", "tool", "build"])
    return finalize_turn(state, final, turn)
