"""The validator against labelled claims."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from types import ModuleType

from docassist.errors import SettingsError
from docassist.record import TurnRecord
from docassist.settings import LIVE_MODES
from docassist.shapes import Json
from docassist.text import fold, shorten, squeeze
from docassist.validation.analyst import MAX_EVIDENCE_LENGTH
from docassist.validation.validator import Validator
from warsztat.evaluation.rates import Rate
from warsztat.loader import runtime_of
from warsztat.progress import progress_bar
from warsztat.rows import read_rows
from warsztat.sheets import row_error

METHODS = {"reguly": "same reguły", "sedzia": "sam sędzia", "oba": "reguły i sędzia"}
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

    def __repr__(self) -> str:
        lines = [
            f"Metoda: {METHODS[self.method]}; powtórzenia: {self.repeats}",
            f"Poparte i przyjęte: {Rate(self.supported_accepted, self.supported).describe()}",
            f"Niepoparte i odrzucone: {Rate(self.unsupported_rejected, self.unsupported).describe()}",
            f"Bez werdyktu sędziego: {self.unverified}",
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
    claims = read_claims(Path(path))
    method, validator = _validator(module, method)
    found = Calibration(method, repeats)
    misses: dict[tuple[int, str], Json] = {}
    with progress_bar("Kalibracja", shown=validator.judge is not None) as progress:
        for done, each in enumerate(claims * repeats):
            progress(done, len(claims) * repeats, f"wiersz {each.line}")
            review = validator.review_text(each.claim, each.evidence, TurnRecord(each.claim))
            rejected = review.status == "rejected"
            failed = review.status == "unverified" and validator.judge is not None
            right = not failed and rejected != each.supported
            found.supported += each.supported
            found.unsupported += not each.supported
            found.supported_accepted += right and each.supported
            found.unsupported_rejected += right and rejected
            found.unverified += failed
            if not right:
                problem = (
                    "bez werdyktu"
                    if failed
                    else "niesłusznie odrzucone"
                    if rejected
                    else "niesłusznie przyjęte"
                )
                reasons = (
                    [str(review.warning)]
                    if failed
                    else [violation.message for violation in review.violations]
                )
                miss = {
                    "line": each.line,
                    "claim": each.claim,
                    "problem": problem,
                    "reasons": reasons,
                    "times": 0,
                }
                misses.setdefault((each.line, problem), miss)["times"] += 1
    found.misses = list(misses.values())
    return found


def _validator(module: ModuleType, method: str | None) -> tuple[str, Validator]:
    runtime = runtime_of(module)
    has_judge = runtime.settings.for_judge().mode in LIVE_MODES
    method = fold(method or ("oba" if has_judge else "reguly"))
    if method not in METHODS:
        raise SettingsError(f"Nieznana metoda „{method}”. Wybierz: {', '.join(METHODS)}.")
    if method == "reguly":
        return method, Validator(module.recipe(), None)
    if not has_judge:
        raise SettingsError("Sędziego zmierzysz tylko na prawdziwym modelu. Wybierz tryb ollama albo openai.")
    validator = Validator.of(runtime, module.recipe())
    if validator.judge:
        validator.judge.model.check()
    return method, replace(validator, use_rules=method == "oba")
