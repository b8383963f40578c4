"""Is what a student points to really in the result?

`pieces` holds what a click stores, and checks it exactly. Typed text goes through `clauses`, which knows a small
closed vocabulary, and `weigh`, which holds each clause against `facts`. Any other word leaves its clause unchecked.
"""

from warsztat.evidence.facts import Finding
from warsztat.evidence.weigh import Verdict, Weighing, weigh_evidence

__all__ = ["Finding", "Verdict", "Weighing", "weigh_evidence"]
