"""The judge of a review's `dowod`: is what the student points to really in the result?

`scan` finds the checkable claims, `stance` reads how each is meant, and `weigh` holds them against `facts`.
When the wording is unclear, a claim may confirm a review but never contradict it.
"""

from warsztat.evidence.weigh import Finding, Verdict, Weighing, weigh_evidence

__all__ = ["Finding", "Verdict", "Weighing", "weigh_evidence"]
