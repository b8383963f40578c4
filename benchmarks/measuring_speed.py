"""How long `m5 zmierz` takes offline on 1,000 conversations and 500 documents, from the process's start to its end.

    python benchmarks/measuring_speed.py [--pytania N] [--dokumenty N]

Each document is one of the starter regulations, with its subject renamed, and each question names one such subject.
The ratio is to the same command with one question, which is the cost of starting and indexing.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice, product
from pathlib import Path

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / name) for name in ("kod", "sprawdz")]

from docassist.shapes import Json
from warsztat.measuring.defaults import PROJECT_DOCUMENTS, questions_file
from warsztat.measuring.questions import read_questions
from warsztat.workbook.copies import write_workbook

SYLLABLES = "ba ce do fu gi ka le mo nu pi ra so tu wy ze".split()


def write_material(folder: Path, questions: int, documents: int) -> None:
    schools = ["".join(each).title() + "wo" for each in islice(product(SYLLABLES, repeat=3), documents)]
    (folder / "dokumenty").mkdir()
    for school, source in zip(schools, cycle(sorted(PROJECT_DOCUMENTS.iterdir()))):
        text = source.read_text("utf-8").replace("## ", f"## {school}: ")
        (folder / "dokumenty" / f"{school}.md").write_text(text, "utf-8")
    starter = islice(cycle(read_questions(questions_file(None, None))), questions)
    rows = [
        each.model_dump() | {"messages": [f"{school}: {each.messages[0]}", *each.messages[1:]]}
        for each, school in zip(starter, cycle(schools))
    ]
    for name, chosen in (("jedno", rows[:1]), ("wszystkie", rows)):
        (folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, chosen)), "utf-8")


def timed(folder: Path, name: str) -> Json:
    """In a new workbook, so that nothing is cached."""
    workbook = write_workbook(folder / name, for_instructor=True)
    command = [
        sys.executable,
        str(workbook / "sprawdz/m5_launcher.py"),
        "zmierz",
        str(folder / f"{name}.jsonl"),
    ]
    command += ["--dokumenty", str(folder / "dokumenty"), "--wzorzec", "--json"]
    start = time.perf_counter()
    done = subprocess.run(command, cwd=workbook, stdout=subprocess.PIPE, check=True)
    return {"cases": json.loads(done.stdout)["cases"], "seconds": round(time.perf_counter() - start, 1)}


def main() -> None:
    parser = argparse.ArgumentParser(description="Mierzy czas polecenia zmierz.")
    parser.add_argument("--pytania", type=int, default=1000)
    parser.add_argument("--dokumenty", type=int, default=500)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        write_material(folder := Path(scratch), given.pytania, given.dokumenty)
        size = sum(path.stat().st_size for path in (folder / "dokumenty").iterdir())
        one, whole = timed(folder, "jedno"), timed(folder, "wszystkie")
    ratio = round(whole["seconds"] / one["seconds"], 1)
    print(json.dumps({"documents_bytes": size, "one": one, "all": whole, "ratio": ratio}, indent=2))


if __name__ == "__main__":
    main()
