"""Two runs side by side. Either side may be several repeats of one set-up."""

import difflib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import median

from docassist.errors import DocAssistError
from docassist.files import read_text
from docassist.settings import LIVE_MODES
from docassist.shapes import Json
from docassist.text import shorten, squeeze
from warsztat.runs import store
from warsztat.runs.store import StoredResult
from warsztat.runs.summary import part, summary_row

Side = Path | str | Sequence[Path | str]

ASPECTS = ("akcja", "status", "źródła", "odpowiedź")
_SETUP_NAMES = {
    "documents": "dokumenty",
    "retriever": "wyszukiwarka",
    "docassist": "pakiet docassist",
    "checkpoint": "checkpoint",
    "scenarios": "scenariusze",
}
_COME_WITH_A_MODE = {"model", "ustawienia modelu", "checkpoint"}


@dataclass(frozen=True)
class Observed:
    """One case on one side: the first run's values, and what varied between the repeats."""

    values: dict[str, str]
    seconds: float | None
    unstable: list[str]


@dataclass(frozen=True)
class CaseComparison:
    case_id: str
    a: Observed | None
    b: Observed | None
    differs: list[str]  # aspects in which no run of A agrees with any run of B


@dataclass(frozen=True, repr=False)
class Comparison:
    names: tuple[list[str], list[str]]
    changes: dict[str, str]  # what differed in the set-up -> how
    cases: list[CaseComparison]
    warnings: list[str]

    @property
    def headline(self) -> str:
        differing = sum(bool(case.differs) for case in self.cases)
        unstable = sum(any(side and side.unstable for side in (case.a, case.b)) for case in self.cases)
        repeated = f" Niestabilne między powtórzeniami: {unstable}." if max(map(len, self.names)) > 1 else ""
        return f"Przypadki z różnicą: {differing} z {len(self.cases)}.{repeated}"

    def __repr__(self) -> str:
        lines = [f"{side}: {', '.join(names)}" for side, names in zip("AB", self.names, strict=True)]
        lines += [f"\nZmiana ({what}):\n{how}" for what, how in self.changes.items()] or [
            "Ustawienia i kod są takie same."
        ]
        for case in self.cases:
            lines.append(
                f"\n{case.case_id}: {'różnica (' + ', '.join(case.differs) + ')' if case.differs else 'bez różnic'}"
            )
            for side, seen in zip("AB", (case.a, case.b), strict=True):
                lines.append(f"  {side}: {_one_line(seen) if seen else 'brak wyniku'}")
        return "\n".join([*lines, "", self.headline, *(f"Uwaga: {warning}" for warning in self.warnings)])

    def _repr_html_(self) -> str:
        from warsztat.display.html import render

        return render("comparison.html", comparison=self, aspects=ASPECTS)

    def as_json(self) -> Json:
        return asdict(self)


def compare(a: Side, b: Side) -> Comparison:
    runs_a, runs_b = _open(a), _open(b)
    if len({run.manifest.stage for run in runs_a + runs_b}) > 1:
        raise DocAssistError("To próby różnych etapów. Porównuj próby tego samego etapu.")
    case_ids = dict.fromkeys(case_id for run in runs_a + runs_b for case_id in run.manifest.cases)
    changes = _changes(runs_a[0], runs_b[0])
    names = ([run.folder.name for run in runs_a], [run.folder.name for run in runs_b])
    cases = [_compare_case(case_id, runs_a, runs_b) for case_id in case_ids]
    return Comparison(names, changes, cases, _warnings(runs_a, runs_b, changes))


def with_repeats(side: Side) -> list[Path]:
    """The named runs, each with the repeats that were made together with it."""
    named = _open(side)
    folders = [run.folder for run in named]
    for run in named:
        for folder in sorted(run.folder.parent.iterdir()) if run.manifest.series else []:
            with suppress(DocAssistError, OSError):
                if store.read_manifest(folder).series == run.manifest.series:
                    folders.append(folder)
    return list(dict.fromkeys(folders))


def _open(side: Side) -> list[store.Run]:
    folders = [side] if isinstance(side, str | Path) else side
    if not folders:
        raise DocAssistError("Brakuje prób do porównania. Najpierw uruchom scenariusze.")
    return [store.open_run(store.find_run(folder)) for folder in folders]


