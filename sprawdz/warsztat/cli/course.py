"""`m5 kurs`."""

from argparse import Namespace

from docassist import paths
from warsztat.cli.common import Answer
from warsztat.course.files import CourseError


def validate(_options: Namespace) -> Answer:
    try:  # the description is read as it is imported
        from warsztat.workbook.consistency import find_problems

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
