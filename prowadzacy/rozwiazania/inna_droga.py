# Drugie poprawne rozwiązanie, celowo zbudowane inaczej i z innymi komunikatami.
# Pilnuje, aby sprawdzenia oceniały zachowanie, a nie podobieństwo do wzorca.

import uuid


def validate_chat_message(message):
    match message:
        case str() if 0 < len(message.strip()) <= MAX_MESSAGE_LENGTH:
            return message.strip()
        case str():
            raise ValueError("zła długość")
    raise TypeError("to nie tekst")


def begin_turn(state):
    state.update(tool_attempted=False)
    own = {"result_id": str(uuid.uuid4()), "turn_number": 1 + state["turn_number"], "started_at": now()}
    return {**own, "conversation_id": state["conversation_id"]}


def finalize_turn(state, result, turn):
    state["turn_number"] += 1
    if result["status"] not in ("clarification_needed", "rejected", "error"):
        state["history"] += [history_entry(result, state["history"])]
        while len(state["history"]) > MAX_STORED_TURNS:
            state["history"].pop(0)
        if result["rag"] is not None:
            state.update(last_sources=json.loads(json.dumps(result["sources"])))
    append_turn_trace(state, result, turn)
    return result


def get_recent_history(history, max_turns=MAX_RECENT_TURNS):
    return [deepcopy(entry) for place, entry in enumerate(history) if len(history) - place <= max_turns]


def resolve_followup_question(message, history):
    keys = ("resolution_status", "standalone_question", "history_used", "reason", "clarification_question")
    values = ("resolved", message, False, None, None)
    if looks_like_followup(message):
        values = ("clarification_needed", message, False, "missing_context", "O co chodzi?")
        for entry in history[-1:]:
            if entry["topic"]:
                values = ("resolved", f"{message} (temat: {entry['topic']})", True, None, None)
    return dict(zip(keys, values, strict=True))


def is_last_sources_request(message):
    text = " ".join(words(message)).replace("prosze", "").strip()
    return re.fullmatch(r"(pokaz|podaj|jakie byly) +(mi +)?zrodla|skad to wiesz", text) is not None


def build_state_summary(state):
    summary = {"completed_turns": state["turn_number"], "has_last_sources": False, "last_document_ids": []}
    for source in state["last_sources"]:
        summary["has_last_sources"] = True
        if source["document_id"] not in summary["last_document_ids"]:
            summary["last_document_ids"].append(source["document_id"])
    return summary


def validate_tool_call(call):
    match call:
        case {"action": "show_last_sources", "arguments": dict() as given} if not given:
            return call
        case {"action": "get_document_metadata", "arguments": {"document_id": str() as name, **rest}}:
            if not rest and re.match(r"DOC-[A-Z]+\Z", name):
                return call
        case {"action": "answer_from_documents", "arguments": {"question": str() as question, **rest}}:
            count, threshold = rest.pop("top_k", 1), rest.pop("similarity_threshold", 0)
            numbers = type(count) is int and type(threshold) in (int, float)
            if question.strip() and not rest and numbers and 0 < count <= MAX_TOP_K and 0 <= threshold <= 1:
                return call
    raise ValueError("niedozwolone wywołanie")


def execute_tool_call(call, state):
    state["tool_attempted"] = True
    report = dict.fromkeys(("action", "arguments", "output", "error"))
    if isinstance(call, dict):
        report.update(action=call.get("action"), arguments=call.get("arguments"))
    try:
        report["status"] = "tool_rejected"
        validate_tool_call(call)
        report["status"] = "tool_failed"
        report["output"] = run_tool(call["action"], call["arguments"], state)
        report["status"] = "tool_completed"
    except Exception as problem:
        report["error"] = repr(problem)
    return report


def build_selector_messages(message, history, state_summary, tool_specs, standalone_question=None):
    listing = [f"* {spec['name']}: {spec['description']} {spec['arguments']}" for spec in tool_specs]
    messages = [{"role": "system", "content": "\n".join([SELECTOR_PROMPT, *listing, PROPOSAL_FORMAT])}]
    for entry in history:
        messages += [{"role": role, "content": entry[role]} for role in ("user", "assistant")]
    last = f"Stan: {state_summary}\nWiadomość: {message}\nPełne pytanie: {standalone_question or message}"
    return [*messages, {"role": "user", "content": last}]


def normalize_action_proposal(selection):
    reply = {
        key: value
        for key, value in (parse_json_object(selection.get("raw")) or {}).items()
        if value is not None
    }
    said = reply.get("message") if isinstance(reply.get("message"), str) else None
    base = {"origin": "model", "message": said, "action": None, "arguments": {}}
    match reply.get("action"), reply.get("arguments", {}):
        case "clarify", dict():
            return {**base, "status": "clarification_needed"}
        case "reject", dict():
            return {**base, "status": "rejected"}
        case str() as name, dict() as given if name:
            return {**base, "status": "action_proposed", "action": name, "arguments": given}
    return {**base, "status": "parse_error"}


