"""Holding one thing that a clause says against the facts."""

import re
from collections.abc import Callable, Set
from operator import ge, gt, le, lt
from typing import Any, NamedTuple

from warsztat.evidence.clauses import EMPTY, ID, LITERALS, NUMBER, TERMS, Atom
from warsztat.evidence.facts import Facts, covers, describe, joined, plain

NO_CHUNK = "?"  # "drugie źródło" of a turn that has one
_ORDERS: dict[str, Callable[[Any, float], bool]] = {"<": lt, "<=": le, ">": gt, ">=": ge}
_LAYERS = ("tool", "rag", "decision")
_PLACE_NAMES = {
    "result": "w wyniku",
    "answer": "w odpowiedzi",
    "sources": "w sources",
    "documents": "w dokumentacji",
}
_ELLIPSIS = re.compile(r"…|\.\.\.|\[[^\[\]]{0,30}\]")
_STEM = re.compile(r"(?<=[a-z]{4})[a-z]+")
_QUOTATION_WORDS = 3  # fewer may be a figure of speech


class Truth(NamedTuple):
    is_so: bool | None  # None if the result cannot tell
    explanation: str = ""  # what is really there, so it serves a claim and its negation alike


class Context(NamedTuple):
    place: str | None = None
    negated: bool = False
    meanings: Set[str] = frozenset()  # of the clause's words
    chunk: str | None = None  # the last one that the sentence named
    rank: int | None = None  # a position among the sources, whose id may follow
    about_all: bool = False  # the sentence counts the sources, so a document's id is about each of them


def hold_atom(atom: Atom, facts: Facts, context: Context) -> Truth:
    """As if it were affirmed."""
    place = context.place
    match atom.kind:
        case "field" if not (context.negated or context.meanings >= {"says", "thing"}):
            truth = _field(atom, facts, context)
            return truth if truth.is_so is None else truth._replace(is_so=truth.is_so != (atom.sign == "!="))
        case "length" if not context.negated:
            for path, value in facts.find(atom.path)[:1]:
                if isinstance(value, list):
                    return Truth(atom.text == str(len(value)), f"len({'.'.join(path)}) wynosi {len(value)}.")
        case "term" if place == "validation" and atom.text == "rejected":
            status = facts.get("validation", "status")
            return Truth(status == "invalid", describe(("validation", "status"), status))
        case "term" if place in (None, *_LAYERS):
            return _term(atom.text, facts, context)
        case "id" if context.meanings & {"starts", "ends"}:
            return _quote(atom, facts, context)
        case "id" if place in (None, "sources", "answer", "documents"):
            return _id(atom.text.upper(), facts, context)
        case "asked" if not context.negated:
            path = ("conversation", "user_message")
            return Truth(
                _is_quoted(atom.text, joined([facts.get(*path)])) or None, describe(path, facts.get(*path))
            )
        case "quote" | "word" if place in (None, "sources", "answer", "documents"):
            return _quote(atom, facts, context)
        case "count" if atom.is_fraction:
            if context.chunk and not context.negated:  # "DOC-A-001 (0.67)"; it may also be the threshold
                truth = _field(Atom("field", atom.text, ("score",)), facts, context._replace(place=None))
                return truth._replace(is_so=truth.is_so or None)
        case "count" if context.meanings >= {"model", "happened"} and not (place or context.negated):
            if "selector" in context.meanings:
                count = sum(kind == "selector" for _, kind in facts.find(("model_calls", "kind")))
                return Truth(atom.text == str(count), f"Liczba wywołań selektora: {count}.")
            return hold_atom(Atom("length", atom.text, ("diagnostics", "model_calls")), facts, context)
        case "count" if place == "sources" and not context.negated:
            return Truth(atom.text == str(len(facts.sources)), facts.listed_sources)
        case "step" | "steps" | "count" if isinstance(trace := facts.get("diagnostics", "trace"), list):
            steps = f"Kroki tury: {', '.join(map(str, trace[:12]))}."
            if atom.kind == "step" and not context.meanings & {"starts", "ends"}:
                return Truth(atom.text in trace, steps)
            if atom.kind == "steps" and plain(atom.text) == plain(" ".join(map(str, trace))):
                return Truth(True, steps)
            if atom.kind == "count" and place == "trace" and not context.negated:
                return Truth(atom.text == str(len(trace)), steps)
    return Truth(None)


