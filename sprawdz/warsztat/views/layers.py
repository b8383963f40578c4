"""What each layer of the validator says of the same claims, when it is asked alone."""

from collections import Counter
from collections.abc import Mapping
from types import ModuleType

from docassist.record import TurnRecord
from docassist.settings import LIVE_MODES
from docassist.validation.judge import Judge
from docassist.validation.review import Verifier
from docassist.validation.validator import Rules, Validator, local_verifiers
from warsztat.display.progress import progress_bar
from warsztat.display.table import Table
from warsztat.student.loader import runtime_of
from warsztat.student.recipe import guarded_recipe
from warsztat.views.tables import table

_VERDICTS = {"verified": "potwierdza", "rejected": "odrzuca", "unverified": "przepuszcza"}


def show_layers(module: ModuleType, evidence: str, claims: Mapping[str, bool]) -> Table | None:
    """`claims` maps each sentence to whether the evidence supports it."""
    runtime, recipe = runtime_of(module), guarded_recipe(module)
    layers: dict[str, Verifier] = {
        "reguły dokładne": Rules(recipe, exact_only=True),
        "wszystkie reguły": Rules(recipe),
    }
    has_judge = runtime.settings.for_judge().mode in LIVE_MODES
    rows = []
    rejected = Counter[tuple[str, bool]]()
    with progress_bar("Warstwy", shown=has_judge or runtime.settings.semantic) as progress:
        if local := local_verifiers(runtime, has_judge=False):
            layers["weryfikator"] = local[-1]
        if has_judge and (model := runtime.judge()):
            model.check()
            layers["sędzia"] = Judge(model, recipe)
        for done, (claim, is_true) in enumerate(claims.items()):
            progress(done, len(claims), "zdania")
            rows.append(row := {"zdanie": claim, "naprawdę": "poparte" if is_true else "niepoparte"})
            for name, layer in layers.items():
                status = Validator([layer]).review_text(claim, evidence, TurnRecord(claim)).status
                row[name] = f"{'✓' if (status != 'rejected') == is_true else '✗'} {_VERDICTS[status]}"
                rejected[name, is_true] += status == "rejected"
    total = Counter(claims.values())
    for name in layers:
        caught, harmed = (f"{rejected[name, is_true]} z {total[is_true]}" for is_true in (False, True))
        print(f"{name.capitalize()}: odrzucono {caught} zdań niepopartych i {harmed} popartych.")
    return table(rows)
