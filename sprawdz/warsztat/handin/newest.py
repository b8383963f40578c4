"""A run's newest finished text: the draft, laid over what was saved."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from docassist.errors import DocAssistError
from docassist.shapes import Json
from warsztat.course.cases import REPORT_KEY
from warsztat.course.description import REPORT_FIELDS, REVIEW_FIELDS
from warsztat.handin import reviews
from warsztat.runs.drafts import read_draft
from warsztat.runs.store import Run
from warsztat.runs.texts import Fields, unfinished


@dataclass
class Newest:
    texts: dict[str, Fields] = field(default_factory=dict)  # keyed as in a draft
    held_back: list[str] = field(default_factory=list)  # unfinished edits, for which the saved text stands


def saved_texts(run: Run) -> dict[str, Fields]:
    """Whatever can be read of the saved files, as a draft would hold it."""
    texts: dict[str, Fields] = {}
    readers: list[Callable[[Run], dict[str, Fields]]] = [
        reviews.saved_reviews,
        reviews.saved_puzzles,
        lambda run: {REPORT_KEY: reviews.saved_report(run)},
    ]
    for read in readers:
        with suppress(DocAssistError):
            texts |= read(run)
    for fields in texts.values():
        if fields.get("dowod") == reviews.pieces_as_text(fields):  # it was clicked, not typed
            fields["dowod"] = ""
    return texts


def newest_texts(run: Run) -> Newest:
    newest, saved, drafted = Newest(), saved_texts(run), read_draft(run.folder).texts
    for key in (*run.by_case, *reviews.puzzle_names(run), REPORT_KEY):
        before = saved.get(key, {})
        fields = before | {name: text.strip() for name, text in drafted.get(key, {}).items()}
        required = REPORT_FIELDS if key == REPORT_KEY else REVIEW_FIELDS if key in run.by_case else ()
        for name in before if required else ():
            if _is_unfinished(fields, name, name in required) and not _is_unfinished(
                before, name, name in required
            ):
                fields[name] = before[name] or reviews.with_evidence(before)[name]
                newest.held_back.append(f"{key}: {name}")
        newest.texts[key] = fields
    return newest


def _is_unfinished(fields: Fields, name: str, is_required: bool) -> bool:
    return bool(unfinished(reviews.with_evidence(fields), [name] if is_required else [], [name]))


def changed_since(run: Run, texts: dict[str, Fields], stored: Json) -> list[str]:
    """The cases and other parts in which `texts` say something else than the stored reviews and report."""
    today = _by_part(reviews.stored_reviews(run, texts) | reviews.stored_report(texts[REPORT_KEY]))
    then = _by_part(stored)
    return [part for part in today if today[part] != then.get(part, {})]


def _by_part(stored: Json) -> Json:
    cases = {review["case_id"]: review for review in stored["oceny"].values()}
    return {part: _filled(content) for part, content in cases.items()} | {
        part: _filled(stored.get(part, {})) for part in ("zagadki", "raport")
    }


def _filled(content: Json) -> Json:
    """An empty field and a missing one say the same."""
    inner = {name: _filled(value) if isinstance(value, dict) else value for name, value in content.items()}
    return {
        name: value.strip() if isinstance(value, str) else value for name, value in inner.items() if value
    }


def unsaved(run: Run) -> list[str]:
    saved = defaultdict(dict, saved_texts(run))
    stored = reviews.stored_reviews(run, saved) | reviews.stored_report(saved[REPORT_KEY])
    return changed_since(run, newest_texts(run).texts, stored)


def left_to_do(run: Run, texts: dict[str, Fields]) -> list[str]:
    written = {key: fields for key, fields in texts.items() if fields}
    return reviews.reviews_left(run, written) + reviews.report_left(texts[REPORT_KEY])
