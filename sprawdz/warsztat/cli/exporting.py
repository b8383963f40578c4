"""`m5 eksport`."""

from argparse import Namespace

from warsztat.cli.common import Answer, chosen_project
from warsztat.exporting.contents import gather
from warsztat.exporting.writing import write_folder
from warsztat.measuring.defaults import PROJECT_DOCUMENTS
from warsztat.runs.playing import NotWrittenError
from warsztat.student.loader import StudentCodeError


def export(options: Namespace) -> Answer:
    documents = options.dokumenty or PROJECT_DOCUMENTS
    try:
        made = gather(chosen_project(options), documents)
    except (NotWrittenError, StudentCodeError) as error:
        return Answer(str(error), {"error": str(error)}, 1)
    root = write_folder(made, options.katalog, documents)
    lines = [
        f"Zapisano projekt: {root}",
        f"Dokumenty pochodzą z folderu {documents}.",
        *made.notes,
        "Plik README.md w projekcie mówi, jak zainstalować pakiety i uruchomić serwer.py.",
    ]
    return Answer(
        "\n".join(lines), {"project": str(root), "measurements": made.measurements, "notes": made.notes}
    )