def _values(result: StoredResult) -> dict[str, str]:
    row = summary_row(result)
    status = [row["status"], row["reason"], "odmowa" if row["odmowa"] else None]
    return {name: str(row[name] or "–") for name in ASPECTS} | {
        "status": " / ".join(map(str, filter(None, status)))
    }


def _compare_case(case_id: str, *sides: list[store.Run]) -> CaseComparison:
    observed: list[Observed | None] = []
    variants = []
    for runs in sides:
        results = [run.by_case[case_id] for run in runs if case_id in run.by_case]
        values = list(map(_values, results))
        seen = {name: {each[name] for each in values} for name in ASPECTS}
        times = [
            time
            for result in results
            if isinstance(time := part(result, "diagnostics").get("seconds"), float | int)
        ]
        unstable = [name for name in ASPECTS if len(seen[name]) > 1]
        observed.append(Observed(values[0], median(times) if times else None, unstable) if results else None)
        variants.append(seen)
    differs = [name for name in ASPECTS if all(observed) and not variants[0][name] & variants[1][name]]
    return CaseComparison(case_id, observed[0], observed[1], differs)


def _changes(a: store.Run, b: store.Run) -> dict[str, str]:
    first, second = a.manifest, b.manifest
    pairs = {
        "tryb": (first.mode, second.mode),
        "model": (first.model.get("model"), second.model.get("model")),
        "ustawienia modelu": (first.model.get("settings"), second.model.get("settings")),
        "walidacja odpowiedzi": (first.settings.get("validation"), second.settings.get("validation")),
        **{
            name: (first.fingerprints.get(key), second.fingerprints.get(key))
            for key, name in _SETUP_NAMES.items()
        },
    }
    changes = {name: f"{old or '–'} → {new or '–'}" for name, (old, new) in pairs.items() if old != new}
    for name in first.prompts | second.prompts:
        changes[name] = _diff(first.prompts.get(name, ""), second.prompts.get(name, ""))
    changes["kod"] = _diff(_code_without_prompts(a), _code_without_prompts(b))
    return {name: how for name, how in changes.items() if how}


def _code_without_prompts(run: store.Run) -> str:
    """The prompts live in the same file, and one edit should count as one change."""
    code = read_text(run.folder / store.CODE) if (run.folder / store.CODE).exists() else ""
    for name, prompt in run.manifest.prompts.items():
        code = code.replace(prompt, name) if prompt else code
    return code


def _diff(old: str, new: str) -> str:
    return "\n".join(list(difflib.unified_diff(old.splitlines(), new.splitlines(), n=1, lineterm=""))[2:])


def _warnings(runs_a: list[store.Run], runs_b: list[store.Run], changes: dict[str, str]) -> list[str]:
    runs = runs_a + runs_b
    warnings = [f"{run.folder.name}: {problem}" for run in runs for problem in run.problems]
    for side, repeats in zip("AB", (runs_a, runs_b), strict=True):
        if mixed := {name: None for run in repeats[1:] for name in _changes(repeats[0], run)}:
            warnings.append(f"Próby po stronie {side} nie są powtórzeniami. Różnią się: {', '.join(mixed)}.")
    one_source = next((name for name in ("tryb", "checkpoint") if name in changes), None)
    others = changes.keys() - (_COME_WITH_A_MODE - {one_source} if one_source else set())
    if len(others) > 1:
        warnings.append("Zmieniło się kilka rzeczy naraz, więc nie wiadomo, która spowodowała różnice.")
    modes = {run.manifest.mode for run in runs}
    if "checkpoint" in modes and others - {"checkpoint"}:
        warnings.append(
            "Odpowiedzi z checkpointu są zapisane, więc nie reagują na zmianę promptu ani fragmentów."
        )
    if "offline" in modes and any(name.endswith("PROMPT") for name in changes):
        warnings.append("Tryb offline nie czyta promptów. Ich wpływ zobaczysz w trybie ollama albo openai.")
    if modes.intersection(LIVE_MODES) and min(len(runs_a), len(runs_b)) == 1:
        warnings.append(
            "Model może odpowiadać różnie na to samo. Powtórz próby, zanim przypiszesz różnicę zmianie."
        )
    return warnings


def _one_line(seen: Observed) -> str:
    values = [shorten(squeeze(seen.values[name]), 70) for name in ASPECTS]
    time = "–" if seen.seconds is None else f"{seen.seconds:.2f} s"
    return " | ".join([*values, time]) + (
        f" | niestabilne: {', '.join(seen.unstable)}" if seen.unstable else ""
    )
