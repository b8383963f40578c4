"""Seconds that each sandbox takes to examine the model solution: R1 to R7 and the scenarios, one at a time."""

import statistics
import sys
import time
from contextlib import closing
from pathlib import Path

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / name) for name in ("kod", "sprawdz")]

from warsztat import paths
from warsztat.grading.isolation.sandbox import ISOLATED, Sandbox
from warsztat.grading.isolation.supervision import examine
from warsztat.student.loader import REFERENCE_FILE, TEMPLATE_FILE

ROUNDS = 10


def seconds(sandbox: Sandbox) -> float:
    code = TEMPLATE_FILE.read_bytes() + b"\n\n" + REFERENCE_FILE.read_bytes()
    started = time.perf_counter()
    assert examine(sandbox, code, scenarios=paths.PILOT_CHECKPOINT.name).finished
    return time.perf_counter() - started


if __name__ == "__main__":
    for isolation in ISOLATED:
        with closing(Sandbox(isolation)) as opened:
            first, *later = (seconds(opened) for _ in range(ROUNDS + 1))
        print(
            f"{isolation}: the first, with set-up, {first:.1f} s; then a median of {statistics.median(later):.2f} s"
        )
