"""An answer that was stored before answers showed their quotation, as it would be shown now."""

import json
from typing import cast

from docassist.generator import read_answer
from docassist.polish.letters import words
from docassist.replies import parse_json_object
from docassist.shapes import Json, Source
from warsztat.runs.store import StoredResult
from warsztat.runs.summary import calls_of, part, sources_of


def as_shown_now(result: StoredResult) -> StoredResult:
    """For comparing with a rerun only: what was stored, and marked, stays as it is."""
    rag, answer = part(result, "rag"), result.get("answer")
    if "passages" in rag or rag.get("refused") or result.get("status") != "answered" or not rag:
        return result
    sources = [
        cast(Source, {name: str(each.get(name)) for name in ("chunk_id", "heading", "text")} | _score(each))
        for each in sources_of(result)
    ]
    question = str(part(result, "conversation").get("standalone_question"))
    shown = read_answer(_reply_behind(str(answer), result), sources, question)
    return result | {"answer": shown.text, "rag": rag | {"refused": shown.refused}} if shown else result


def _score(source: Json) -> Json:
    return {"score": score if isinstance(score := source.get("score"), float) else 0.0}


def _reply_behind(answer: str, result: StoredResult) -> str:
    """The model's stored reply, unless the answer has words from elsewhere: then it was edited."""
    said = set(words(answer.rsplit("[", 1)[0]))
    for call in calls_of(result):
        reply = parse_json_object(call.get("text")) or {}
        if "quote" in reply and said <= set(words(f"{reply['quote']} {reply.get('answer')}")):
            return json.dumps(reply)
    return json.dumps({"answer": answer, "refused": False})
