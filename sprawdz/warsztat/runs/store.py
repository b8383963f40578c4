"""A run's folder: the manifest, the results and the seal that shows they are whole."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel, ValidationError

from docassist.errors import DocAssistError, StorageError
from docassist.files import text_digest, write_atomically, writing
from docassist.folders import FOLDERS
from docassist.shapes import Json
from docassist.text import slug
from docassist.traces import RAW_RESULTS, TOOL_TRACES, TURN_TRACES
from warsztat import formats
from warsztat.course.puzzles import Assignment
from warsztat.student.own_files import Files, is_own_path

MANIFEST = "manifest.json"
RESULTS = "functional_tests.jsonl"
CODE = "moj_m5.py"
EXTRAS_CODE = "moje_dodatki.py"  # only in a hand-in
OWN_FILES = "moje_pliki"  # a folder: the further files that those two import
CHUNKS = "fragmenty.json"  # only in a run on other documents than the course's
MAX_RUN_FILE = 5_000_000  # bytes; grading takes no larger, so packing gives none
_GROWING_FILES = (TURN_TRACES, TOOL_TRACES, RAW_RESULTS)  # later turns may add rows after the seal
_SEALED_FILES = (RESULTS, CODE, CHUNKS, *_GROWING_FILES)

# A `shapes.Result` with its `case_id`, as a student's code returned it: any value may have any type.
StoredResult = Json


class SealedFile(BaseModel):
    lines: int
    digest: str


class Seal(BaseModel):
    finished_at: str
    crashed: list[str]
    files: dict[str, SealedFile]


class Manifest(BaseModel):
    run_id: str
    workbook_id: str  # the same in all runs of one workbook; tells two people with one name apart
    person: str  # whose work it is; a corrected name keeps it
    student: str  # the name under which it was made
    stage: int
    notebook: str
    mode: str
    model: Json
    settings: Json
    prompts: dict[str, str]
    fingerprints: dict[str, str | None]
    cases: list[str]
    started_at: str
    puzzles: Assignment | None = None  # None in a course without them
    series: str | None = None  # shared by the repeats of one experiment
    series_size: int | None = None  # how many repeats were asked for
    check_passed: bool | None = None  # the main stage's check on this run's code; None if it was not made
    is_students_file: bool = True  # False if other code played it, such as the reference solution
    from_cells: list[str] = []  # functions that played it, though its code does not hold them
    seal: Seal | None = None

    @property
    def line(self) -> str:
        """Shared by one person's runs of one notebook. Text passes only between those."""
        return f"{self.person}-R{self.stage}-{self.notebook}"

    @property
    def setup(self) -> Json:
        """What two runs share if one could stand in for the other."""
        return self.model_dump(include={"student", "stage", "model", "settings", "prompts", "fingerprints"})

    def save(self, folder: Path) -> None:
        formats.MANIFEST.write(folder / MANIFEST, self.model_dump())


@dataclass
class Run:
    folder: Path
    manifest: Manifest
    results: list[StoredResult]
    problems: list[str] = field(default_factory=list)  # empty when the run is finished and whole

    @cached_property
    def by_case(self) -> dict[str, StoredResult]:
        return {result["case_id"]: result for result in self.results}


class NoRunError(DocAssistError):
    pass


def read_manifest(folder: Path) -> Manifest:
    if not folder.is_dir():
        raise NoRunError(
            f"Nie ma folderu próby {folder}. Jeśli warsztat przeniesiono, otwórz próbę z nowego miejsca."
        )
    if not (folder / MANIFEST).exists():
        raise NoRunError(
            f"W folderze {folder.name} nie ma wyników (brak {MANIFEST}). Najpierw uruchom scenariusze."
        )
    try:
        return Manifest.model_validate(formats.MANIFEST.read(folder / MANIFEST))
    except ValidationError:
        raise StorageError(f"Plik {MANIFEST} jest niepełny. Uruchom scenariusze w nowej próbie.") from None


