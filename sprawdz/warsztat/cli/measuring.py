"""`m5 zmierz`."""

from argparse import Namespace

from docassist.text import without_controls
from warsztat.cli.common import Answer, chosen_project, model_options
from warsztat.measuring import measure as measuring
from warsztat.measuring.defaults import questions_file
from warsztat.measuring.report import Report
from warsztat.measuring.store import read_measurement
from warsztat.runs.playing import NotWrittenError
from warsztat.student.loader import StudentCodeError


def measure(options: Namespace) -> Answer:
    old = read_measurement(options.porownaj) if options.porownaj else None
    questions, said = questions_file(options.pytania, options.dokumenty), []

    def warn(text: str) -> None:
        said.append(text)
        print(without_controls(f"Uwaga. {text}\n"), flush=True)

    try:
        module = chosen_project(options)
        found = measuring.measure(module, questions, options.dokumenty, warn=warn, **model_options(options))
    except (NotWrittenError, StudentCodeError) as error:
        return Answer(str(error), {"error": str(error)}, 1)
    report = Report.of(found, old, is_final=options.koncowy)
    page, notes = report.write_page(), [note for note in found.notes if note not in said]
    half = "ukrytej" if options.koncowy else "jawnej"
    lines = [*notes, str(report), "", f"Wszystkie błędne tury z {half} połowy: {page}"]
    if not options.koncowy:
        lines.append("Gdy skończysz poprawiać, dodaj --koncowy: zobaczysz wynik na ukrytej połowie pytań.")
    return Answer("\n".join(lines), report.as_json() | {"page": str(page)})
