"""The many ways to write a field and its value: code, JSON, or half a Polish sentence."""

import re

from docassist.shapes import RESULT_KEYS
from warsztat.evidence.facts import Facts, Path
from warsztat.evidence.fields import FieldClaim
from warsztat.evidence.names import ID, TERM
from warsztat.evidence.values import BOOLEANS, EMPTY, NOTHING, NUMBER
from warsztat.evidence.wording import fold_in_place, tidy

_NUMERIC = {"turn_number", "top_k", "similarity_threshold", "score"}
_FLAGS = {"refused", "history_used"}
# Known even when the part that holds them did not run.
_FIELDS = {
    *RESULT_KEYS,
    *_NUMERIC,
    *_FLAGS,
    "action",
    "arguments",
    "chunk_id",
    "document_id",
    "resolution_status",
}
_PLAIN_VALUES = {"valid", "invalid", "resolved", "success", "completed", "accepted"}
_ALIASES = {
    r"(?:prog(?:u|iem)?|threshold)(?: podobienstwa)?": "similarity_threshold",
    r"podobienstw\w{1,2}|scores": "score",
    r"(?:numer\w{0,2}|nr) tury": "turn_number",
    r"status(?:em|u|ie)": "status",
    r"akcj[aei]": "action",
    r"powod(?:em)?|przyczyna": "reason",
    r"top[ -]k": "top_k",
    r"zrodla|liczba zrodel": "sources",
    r"narzedzie": "tool",
    r"decyzja": "decision",
}
_ALIAS = re.compile("(?:" + "|".join(f"({pattern})" for pattern in _ALIASES) + r")\b(?![.\[]\w)")
_Q = "[\"'„”“‘’]"
_PATH = re.compile(
    rf"{_Q}?[a-z_]\w{{0,40}}(?:(?:\.get\(|\[){_Q}?-?\w{{1,40}}{_Q}?[\])]|(?:\.|/"
    rf"|->)\w{{1,40}}){{0,8}}(?:{_Q}|\))?"
)
_FORMAL = re.compile(r"[ `*]{0,4}(!=|≠|<=?|>=?|={1,3}(?!>)|≈|is not\b|is\b)[ `*~]{0,4}")
_INFORMAL = re.compile(
    r"[`*]{0,3}(?: {0,3}(?:(:)|-+>|=>|→|[-–—] )| (nie )?(?:(?:jest |zostal\w? )?(?:ustawion\w+ na"
    r"|rown\w+)|ma wartosc"
    r"|o wartosci|to|jest|byl\w?|wynosi\w{0,2}|zawiera|brzmi)\b:?|(?= ))[ \t`*]{0,20}(?:(?:ok\.?"
    r"|okolo|tylko) |[~≈] ?)?"
)
_QUOTED = re.compile(r'"((?:\\.|[^"\\]){0,3000})"|\'((?:\\.|[^\'\\]){0,3000})\'|[„“]([^„”“"]{0,3000})[”“"]')
_LIST = re.compile(r"\[([^\[\]{}]{0,600})\]|\{\s?\}")
_OPENING = re.compile(r"\[?\s{0,40}\{")
_BARE = re.compile(rf"{TERM}|{ID}|pusta lista|{NUMBER}(?![\w-])|\w[\w-]{{0,60}}(?:…|\.\.\.)?")
_NAME = re.compile(rf"{TERM}|[a-z]+(?:_[a-z]+)+")
_ENDS_CLAUSE = re.compile(r"[ `*]{0,3}(?:$|[\n,;.)}]|(?:i|a|oraz|bo|wiec|mimo)\b)")
_NEXT_FIELD = re.compile(r"[\w.]{0,40} ?[=:]")


