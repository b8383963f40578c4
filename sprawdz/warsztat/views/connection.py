"""Giving the address and the key of an OpenAI-compatible service."""

import os
from types import ModuleType

from IPython.display import display

from docassist.keys import KEY_VARIABLE, api_key, variable
from docassist.shapes import Json
from warsztat.student.loader import runtime_of
from warsztat.views.widgets import Panel, script

_ADDRESS_VARIABLE = "OPENAI_BASE_URL"


def take_service(typed: Json) -> None:
    """It comes in a message and goes to this process's environment. A widget's state would be saved with the notebook."""
    address, key = typed["address"].strip(), typed["key"].strip()
    # A key belongs to one service, so it is never sent to the next.
    if key or (address and address != variable(_ADDRESS_VARIABLE)):
        os.environ[KEY_VARIABLE] = key
    if address:
        os.environ[_ADDRESS_VARIABLE] = address


def connect(module: ModuleType) -> None:
    display(Connection(module))  # type: ignore[no-untyped-call]


class Connection(Panel):
    _esm = script("service.js", "connection.js")

    def __init__(self, module: ModuleType) -> None:
        super().__init__({})
        self._module = module

    def receive(self, message: Json) -> None:
        take_service(message["service"])
        environment = runtime_of(self._module).environment
        environment.model = environment.judge = None  # their clients hold the earlier key
        said = "Klucz jest w pamięci tego notatnika do restartu jądra." if api_key() else "Nie podano klucza."
        self.update(id=message["id"], said=said)
