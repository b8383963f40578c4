"""The deadline and the penalty. A time without a zone is in the class's."""

import math
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, tzinfo

from dateutil import parser

from docassist.polish.letters import counted, fold

_DAY = 24 * 60 * 60
_POLISH_MONTHS = """stycznia styczen|lutego luty|marca marzec|kwietnia kwiecien|maja maj|czerwca czerwiec|lipca lipiec|
    sierpnia sierpien|wrzesnia wrzesien|pazdziernika pazdziernik|listopada listopad|grudnia grudzien"""


class _Dates(parser.parserinfo):
    MONTHS = [  # noqa: RUF012
        (*english, *polish.split())  # type: ignore[misc]
        for english, polish in zip(parser.parserinfo.MONTHS, _POLISH_MONTHS.split("|"), strict=True)
    ]


def read_moment(written: object) -> datetime | None:
    """A date as a rubric or Moodle writes it. One without an hour means the end of that day."""
    text = fold(str(written or ""))[:100].strip().upper()
    with suppress(ValueError, OverflowError, OSError):
        # Read against two different days, to be sure that the text gave all of its own.
        first, second = (
            parser.parse(text, _Dates(dayfirst=not text[:4].isdigit()), default=day, fuzzy=True)
            for day in (datetime(2000, 1, 1, 23, 59), datetime(2004, 3, 2, 23, 59))  # noqa: DTZ001
        )
        return first if first == second and 2000 <= first.year < 3000 else None
    return None


def timestamp(moment: datetime, zone: tzinfo) -> float:
    return moment.replace(tzinfo=moment.tzinfo or zone).timestamp()


@dataclass(frozen=True)
class DueDate:
    end: datetime
    zone: str | None  # None leaves it to the class
    penalty_a_day: float
    most_penalty: float
    extensions: dict[str, datetime]  # by a student's name or key

    def penalty(self, end: float, sent_at: float, clock: str, zone: tzinfo) -> tuple[float, str] | None:
        """The share of the points to take, and why; None if the work was in time. A whole minute counts."""
        if (days := math.ceil((sent_at // 60 - end // 60) * 60 / _DAY)) <= 0:
            return None
        due, sent = (f"{datetime.fromtimestamp(each, zone):%d.%m.%Y %H:%M}" for each in (end, sent_at))
        why = f"{counted(days, 'dzień', 'dni', 'dni')} po terminie {due}; oddano {sent} według {clock}"
        return min(self.most_penalty, days * self.penalty_a_day), why