def read_path(folded: str, start: int, facts: Facts) -> tuple[Path, int] | None:
    """A known field's path, without the name of the variable that held the result, and where it ends."""
    if alias := _ALIAS.match(folded, start):
        return (list(_ALIASES.values())[(alias.lastindex or 1) - 1],), alias.end()
    if not (typed := _PATH.match(folded, start)):
        return None
    keys = [key for key in re.findall(r"\w+", typed[0]) if key != "get"]
    for place, key in enumerate(keys):
        if key in _FIELDS or (key in facts.by_name and not key.isdigit()):
            path = tuple(keys[place:])
            if "[-" in typed[0]:  # counted from the end: any element will do
                path = tuple(key for key in path if not key.isdigit())
            is_known = path[-1].isdigit() or path[-1] in _FIELDS or path[-1] in facts.by_name
            return (path, typed.end()) if is_known else None
    return None


def read_opening(folded: str, position: int) -> int | None:
    """Where the contents begin, if a pasted dict follows the field."""
    link = _FORMAL.match(folded, position) or _INFORMAL.match(folded, position)
    opening = link and _OPENING.match(folded, link.end())
    return opening.end() - 1 if opening else None


def read_field(
    text: str, folded: str, start: int, path: Path, position: int, facts: Facts
) -> FieldClaim | None:
    """The claim, if a value follows the field's name, which ends at `position`."""
    if link := _FORMAL.match(folded, position):
        relation = "!=" if link[1] in ("!=", "≠", "is not") else link[1][0] if link[1][0] in "<>" else "="
        formal, is_key = True, False
    elif link := _INFORMAL.match(folded, position):
        relation, is_key = "!=" if link[2] else "=", bool(link[1])
        formal = is_key and folded[position - 1] in "\"'"
    else:
        return None
    at = link.end()

    def claim(end: int, *values: str) -> FieldClaim:
        return FieldClaim(start, end, path, relation, values, formal or is_key)

    if (formal or is_key) and (end := _end_of_copy(folded, at, path, facts)):
        return claim(end, text[at:end])
    if listed := _LIST.match(folded, at):
        items = re.findall(rf"{NUMBER}(?=[,\s]|$)|\w[\w-]*", (listed[1] or "").replace(", ", " "))
        return claim(listed.end(), *items[:30] or ["[]"]) if items or not (listed[1] or "").strip() else None
    if quoted := _QUOTED.match(text, at):
        value = quoted[quoted.lastindex or 1]
        is_value = (
            formal or _is_value(fold_in_place(value), path, is_key) or (is_key and path != ("sources",))
        )
        return claim(quoted.end(), value) if is_value else None
    if not (bare := _BARE.match(folded, at)):
        return (
            claim(at, "")
            if formal and folded[at : at + 1] in ("", ";") and path[-1] == "user_message"
            else None
        )
    if not formal:
        if not _is_value(bare[0], path, is_key) or (
            _NEXT_FIELD.match(folded, bare.end()) and bare[0] in _FIELDS
        ):
            return None
        if bare[0] in ("brak", "tak", "nie", *EMPTY) and not _ENDS_CLAUSE.match(folded, bare.end()):
            return None
    return claim(bare.end(), text[at : bare.end()])


def _is_value(typed: str, path: Path, is_key: bool) -> bool:
    """After a word or a colon comes prose, unless it looks like something that this field could hold."""
    name = path[-1]
    if re.fullmatch(NUMBER, typed):
        return name in _NUMERIC or (is_key and name == "sources" and typed.isdigit())
    if re.fullmatch(ID, typed):
        return len(path) > 1 or (is_key and name in ("chunk_id", "document_id"))
    if typed in BOOLEANS:
        return name in _FLAGS
    if typed in NOTHING + EMPTY:
        return True
    if name in ("status", "reason", "action", "origin", "resolution_status"):
        return typed in _PLAIN_VALUES or (bool(_NAME.fullmatch(typed)) and typed not in _FIELDS)
    return False


def _end_of_copy(folded: str, at: int, path: Path, facts: Facts) -> int | None:
    """A value copied whole may hold spaces and semicolons, so only the result can tell where it ends."""
    for _, actual in facts.find(path):
        if isinstance(actual, str) and actual.strip() and len(actual) <= len(folded) - at:
            copy = fold_in_place(tidy(actual.strip()))
            end = at + len(copy)
            if folded.startswith(copy, at) and not re.match(r"[\w-]", folded[end : end + 1]):
                return end
    return None
