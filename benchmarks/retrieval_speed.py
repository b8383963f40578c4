"""How long a library takes to index, reopen and search, and how much memory that needs.

    python benchmarks/retrieval_speed.py [--semantyka]

The text is made up: chunks of 150 words, drawn from 200,000 inflected pseudo-words with the frequencies of
a natural language (Zipf's law), ten chunks to a Markdown file. Each measurement gets a new process, and
the times of indexing and reopening include starting Python, the imports and the first search. A chunk is one
sentence, so with --semantyka it gets one vector; real text gets one for each sentence.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import accumulate
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "kod"))

from docassist.retrieval.search import library_for
from docassist.settings import Settings

SEMANTIC = ["--semantyka"] if "--semantyka" in sys.argv else []
SIZES = (1_000, 10_000)
CHUNKS_PER_FILE = 10
WORDS_PER_CHUNK = 150
VOCABULARY = 200_000
QUESTIONS = 20 if SEMANTIC else 200  # the reranker is slow
# For the larger size, by words alone: label, then limit.
TARGETS = {
    "indeks [s]": 20,
    "ponownie [s]": 1,
    "pytanie [ms]": 10,
    "pytanie p95 [ms]": 10,
    "pamięć [MB]": 500,
}


def write_documents(folder: Path, chunks: int) -> None:
    chance = random.Random(0)
    syllables = [a + b for a in "b c cz d g k l ł m n p pr r rz s st sz t w z".split() for b in "aąeęioóuy"]
    endings = ["ka", "ki", "nie", "nia", "wać", "ny", "nego", "ch", "mi", "m"]
    stems = ["".join(chance.choices(syllables, k=chance.randint(1, 3))) for _ in range(VOCABULARY // 4)]
    vocabulary = [chance.choice(stems) + chance.choice(endings) for _ in range(VOCABULARY)]
    weights = list(accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))

    def words(count: int) -> str:
        return " ".join(chance.choices(vocabulary, cum_weights=weights, k=count))

    for number in range(chunks // CHUNKS_PER_FILE):
        sections = [f"## {words(3)}\n\n{words(WORDS_PER_CHUNK)}.\n\n" for _ in range(CHUNKS_PER_FILE)]
        (folder / f"plik{number}.md").write_text("".join(sections), encoding="utf-8")


def peak_megabytes() -> float:
    if sys.platform == "win32":
        import psutil

        return float(psutil.Process().memory_info().peak_wset) / 1e6
    import resource

    return (
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    )


def probe(folder: Path) -> None:
    """Runs in the new process."""
    library = library_for(Settings(documents_dir=folder, semantic=bool(SEMANTIC)))
    library.search("pierwsze pytanie", 3)
    ready = time.time()
    times = []
    for chunk in random.Random(0).sample(library.chunks, QUESTIONS):
        question = " ".join(chunk.text.split()[:8])
        started = time.perf_counter()
        library.search(question, 3)
        times.append((time.perf_counter() - started) * 1000)
    print(
        json.dumps({"ready": ready, "times": times, "peak": peak_megabytes(), "chunks": len(library.chunks)})
    )


def measure(chunks: int) -> list[float]:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as cache:
        write_documents(Path(folder), chunks)
        runs = []
        for _ in range(2):
            started = time.time()
            command = [sys.executable, __file__, folder, *SEMANTIC]
            run = json.loads(subprocess.check_output(command, env=os.environ | {"M5_CACHE_DIR": cache}))
            assert run["chunks"] == chunks
            runs.append(run | {"seconds": run["ready"] - started})
    first, again = runs
    slow = statistics.quantiles(again["times"], n=20)[-1]
    return [first["seconds"], again["seconds"], statistics.median(again["times"]), slow, first["peak"]]


def main() -> int:
    small, large = map(measure, SIZES)
    print(f"{'fragmenty':18}{SIZES[0]:>8}{SIZES[1]:>8}{'wzrost':>8}{'limit':>8}")
    for (label, limit), before, after in zip(TARGETS.items(), small, large, strict=True):
        print(f"{label:18}{before:8.2f}{after:8.2f}{after / before:7.1f}×{'' if SEMANTIC else limit:8}")
    return int(
        not SEMANTIC and any(value >= limit for value, limit in zip(large, TARGETS.values(), strict=True))
    )


if __name__ == "__main__":
    if len(sys.argv) > 1 + len(SEMANTIC):
        probe(Path(sys.argv[1]))
    else:
        sys.exit(main())
