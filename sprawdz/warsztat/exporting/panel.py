"""Exporting from a notebook."""

from collections.abc import Callable
from pathlib import Path
from types import ModuleType

from IPython.display import display

from docassist.errors import DocAssistError
from docassist.shapes import Json
from warsztat.exporting.contents import Export, gather
from warsztat.exporting.writing import ZIP_FOLDER, write_folder, zipped
from warsztat.measuring.defaults import PROJECT_DOCUMENTS
from warsztat.student.loader import own_copy
from warsztat.views.widgets import Panel, notice, script


def export_project(
    module: ModuleType, documents_dir: Path | str | None = None, *, folder: Path | str | None = None
) -> None:
    """Offers the student's assistant as a ZIP to download, or writes it into `folder`."""
    documents = Path(documents_dir or PROJECT_DOCUMENTS).expanduser().absolute()

    def current() -> Export:
        return gather(own_copy(module), documents)

    shown: object
    try:
        export = current()
        if folder:
            root = write_folder(export, Path(folder), documents)
            shown = _said(
                f"Zapisano projekt w folderze {root}. Plik README.md mówi, jak go uruchomić.", export
            )
        else:
            shown = Download(current, export)
    except DocAssistError as error:
        shown = _refusal(error)
    display(shown)  # type: ignore[no-untyped-call]


def _said(text: str, export: Export) -> str:
    return notice("\n".join([text, *export.notes]))


def _refusal(error: DocAssistError) -> str:
    return notice(f"Nie wyeksportowano projektu.\n{error}", "warn")


class Download(Panel):
    """Each click packs the files as they are then. The bytes go as a message, so no saved notebook holds them."""

    _esm = script(Path(__file__).with_name("download.js"))

    def __init__(self, current: Callable[[], Export], export: Export) -> None:
        super().__init__({"name": f"{ZIP_FOLDER}.zip"})
        self._current = current
        self._describe(export)

    def receive(self, message: Json) -> None:
        packed = []
        try:
            self._describe(export := self._current())
            packed.append(zipped(export))
        except DocAssistError as error:
            self.update(said=str(_refusal(error)))
        finally:
            self.send({"id": message["id"]}, packed)

    def _describe(self, export: Export) -> None:
        self.update(said=str(_said("Pobierz projekt, rozpakuj go i otwórz plik README.md.", export)))
