"""How often offline mode quotes the right passage, and how often it refuses when there is none.

    python benchmarks/offline_refusals.py PATH

PATH is a JSON Lines file of {title, text, question} rows, such as a sample of PoQuAD. The library holds
every second passage and all questions are asked; then the halves swap. So each question is asked once with
its passage and once without. A row's `unanswerable` question is on the passage's topic, but has no answer.
"""

import argparse
import json
import os
import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import cast

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "kod"))

from docassist.models.base import Request
from docassist.models.offline import OfflineModel
from docassist.retrieval.library import Library, open_library
from docassist.settings import DEFAULT_SIMILARITY_THRESHOLD, DEFAULT_TOP_K
from docassist.shapes import Source

Row = dict[str, str]
OUTCOMES = OWN, OWN_LATER, OTHER, REFUSED = "własny tekst", "własny dalej", "inny tekst", "odmowa"


def library_of(rows: dict[int, Row]) -> Library:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as cache:
        os.environ["M5_CACHE_DIR"] = cache
        for number, row in rows.items():
            Path(folder, f"{number}.md").write_text(f"# {row['title']}\n\n{row['text']}", encoding="utf-8")
        return open_library(Path(folder))


def outcome(library: Library, question: str, number: int) -> str:
    hits = [
        hit for hit in library.search(question, DEFAULT_TOP_K) if hit.score >= DEFAULT_SIMILARITY_THRESHOLD
    ]
    sources = [cast(Source, asdict(hit.chunk) | {"score": hit.score}) for hit in hits]
    reply = json.loads(OfflineModel().complete(Request("answer", question, [], {}, question, sources)).text)
    if reply["refused"]:
        return REFUSED
    quoted = [hit.chunk for hit in hits if f"[{hit.chunk.chunk_id}]" in reply["answer"]]
    files = [library.documents[chunk.document_id].file_name for chunk in quoted]
    return OWN if files[0] == f"{number}.md" else OWN_LATER if f"{number}.md" in files else OTHER


def main() -> None:
    parser = argparse.ArgumentParser(description="Mierzy, kiedy tryb offline cytuje, a kiedy odmawia.")
    parser.add_argument("path", type=Path, help="plik JSON Lines z polami title, text i question")
    with parser.parse_args().path.open(encoding="utf-8-sig") as file:
        rows = dict(enumerate(json.loads(line) for line in file if line.strip()))
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for half in (0, 1):
        kept = {number: row for number, row in rows.items() if number % 2 == half}
        library = library_of(kept)
        for number, row in rows.items():
            group = "tekst jest w bibliotece" if number in kept else "tekstu nie ma"
            counts[group][outcome(library, row["question"], number)] += 1
            if number in kept and row.get("unanswerable"):
                counts["na temat, bez odpowiedzi"][outcome(library, row["unanswerable"], number)] += 1

    print(f"{'pytania':26}{'liczba':>7}" + "".join(f"{name:>14}" for name in OUTCOMES))
    for group, found in sorted(counts.items(), reverse=True):
        shares = "".join(f"{found[name] / found.total():14.3f}" for name in OUTCOMES)
        print(f"{group:26}{found.total():7}{shares}")


if __name__ == "__main__":
    main()
