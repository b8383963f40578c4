"""Times `m5 ocen` on generated classes, start-up and output included. Half of the solutions have a mistake."""

import argparse
import json
import random
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from peers import add_peer_options, solved_workbook, start_m5, time_m5, time_peers


def make_class(
    workbook: Path, folder: Path, size: int, review_words: int = 15, report_words: int = 15
) -> None:
    """Every student has their own code, run and text, so nothing can be reused between them."""
    from docassist.runs import new_run
    from warsztat.course.description import ALL_REPORT_FIELDS, STAGES
    from warsztat.course.diagnoses import DIAGNOSES
    from warsztat.evidence.pieces import offered_pieces
    from warsztat.handin import reviews
    from warsztat.handin.packing import pack
    from warsztat.runs import drafts
    from warsztat.runs.scenarios import run_scenarios
    from warsztat.student.loader import STUDENT_FILE, load_module

    solved = STUDENT_FILE.read_text("utf-8")
    vocabulary = (workbook / "dane/dokumenty/DOC-INSTR.md").read_text("utf-8").split()
    chance = random.Random(5)

    def sentence(length: int = review_words) -> str:
        return " ".join(chance.choices(vocabulary, k=length))

    for number in range(size):
        code = solved.replace("message.lower()", "message") if number % 2 else solved
        module = load_module(STUDENT_FILE, f"{code}\nNUMER = {number}\n".encode())
        module.configure(student := f"Osoba {number}", save_raw=True)
        run = run_scenarios(module, STAGES[6], new_run(student, "6"))
        texts = {
            case: {
                "obserwacja": sentence(),
                "dowod": "; ".join(map(str, chance.sample(offered_pieces(result), 2))),
                "wniosek": sentence(),
                "diagnoza": chance.choice(list(DIAGNOSES)),
            }
            for case, result in run.by_case.items()
        }
        guesses = {"diagnoza": chance.choice(list(DIAGNOSES)), "wskazanie": "answer"}
        drafts.keep(run.folder, dict.fromkeys(reviews.puzzle_names(run), guesses))
        reviews.save_reviews(run, texts)
        reviews.save_report(run, {name: sentence(report_words) for name in ALL_REPORT_FIELDS})
        (target := folder / f"{student}_{number}_assignsubmission_file").mkdir(parents=True)
        shutil.move(pack(run.folder).path, target)
        shutil.rmtree(run.folder)


def grade(workbook: Path, folder: Path) -> dict[str, float]:
    started, peak = time.perf_counter(), 0
    process = start_m5(workbook, "ocen", folder, "--wynik", output := folder.with_suffix(".out"))
    while True:
        with suppress(psutil.Error):
            grader = psutil.Process(process.pid)
            peak = max(
                peak, sum(each.memory_info().rss for each in (grader, *grader.children(recursive=True)))
            )
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.2)
            break
    seconds = time.perf_counter() - started
    rubric = folder.with_suffix(".toml")
    rubric.write_text(
        (workbook / "dane/rubryka.toml").read_text("utf-8").replace("r6 = 4", "r6 = 5"), "utf-8"
    )
    rescoring = time_m5(workbook, "ocen", "--wynik", output, "--rubryka", rubric)
    summary = json.loads((output / "oceny.json").read_bytes())
    points = [student["automatic_points"] for student in summary["students"]]
    return {
        "seconds": round(seconds, 2),
        "per_submission_s": round(seconds / len(points), 4),
        "peak_mb_all_processes": peak // 10**6,
        "sandboxed": summary["sandboxed"],
        "ungraded": points.count(None),
        "rescoring_s": round(rescoring, 2),
        "rescoring_times_quicker": round(seconds / rescoring, 1),
    }


def time_comparing(folder: Path) -> dict[str, float]:
    """Texts alone, for a quarter of the class and for all of it."""
    from warsztat.grading.scoring.copying import find_copies
    from warsztat.grading.store.database import transaction

    with transaction(folder.with_suffix(".out"), writes=False) as store:
        works = [(key, each.work) for key, each in store.attempts.whole().items()]
    texts = [
        (key, {case: answer.texts for case, answer in work.answers.items()}) for key, work in works if work
    ]
    times = {}
    for name, part in (("comparing_quarter_s", texts[: len(texts) // 4]), ("comparing_all_s", texts)):
        started = time.perf_counter()
        find_copies(dict(part))
        times[name] = round(time.perf_counter() - started, 3)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 1000])
    add_peer_options(parser)
    options = parser.parse_args()
    peers = time_peers(options.peers)
    with tempfile.TemporaryDirectory() as scratch:
        workbook = solved_workbook(Path(scratch, "warsztat"))
        for size in options.sizes:
            make_class(workbook, folder := Path(scratch, f"grupa{size}"), size)
            figures = grade(workbook, folder) | time_comparing(folder)
            if peers:
                figures["nbgrader_batch_s"] = batch = peers["nbgrader"]["batch_per_submission_s"]
                figures["times_faster"] = round(batch / figures["per_submission_s"], 1)
            print(json.dumps({"submissions": size, **figures}), flush=True)


if __name__ == "__main__":
    main()
