"""How many supported claims the rules accept, how many unsupported ones they reject, and how fast.

    python benchmarks/rules_quality.py PATH [--rows even|odd] [--misses]

PATH is a JSON Lines file of {evidence, claim, supported} rows, such as dane/kalibracja/twierdzenia.jsonl.
Rows count from 0. Tune on the even ones and keep the odd ones for the end, or the figures will flatter.
"""

import argparse
import json
import sys
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "kod"))

from docassist.polish.morphology import require_dictionary
from docassist.rules.check import check_claim
from docassist.rules.claims import split_claims

ROWS = {"all": slice(None), "even": slice(0, None, 2), "odd": slice(1, None, 2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("path", type=Path)
    parser.add_argument("--rows", choices=ROWS, default="all")
    parser.add_argument("--misses", action="store_true", help="list the rows that the rules got wrong")
    options = parser.parse_args()
    lines = options.path.read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines if line.strip()][ROWS[options.rows]]

    require_dictionary()  # loaded once a process, so it is not a cost of a claim
    # Processor time, which other programs disturb less. Every cache starts empty.
    started = time.process_time()
    results = [
        [found for claim in split_claims(row["claim"]) for found in check_claim(claim.text, row["evidence"])]
        for row in rows
    ]
    elapsed = time.process_time() - started

    total: Counter[str] = Counter()
    right: Counter[str] = Counter()
    for row, violations in zip(rows, results, strict=True):
        group = "poparte, przyjęte" if row["supported"] else "niepoparte, odrzucone"
        is_right = row["supported"] == (not violations)
        for name in [group, f"{group}: {row['kind']}"] if "kind" in row else [group]:
            total[name] += 1
            right[name] += is_right
        if options.misses and not is_right:
            reasons = [f"{found.rule}: {found.fragment}" for found in violations] or "przyjęte"
            print(f"{row['claim']}\n    {reasons}\n    {row['evidence'][:150]!r}")
    for name in sorted(total):
        print(f"{name}: {right[name]}/{total[name]} ({right[name] / total[name]:.1%})")
    print(f"czas procesora: {1000 * elapsed / max(len(rows), 1):.2f} ms na wiersz")


if __name__ == "__main__":
    main()
