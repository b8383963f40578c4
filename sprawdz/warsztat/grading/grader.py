"""Grading a class: find the submissions, examine each, score the findings, write the outputs."""

import os
import queue
import tempfile
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from docassist import paths
from docassist.errors import DocAssistError
from docassist.files import writing
from docassist.runtime import Runtime
from warsztat.display.progress import progress_bar
from warsztat.grading import moodle as worksheets
from warsztat.grading.adjustments import Adjustments
from warsztat.grading.copying import find_copies
from warsztat.grading.discovery import Discovery
from warsztat.grading.examination import Examination, examine
from warsztat.grading.findings import Findings, Inspector, known_checkpoints
from warsztat.grading.grade import Grade, score
from warsztat.grading.outputs import SUMMARY, GradedClass, previous_summary
from warsztat.grading.people import Person, gather
from warsztat.grading.rubric import DEFAULT_RUBRIC, read_rubric
from warsztat.grading.sandbox import Sandbox, best_isolation
from warsztat.runs.manifest import fingerprints
from warsztat.student.loader import TEMPLATE_FILE

_NAMED_PARTNERS = 5


def grade_class(
    submissions: Path | str,
    output: Path | str,
    *,
    rubric: Path | str | None = None,
    moodle: Path | str | None = None,
    moodle_columns: Mapping[str, str] = {},
    workers: int | None = None,
    isolation: str | None = None,
) -> GradedClass:
    source, folder = Path(submissions).resolve(), Path(output).resolve()
    # The instructor's own files are read first, so that a typo does not show up after the long part.
    _check_output_folder(source, folder)
    chosen_rubric = read_rubric(Path(rubric or DEFAULT_RUBRIC))
    worksheet = worksheets.read_worksheet(Path(moodle), moodle_columns) if moodle else None
    Adjustments.read(folder)
    isolation = isolation or best_isolation()

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        discovery = Discovery(Path(scratch))
        discovery.search(source, leave_out=folder)
        people = gather(discovery)
        if not people and not discovery.skipped:
            raise DocAssistError(f"W {source} nie ma żadnych plików. Wskaż prace pobrane z platformy.")
        findings = _examine_all(people, isolation, workers or os.cpu_count() or 1)
    grades = [score(found, chosen_rubric) for found in findings]
    _flag_copies(grades)

    graded = GradedClass(folder, grades, discovery.skipped, chosen_rubric, isolation)
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    corrections = Adjustments.read(folder)  # again, since it may have been edited meanwhile
    ungraded = {
        each["key"] for each in previous_summary(folder)["students"] if each["automatic_points"] is None
    }
    graded.warnings += corrections.apply(grades, ungraded)
    corrections.add_new_students(grades)
    filled, without_row = worksheets.fill_worksheet(worksheet, grades) if worksheet else (None, [])
    graded.warnings += without_row
    graded.write(filled)
    return graded


def _check_output_folder(source: Path, folder: Path) -> None:
    if folder == source or folder.is_file() or folder.is_relative_to(paths.DATA):
        raise DocAssistError(f"Oceny nie mogą trafić do {folder}. Podaj w opcji --wynik osobny folder.")
    if "students" not in previous_summary(folder):
        raise DocAssistError(
            f"W folderze {folder} jest inny plik {SUMMARY}. Podaj w opcji --wynik osobny folder."
        )


def _examine_all(people: list[Person], isolation: str, workers: int) -> list[Findings]:
    """Threads only wait here; the work is done in each sandbox's own process."""
    sandboxes = [Sandbox(isolation) for _ in range(workers)]
    idle: queue.LifoQueue[Sandbox] = queue.LifoQueue()
    for sandbox in sandboxes:
        idle.put(sandbox)

    def examine_code(code: bytes, scenarios: str | None) -> Examination:
        sandbox = idle.get()
        try:
            return examine(sandbox, code, scenarios=scenarios)
        except OSError:  # an earlier submission may have damaged the warm process; this one gets a new one
            sandbox.close()
            return examine(sandbox, code, scenarios=scenarios)
        finally:
            idle.put(sandbox)

    inspector = Inspector(fingerprints(Runtime(str(TEMPLATE_FILE))), known_checkpoints(), examine_code)
    findings: list[Findings] = []
    pool = ThreadPoolExecutor(
        workers + 1
    )  # one more, to read the next submission while all sandboxes are busy
    try:
        with progress_bar("Ocenianie") as progress:
            for found in pool.map(inspector.examine, people):
                findings.append(found)
                progress(len(findings), len(people), "prace")
    finally:
        pool.shutdown(cancel_futures=True)
        for sandbox in sandboxes:
            sandbox.close()
    return findings


def _flag_copies(grades: list[Grade]) -> None:
    by_key = {grade.identity.key: grade for grade in grades}
    for key, partners in find_copies({key: grade.reviews for key, grade in by_key.items()}).items():
        named = [
            f"{by_key[other].identity.name} (wspólne pola: {count})" for other, count in partners.items()
        ]
        more = " i inni" if len(named) > _NAMED_PARTNERS else ""
        by_key[key].flags["copied_text"] = (
            f"Podobne obserwacje lub wnioski: {', '.join(named[:_NAMED_PARTNERS])}{more}."
        )
