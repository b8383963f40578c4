"""What the speed benchmarks share: a solved scratch workbook, and the peers' figures from the same run."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]


def add_peer_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--peers",
        nargs=argparse.REMAINDER,
        metavar="COMMAND",
        help="a command that times nbgrader and prints JSON with nbgrader.batch_per_submission_s "
        "and nbgrader.student_check_cli_s.median",
    )


def time_peers(command: list[str] | None) -> dict[str, Any] | None:
    if not command:
        return None
    return dict(json.loads(subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout))


def solved_workbook(target: Path) -> Path:
    """A copy whose file holds the reference solution of R6; the other stages stay as shipped."""
    for name in ("notebooks", "kod", "sprawdz", "dane", "prowadzacy"):
        shutil.copytree(ROOT / name, target / name)
    reference = (ROOT / "prowadzacy/rozwiazania/wzorzec.py").read_text("utf-8")
    template = (ROOT / "dane/moj_m5.szablon").read_text("utf-8")
    solution = reference[reference.index("def build_tool_call") :]
    (target / "kod/moj_m5.py").write_text(f"{template}\n\n{solution}", "utf-8")
    sys.path[:0] = [str(target / "kod"), str(target / "sprawdz")]
    return target


def start_m5(workbook: Path, *arguments: str | Path) -> "subprocess.Popen[bytes]":
    command = [sys.executable, str(workbook / "sprawdz/m5_launcher.py"), *map(str, arguments)]
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    return subprocess.Popen(command, cwd=workbook, stdout=subprocess.DEVNULL, env=environment)


def time_m5(workbook: Path, *arguments: str | Path) -> float:
    started = time.perf_counter()
    if start_m5(workbook, *arguments).wait():
        raise SystemExit(f"m5 {arguments[0]} failed")
    return time.perf_counter() - started
