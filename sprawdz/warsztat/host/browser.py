"""The assistant in a browser, where there is no terminal and nothing can be installed."""

from functools import partial
from types import ModuleType
from typing import Any

from docassist.errors import DocAssistError
from docassist.host import Host
from docassist.keys import ADDRESS_VARIABLE, KEY_VARIABLE
from warsztat.host import calls
from warsztat.host.excerpt import NO_DICTIONARY, NOTE, Excerpt

_PLACES = {
    KEY_VARIABLE: "pole „Klucz API”",
    ADDRESS_VARIABLE: "pole „Adres usługi”",
}


def _permission() -> str:
    """Chromium lets a page from the internet reach this computer only with the user's leave, and only over HTTPS."""
    if calls.is_secure():
        return (
            "Zezwól też tej stronie na dostęp do sieci lokalnej i urządzenia: gdy przeglądarka o to zapyta albo "
            "w ustawieniach witryny (ikona obok adresu)."
        )
    return (
        "Stronie o adresie http:// przeglądarka może mimo to odmówić. Poproś wtedy prowadzącego o adres https:// "
        "i przenieś tam pracę przyciskami „Pobierz kopię” i „Przywróć z kopii”."
    )


class Browser(Host):
    office_format = ".pdf"  # python-docx needs lxml
    can_interrupt = False  # only a page with special headers can reach a busy worker

    def __init__(self) -> None:
        super().__init__()
        self._excerpt = Excerpt(self.notes)

    def transport(self, library: ModuleType) -> Any:
        return library.MockTransport(partial(calls.exchange, library))  # it makes a transport of any function

    def dictionary(self, *, whole: bool = False) -> Any:
        if whole:
            raise DocAssistError(NO_DICTIONARY)
        self.notes.add(NOTE)
        return self._excerpt

    def in_terminal(self, aside: str) -> str:
        return ""

    def place_of(self, variable: str) -> str:
        return _PLACES.get(variable) or super().place_of(variable)

    def no_ollama(self, address: str) -> str:
        """A page is never told whether a call was blocked or nobody answered."""
        return (
            f"Ollama pod adresem {address} nie działa albo przeglądarka blokuje połączenie z nią. "
            f"Aby Ollama przyjmowała zapytania z tej strony, ustaw OLLAMA_ORIGINS={calls.origin()}\n"
            "W Windowsie wyszukaj w menu Start „Edytuj zmienne środowiskowe dla konta” i dodaj zmienną o tej nazwie "
            "i wartości (inne systemy opisuje docs.ollama.com/faq). Potem zamknij Ollamę ikoną przy zegarze "
            f"i uruchom ją ponownie.\n{_permission()}"
        )

    def no_server(self, address: str) -> str:
        return (
            f"Serwer {address} nie odpowiada albo przeglądarka blokuje połączenie z nim. Sprawdź sieć, adres usługi "
            f"i klucz. Serwer musi też zezwalać na zapytania ze strony {calls.origin()} (CORS); w Ollamie ten adres "
            "wpisuje się w zmiennej OLLAMA_ORIGINS."
        )

    def no_library(self, name: str | None) -> str:
        return "Tego formatu nie da się odczytać w przeglądarce, więc zapisz dokument jako PDF."

    def to_pull(self, model: str) -> str:
        return "Pobierz go w aplikacji Ollama albo podaj nazwę modelu, który już masz."

    def to_give_key(self) -> str:
        return "Podaj go w polu „Klucz API”: jest w czacie, a w notatniku pokaże je komórka nb.connect(m)."

    def to_get_semantics(self) -> str:
        return "Modele semantyki nie działają w przeglądarce: pracuj bez nich albo zainstaluj warsztat na komputerze."
