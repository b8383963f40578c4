"""`m5 kurs` and `m5 zagadki`."""

import runpy
from argparse import Namespace

from docassist.errors import DocAssistError
from warsztat import paths
from warsztat.cli.common import Answer
from warsztat.course.files import CourseError


def validate(_options: Namespace) -> Answer:
    try:  # the description is read as it is imported
        from warsztat.authoring.consistency import find_problems

        problems = find_problems()
    except CourseError as error:
        problems = error.problems
    found = [{"file": each.place, "line": each.line, "problem": each.text} for each in problems]
    fine = (
        f"Nie znaleziono problemów. Rozwiązanie wzorcowe przechodzi scenariusze na checkpoincie "
        f"{paths.default_checkpoint().name}; czy odpowiedzi mają sens, oceń poleceniem: python start.py scenariusze --wzorzec"
    )
    return Answer(
        "\n".join(map(str, problems)) or fine, {"ok": not problems, "problems": found}, int(bool(problems))
    )


def new_puzzles(_options: Namespace) -> Answer:
    if not (maker := paths.WORKBOOK / "prowadzacy" / "usterki.py").is_file():
        raise DocAssistError("Nowe zagadki można utworzyć tylko w kopii prowadzącego.")
    bank = runpy.run_path(str(maker))["make_banks"]()
    return Answer(
        f"Utworzono bank {bank.id} (liczba zagadek: {len(bank.puzzles)}). Klucz: prowadzacy/klucze/{bank.id}.json\n"
        "Teraz utwórz kopię dla grupy: python start.py nowy ../dla-grupy\n"
        "Prace tej grupy oceniaj w tym folderze, bo tylko tu jest klucz.",
        {"bank": bank.id, "puzzles": len(bank.puzzles)},
    )
