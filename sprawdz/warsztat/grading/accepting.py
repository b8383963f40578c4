"""Accepting every answer that still waits, as one step that can be taken back."""

from docassist.errors import DocAssistError
from warsztat.grading.grade import Grade
from warsztat.grading.store.database import Store
from warsztat.grading.store.marks import Mark, Step
from warsztat.grading.store.steps import take_step


def _next_id(store: Store, kind: str) -> str:
    return f"{kind}-{1 + sum(each.startswith(f'{kind}-') for each in store.steps)}"


def accept_waiting(store: Store, grades: list[Grade]) -> list[str]:
    if not (waiting := [grade.answer_keys[question] for grade in grades for question in grade.to_review]):
        return ["Żadna odpowiedź nie czekała na ocenę."]
    take_step(store, step := Step(id=_next_id(store, "uznanie"), marks={key: Mark() for key in waiting}))
    notes = [f"Uznano bez czytania odpowiedzi: {len(waiting)}. Cofniesz to opcją --cofnij {step.id}"]
    if changed := [
        f"{grade.identity.name} ({question})"
        for grade in grades
        for question, (_, mark) in grade.replaced.items()
        if mark != Mark() and question in grade.to_review
    ]:
        notes.append(f"Są wśród nich nowe wersje odpowiedzi, które miały Twoje uwagi: {', '.join(changed)}.")
    return notes


def undo_step(store: Store, step_id: str) -> str:
    if step_id not in store.steps:
        known = ", ".join(each for each in store.steps if each.startswith("uznanie-")) or "żadnego"
        raise DocAssistError(f"Nie ma kroku „{step_id}”. Kroki opcji --uznaj-reszte: {known}.")
    taken = take_step(store, Step(id=_next_id(store, "cofniecie"), undoes=step_id))
    return (
        f"Cofnięto oznaczenia z kroku {step_id}: {len(taken.after.marks)}. "
        f"Zmienione później, więc zostawione: {len(taken.clashes.marks)}."
    )


def last_acceptance(store: Store) -> str | None:
    """The id of the latest such step of which something still stands."""
    for step_id in reversed([each for each in store.steps if each.startswith("uznanie-")]):
        if any(store.marks.get(key) == Mark() for key in store.steps[step_id].after.marks):
            return step_id
    return None
