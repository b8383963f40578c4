"""Two values for one field: whoever has named the real one means the other as a contrast."""

from collections.abc import Iterator
from dataclasses import replace

from warsztat.evidence.claim import Claim, Stance
from warsztat.evidence.facts import Facts, Path
from warsztat.evidence.fields import FieldClaim
from warsztat.evidence.names import TERMS, TermClaim

_SINGLE_VALUED = ("status", "reason", "action", "similarity_threshold", "top_k", "turn_number")


def mark_contrasts(claims: list[tuple[Claim, Stance]], facts: Facts) -> Iterator[tuple[Claim, Stance]]:
    """No list of cues covers every way to say "X, though Y was called for", so this rule needs none."""
    rivals = {
        claim: (field, truth.is_so)
        for claim, stance in claims
        if (field := _field(claim)) and not stance.negated and (truth := claim.test(facts, stance))
    }
    settled = {rivals[claim] for claim, stance in claims if claim in rivals and not stance.unreal}
    contrasting_clause = None
    for claim, stance in claims:
        field, is_so = rivals.get(claim, ("", True))
        is_formal = isinstance(claim, FieldClaim) and claim.formal
        if not is_so and (field, True) in settled and stance.in_prose and not is_formal:
            contrasting_clause = stance.clause
        yield claim, replace(stance, unreal=True) if stance.clause == contrasting_clause else stance


def _field(claim: Claim) -> str | None:
    """The field in question, if it can have only one value."""
    if isinstance(claim, TermClaim):
        return _label(TERMS[claim.term])
    if isinstance(claim, FieldClaim) and claim.relation == "=" and claim.path[-1] in _SINGLE_VALUED:
        return _label(claim.path)
    return None


def _label(path: Path) -> str:
    # Each part has a status of its own, while the other fields repeat one value.
    return ".".join(path) if path[-1] == "status" else path[-1]
