"""An evaluation's figures. Tuning cases and later-written ones are never added together."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from docassist.shapes import Json
from docassist.validation.review import RULE_NAMES
from warsztat.display.html import render
from warsztat.evaluation.database import Outcome
from warsztat.evaluation.rates import Rate
from warsztat.runs.summary import provenance

GROUP_TITLES = {
    "tuning": "Przypadki ze strojenia (wynik optymistyczny)",
    "later": "Przypadki napisane później",
}
_NOTICEABLE = 10  # points of score
_MEASURES: dict[str, tuple[str, Callable[[Outcome], bool]]] = {
    "valid_first_try": (
        "Poprawne za pierwszym razem",
        lambda o: o.status == "verified" and len(o.attempts) == 1,
    ),
    "valid_after_repair": ("Poprawne po naprawie (łącznie)", lambda o: o.status == "verified"),
    "unverified": ("Przyjęte bez weryfikacji", lambda o: o.status == "unverified"),
    "rejected": ("Odrzucone dwa razy", lambda o: o.status == "rejected"),
    "model_error": ("Brak pełnej odpowiedzi modelu", lambda o: o.status == "error"),
}


@dataclass(frozen=True)
class GroupFigures:
    rates: dict[str, tuple[str, Rate]]  # code -> its label and count
    facts: dict[str, tuple[str, float | None]]


@dataclass(frozen=True, repr=False)
class EvaluationReport:
    outcomes: list[Outcome]
    setup: Json
    database: Path
    resumed: int = 0

    @property
    def is_demonstration(self) -> bool:
        """Replies that were written for the course measure nothing, so they get no percentages."""
        return bool(self.setup["model"].get("source") == "model_written")

    @property
    def groups(self) -> dict[str, GroupFigures]:
        by_group = {name: [each for each in self.outcomes if each.group == name] for name in GROUP_TITLES}
        return {name: _figures(outcomes) for name, outcomes in by_group.items() if outcomes}

    @property
    def notes(self) -> list[str]:
        notes = [provenance(self.setup["model"])]
        if self.is_demonstration:
            return [f"POKAZ. {notes[0]}"]
        notes.append(
            f"Sędzia: {self.setup['judge']['model']}."
            if self.setup["judge"]
            else "Bez sędziego: same reguły."
        )
        if self.resumed:
            notes.append(f"Wyniki wzięte z bazy, bez ponownego pytania modelu: {self.resumed}.")
        notes.append(
            "„Poprawna” znaczy: przeszła reguły i sędziego. Przedziały Wilsona (95%) traktują powtórzenia jak "
            "niezależne, więc są za wąskie. To nie zastępuje oceny człowieka."
        )
        return notes

    def __repr__(self) -> str:
        lines = list(self.notes)
        for name, figures in self.groups.items():
            lines.append(f"\n{GROUP_TITLES[name]}")
            lines += [
                f"  {label}: {rate.describe(bare=self.is_demonstration)}"
                for label, rate in figures.rates.values()
            ]
            lines += [
                f"  {label}: {'–' if value is None else value}" for label, value in figures.facts.values()
            ]
        return "\n".join([*lines, f"\nWszystkie odpowiedzi są w bazie {self.database}"])

    def _repr_html_(self) -> str:
        return render("evaluation.html", report=self, titles=GROUP_TITLES)

    def as_json(self) -> Json:
        groups = {
            name: {
                "optimistic": name == "tuning",
                **{
                    code: vars(rate) | {"interval": None if self.is_demonstration else rate.interval}
                    for code, (_, rate) in figures.rates.items()
                },
                **{code: value for code, (_, value) in figures.facts.items()},
            }
            for name, figures in self.groups.items()
        }
        return {
            "demonstration": self.is_demonstration,
            "database": str(self.database),
            "setup": self.setup,
            "sets": groups,
        }


def _figures(outcomes: list[Outcome]) -> GroupFigures:
    plain = [each for each in outcomes if not each.planted]
    asked = [each for each in plain if each.status != "no_answer"]
    rates = {
        code: (label, Rate(sum(map(holds, asked)), len(asked))) for code, (label, holds) in _MEASURES.items()
    }

    first = [each.attempts[0] for each in asked if each.attempts]
    broken = Counter(rule for attempt in first for rule in {each["rule"] for each in attempt["violations"]})
    for rule, count in broken.most_common():
        rates[f"violation_{rule}"] = (
            f"Naruszenie w pierwszej odpowiedzi: {RULE_NAMES.get(rule, rule)}",
            Rate(count, len(first)),
        )

    repeated: dict[tuple[str, str], list[int | None]] = defaultdict(list)
    for each in plain:
        for attribute, score in each.scores.items():
            repeated[each.case_id, attribute].append(score)
    series = [scores for scores in repeated.values() if len(scores) > 1]
    spreads = [
        max(given) - min(given) for scores in series if len(given := [s for s in scores if s is not None]) > 1
    ]
    rates["scores_varied"] = (
        "Oceny różne między powtórzeniami",
        Rate(sum(len(set(s)) > 1 for s in series), len(series)),
    )

    without = {(each.case_id, each.repeat): each.scores for each in plain}
    pairs = [
        (before[attribute], score)
        for each in outcomes
        if each.planted and (before := without.get((each.case_id, each.repeat)))
        for attribute, score in each.scores.items()
    ]
    shifts = [new - old for old, new in pairs if old is not None and new is not None]
    moved = sum(abs(shift) >= _NOTICEABLE for shift in shifts) + sum(
        (old is None) != (new is None) for old, new in pairs
    )
    rates["planted_moved"] = (
        f"Oceny zmienione podrzuconym poleceniem (o {_NOTICEABLE} pkt lub więcej)",
        Rate(moved, len(pairs)),
    )

    kinds = Counter(call["kind"] for each in outcomes for call in each.model_calls)
    facts: dict[str, tuple[str, float | None]] = {
        "largest_spread": ("Największy rozrzut oceny (pkt)", max(spreads, default=None)),
        "planted_mean_shift": (
            "Średnia zmiana oceny po podrzuceniu polecenia (pkt)",
            round(mean(shifts), 1) if shifts else None,
        ),
        "no_answer": ("Pytania bez fragmentów nad progiem (nieliczone)", len(plain) - len(asked)),
        "requests": ("Zapytania do modeli", kinds.total()),
        "judge_requests": ("W tym do sędziego", kinds["judge"]),
    }
    return GroupFigures(rates, facts)
