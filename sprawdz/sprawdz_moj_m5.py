"""The handbook's names for checking a stage and running its scenarios."""

from pathlib import Path
from types import ModuleType

from warsztat.checks.report import StageReport
from warsztat.checks.runner import check_stage
from warsztat.course.description import find_stage
from warsztat.display.progress import progress_bar
from warsztat.runs.playing import NotWrittenError
from warsztat.runs.scenarios import run_scenarios
from warsztat.runs.store import StoredResult
from warsztat.runs.summary import print_notes, run_notes
from warsztat.student.loader import StudentCodeError, runtime_of


def sprawdz_etap(m: ModuleType, n: int | str) -> StageReport:
    """Sprawdza etap `n` w module `m`. Raport ma pola `passed` i `own`."""
    return check_stage(m, n)


def scenariusz_warsztatu(m: ModuleType, n: int | str, out: Path | str) -> list[StoredResult]:
    """Uruchamia scenariusze etapu `n` na module `m` i zapisuje je w folderze próby.

    Jeśli kod nie jest jeszcze gotowy, wypisuje przyczynę, zwraca pustą listę i nie zużywa folderu.
    """
    try:
        with progress_bar("Scenariusze", shown=runtime_of(m).settings.is_live) as progress:
            run = run_scenarios(m, find_stage(n), Path(out), progress)
    except (NotWrittenError, StudentCodeError) as error:
        print(f"Scenariusze czekają na Twój kod.\n{error}")
        return []
    print_notes(*run_notes(run))
    return run.results
