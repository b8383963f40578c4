"""What depends on where the package runs. A program that runs it elsewhere than on a computer replaces `current`.

All advice that needs a terminal is here, or passes through `in_terminal`.
"""

from types import ModuleType
from typing import Any

from docassist.folders import FOLDERS
from docassist.keys import KEY_VARIABLE


class Host:
    """A computer with a terminal, sockets and whatever packages its user installs."""

    office_format = ".docx"  # the best of those that a word processor writes
    can_interrupt = True

    def __init__(self) -> None:
        # On results that rest on something stored. Whoever shows them clears them.
        self.notes: set[str] = set()

    def transport(self, library: ModuleType) -> Any:
        """For a client of `library`, which is httpx or httpx2. None is the library's own."""
        return None

    def dictionary(self, *, whole: bool = False) -> Any:
        """What answers in Morfeusz's place, if anything. Unless it must be `whole`, it may know only some words."""
        return None

    def in_terminal(self, aside: str) -> str:
        """A part of a message that is of use only in a terminal."""
        return aside

    def place_of(self, variable: str) -> str:
        """Where the user gives this value, in the accusative."""
        return f"zmienną {variable}"

    def no_ollama(self, address: str) -> str:
        return f"Ollama nie odpowiada pod adresem {address}. Uruchom aplikację Ollama albo polecenie: ollama serve"

    def no_server(self, address: str) -> str:
        return f"Serwer {address} nie odpowiada. Sprawdź połączenie z siecią i zmienną OPENAI_BASE_URL."

    def no_library(self, name: str | None) -> str:
        """For a document that needs it."""
        return f"Brakuje biblioteki {name}. Zainstaluj pakiety z pliku requirements.txt."

    def to_pull(self, model: str) -> str:
        return f"Pobierz go: ollama pull {model}"

    def to_give_key(self) -> str:
        return f"Ustaw zmienną środowiskową {KEY_VARIABLE} w terminalu i uruchom z niego program."

    def to_get_semantics(self) -> str:
        return FOLDERS.download_help


current = Host()
