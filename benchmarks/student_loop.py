"""Times what a student waits for: a check from the command line, and checks and scenarios in a warm process."""

import argparse
import gc
import json
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import psutil
from peers import add_peer_options, solved_workbook, time_m5, time_peers


def milliseconds(action: Callable[[], object], times: int = 21) -> float:
    samples = []
    for _ in range(times):
        started = time.perf_counter()
        action()
        samples.append(time.perf_counter() - started)
    return round(1000 * median(samples), 2)


def warm_figures() -> dict[str, object]:
    from docassist.runs import new_run
    from warsztat.checks.runner import check_stage
    from warsztat.course.description import STAGES
    from warsztat.runs.scenarios import run_scenarios
    from warsztat.student.loader import load_module

    module = load_module()
    module.configure("Osoba", save_raw=True)
    figures: dict[str, object] = {
        "stage_check_ms": {
            stage.name: milliseconds(partial(check_stage, module, n)) for n, stage in STAGES.items()
        },
        "eleven_scenarios_ms": milliseconds(lambda: run_scenarios(module, STAGES[6], new_run("Osoba", "6"))),
    }
    module.configure("Osoba", mode="offline", output_dir=new_run("Osoba", "rozmowa"))
    state, turn_ms, memory_mb = module.new_state(), [], []
    messages = ("Jak zatrzymać usługę?", "A jak ją uruchomić?", "Ile to trwa?", "Pokaż źródła.")
    for _ in range(10):
        turn_ms.append(
            milliseconds(lambda: module.assistant_step(messages[state["turn_number"] % 4], state), 100)
        )
        gc.collect()
        memory_mb.append(round(psutil.Process().memory_info().rss / 10**6, 1))
    return figures | {"turn_ms_by_hundreds": turn_ms, "memory_mb_by_hundreds": memory_mb}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_peer_options(parser)
    peers = time_peers(parser.parse_args().peers)
    with tempfile.TemporaryDirectory() as scratch:
        workbook = solved_workbook(Path(scratch))
        check = median(time_m5(workbook, "sprawdz", "R6") for _ in range(9))
        figures = {"command_line_check_s": round(check, 3), **warm_figures()}
    for name, peer in (peers or {}).items():
        seconds = peer["student_check_cli_s"]["median"]
        figures[name] = {"command_line_check_s": seconds, "times_faster": round(seconds / check, 1)}
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
