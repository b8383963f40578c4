"""How a check is declared. Its title and the words for its mistake are data, in dane/sprawdzenia/."""

import importlib
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from docassist.files import read_text
from docassist.shapes import Json
from warsztat import paths
from warsztat.checks.bench import Bench
from warsztat.course.description import exercise_of

Experiment = Callable[[Bench], None]

_DECLARED: dict[str, list[tuple[str, Experiment]]] = {}


@dataclass(frozen=True)
class Check:
    name: str
    function: str  # the student's function that it is about
    title: str
    mistake: str
    run: Experiment


def checks(function: str) -> Callable[[Experiment], Experiment]:
    def declare(experiment: Experiment) -> Experiment:
        _DECLARED.setdefault(experiment.__module__, []).append((function, experiment))
        return experiment

    return declare


@cache
def stage_texts(stage: int) -> Json:
    return tomllib.loads(read_text(paths.DATA / "sprawdzenia" / f"r{stage}.toml"))


@cache
def checks_of(stage: int) -> list[Check]:
    module = importlib.import_module(f"warsztat.checks.r{stage}")
    texts = stage_texts(stage)["checks"]
    return [
        Check(run.__name__, function, texts[run.__name__]["title"], texts[run.__name__]["mistake"], run)
        for function, run in _DECLARED[module.__name__]
    ]


def hints_for(function: str) -> list[str]:
    """Three steps: a nudge, the idea, nearly the code."""
    return list(stage_texts(exercise_of(function).number)["hints"][function])
