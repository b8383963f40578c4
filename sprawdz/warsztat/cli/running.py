"""`m5 scenariusze` and `m5 oddaj`."""

from argparse import Namespace

from docassist.errors import SettingsError
from warsztat.cli.common import Answer, configured_module, table
from warsztat.course.description import MAIN_STAGE, find_stage
from warsztat.handin.packing import NotPackedError, pack
from warsztat.handin.submission import check_run
from warsztat.runs import store
from warsztat.runs.playing import NotWrittenError
from warsztat.runs.scenarios import run_series
from warsztat.runs.summary import run_notes, summary_row
from warsztat.student.loader import StudentCodeError

_COLUMNS = ("case_id", "status", "reason", "akcja", "źródła")


def scenarios(options: Namespace) -> Answer:
    if not (student := options.student or ("Wzorzec" if options.wzorzec else "")):
        raise SettingsError('Podaj imię i nazwisko w opcji --student "Imię Nazwisko"')
    stage = find_stage(options.etap or MAIN_STAGE)
    # The notebook reopens runs with its own label, so a student can review this one there.
    kind = "wzorzec" if options.wzorzec else "eksperyment" if options.powtorzenia > 1 else "ksiazka"
    try:
        module = configured_module(options, student, save_raw=True)
        runs = run_series(module, stage, f"{stage.number}_{kind}", options.powtorzenia)
    except (NotWrittenError, StudentCodeError) as error:
        return Answer(str(error), {"error": str(error)}, 1)
    problems = [problem for run in runs for problem in run.problems]
    data = {
        "run": str(runs[0].folder),
        "repeats": [str(run.folder) for run in runs[1:]],
        "complete": not problems,
        "problems": problems,
        "results": runs[0].results,
    }
    return Answer("\n\n".join(map(_describe, runs)), data, int(bool(problems)))


def _describe(run: store.Run) -> str:
    rows = [{name: row[name] for name in _COLUMNS} for row in map(summary_row, run.results)]
    return "\n".join([table(rows), "", *run_notes(run)])


def hand_in(options: Namespace) -> Answer:
    run = store.open_run(store.find_run(options.proba))
    checklist = check_run(run)
    try:
        package = pack(run.folder, options.student)
    except NotPackedError as error:
        return Answer(str(error), {**checklist, "zip": None, "error": str(error)}, 1)
    return Answer(
        f"{checklist.summary}\n\n{package}",
        {**checklist, "zip": str(package.path), "warnings": package.warnings + package.costs},
    )
