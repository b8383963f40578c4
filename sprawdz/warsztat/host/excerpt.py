"""Morfeusz does not run in a browser, so what it says of the words of the R7 lesson is stored."""

from functools import cached_property
from typing import Any

from docassist.errors import DocAssistError
from docassist.versions import Format
from warsztat import paths

EXCERPT_FILE = paths.DATA / "dodatki" / "r7_slownik.json"
NOTE = (
    "Słownik Morfeusz nie działa w przeglądarce, więc odmiany słów w tym wyniku pochodzą z zapisanego wyciągu "
    "z niego."
)
NO_DICTIONARY = (
    "Walidacja innych tekstów niż przykłady z lekcji R7 potrzebuje słownika Morfeusz, który nie działa "
    "w przeglądarce: wyłącz ją albo zainstaluj warsztat na komputerze."
)


def entry_of(analyses: list[Any]) -> list[list[Any]]:
    """As much of Morfeusz's answer as the rules read: the lemma, tag and labels of each first segment."""
    return [[lemma, tag, list(labels)] for start, _, (_, lemma, tag, _, labels) in analyses if start == 0]


class Excerpt:
    """A word that is not stored is an error, so no verdict can differ from the whole dictionary's."""

    def __init__(self, notes: set[str]) -> None:
        self._notes = notes

    @cached_property
    def words(self) -> dict[str, list[list[Any]]]:
        return dict(Format().read(EXCERPT_FILE)["words"])

    def analyse(self, word: str) -> list[Any]:
        if word not in self.words:
            self._notes.discard(NOTE)  # there is no result to say it of
            raise DocAssistError(NO_DICTIONARY)
        return [(0, 1, (word, lemma, tag, [], labels)) for lemma, tag, labels in self.words[word]]
