"""`m5 kurs` and `m5 zagadki`."""

import random
import runpy
from argparse import Namespace

from docassist.errors import DocAssistError
from warsztat import paths
from warsztat.cli.common import Answer
from warsztat.course.files import CourseError


def validate(_options: Namespace) -> Answer:
    try:  # the description is read as it is imported
        from warsztat.authoring.consistency import find_problems
        from warsztat.authoring.project import stock_result

        problems, project = find_problems(), stock_result()
    except CourseError as error:
        problems, project = error.problems, ""
    found = [{"file": each.place, "line": each.line, "problem": each.text} for each in problems]
    fine = (
        f"Nie znaleziono problemów. Rozwiązanie wzorcowe przechodzi scenariusze na checkpoincie "
        f"{paths.default_checkpoint().name}; czy odpowiedzi mają sens, oceń poleceniem: python start.py scenariusze --wzorzec"
    )
    verdict = "\n".join(map(str, problems)) or fine
    return Answer(
        f"{verdict}\n{project}".strip(),
        {"ok": not problems, "problems": found},
        int(bool(problems)),
    )


def new_puzzles(_options: Namespace) -> Answer:
    from warsztat.authoring.puzzles.banks import make_banks

    if not (faults := paths.WORKBOOK / "prowadzacy" / "usterki.py").is_file():
        raise DocAssistError("Nowe zagadki można utworzyć tylko w kopii prowadzącego.")
    made = make_banks(runpy.run_path(str(faults))["FAULTS"], random.SystemRandom())
    made.write()
    bank, skipped = made.graded, [each.line for each in made.skipped]
    lines = [
        f"Utworzono bank {bank.id} (liczba zagadek: {len(bank.puzzles)}). Klucz: prowadzacy/klucze/{bank.id}.json",
        "Teraz utwórz kopię dla grupy: python start.py nowy ../dla-grupy",
        "Prace tej grupy oceniaj w tym folderze, bo tylko tu jest klucz.",
    ]
    if skipped:
        places = f"{made.skipped[0].place}, wiersze: {', '.join(map(str, skipped))}"
        lines.insert(0, f"Pominięto niektóre rozmowy ({places}). Przy każdej z nich {made.skipped[0].text}")
    return Answer("\n".join(lines), {"bank": bank.id, "puzzles": len(bank.puzzles), "skipped": skipped})
