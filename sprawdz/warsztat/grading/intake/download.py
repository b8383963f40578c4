"""Examining a download: every submission that is new or changed, in as many sandboxes as there are workers."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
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
from warsztat.grading.intake.discovery import Discovery
from warsztat.grading.intake.inspection import Inspector, known_checkpoints
from warsztat.grading.intake.people import Person, gather
from warsztat.grading.isolation.pool import SandboxPool
from warsztat.grading.isolation.reports import Examination
from warsztat.grading.isolation.supervision import examine
from warsztat.grading.keys import KEYS
from warsztat.grading.store.facts import Findings
from warsztat.grading.store.register import Register
from warsztat.runs.manifest import fingerprints
from warsztat.student.loader import TEMPLATE_FILE


def examine_download(source: Path, register: Register, sandboxes: SandboxPool, workers: int) -> list[str]:
    """Adds the findings to the register, and returns the keys of the students whose earlier work they replaced."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        discovery = Discovery(Path(scratch))
        discovery.search(source, leave_out=register.folder)
        people = gather(discovery)
        if not people and not discovery.skipped:
            raise DocAssistError(f"W {source} nie ma żadnych plików. Wskaż prace pobrane z platformy.")
        from_platform = {person.identity.key for person in people if person.identity.moodle_id}
        register.recognise(people)
        grader, before = _grader_digest(), dict(register.students)
        known = {key: found.origin.digest for key, found in before.items()}
        digests = {person.identity.key: _digest(person, grader) for person in people}
        new = [person for person in people if known.get(key := person.identity.key) != digests[key]]
        if new:
            register.state.isolation = sandboxes.isolation
            for found in _examine_all(new, sandboxes, workers):
                key = found.identity.key
                found.origin.source, found.origin.is_from_lms = source.name, key in from_platform
                # A missing package may be installed since.
                found.origin.digest = digests[key] if found.work else ""
                register.add(found)
    register.forget_unreadable(source.name, set(digests))
    register.state.skipped[source.name] = discovery.skipped
    return [
        key
        for key, old in before.items()
        if old.work and key in digests and register.students[key].origin.rank != old.origin.rank
    ]


def _grader_digest() -> str:
    """Of all that an examination depends on. A rubric is no part of it."""
    sources = [*(paths.WORKBOOK / "kod/docassist").rglob("*"), *(paths.WORKBOOK / "sprawdz").rglob("*")]
    files = [TEMPLATE_FILE, *(path for path in sources if path.suffix in (".py", ".html"))]
    files += [paths.DATA / f"{name}.toml" for name in ("kurs", "scenariusze", "omowienia")]
    for folder in (paths.DOCUMENTS, paths.CHECKPOINTS, paths.DATA / "sprawdzenia", MATERIAL, KEYS):
        files += folder.rglob("*")
    return digest(b"".join(path.read_bytes() for path in sorted(files) if path.is_file()))


def _digest(person: Person, grader: str) -> str:
    files = [path for attempt in person.attempts for path in sorted(attempt.found.folder.iterdir())]
    places = [each.path for each in person.attempts] + [each.path for each in person.skipped]
    return digest(
        b"".join([str([grader, places]).encode("utf-8", "replace"), *(path.read_bytes() for path in files)])
    )


def _examine_all(people: list[Person], sandboxes: SandboxPool, workers: int) -> list[Findings]:
    """Threads mostly wait here; the students' code runs in each sandbox's own process."""
    sandboxes.grow_to(min(workers, len(people)))

    def examine_code(code: bytes, **options: Any) -> Examination:
        with sandboxes.borrowed() as sandbox:
            try:
                return examine(sandbox, code, **options)
            except OSError:  # an earlier submission may have damaged the warm process
                sandbox.close()
                return examine(sandbox, code, **options)

    findings: list[Findings] = []
    threads = ThreadPoolExecutor(2 * workers)  # the others read and conclude while all sandboxes are busy
    try:
        inspector = Inspector(fingerprints(Runtime(str(TEMPLATE_FILE))), known_checkpoints(), examine_code)
        with progress_bar("Ocenianie") as progress:
            under_way = threads.map(inspector.examine, people)
            import_module("openpyxl")  # slow, and afterwards nothing else could run beside it
            for found in under_way:
                findings.append(found)
                progress(len(findings), len(people), "prace")
            # A time-out costs points only if it happens again with the computer to itself.
            patient = replace(inspector, examine_code=partial(examine_code, second_try=True))
            slow = [place for place, found in enumerate(findings) if found.timed_out]
            for done, place in enumerate(slow):
                progress(done, len(slow), "powtórka prac, które przekroczyły czas")
                findings[place] = patient.examine(people[place])
    finally:
        threads.shutdown(cancel_futures=True)
    return findings
