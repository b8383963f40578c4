"""The examiner's image. It is set up when the first submission needs it, once for all of a grading's sandboxes."""

import threading

from docassist.errors import DocAssistError
from warsztat import paths
from warsztat.grading.isolation.allowance import SHARED_PARTS
from warsztat.grading.isolation.wasm.download import SetupError, run
from warsztat.grading.isolation.wasm.image import Image, image_of

PROGRAM = "from warsztat.grading.isolation import worker; worker.main('once', model)"
_WARM_UP = "from warsztat.grading.isolation.wasm import snapshot; model = snapshot.prepare({!r})"


class NoSandboxError(DocAssistError):
    """No fault of the submission that met it: grading has to stop."""


class ExaminerImage:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._made: Image | str | None = None  # or why it could not be

    def get(self) -> Image:
        with self._lock:
            try:
                self._made = self._made or _working_image()
            except (SetupError, DocAssistError) as error:
                self._made = str(error).rstrip(".")
            except OSError as error:
                self._made = f"system zgłosił błąd ({error})"
        if isinstance(self._made, str):
            raise NoSandboxError(
                f"Nie można przygotować piaskownicy na kod studentów: {self._made}.\n"
                "Za pierwszym razem potrzeba internetu i około 150 MB na dysku. Usuń przyczynę i spróbuj ponownie. "
                "Jeśli ufasz tym pracom, dodaj opcję --bez-izolacji: kod studentów będzie miał wtedy dostęp do "
                "sieci i Twoich plików."
            )
        return self._made


def _working_image() -> Image:
    from warsztat.grading.isolation.wasm.snapshot import read_documents  # slow to import

    image = image_of(paths.WORKBOOK, SHARED_PARTS, _WARM_UP.format(read_documents()))
    failure = f"Pyodide się nie uruchomił; usuń folder {image.cwd}, a zostanie pobrany na nowo"
    run(image.command(""), failure, cwd=image.cwd, env=image.environment)
    return image
