"""Which of a person's attempts counts: the best ranked one, unless the instructor chose another."""

from collections.abc import Callable

from warsztat.grading.grade import Grade
from warsztat.grading.scoring.people import Person
from warsztat.grading.scoring.questions import Questions
from warsztat.grading.store.facts import Arrival
from warsztat.tables.sheets import polish_number

_KIND = "proba"


def distinct_attempts(person: Person) -> list[Arrival]:
    """The best ranked one comes first. One work that came by two ways is one attempt."""
    distinct: dict[str, Arrival] = {}
    for arrival in person.arrivals:
        distinct.setdefault(arrival.work, arrival)
    return list(distinct.values())


def counted_attempt(attempts: list[Arrival], questions: Questions) -> Arrival | None:
    if not attempts:
        return None
    answer = questions.decided(_KIND, attempts[0].work)
    return next((each for each in attempts if _short(each) == answer), attempts[0])


def offer_better(grade: Grade, points_of: Callable[[Arrival], float | None], questions: Questions) -> None:
    """`points_of` gives an attempt's automatic points after penalties."""
    if len(attempts := distinct_attempts(grade.person)) < 2:
        return
    points, newest = {_short(each): points_of(each) for each in attempts}, _short(attempts[0])
    least = -1 if (own := points[newest]) is None else own + 0.005
    kept = newest, questions.decided(_KIND, attempts[0].work)
    choices = {
        name: f"{attempt.path}, {_described(each)}"
        for attempt, (name, each) in zip(attempts, points.items(), strict=True)
        if name in kept or (each is not None and each > least)
    }
    if len(choices) > 1:
        text = (
            f"Która próba ma się liczyć: {grade.identity.name}? Nowsza jest słabsza; na razie liczy się ona."
        )
        if not questions.ask(_KIND, attempts[0].work, text, choices).answer:
            grade.flags["weaker_resubmission"] = (
                f"Najpierw ta, która się liczy: {'; '.join(choices.values())}."
            )


def _short(attempt: Arrival) -> str:
    return attempt.work[-6:]


def _described(points: float | None) -> str:
    return (
        "nie udało się ocenić" if points is None else f"{polish_number(points)} pkt automatycznych po karach"
    )
