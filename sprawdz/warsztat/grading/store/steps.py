"""Taking a marker's step, or taking one back."""

from collections.abc import Iterator
from typing import Any

from warsztat.grading.store.database import Store
from warsztat.grading.store.marks import Change, Marks, Step, Taken


def read_marks(store: Store) -> Marks:
    return Marks(store.items.whole(), store.marks.whole(), set(store.splits))


def take_step(store: Store, step: Step) -> Taken:
    """A step that is sent again, by a page that got no answer, counts once."""
    if step.id not in store.steps:
        store.steps[step.id] = _undo(store, step) if step.undoes else _change(store, step)
    return store.steps[step.id]


def _entries(change: Change) -> Iterator[tuple[str, str, Any]]:
    for table in Change.model_fields:
        yield from ((table, key, value) for key, value in getattr(change, table).items())


def _change(store: Store, step: Step) -> Taken:
    """All or nothing. It is no clash if somebody has just done the same."""
    taken = Taken(step=step)
    for table, key, _ in (*_entries(step), *_entries(step.saw)):
        seen, now = getattr(step.saw, table).get(key), getattr(store, table).get(key)
        if now not in (seen, getattr(step, table).get(key, seen)):
            getattr(taken.clashes, table)[key] = now
    if taken.clashes == Change():
        for entry in _entries(step):
            _put(store, taken, *entry)
    return taken


def _undo(store: Store, step: Step) -> Taken:
    """Whatever has been changed again since stays."""
    taken = Taken(step=step)
    if undone := store.steps.get(str(step.undoes)):
        for table, key, value in _entries(undone.before):
            if (now := getattr(store, table).get(key)) == getattr(undone.after, table)[key]:
                _put(store, taken, table, key, value)
            else:
                getattr(taken.clashes, table)[key] = now
    return taken


def _put(store: Store, taken: Taken, table: str, key: str, value: object) -> None:
    stored = getattr(store, table)
    if (old := stored.get(key)) != value:
        getattr(taken.before, table)[key], getattr(taken.after, table)[key] = old, value
        if value is None:
            del stored[key]
        else:
            stored[key] = value
