"""How often retrieval finds the right passage, beside BM25 on plain words.

    python benchmarks/retrieval_quality.py PATH [--semantyka]

PATH is a JSON Lines file of {title, text, question} rows, such as a sample of PoQuAD. Each row becomes a
Markdown file, so the real reader and chunker are measured too. Tune on the even rows, counted from 0: the
last column is for the odd ones alone.
"""

import argparse
import json
import math
import os
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import mean

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "kod"))

from docassist.polish.letters import fold
from docassist.retrieval.index import K1, B
from docassist.retrieval.search import library_for
from docassist.settings import Settings

TOP_K = 3

Row = dict[str, str]
# From a question to the row numbers of its best hits.
Search = Callable[[str], list[int]]


def docassist_search(rows: list[Row], *, semantic: bool = False) -> Search:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as cache:
        os.environ["M5_CACHE_DIR"] = cache
        for number, row in enumerate(rows):
            front_matter = f"---\ntytul: {json.dumps(row['title'], ensure_ascii=False)}\n---\n"
            Path(folder, f"{number}.md").write_text(front_matter + row["text"], encoding="utf-8")
        library = library_for(Settings(documents_dir=Path(folder), semantic=semantic))
    numbers = {key: int(Path(document.file_name).stem) for key, document in library.documents.items()}
    return lambda question: [numbers[hit.chunk.document_id] for hit in library.search(question, TOP_K)]


def plain_bm25_search(rows: list[Row]) -> Search:
    bags = [Counter(re.findall(r"\w+", f"{row['title']} {row['text']}".lower())) for row in rows]
    average_length = sum(bag.total() for bag in bags) / len(bags)

    def search(question: str) -> list[int]:
        scores = [0.0] * len(bags)
        for word in sorted(set(re.findall(r"\w+", question.lower()))):
            found = {number: bag for number, bag in enumerate(bags) if word in bag}
            rarity = math.log((len(bags) + 1) / (len(found) + 0.5))
            for number, bag in found.items():
                damping = K1 * (1 - B + B * bag.total() / average_length)
                scores[number] += rarity * bag[word] / (bag[word] + damping)
        return sorted(range(len(bags)), key=lambda number: -scores[number])[:TOP_K]

    return search


def success_rates(search: Search, questions: list[str]) -> tuple[float, float, float]:
    """The share of questions whose own row comes first; with it in the top three; the latter, of the odd rows."""
    found = list(enumerate(map(search, questions)))
    first = sum(number in best[:1] for number, best in found)
    among_best = [number in best for number, best in found]
    return first / len(found), mean(among_best), mean(among_best[1::2])


def main() -> None:
    parser = argparse.ArgumentParser(description="Mierzy, jak często wyszukiwarka znajduje właściwy tekst.")
    parser.add_argument("path", type=Path, help="plik JSON Lines z polami title, text i question")
    parser.add_argument("--semantyka", action="store_true")
    options = parser.parse_args()
    with options.path.open(encoding="utf-8-sig") as file:
        rows = [json.loads(line) for line in file if line.strip()]
    questions = [row["question"] for row in rows]
    spellings = {"oryginalne": questions, "bez ogonków": [fold(question) for question in questions]}

    print(f"Liczba pytań: {len(rows)}\n{'metoda':14}{'pytania':14}top 1  top {TOP_K}  nieparzyste")
    methods = {"DocAssist": docassist_search(rows), "zwykły BM25": plain_bm25_search(rows)}
    if options.semantyka:
        methods["z semantyką"] = docassist_search(rows, semantic=True)
    for method, search in methods.items():
        for spelling, typed in spellings.items():
            print(
                f"{method:14}{spelling:14}"
                + "  ".join(f"{rate:.3f}" for rate in success_rates(search, typed))
            )


if __name__ == "__main__":
    main()
