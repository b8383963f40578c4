"""How the verdicts on typed evidence agree with labels.

    python benchmarks/evidence_quality.py PATH

PATH is a JSON Lines file of {case_id, evidence, truth} rows about the eleven results; truth is true, false or empty.
"""

import argparse
import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / name) for name in ("kod", "sprawdz")]

from warsztat.course.description import MAIN_STAGE, STAGES
from warsztat.evidence import weigh_evidence
from warsztat.runs.corpus import chunk_texts
from warsztat.runs.playing import play_cases
from warsztat.student.loader import load_reference, runtime_of


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    module = load_reference()
    chunks = chunk_texts(runtime_of(module).library())
    results = {result["case_id"]: result for result in play_cases(module, STAGES[MAIN_STAGE])}
    verdicts: dict[str, Counter[str]] = defaultdict(Counter)
    for row in map(json.loads, parser.parse_args().path.read_text("utf-8").splitlines()):
        verdicts[row["truth"]][
            weigh_evidence(row["evidence"], results[row["case_id"]], results, chunks).verdict
        ] += 1
    print(json.dumps(verdicts))


if __name__ == "__main__":
    main()
