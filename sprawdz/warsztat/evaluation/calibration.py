"""The validator against labelled claims."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from types import ModuleType

from docassist.errors import SettingsError
from docassist.files import digest
from docassist.polish.letters import fold
from docassist.record import TurnRecord
from docassist.settings import LIVE_MODES, Settings
from docassist.shapes import Json
from docassist.text import shorten, squeeze
from docassist.validation.analyst import MAX_EVIDENCE_LENGTH
from docassist.validation.judge import Judge
from docassist.validation.review import LAYER_NAMES, Review
from docassist.validation.validator import Validator, local_verifiers
from warsztat.display.progress import progress_bar
from warsztat.evaluation.rates import Rate
from warsztat.host import in_terminal
from warsztat.runs.journal import Journal
from warsztat.runs.runner import Runner, Step
from warsztat.student.loader import runtime_of
from warsztat.student.recipe import guarded_recipe
from warsztat.tables.rows import read_rows
from warsztat.tables.sheets import row_error

METHODS = {
    "reguly": "same reguły",
    "weryfikator": "sam weryfikator",
    "lokalnie": "reguły i weryfikator",
    "sedzia": "sam sędzia",
    "oba": "reguły i sędzia",
    "wszystko": "reguły, weryfikator i sędzia",
}
_WITH_VERIFIER, _WITH_JUDGE = ("weryfikator", "lokalnie", "wszystko"), ("sedzia", "oba", "wszystko")
_PROBLEMS = {
    "failed": "bez werdyktu",
    "rejected": "niesłusznie odrzucone",
    "accepted": "niesłusznie przyjęte",
}
_COLUMNS = {
    "evidence": ["evidence", "dowód", "dowody"],
    "claim": ["claim", "twierdzenie"],
    "supported": ["supported", "poparte"],
}
_LABELS = dict.fromkeys(("true", "prawda", "tak", "yes", "1"), True) | dict.fromkeys(
    ("false", "falsz", "nie", "no", "0"), False
)


@dataclass(frozen=True)
class LabelledClaim:
    line: int
    evidence: str
    claim: str
    supported: bool


@dataclass(repr=False)
class Calibration:
    """Counts run over all repeats. A claim on which the judge failed is neither accepted nor rejected."""

    method: str
    repeats: int
    supported: int = 0
    supported_accepted: int = 0
    unsupported: int = 0
    unsupported_rejected: int = 0
    unverified: int = 0
    misses: list[Json] = field(default_factory=list)
    layers: dict[str, Counter[str]] = field(default_factory=dict)  # how many it decided rightly, and wrongly

    def count(self, claim: LabelledClaim, outcome: str, reasons: list[str], layer: str = "none") -> None:
        right = outcome == ("accepted" if claim.supported else "rejected")
        self.layers.setdefault(layer, Counter())[f"{'rightly' if right else 'wrongly'}_{outcome}"] += 1
        self.supported += claim.supported
        self.unsupported += not claim.supported
        self.supported_accepted += right and claim.supported
        self.unsupported_rejected += right and not claim.supported
        self.unverified += outcome == "failed"
        if not right:
            miss = {"line": claim.line, "claim": claim.claim, "problem": _PROBLEMS[outcome], "layer": layer}
            earlier = self.misses if self.repeats > 1 else []
            if same := next((each for each in earlier if miss.items() <= each.items()), None):
                same["times"] += 1
            else:
                self.misses.append(miss | {"reasons": reasons, "times": 1})

    def __repr__(self) -> str:
        lines = [
            f"Metoda: {METHODS[self.method]}; powtórzenia: {self.repeats}",
            f"Poparte i przyjęte: {Rate(self.supported_accepted, self.supported).describe()}",
            f"Niepoparte i odrzucone: {Rate(self.unsupported_rejected, self.unsupported).describe()}",
            f"Bez werdyktu sędziego: {self.unverified}",
            "\nKto rozstrzygnął (odrzucone słusznie/niesłusznie, przyjęte słusznie/niesłusznie):",
        ]
        lines += [
            f"  {name:22}odrzucone {n['rightly_rejected']}/{n['wrongly_rejected']}, "
            f"przyjęte {n['rightly_accepted']}/{n['wrongly_accepted']}"
            for layer, name in (*LAYER_NAMES.items(), ("none", "nikt (bez zastrzeżeń)"))
            if (n := self.layers.get(layer))
        ]
        for miss in self.misses:
            lines.append(
                f"\nwiersz {miss['line']}, {miss['problem']} (×{miss['times']}): {shorten(squeeze(miss['claim']), 200)}"
            )
            lines += [f"  {reason}" for reason in miss["reasons"]]
        return "\n".join(lines)


def read_claims(path: Path) -> list[LabelledClaim]:
    claims = []
    for line, row in read_rows(path, _COLUMNS):
        if (label := _LABELS.get(fold(row["supported"]))) is None:
            raise row_error(
                path, line, f"pole supported ma wartość „{shorten(row['supported'], 40)}”. Wpisz tak albo nie"
            )
        if len(row["evidence"]) + len(row["claim"]) > MAX_EVIDENCE_LENGTH:
            raise row_error(path, line, f"ma ponad {MAX_EVIDENCE_LENGTH} znaków. Skróć dowód")
        claims.append(LabelledClaim(line, row["evidence"], row["claim"], label))
    return claims


def calibrate(
    module: ModuleType, path: Path | str, method: str | None = None, repeats: int = 1
) -> Calibration:
    """After an outage or a stop, the same call goes on where it was."""
    claims, runtime = read_claims(Path(path)), runtime_of(module)
    method = _method(runtime.settings, method)
    found, runner, has_judge = Calibration(method, repeats), Runner(), method in _WITH_JUDGE
    with progress_bar("Kalibracja", shown=method != "reguly") as progress:
        recipe, judge = guarded_recipe(module), runtime.judge() if has_judge else None
        model = runner.watched(judge) if judge else None
        verifiers = local_verifiers(runtime, has_judge=has_judge) if method in _WITH_VERIFIER else []
        if model:
            model.check()
            verifiers.append(Judge(model, recipe))
        is_alone = method in ("sedzia", "weryfikator")
        validator = Validator(verifiers) if is_alone else Validator.around(recipe, verifiers)
        setup = model and [model.describe(), recipe.judge_prompt, method, digest(runtime.source), str(claims)]
        journal = Journal({"calibration": setup}, kept=has_judge)
        steps = [
            Step(str(number), f"wiersz {each.line}", partial(_verdict, validator, each, has_judge))
            for number, each in enumerate(claims * repeats)
        ]
        for each, verdict in zip(claims * repeats, runner.run(steps, progress, journal), strict=True):
            found.count(each, **verdict)
    journal.discard()
    return found


def _verdict(validator: Validator, claim: LabelledClaim, has_judge: bool) -> Json:
    review = validator.review_text(claim.claim, claim.evidence, TurnRecord(claim.claim))
    failed = review.status == "unverified" and has_judge
    return {
        "outcome": "failed" if failed else "rejected" if review.status == "rejected" else "accepted",
        "reasons": [str(review.warning)] if failed else [each.message for each in review.violations],
        "layer": _deciding_layer(review),
    }


def _deciding_layer(review: Review) -> str:
    """Of the first sentence that shares the verdict on the whole."""
    return next((each.decided_by for each in review.claims if each.status == review.status), None) or "none"


def _method(settings: Settings, method: str | None) -> str:
    has_judge = settings.for_judge().mode in LIVE_MODES
    without_judge, with_judge = ("lokalnie", "wszystko") if settings.semantic else ("reguly", "oba")
    method = fold(method or (with_judge if has_judge else without_judge))
    if method not in METHODS:
        raise SettingsError(f"Nieznana metoda „{method}”. Wybierz: {', '.join(METHODS)}.")
    if method in _WITH_JUDGE and not has_judge:
        raise SettingsError("Sędziego zmierzysz tylko na prawdziwym modelu. Wybierz tryb ollama albo openai.")
    if method in _WITH_VERIFIER and not settings.semantic:
        raise SettingsError(
            f"Weryfikator włączysz przez semantic=True{in_terminal(', a w terminalu opcją --semantyka')}."
        )
    return method
