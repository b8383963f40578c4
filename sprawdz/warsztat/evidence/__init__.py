"""Is what a student points to really in the result? Only clicked pieces and `notation` are checked, never prose."""

from warsztat.evidence.facts import Finding
from warsztat.evidence.weigh import Verdict, Weighing, weigh_evidence

__all__ = ["Finding", "Verdict", "Weighing", "weigh_evidence"]
