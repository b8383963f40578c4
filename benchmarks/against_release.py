"""Times a check and a grading on today's code and on a released commit, in turns, and gives the ratios."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from peers import ROOT, time_m5

# Each version makes its own class, with its own benchmark's code.
_PREPARE = """
import sys
from pathlib import Path
from grading_speed import make_class
from peers import solved_workbook
make_class(workbook := solved_workbook(Path(sys.argv[1])), workbook / "grupa", int(sys.argv[2]))
"""


def _time_afresh(workbook: Path, arguments: list[str]) -> float:
    shutil.rmtree(workbook / "oceny", ignore_errors=True)  # or stored examinations would be used
    return time_m5(workbook, *arguments)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("--size", type=int, default=50, help="submissions in the class")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        archive, released = Path(folder, "release.zip"), Path(folder, "source")
        subprocess.run(["git", "archive", "-o", archive, options.commit], cwd=ROOT, check=True)
        shutil.unpack_archive(archive, released)
        workbooks = {"release": Path(folder, "release"), "today": Path(folder, "today")}
        for source, workbook in zip((released, ROOT), workbooks.values(), strict=True):
            command = [sys.executable, "-c", _PREPARE, str(workbook), str(options.size)]
            subprocess.run(command, cwd=source / "benchmarks", check=True)
        for job, arguments, rounds in (
            ("check", ["sprawdz", "R6"], 5 * options.rounds),
            ("grading", ["ocen", "grupa", "--wynik", "oceny"], options.rounds),
        ):
            # The first round fills the bytecode caches.
            pairs = [
                [_time_afresh(each, arguments) for each in workbooks.values()] for _ in range(rounds + 1)
            ][1:]
            old, new = (round(median(times), 3) for times in zip(*pairs, strict=True))
            ratio = round(median(today / release for release, today in pairs), 2)
            print(json.dumps({"job": job, "release_s": old, "today_s": new, "ratio": ratio}), flush=True)


if __name__ == "__main__":
    main()
