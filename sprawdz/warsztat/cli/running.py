"""`m5 scenariusze`, `oddaj`, `osoba` and `przywroc`."""

import sys
from argparse import Namespace
from contextlib import suppress

from docassist.errors import SettingsError
from warsztat.cli.common import Answer, configured_module, table
from warsztat.course.cases import cases_of
from warsztat.course.description import MAIN_STAGE, find_stage
from warsztat.course.lessons import on_the_manual
from warsztat.handin.packing import NotPackedError, pack
from warsztat.handin.restoring import restore_work
from warsztat.handin.submission import check_submission
from warsztat.runs import people, store
from warsztat.runs.playing import NotWrittenError
from warsztat.runs.scenarios import run_series
from warsztat.runs.summary import run_notes, summary_row
from warsztat.student.loader import StudentCodeError

_COLUMNS = ("case_id", "status", "reason", "akcja", "źródła")


def scenarios(options: Namespace) -> Answer:
    if not (student := options.student or ("Wzorzec" if options.wzorzec else "")):
        raise SettingsError('Podaj imię i nazwisko w opcji --student "Imię Nazwisko"')
    stage = find_stage(options.etap or MAIN_STAGE)
    _ask_about_name(options)
    # The notebook reopens runs with its own label, so a student can review this one there.
    kind = "wzorzec" if options.wzorzec else "eksperyment" if options.powtorzenia > 1 else "ksiazka"
    try:
        with on_the_manual(when=stage.number != MAIN_STAGE and not cases_of(stage.number)):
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


def _ask_about_name(options: Namespace) -> None:
    """Only where somebody sits at the terminal; a script is told how to answer, and goes on."""
    is_watched = not options.json and sys.stdin.isatty() and sys.stdout.isatty()
    if is_watched and options.student and (change := people.name_change(options.student)):
        print(change.question)
        with suppress(EOFError):
            typed = input("[p] poprawka, [i] inna osoba, [Enter] odpowiem później: ")
            if answer := {"p": people.CORRECTION, "i": people.ANOTHER}.get(typed.strip().lower()[:1]):
                print(people.answer_name_change(change.name, answer, change.earlier[0]))


def hand_in(options: Namespace) -> Answer:
    folder = store.open_run(store.find_run(options.proba)).folder
    _ask_about_name(options)
    try:
        package = pack(folder, options.student)
    except NotPackedError as error:
        return Answer(str(error), {**check_submission(folder), "zip": None, "error": str(error)}, 1)
    checklist = check_submission(folder)
    return Answer(
        f"{checklist.summary}\n\n{package}",
        {**checklist, "zip": str(package.path), "warnings": package.warnings + package.costs},
    )


def person(options: Namespace) -> Answer:
    said = people.answer_name_change(options.student, options.odpowiedz, options.dawniej)
    return Answer(said, {"student": options.student, "person": people.sign(options.student)})


def restore(options: Namespace) -> Answer:
    restored = restore_work(options.plik)
    return Answer(str(restored), restored.as_json())
