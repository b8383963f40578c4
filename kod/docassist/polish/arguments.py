"""argparse's own words in Polish. It looks each one up through gettext's `_`."""

import argparse

_MESSAGES = {
    "usage: ": "użycie: ",
    "positional arguments": "argumenty",
    "options": "opcje",
    "show this help message and exit": "pokaż tę pomoc",
    "%(prog)s: error: %(message)s\n": "%(prog)s: błąd: %(message)s\nPomoc: %(prog)s --help\n",
    "the following arguments are required: %s": "brakuje argumentów: %s",
    "unrecognized arguments: %s": "nieznane argumenty: %s",
    "expected one argument": "brakuje wartości",
    "expected at least one argument": "brakuje wartości",
    "ignored explicit argument %r": "ta opcja nie przyjmuje wartości %r",
    "ambiguous option: %(option)s could match %(matches)s": "opcja %(option)s może oznaczać: %(matches)s",
    "invalid %(type)s value: %(value)r": "niepoprawna wartość %(value)r",
    "invalid choice: %(value)r (choose from %(choices)s)": "nieznana wartość %(value)r (do wyboru: %(choices)s)",
}


def translate_argparse() -> None:
    vars(argparse)["_"] = lambda message: _MESSAGES.get(message, message)
