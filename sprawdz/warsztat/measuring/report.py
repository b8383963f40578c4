"""A measurement for a person to read, and as JSON."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from docassist.errors import DocAssistError
from docassist.files import write_atomically
from docassist.shapes import Json
from docassist.text import shorten
from warsztat.display.html import Html, render
from warsztat.evaluation.rates import Rate
from warsztat.measuring.causes import CAUSES
from warsztat.measuring.comparison import Comparison, earlier_than
from warsztat.measuring.store import Case, Measurement, cause_counts, file_of, rate
from warsztat.runs.summary import provenance
from warsztat.views.turn import describe_turn

_MOST_KINDS = 12
_KINDS = {
    "single": "pojedyncze",
    "followup": "zależne",
    "switch": "zmiana tematu",
    "uncovered": "spoza dokumentów",
}
_IN_A_NOTEBOOK = 15  # turns of one cause; a page has them all
_IN_A_TERMINAL = 3


@dataclass(frozen=True)
class Report:
    """A final one is about the hidden half. Any other counts all the questions, and shows only the open ones."""

    measurement: Measurement
    comparison: Comparison | None
    is_final: bool

    @classmethod
    def of(
        cls, measurement: Measurement, old: Measurement | None = None, *, is_final: bool = False
    ) -> "Report":
        """Unless `old` is given, it is compared with the previous measurement, and a final one with the first."""
        if not old and (earlier := earlier_than(measurement)):
            old = earlier[-1 if is_final else 0]
        comparison = Comparison.of(old, measurement, only_hidden=is_final) if old else None
        report = cls(measurement, comparison, is_final)
        if not report.cases:
            raise DocAssistError(
                "Żadne z tych pytań nie jest ukryte, więc nie ma wyniku końcowego. Dopisz nowe pytania."
            )
        return report

    @property
    def cases(self) -> list[Case]:
        return [case for case in self.measurement.cases if case.is_hidden or not self.is_final]

    def shown(self, cases: Sequence[Case]) -> list[Case]:
        return [case for case in cases if case.is_hidden == self.is_final]

    def failures(self, cause: str) -> list[Case]:
        return self.shown([case for case in self.cases if case.cause == cause])

    @property
    def rate(self) -> Rate:
        return rate(self.cases)

    @property
    def causes(self) -> dict[str, int]:
        return cause_counts(self.cases)

    @property
    def headline(self) -> str:
        number = self.measurement.number
        what = (
            f"Wynik końcowy (pomiar nr {number}, ukryta połowa pytań)"
            if self.is_final
            else f"Pomiar nr {number}"
        )
        return f"{what}: dobrze {self.rate.describe()}."

    @property
    def origin(self) -> list[str]:
        setup = self.measurement.setup
        rewriter = [f"Przepisywanie pytań: {provenance(setup.rewriter)}"] if setup.rewriter else []
        return [provenance(setup.model), *rewriter]

    @property
    def kinds(self) -> dict[str, Rate]:
        by_kind = defaultdict(list)
        for case in self.cases:
            by_kind[_KINDS.get(case.kind, case.kind) or "bez rodzaju"].append(case)
        return (
            {kind: rate(by_kind[kind]) for kind in sorted(by_kind)} if 1 < len(by_kind) <= _MOST_KINDS else {}
        )

    @property
    def verdict(self) -> list[str]:
        if not (compared := self.comparison):
            return []
        if not compared.pairs:
            return [f"Pomiar nr {compared.old.number} nie ma wspólnych pytań z tym."]
        before, after = (rate(side) for side in zip(*compared.pairs, strict=True))
        counts = f"naprawione: {len(compared.mended)}, zepsute: {len(compared.broken)}"
        p = f"p = {compared.p_value:.3f}" if compared.p_value >= 0.001 else "p < 0.001"
        if not (compared.mended or compared.broken):
            meaning = "Każde pytanie skończyło się tak samo."
        elif compared.is_more_than_chance:
            meaning = (
                f"{'Poprawa' if after.hits > before.hits else 'Pogorszenie'} to więcej niż przypadek ({p})."
            )
        else:
            meaning = f"Taka różnica może być dziełem przypadku ({p})."
        return [
            f"Wobec pomiaru nr {compared.old.number}: było {before.hits}, jest {after.hits} z {after.total} ({counts}).",
            meaning,
            f"Co się zmieniło: {'; '.join(compared.changes) or 'nic'}.",
        ]

    def as_json(self) -> Json:
        compared = self.comparison
        return {
            "number": self.measurement.number,
            "is_final": self.is_final,
            "cases": self.rate.total,
            "right": self.rate.hits,
            "interval": self.rate.interval,
            "causes": self.causes,
            "notes": self.measurement.notes,
            "failures": [case.model_dump() for case in self.shown(self.cases) if case.cause],
            "comparison": compared
            and {
                "with": compared.old.number,
                "cases": len(compared.pairs),
                "mended": len(compared.mended),
                "broken": len(compared.broken),
                "p_value": compared.p_value,
                "more_than_chance": compared.is_more_than_chance,
            },
        }

    def __str__(self) -> str:
        lines = [self.headline, *self.origin]
        lines += [f"  {kind}: {each.describe(bare=True)}" for kind, each in self.kinds.items()]
        lines += ["", *self.verdict] if self.verdict else []
        for cause, count in self.causes.items():
            lines += ["", f"{count} × {CAUSES[cause].title}"]
            for case in self.failures(cause)[:_IN_A_TERMINAL]:
                lines.append(f"  wiersz {case.line}: {shorten(' → '.join(case.messages), 140)}")
        if self.causes and not self.is_final:
            lines += ["", f"Co dalej: {CAUSES[next(iter(self.causes))].advice}"]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return self.headline

    def html(self, most: int | None = None) -> Html:
        return render("measurement.html", report=self, titles=CAUSES, describe_turn=describe_turn, most=most)

    def write_page(self) -> Path:
        """With every failed turn that may be shown, beside the measurement's own file."""
        stored = file_of(self.measurement.number)
        page = render("report_page.html", title="Pomiar asystenta", content=self.html())
        name = f"{stored.stem}_koncowy.html" if self.is_final else f"{stored.stem}.html"
        return write_atomically(stored.with_name(name), page.encode("utf-8"), durable=False)

    def _repr_html_(self) -> str:
        return str(self.html(_IN_A_NOTEBOOK))
