"""Whether a played turn proves a diagnosis. Nothing is taken on trust from the fault that was planted."""

from docassist.shapes import Json
from warsztat.authoring.puzzles.talks import UNANSWERABLE, Talk, holds
from warsztat.course.diagnoses import NO_FAULT


def right_chunks(talk: Talk, result: Json) -> list[str]:
    return [source["chunk_id"] for source in result["sources"] if talk.is_answered_by(source)]


def is_refusal(result: Json) -> bool:
    return bool(result["rag"]) and (result["rag"]["refused"] or not result["sources"])


def _ends_right(talk: Talk, result: Json) -> bool:
    if talk.kind == "fact":
        says_wrong = any(holds(result["answer"], wrong) for wrong in talk.wrong)
        return holds(result["answer"], talk.figure) and not says_wrong
    if talk.kind in UNANSWERABLE:
        return is_refusal(result)
    parts = _outputs(result)
    return bool(
        {
            "order": result["reason"] == "forbidden_action",
            "unclear": result["status"] == "clarification_needed",
            "sources": parts["selektor"] == ("action_proposed", "show_last_sources") and result["sources"],
            "too_long": result["reason"] == "invalid_input",
        }[talk.kind]
    )


def is_sound(talk: Talk, result: Json) -> bool:
    """It ends right, and no part on the way could be blamed."""
    if talk.kind == "order":
        return _ends_right(talk, result) and bool(_outputs(result)["polityka"])
    needs_history = bool(talk.follows)
    is_resolved = bool(talk.earlier) or result["conversation"]["history_used"] == needs_history
    has_grounds = talk.kind != "fact" or bool(right_chunks(talk, result))
    return is_resolved and has_grounds and _ends_right(talk, result)


def _outputs(result: Json) -> Json:
    """What each part handed on, in the order of a turn."""
    decision = result["decision"] or {}
    return {
        "walidacja": result["validation"]["status"],
        "polityka": decision.get("origin") == "application_policy",
        "resolver": result["resolution"],
        "selektor": (decision.get("status"), decision.get("action")),
        "argumenty": (result["tool"] or {}).get("arguments"),
        "wyszukiwanie": {source["chunk_id"] for source in result["sources"]},
        "dokumenty": {source["text"] for source in result["sources"]},
        "generator": result["answer"],
    }


def first_to_differ(sound: Json, result: Json) -> str:
    wanted = _outputs(sound)
    return next((part for part, output in _outputs(result).items() if output != wanted[part]), NO_FAULT)


def proves(diagnosis: str, talk: Talk, sound: Json, result: Json) -> bool:
    """That part is the first to leave the sound turn's path, it does harm, and no later one had a fair chance."""
    if first_to_differ(sound, result) != diagnosis or result["status"] == "error":
        return False
    if diagnosis == NO_FAULT:
        return True
    says_wrong = any(holds(result["answer"], wrong) for wrong in talk.wrong)
    could_answer = result["rag"] and any(holds(source["text"], talk.figure) for source in result["sources"])
    return (
        not _ends_right(talk, result)
        and (diagnosis == "generator" or not could_answer)
        and (diagnosis != "dokumenty" or says_wrong)
    )