def unsupported_numbers(claim, evidence):
    stated = numbers_in(claim)
    return sorted(set(stated) - set(numbers_in(evidence)), key=stated.index)


def quote_is_in_evidence(quote, evidence):
    pattern = r"\b" + r"\W+".join(words(quote)) + r"\b"
    return len(words(quote)) >= MIN_QUOTE_WORDS and re.search(pattern, fold(evidence)) is not None


def build_tool_call(
    decision, resolved, *, top_k=DEFAULT_TOP_K, similarity_threshold=DEFAULT_SIMILARITY_THRESHOLD
):
    call = json.loads(json.dumps({"arguments": decision.get("arguments", {}), "action": decision["action"]}))
    if call["action"] == "answer_from_documents":
        call["arguments"]["similarity_threshold"] = similarity_threshold
        call["arguments"]["top_k"] = top_k
        call["arguments"]["question"] = resolved["standalone_question"]
    return call


class TurnEndedError(Exception):
    """Przerywa kroki; argumenty to status, powód i tekst."""


class Coordinator:
    def __init__(self, raw, state, turn):
        self.raw, self.state, self.turn = raw, state, turn
        self.result = _base_turn(raw, turn)

    def mark(self, *steps):
        self.result["diagnostics"]["trace"] = [*self.result["diagnostics"]["trace"], *steps]

    def rule(self, applies, origin, status, reason):
        if applies:
            self.result["decision"] = {"origin": origin, "status": status}
            raise TurnEndedError(status, reason, f"Zatrzymała mnie reguła {reason}.")

    def understand(self, text):
        self.text, self.ids = text, set(re.findall(r"\bDOC-[A-Z]+\b", text))
        self.result["validation"] = {"status": "valid"}
        self.rule(_forbidden(text), "application_policy", "rejected", "forbidden_action")
        no_id = re.search("metadan", text, re.IGNORECASE) and not self.ids
        self.rule(no_id, "application_policy", "clarification_needed", "missing_document_id")
        self.history = get_recent_history(self.state["history"])
        found = self.result["resolution"] = resolve_followup_question(text, self.history)
        self.result["conversation"] |= {key: found[key] for key in ("history_used", "standalone_question")}
        self.mark("history", "resolve")
        if found["reason"]:
            raise TurnEndedError("clarification_needed", found["reason"], found["clarification_question"])
        nothing = not self.state["last_sources"] and is_last_sources_request(text)
        self.rule(nothing, "application_state", "clarification_needed", "missing_previous_sources")

    def ask_model(self):
        question = self.result["resolution"]["standalone_question"]
        try:
            raw = propose_action(
                self.text, self.history, build_state_summary(self.state), TOOL_SPECS, question
            )
        except Exception as problem:
            raise TurnEndedError("error", "generation_error", "Model milczy.") from problem
        self.result["diagnostics"]["selection"] = raw
        return normalize_action_proposal(raw)

    def decide(self, use_selector):
        self.mark("decide")
        fixed = ["answer_from_documents", "show_last_sources"][is_last_sources_request(self.text)]
        choice = {"origin": "fixed_flow_r3", "arguments": {}, "action": fixed, "status": "action_proposed"}
        choice = self.result["decision"] = self.ask_model() if use_selector else choice
        text = choice.get("message") or "Tym razem nic z tego."
        match choice:
            case {"status": "parse_error"}:
                raise TurnEndedError("error", "parse_error", text)
            case {"status": "rejected"}:
                raise TurnEndedError("rejected", "forbidden_action", text)
            case {"status": "clarification_needed" as status}:
                raise TurnEndedError(status, status, text)
            case {"action": "get_document_metadata"} if (
                str(choice["arguments"].get("document_id")) not in self.ids
            ):
                raise TurnEndedError("rejected", "invalid_arguments", "To nie ten dokument.")

    def act(self, **settings):
        parts = self.result["resolution"], self.result["decision"]
        done = execute_tool_call(build_tool_call(*reversed(parts), **settings), self.state)
        self.mark("build_call", "tool")
        self.result = build_assistant_result(self.raw, *parts, done, self.turn)
        append_tool_trace(done, self.turn)
        self.mark(*["rag"] * (self.result["rag"] is not None), "build")


def assistant_step(
    user_message,
    state,
    *,
    top_k=DEFAULT_TOP_K,
    similarity_threshold=DEFAULT_SIMILARITY_THRESHOLD,
    use_selector=True,
):
    work = Coordinator(user_message, state, begin_turn(state))
    try:
        text = validate_chat_message(user_message)
    except (ValueError, TypeError) as problem:
        work.result = build_validation_error_result(problem, work.turn)
    else:
        try:
            work.understand(text)
            work.decide(use_selector)
            work.act(top_k=top_k, similarity_threshold=similarity_threshold)
        except TurnEndedError as ending:
            work.result.update(zip(("status", "reason", "answer"), ending.args, strict=True))
    return finalize_turn(state, work.result, work.turn)
