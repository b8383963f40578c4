"""`m5 scenariusze` and `m5 oddaj`."""

from argparse import Namespace
from contextlib import suppress

from docassist.errors import SettingsError
from docassist.runs import new_run
from docassist.settings import LIVE_MODES
from warsztat.cli.common import Answer, chosen_module, model_options, table
from warsztat.loader import StudentCodeError, runtime_of
from warsztat.progress import progress_bar
from warsztat.runs import store
from warsztat.runs.packing import NotPackedError, pack
from warsztat.runs.scenarios import NotWrittenError, run_scenarios
from warsztat.runs.submission import check_run
from warsztat.runs.summary import run_notes, summary_row
from warsztat.stages import find_stage

_COLUMNS = ("case_id", "status", "reason", "akcja", "źródła")


def scenarios(options: Namespace) -> Answer:
    if not (student := options.student or ("Wzorzec" if options.wzorzec else "")):
        raise SettingsError('Podaj imię i nazwisko: m5 scenariusze --student "Imię Nazwisko"')
    stage = find_stage(options.etap)
    # The notebook reopens runs with its own label, so a student can review this one there.
    folder = new_run(student, f"{stage.number}_{'wzorzec' if options.wzorzec else 'ksiazka'}")
    try:
        module = chosen_module(options)
        runtime_of(module).configure(student, save_raw=True, **model_options(options))
        with progress_bar("Scenariusze", shown=runtime_of(module).settings.mode in LIVE_MODES) as progress:
            run = run_scenarios(module, stage, folder, progress)
    except (NotWrittenError, StudentCodeError) as error:
        return Answer(str(error), {"error": str(error)}, 1)
    finally:
        with suppress(OSError):
            folder.rmdir()  # succeeds only if the run never started
    rows = [{name: row[name] for name in _COLUMNS} for row in map(summary_row, run.results)]
    text = "\n".join([table(rows), "", *run_notes(run)])
    data = {
        "run": str(folder),
        "complete": not run.problems,
        "problems": run.problems,
        "results": run.results,
    }
    return Answer(text, data, int(bool(run.problems)))


def hand_in(options: Namespace) -> Answer:
    run = store.open_run(store.find_run(options.proba))
    checklist = check_run(run)
    try:
        package = pack(run.folder, options.student)
    except NotPackedError as error:
        return Answer(str(error), {**checklist, "zip": None, "error": str(error)}, 1)
    return Answer(
        f"{checklist}\n\n{package}", {**checklist, "zip": str(package.path), "warnings": package.warnings}
    )
