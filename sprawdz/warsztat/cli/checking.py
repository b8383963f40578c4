"""`m5 sprawdz` and `m5 podpowiedz`."""

import time
from argparse import Namespace

from warsztat.checks.registry import hints_for
from warsztat.checks.report import StageReport
from warsztat.checks.runner import check_stage
from warsztat.cli.common import Answer, chosen_module
from warsztat.course.description import EXERCISES, EXTRAS, Exercise, find_exercise
from warsztat.student.extras import edited_extras, load_extras
from warsztat.student.loader import STUDENT_FILE, StudentCodeError, as_imported


def check(options: Namespace) -> Answer:
    answer = _check_once(options)
    if options.obserwuj:
        import watchfiles

        footer = "\nCzekam na zapis Twojego pliku w folderze kod. Ctrl+C kończy."
        print(answer.text, footer, sep="\n", flush=True)
        # The folder is watched, not the file, because editors save by replacing it.
        for _ in watchfiles.watch(STUDENT_FILE.parent, watch_filter=watchfiles.PythonFilter()):
            print(
                f"\n── {time.strftime('%H:%M:%S')} ──",
                _check_once(options).text,
                footer,
                sep="\n",
                flush=True,
            )
    return answer


def _reports(stages: list[Exercise], options: Namespace) -> list[StageReport]:
    """Loads only the files that these stages are in."""
    main, extras = ([each for each in stages if (each.number in EXTRAS) == kind] for kind in (False, True))
    reports = []
    if main:
        module = chosen_module(options)
        reports += [check_stage(module, each.number) for each in main]
    if extras and (options.etapy or options.wzorzec or edited_extras()):
        module = as_imported(load_extras(reference=options.wzorzec))
        reports += [check_stage(module, each.number) for each in extras]
    return [report for report in reports if options.etapy or not report.is_skipped]


def _check_once(options: Namespace) -> Answer:
    try:
        reports = _reports([*map(find_exercise, options.etapy)] or [*EXERCISES.values()], options)
    except StudentCodeError as error:
        return Answer(str(error), {"passed": False, "error": str(error), "stages": []}, 1)
    passed = all(report.passed for report in reports)
    # Among many stages, one that passes gets a single line.
    texts = [
        str(each).splitlines()[0] if each.passed and not each.warnings and len(reports) > 1 else str(each)
        for each in reports
    ]
    return Answer(
        "\n".join(texts), {"passed": passed, "stages": [each.as_json() for each in reports]}, int(not passed)
    )


def hint(options: Namespace) -> Answer:
    hints, step = hints_for(options.funkcja), options.krok
    text = f"Podpowiedź {step} z {len(hints)}:\n{hints[step - 1]}"
    if step < len(hints):
        text += f"\n\nNastępna: python start.py podpowiedz {options.funkcja} {step + 1}"
    return Answer(text, {"function": options.funkcja, "step": step, "hint": hints[step - 1]})