def hold_part(facts: Facts, context: Context) -> Truth:
    """Whether a part of the turn took place: "brak źródeł", "narzędzie nie ruszyło"."""
    place = str(context.place)
    if place == "sources":
        return Truth(len(facts.sources) > (context.rank or 0), facts.listed_sources)
    if place == "refusal" and facts.get("status") == "rejected" and "model" not in context.meanings:
        return Truth(True, describe(("status",), "rejected"))
    paths = {"refusal": ("rag", "refused"), "model": ("diagnostics", "model_calls")}
    paths |= {"history": ("conversation", "history_used")} if "happened" in context.meanings else {}
    path = paths.get(place, (place,))
    is_known = place in (*_LAYERS, *paths) and path in facts.fields
    if not is_known or (place == "tool" and facts.get("tool", "status") == "tool_rejected"):
        return Truth(None)
    if place in _LAYERS and context.meanings & {"empty", "returned"} and facts.get(*path):
        return Truth(None)  # a search that took place may still have found nothing
    return Truth(bool(facts.get(*path)), describe(path, facts.get(*path)))


def _field(atom: Atom, facts: Facts, context: Context) -> Truth:
    path, name = atom.path, ".".join(atom.path)
    if len(path) == 1 and context.place in _LAYERS and path[0] != context.place:
        path = (context.place, *path)
    elif (
        path in (("score",), ("chunk_id",))
        and context.chunk
        and (path == ("score",) or context.rank is not None)
    ):
        path = (*facts.sources.get(context.chunk, ("?",)), *path)
    found = facts.find(path)[: 1 if atom.sign == "!=" else None]
    if not found:
        parent = facts.get(*path[:-1])
        if path != atom.path or path[:-1] not in facts.fields:  # it may speak of the state, or of a setting
            return Truth(None, f"W tym wyniku nie ma pola {name}.")
        is_nothing = LITERALS.get(atom.text, True) in (None, False)
        cause = f" {describe(path[:-1], parent)}" if parent is None else ""
        return Truth(None if is_nothing else False, f"W tym wyniku nie ma pola {name}.{cause}")
    if atom.sign in _ORDERS:  # said of several fields, it must hold for all or for none
        held = {_compares(atom, facts, full) for full, _ in found}
        return Truth(held.pop() if len(held) == 1 else None, " ".join(describe(*each) for each in found[:3]))
    results = [(_equals(atom.text, facts, full), full, value) for full, value in found]
    is_so, full, value = max(results, key=lambda each: (each[0] is True, each[0] is None))
    if is_so and "all" in context.meanings and not all(each[0] for each in results):
        return Truth(None, facts.listed_sources)
    # The turn has a status of its own, and so has its tool.
    if is_so and full != path and path in facts.fields:
        return Truth(None, describe(path, facts.get(*path)))
    return Truth(is_so, facts.listed_sources if full == ("sources",) else describe(full, value))


def _compares(atom: Atom, facts: Facts, path: tuple[str, ...]) -> bool | None:
    if type(actual := facts.get(*path)) not in (int, float):
        return None
    # The student may have seen the score rounded to the limit.
    is_at_limit = atom.sign.endswith("=") and _equals(atom.text, facts, path)
    return _ORDERS[atom.sign](actual, float(atom.text.replace(",", "."))) or (None if is_at_limit else False)


def _equals(typed: str, facts: Facts, path: tuple[str, ...]) -> bool | None:
    actual, bare = facts.get(*path), typed.strip("\"'„”“")
    if isinstance(actual, str) and (plain(actual) == plain(typed) and typed[0] not in "[{"):
        return True
    if bare in LITERALS:
        return actual is LITERALS[bare]
    if typed in EMPTY:
        return actual in (None, "", [], {}) or (None if isinstance(actual, str) else False)
    if typed in ("[]", "{}"):
        return actual in ([], {})
    if re.fullmatch(NUMBER, bare) and type(actual) in (int, float) and isinstance(actual, int | float):
        number, decimals = float(bare.replace(",", ".")), len(re.split("[.,]", f"{bare}.")[1])
        margin = 10**-decimals if decimals and path[-1] == "score" else 0  # a score may be rounded or cut
        return actual == number or number - margin < actual < number + margin
    if bare.isdecimal() and isinstance(actual, list):  # "sources: 3"
        return bare == str(len(actual)) or None
    if typed not in TERMS and (
        named := facts.find(tuple(typed.split(".")))
    ):  # "tool.action = decision.action"
        if named[0][0] != path and named[0][1] == actual and not isinstance(actual, dict | list):
            return True
        if not isinstance(actual, dict | list):
            return None
    if typed[0] == "[" and isinstance(actual, list):
        items = list(facts.sources) if path == ("sources",) else actual
        return plain(typed) == plain(" ".join(map(str, items))) or None
    if isinstance(actual, dict | list):  # "tool=show_last_sources" names a part and something in it
        return plain(typed) in joined(facts.under(*path)).split("|") or None
    if isinstance(actual, str) and " " in actual:  # a long text is quoted in part, or described
        return (" " in bare and _is_quoted(bare, plain(actual))) or None
    return None if typed[0] in "[{" or bare == "brak" else False


