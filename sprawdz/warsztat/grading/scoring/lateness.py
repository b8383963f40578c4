"""The deadline, its extensions and the penalty. A time without a zone is in this computer's."""

import math
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from dateutil import parser

from docassist.polish.letters import counted, fold
from warsztat.grading.intake.people import name_key

_DAY = 24 * 60 * 60
_POLISH_MONTHS = """stycznia styczen|lutego luty|marca marzec|kwietnia kwiecien|maja maj|czerwca czerwiec|lipca lipiec|
    sierpnia sierpien|wrzesnia wrzesien|pazdziernika pazdziernik|listopada listopad|grudnia grudzien"""


class _Dates(parser.parserinfo):
    MONTHS = [  # noqa: RUF012
        (*english, *polish.split())  # type: ignore[misc]
        for english, polish in zip(parser.parserinfo.MONTHS, _POLISH_MONTHS.split("|"), strict=True)
    ]


def read_moment(written: object) -> float | None:
    """A date as a rubric or Moodle writes it. One without an hour means the end of that day."""
    text = fold(str(written or ""))[:100].strip().upper()
    with suppress(ValueError, OverflowError, OSError):
        # Read against two different days, to be sure that the text gave all of its own.
        first, second = (
            parser.parse(text, _Dates(dayfirst=not text[:4].isdigit()), default=day, fuzzy=True)
            for day in (datetime(2000, 1, 1, 23, 59), datetime(2004, 3, 2, 23, 59))  # noqa: DTZ001
        )
        return first.timestamp() if first == second else None
    return None


def show_moment(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment).astimezone():%d.%m.%Y %H:%M}"


@dataclass(frozen=True)
class DueDate:
    end: float
    penalty_a_day: float
    most_penalty: float
    extensions: dict[str, float]  # by a student's name or key

    def extensions_of(self, names: list[str]) -> dict[str, float]:
        keys = set(map(name_key, names))
        return {name: end for name, end in self.extensions.items() if name_key(name) in keys}

    def penalty(self, names: list[str], sent_at: float, clock: str) -> tuple[float, str] | None:
        """The share of the points to take, and why; None if the work was in time. A whole minute counts."""
        end = max([self.end, *self.extensions_of(names).values()])
        if (days := math.ceil((sent_at // 60 - end // 60) * 60 / _DAY)) <= 0:
            return None
        late = counted(days, "dzień", "dni", "dni")
        why = f"{late} po terminie {show_moment(end)}; oddano {show_moment(sent_at)} według {clock}"
        return min(self.most_penalty, days * self.penalty_a_day), why
