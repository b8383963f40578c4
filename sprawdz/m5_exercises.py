"""The handbook's names for saving reviews and handing in."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from docassist.errors import DocAssistError
from warsztat.course.description import ALL_REPORT_FIELDS
from warsztat.handin import reviews
from warsztat.handin.packing import pack
from warsztat.handin.submission import check_submission
from warsztat.runs import drafts, people, store
from warsztat.runs.store import StoredResult
from warsztat.runs.texts import Fields, read_fields

__all__ = ["check_submission", "confirm_name", "pack_submission", "save_integration_report", "save_review"]


def save_review(out: Path | str, wyniki: list[StoredResult], oceny: object) -> Path | None:
    """Zapisuje oceny i zwraca ścieżkę pliku. Niepełne oceny zostają w szkicu, a wynikiem jest None."""

    def save() -> Path:
        run = store.open_run(out)
        typed = reviews.read_reviews(oceny, run)
        if {result.get("result_id") for result in wyniki or []} - {
            result["result_id"] for result in run.results
        }:
            drafts.keep(run.folder, typed)
            raise reviews.NotSavedError("ocen", ["zmienna wyniki pochodzi z innej próby niż OUT"])
        return reviews.save_reviews(run, typed)

    return _or_say_why(save, Path(out), reviews.read_reviews(oceny, None))


def save_integration_report(out: Path | str, raport: object) -> Path | None:
    """Zapisuje raport i zwraca ścieżkę pliku. Niepełny raport zostaje w szkicu, a wynikiem jest None."""
    typed = read_fields(raport, ALL_REPORT_FIELDS)
    return _or_say_why(
        lambda: reviews.save_report(store.open_run(out), typed), Path(out), {drafts.REPORT_KEY: typed}
    )


def pack_submission(out: Path | str, student: str | None = None) -> Path | None:
    """Tworzy plik ZIP do oddania i zwraca jego ścieżkę albo None, jeśli praca jest niekompletna."""
    try:
        package = pack(out, student)
    except DocAssistError as error:
        print(error)
        return None
    print(package)
    return package.path


def confirm_name(student: str, answer: str | None = None, earlier: str | None = None) -> None:
    """Po zmianie imienia lub nazwiska pyta, czy to poprawka, czy inna osoba.

    Skrypt odpowiada od razu: `answer` to "poprawka" albo "inna-osoba", a `earlier` to dawny podpis.
    """
    if answer is not None:
        print(people.answer_name_change(student, answer, earlier))
    elif change := people.name_change(student):
        from warsztat.views.name_change import ask_about_name  # widgets are slow to import

        ask_about_name(change)


def _or_say_why(save: Callable[[], Path], folder: Path, typed: dict[str, Fields]) -> Path | None:
    try:
        return save()
    except DocAssistError as error:
        # The run did not open, but the text can still be kept.
        if not isinstance(error, reviews.NotSavedError):
            with suppress(DocAssistError):
                drafts.keep(folder, typed)
        print(error)
        return None
