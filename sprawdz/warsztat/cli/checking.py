"""`m5 sprawdz` and `m5 podpowiedz`."""

import time
from argparse import Namespace
from pathlib import Path

from warsztat.checks.registry import hints_for
from warsztat.checks.runner import check_stage
from warsztat.cli.common import Answer, chosen_module
from warsztat.course.description import STAGES, find_stage
from warsztat.student.loader import STUDENT_FILE, StudentCodeError


def check(options: Namespace) -> Answer:
    answer = _check_once(options)
    if options.obserwuj:
        import watchfiles

        footer = "\nCzekam na zapis pliku kod/moj_m5.py. Ctrl+C kończy."
        print(answer.text, footer, sep="\n", flush=True)
        # The folder is watched, not the file, because editors save by replacing it.
        for _ in watchfiles.watch(
            STUDENT_FILE.parent,
            watch_filter=lambda _, path: Path(path).name == STUDENT_FILE.name,
            recursive=False,
        ):
            print(
                f"\n── {time.strftime('%H:%M:%S')} ──",
                _check_once(options).text,
                footer,
                sep="\n",
                flush=True,
            )
    return answer


def _check_once(options: Namespace) -> Answer:
    stages = [find_stage(name) for name in options.etapy] or list(STAGES.values())
    try:
        module = chosen_module(options)
    except StudentCodeError as error:
        return Answer(str(error), {"passed": False, "error": str(error), "stages": []}, 1)
    reports = [check_stage(module, stage.number) for stage in stages]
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
