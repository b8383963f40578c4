"""The parts of answering and validating that the assistant's own file supplies."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    answer_prompt: str
    judge_prompt: str
    analyst_prompt: str
    unsupported_numbers: Callable[[str, str], list[float]]
    quote_is_in_evidence: Callable[[str, str], bool]