def _term(term: str, facts: Facts, context: Context) -> Truth:
    for path, value in facts.fields.items():
        if isinstance(value, str) and value == term and context.place in (None, path[0]):
            # "Nie wywołano show_last_sources" may be true of an action that was only proposed.
            return Truth(None if context.negated else True, describe(path, value))
    if context.place:
        return Truth(None)
    ending = " ".join(describe((name,), facts.get(name)) for name in ("status", "reason"))
    return Truth(False, f"W tym wyniku nie ma {term}. {ending}")


def _id(name: str, facts: Facts, context: Context) -> Truth:
    if context.place in ("answer", "documents"):
        there = (
            facts.in_documents(name)
            if context.place == "documents"
            else plain(name) in facts.text_in("answer")
        )
        # "Odpowiedź jest w DOC-A" need not mean this turn's answer.
        is_so = there or (False if context.negated else None)
        return Truth(is_so, f"{name} {'jest' if there else 'nie ma'} {_PLACE_NAMES[context.place]}.")
    hits = [covers(name, chunk_id) for chunk_id in facts.sources]
    if context.rank is not None:
        return Truth(any(hits[context.rank : context.rank + 1]), facts.listed_sources)
    if any(hits):
        is_document = not name[-1].isdigit()
        return Truth(all(hits) or None if context.about_all and is_document else True, facts.listed_sources)
    if context.place or context.negated:
        return Truth(False, facts.listed_sources)
    if plain(name) in facts.text_in("result"):
        return Truth(True, f"{name} występuje w tym wyniku.")
    if facts.chunks and not facts.in_documents(name):
        return Truth(False, f"Ani w tym wyniku, ani w dokumentacji nie ma {name}.")
    return Truth(None, facts.listed_sources)


def _quote(atom: Atom, facts: Facts, context: Context) -> Truth:
    length, place = len(plain(atom.text).split()), context.place
    if not length or (length == 1 and not place) or context.chunk == NO_CHUNK:
        return Truth(None)
    if context.meanings & {"starts", "ends"}:
        at_edge = str.startswith if "starts" in context.meanings else str.endswith
        holds = place == "answer" and at_edge(facts.text_in("answer"), plain(atom.text))
        return Truth(True, "Te słowa są w tym miejscu odpowiedzi.") if holds else Truth(None)
    places = [place] if place else ["result", "documents"][: 1 + (length >= _QUOTATION_WORDS)]
    texts = {_PLACE_NAMES[name]: facts.text_in(name) for name in places}
    if context.chunk and place != "answer":
        own = (text for chunk_id, text in facts.chunks.items() if covers(context.chunk, chunk_id))
        texts = {f"w {context.chunk}": joined(own)}
    for where, text in texts.items():
        if _is_quoted(atom.text, text):
            # "Asystent pisze" may mean the answer, so the documents alone confirm only a bare quotation.
            is_elsewhere = not place and where == _PLACE_NAMES["documents"] and bool(context.meanings)
            return Truth(None if is_elsewhere else True, f"Te słowa są {where}.")
    # Polish bends a quotation to fit its sentence, and marks also go around names and notation.
    is_bent = any(_is_quoted(_STEM.sub("", atom.text), _STEM.sub("", text)) for text in texts.values())
    is_literal = context.negated or atom.kind == "word" or (length >= _QUOTATION_WORDS and not context.chunk)
    is_code = "=" in atom.text or "_" in atom.text or re.search(ID, atom.text)
    return Truth(
        False if is_literal and not is_bent and not is_code else None,
        f"Tych słów nie ma {' ani '.join(texts)}.",
    )


def _is_quoted(quotation: str, text: str) -> bool:
    *cut, last = parts = [plain(part) for part in _ELLIPSIS.split(quotation)]
    # An ellipsis may cut a word short.
    return (
        bool("".join(parts).strip())
        and all(part.rstrip() in text for part in cut)
        and (last in text or not last.strip())
    )
