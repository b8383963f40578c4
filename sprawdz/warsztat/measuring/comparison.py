"""Two measurements, question by question."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import comb

from docassist.text import shorten
from warsztat.measuring.store import Case, Measurement, Setup, newest_first

_CHANCE = 0.05


@dataclass(frozen=True)
class Comparison:
    old: Measurement
    new: Measurement
    pairs: list[tuple[Case, Case]]

    @classmethod
    def of(cls, old: Measurement, new: Measurement, *, only_hidden: bool = False) -> "Comparison":
        """Of the questions that both have, with the same expectation. A repeated one counts once."""
        before, after = ({_identity(case): case for case in each.cases} for each in (old, new))
        pairs = [(before[key], case) for key, case in after.items() if key in before]
        return cls(old, new, [pair for pair in pairs if pair[1].is_hidden or not only_hidden])

    @property
    def mended(self) -> list[Case]:
        return [new for old, new in self.pairs if old.cause and not new.cause]

    @property
    def broken(self) -> list[Case]:
        return [new for old, new in self.pairs if new.cause and not old.cause]

    @property
    def p_value(self) -> float:
        """McNemar's exact test: how often coins would fall this unevenly, one for each changed verdict."""
        fewer, changed = min(len(self.mended), len(self.broken)), len(self.mended) + len(self.broken)
        return float(min(1, 2 * sum(comb(changed, count) for count in range(fewer + 1)) / 2**changed))

    @property
    def is_more_than_chance(self) -> bool:
        return self.p_value < _CHANCE

    @property
    def changes(self) -> list[str]:
        return list(changes(self.old.setup, self.new.setup))


def _identity(case: Case) -> object:
    return case.key, case.expect, frozenset(case.facts)


def earlier_than(measurement: Measurement) -> list[Measurement]:
    """Those that share a question with it, newest first."""
    older = (each for each in newest_first() if each.number < measurement.number)
    return [each for each in older if Comparison.of(each, measurement).pairs]


def changes(old: Setup, new: Setup) -> Iterator[str]:
    parts = [name for name in new.parts if old.parts.get(name) != new.parts[name]]
    for name in parts:
        yield f"{name}: {_shown(old.parts.get(name))} → {_shown(new.parts[name])}"
    if old.code != new.code and not parts:
        yield "Twój kod"
    named = {
        "documents": "dokumenty",
        "docassist": "pakiet docassist",
        "model": "tryb lub model",
        "judge": "sędzia",
    }
    named |= {"validates": "walidacja odpowiedzi"}
    if "rewriter" not in parts:
        named["rewriter"] = "model przepisujący"
    if old.code == new.code:
        named["retriever"] = "wyszukiwanie"
    yield from (title for name, title in named.items() if getattr(old, name) != getattr(new, name))


def _shown(value: object) -> str:
    if value is None or isinstance(value, bool):
        return "tak" if value else "nie"
    return shorten(str(value), 60)
