"""Giving the address and the key of an OpenAI-compatible service."""

import os
import re
from types import ModuleType

from IPython.display import display

from docassist.errors import SettingsError
from docassist.keys import ADDRESS_VARIABLE, KEY_VARIABLE, api_key, service_url
from docassist.shapes import Json
from warsztat.student.loader import runtime_of
from warsztat.views.widgets import Panel, script


def service_address(given: str | None = None) -> str:
    """Where a key would go now, without the parts of an address that can hold a password."""
    return re.sub(r"(?<=://)[^/]*@|[?#].*", "", service_url(given))


def take_service(typed: Json) -> None:
    """It comes in a message and goes to this process's environment. A widget's state would be saved with the notebook."""
    address, key = typed["address"].strip(), typed["key"].strip()
    if not address:  # or the key would go to the default service
        raise SettingsError("Wpisz adres usługi i jeszcze raz podaj klucz.")
    is_another = address.rstrip("/") != service_address().rstrip("/")
    if is_another:
        os.environ[ADDRESS_VARIABLE] = address
    if key or is_another:  # a key belongs to one service, so it is never sent to the next
        os.environ[KEY_VARIABLE] = key


def connect(module: ModuleType) -> None:
    """Shows the fields for the address and the key."""
    display(Connection(module))  # type: ignore[no-untyped-call]


class Connection(Panel):
    _esm = script("service.js", "connection.js")

    def __init__(self, module: ModuleType) -> None:
        super().__init__({"address": service_address()})
        self._module = module

    def receive(self, message: Json) -> None:
        try:
            take_service(message["service"])
        except SettingsError as error:
            self.update(id=message["id"], said=str(error))
            return
        environment = runtime_of(self._module).environment
        environment.model = environment.judge = None  # their clients hold the earlier key
        kept = "Klucz jest w pamięci tego notatnika do restartu jądra." if api_key() else "Nie podano klucza."
        self.update(id=message["id"], said=f"Usługa: {service_address()}. {kept}")