def open_run(folder: Path | str) -> Run:
    """Whatever can be read; what is missing or damaged is listed in `problems`."""
    folder = Path(folder)
    manifest = read_manifest(folder)
    results = [row for line in _lines(folder / RESULTS) if (row := _parse_result(line))]
    problems = []
    if manifest.seal is None:
        problems.append(f"Próba została przerwana (wyniki: {len(results)} z {len(manifest.cases)}).")
    else:
        problems += _broken_seals(folder, manifest.seal)
        if manifest.seal.crashed:
            problems.append(f"Kod zgłosił błąd w przypadkach: {', '.join(manifest.seal.crashed)}.")
    if not problems and [result["case_id"] for result in results] != manifest.cases:
        problems.append("Wyniki nie odpowiadają liście przypadków z manifestu.")
    if len({result["result_id"] for result in results}) < len(results):
        problems.append("Wyniki mają powtórzone result_id. Popraw begin_turn.")
    return Run(
        folder, manifest, results, [f"{each} Uruchom scenariusze w nowej próbie." for each in problems]
    )


def open_if_played(folder: Path | str) -> Run | None:
    """None until scenarios have started in this folder."""
    return open_run(folder) if Path(folder, MANIFEST).exists() else None


def seal_files(folder: Path) -> dict[str, SealedFile]:
    found = {name: _lines(folder / name) for name in _SEALED_FILES}
    own = {name: _sealed(_lines(folder / name)) for name in as_kept(own_files(folder))}  # empty ones too
    return {name: _sealed(lines) for name, lines in found.items() if lines} | own


def as_kept(files: Files) -> Files:
    """Further files, by their paths in a run."""
    return {f"{OWN_FILES}/{path}": code for path, code in files.items() if is_own_path(path)}


def is_kept_file(name: str) -> bool:
    folder, _, path = name.partition("/")
    return folder == OWN_FILES and is_own_path(path)


def own_files(folder: Path) -> Files:
    kept = folder / OWN_FILES
    found = {path.relative_to(kept).as_posix(): path for path in sorted(kept.rglob("*.py"))}
    return {name: path.read_bytes() for name, path in found.items() if is_own_path(name) and path.is_file()}


def write_files(folder: Path, files: Files) -> None:
    for name, content in files.items():
        with writing(folder / name):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, content)


def sealed_content(run: Run) -> dict[str, bytes]:
    """The sealed files, without the rows that later turns added."""
    return {
        name: b"".join(line + b"\n" for line in _lines(run.folder / name)[: sealed.lines])
        if name in _GROWING_FILES
        else (run.folder / name).read_bytes()
        for name, sealed in (run.manifest.seal.files if run.manifest.seal else {}).items()
        if name in _SEALED_FILES or is_kept_file(name)
    }


def _broken_seals(folder: Path, seal: Seal) -> list[str]:
    problems = []
    optional = [name for name in (CHUNKS, *_GROWING_FILES) if name in seal.files]
    for name in (RESULTS, CODE, *optional, *filter(is_kept_file, seal.files)):
        lines, sealed = _lines(folder / name), seal.files.get(name)
        if not (folder / name).is_file():
            problems.append(f"Brakuje pliku {name}.")
        elif sealed is None or _sealed(lines[: sealed.lines] if name in _GROWING_FILES else lines) != sealed:
            problems.append(f"Plik {name} jest ucięty albo zmieniony po zakończeniu próby.")
    return problems


def _lines(path: Path) -> list[bytes]:
    try:
        return [line for line in path.read_bytes().splitlines() if line.strip()]
    except OSError:
        return []


def _sealed(lines: list[bytes]) -> SealedFile:
    return SealedFile(lines=len(lines), digest=text_digest(b"\n".join(lines)))


def _parse_result(line: bytes) -> StoredResult | None:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        return None
    is_result = isinstance(row, dict) and all(
        isinstance(row.get(key), str) for key in ("case_id", "result_id")
    )
    return row if is_result else None


def run_folders(label: str | None = None) -> list[Path]:
    """This workbook's runs, the newest first; a folder's name starts with its time."""
    pattern = "*__*" if label is None else f"*__{slug(label)}__*"
    return sorted((path for path in FOLDERS.runs.glob(pattern) if path.is_dir()), reverse=True)


def read_runs(label: str | None = None) -> Iterator[tuple[Path, Manifest]]:
    """Those of this workbook's runs that can be read, the newest first."""
    for folder in run_folders(label):
        with suppress(DocAssistError):
            yield folder, read_manifest(folder)


def manifests() -> Iterator[Manifest]:
    return (manifest for _, manifest in read_runs())


def find_run(name: str | Path) -> Path:
    """A run given by its path, or by its name in `wyniki/`."""
    return next((path for path in (Path(name), FOLDERS.runs / name) if path.is_dir()), Path(name))
