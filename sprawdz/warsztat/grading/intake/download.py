"""Examining a download: every attempt that is new to the class, in as many sandboxes as there are workers."""

import tempfile
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from docassist.errors import DocAssistError
from docassist.files import digest
from docassist.runtime import Runtime
from warsztat import paths
from warsztat.course.material import MATERIAL
from warsztat.display.progress import progress_bar
from warsztat.grading.intake.discovery import Discovery, Skipped
from warsztat.grading.intake.inspection import Delivery, Inspector, known_checkpoints
from warsztat.grading.intake.senders import Sender, gather
from warsztat.grading.isolation.pool import SandboxPool
from warsztat.grading.isolation.reports import Examination
from warsztat.grading.isolation.supervision import examine
from warsztat.grading.store.facts import Code
from warsztat.runs.manifest import fingerprints
from warsztat.student.loader import TEMPLATE_FILE


@dataclass
class Download:
    name: str
    deliveries: list[Delivery]
    skipped: list[Skipped]
    isolation: str | None  # None if no code had to run
    code: dict[str, Code]  # by work, if it was asked for


def examine_download(
    source: Path,
    output: Path,
    examined: Mapping[str, set[str]],
    sandboxes: SandboxPool,
    workers: int,
    *,
    keeps_code: bool,
) -> Download:
    """`examined` has, for each grader's digest, the works that the class has from it."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        discovery = Discovery(Path(scratch))
        discovery.search(source, leave_out=output)
        if not (senders := gather(discovery)) and not discovery.skipped:
            raise DocAssistError(f"W {source} nie ma żadnych plików. Wskaż prace pobrane z platformy.")
        grader = grader_digest()
        known = examined.get(grader, set())
        if new := sum(any(run.work_digest not in known for run in each.runs) for each in senders):
            sandboxes.prepare()  # having no sandbox stops the grading; it is no student's failure
            sandboxes.grow_to(min(workers, new))
        deliveries = _examine_all(senders, grader, known, sandboxes, workers)
        code = _code_of(deliveries, known) if keeps_code else {}
    has_run = any(each.examined for each in deliveries)
    return Download(
        source.name, deliveries, discovery.skipped, sandboxes.isolation if has_run else None, code
    )


def _code_of(deliveries: list[Delivery], known: set[str]) -> dict[str, Code]:
    """Of the works that can be scored."""
    scored = known | {work for each in deliveries for work, (found, _) in each.examined.items() if found.work}
    runs = (run for each in deliveries for run in each.sender.runs)
    return {run.work_digest: run.code() for run in runs if run.work_digest in scored}


def grader_digest() -> str:
    """Of all that an examination depends on. A rubric and the puzzles' keys are no part of it."""
    sources = [*(paths.WORKBOOK / "kod/docassist").rglob("*"), *(paths.WORKBOOK / "sprawdz").rglob("*")]
    files = [TEMPLATE_FILE, *(path for path in sources if path.suffix in (".py", ".html"))]
    files += [paths.DATA / f"{name}.toml" for name in ("kurs", "scenariusze", "omowienia")]
    for folder in (paths.DOCUMENTS, paths.CHECKPOINTS, paths.DATA / "sprawdzenia", MATERIAL):
        files += folder.rglob("*")
    return digest(b"".join(path.read_bytes() for path in sorted(files) if path.is_file()))


def _examine_all(
    senders: list[Sender], grader: str, known: set[str], sandboxes: SandboxPool, workers: int
) -> list[Delivery]:
    """Threads mostly wait here; the students' code runs in each sandbox's own process."""

    def examine_code(code: bytes, **options: Any) -> Examination:
        return sandboxes.run(partial(examine, code=code, **options))

    deliveries: list[Delivery] = []
    threads = ThreadPoolExecutor(2 * workers)  # the others read and conclude while all sandboxes are busy
    try:
        ours = fingerprints(Runtime(str(TEMPLATE_FILE)))
        inspector = Inspector(grader, known, ours, known_checkpoints(), examine_code)
        with progress_bar("Ocenianie") as progress:
            under_way = threads.map(inspector.inspect, senders)
            import_module("openpyxl")  # slow, and afterwards nothing else could run beside it
            for delivery in under_way:
                deliveries.append(delivery)
                progress(len(deliveries), len(senders), "prace")
            # A time-out costs points only if it happens again with the computer to itself.
            patient = replace(inspector, examine_code=partial(examine_code, second_try=True))
            slow = [place for place, delivery in enumerate(deliveries) if delivery.timed_out]
            for done, place in enumerate(slow):
                progress(done, len(slow), "powtórka prac, które przekroczyły czas")
                deliveries[place] = patient.inspect(senders[place])
    finally:
        threads.shutdown(cancel_futures=True)
    return deliveries
