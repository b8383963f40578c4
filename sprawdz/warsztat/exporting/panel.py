"""Exporting from a notebook."""

from pathlib import Path
from types import ModuleType

from IPython.display import display

from docassist.errors import DocAssistError
from docassist.shapes import Json
from warsztat.exporting.contents import gather
from warsztat.exporting.writing import ZIP_FOLDER, write_folder, zipped
from warsztat.measuring.defaults import PROJECT_DOCUMENTS
from warsztat.student.loader import own_copy
from warsztat.views.widgets import Panel, notice, script


def export_project(
    module: ModuleType, documents_dir: Path | str | None = None, *, folder: Path | str | None = None
) -> None:
    """Offers the student's assistant as a ZIP to download, or writes it into `folder`."""
    documents = Path(documents_dir or PROJECT_DOCUMENTS)
    try:
        export = gather(own_copy(module), documents)
        root = write_folder(export, Path(folder), documents) if folder else None
    except DocAssistError as error:
        display(notice(f"Nie wyeksportowano projektu.\n{error}", "warn"))  # type: ignore[no-untyped-call]
        return
    said = (
        f"Zapisano projekt w folderze {root}. Plik README.md mówi, jak go uruchomić."
        if root
        else "Pobierz projekt, rozpakuj go i otwórz plik README.md. Po zmianie kodu uruchom tę komórkę ponownie."
    )
    display(notice("\n".join([said, *export.notes])))  # type: ignore[no-untyped-call]
    if not root:
        display(Download(f"{ZIP_FOLDER}.zip", zipped(export)))  # type: ignore[no-untyped-call]


class Download(Panel):
    """The bytes go through the widget's own channel, and only on a click, so no saved notebook holds them."""

    _esm = script(Path(__file__).with_name("download.js"))

    def __init__(self, name: str, file: bytes) -> None:
        super().__init__({"name": name})
        self._file = file

    def receive(self, message: Json) -> None:
        self.send({"id": message["id"]}, [self._file])
