"""Zapisuje wyciąg ze słownika Morfeusz: słowa z lekcji R7 i ze scenariuszy R6. Korzysta z niego strona kursu.

    python prowadzacy/odswiez_slownik.py

Uruchom po zmianie notatnika R7, jego danych, checkpointów albo reguł walidatora.
"""

import json
import os
import sys
import tempfile
from itertools import product
from pathlib import Path
from typing import Any

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / name) for name in ("kod", "sprawdz")]

import morfeusz2

from docassist import host
from docassist.files import read_text
from docassist.folders import FOLDERS
from docassist.versions import Format
from warsztat import paths
from warsztat.course.description import STAGES
from warsztat.course.lessons import turn_to_the_manual
from warsztat.host.excerpt import EXCERPT_FILE, entry_of
from warsztat.runs.playing import play_cases
from warsztat.student.loader import load_reference


class Listener(host.Host):
    def __init__(self) -> None:
        super().__init__()
        self.morfeusz = morfeusz2.Morfeusz(generate=False)
        self.words: dict[str, list[list[Any]]] = {}

    def dictionary(self, *, whole: bool = False) -> Any:
        return self

    def analyse(self, word: str) -> list[Any]:
        self.words[word] = entry_of(analyses := self.morfeusz.analyse(word))
        return list(analyses)


def play_lesson() -> None:
    """Każda komórka działa na rozwiązaniu wzorcowym, a wyniki trafiają do folderu tymczasowego."""
    notebook = json.loads(read_text(paths.WORKBOOK / "notebooks" / "R7_walidacja.ipynb"))
    turn_to_the_manual()
    names: dict[str, object] = {"reference": load_reference()}
    os.chdir(paths.WORKBOOK)
    with tempfile.TemporaryDirectory() as results:
        FOLDERS.runs = Path(results)
        for cell in notebook["cells"]:
            if cell["cell_type"] == "code":
                exec("".join(cell["source"]).replace("nb.start(lesson=True)", "reference"), names)


def play_scenarios() -> None:
    """Także na błędnych funkcjach R7: to, co przepuszczą, trafia do reguł, które pytają o kolejne słowa."""
    for numbers, quotes in [(None, None), *product(([], [0]), (True, False))]:
        module = load_reference()
        if numbers is not None:
            vars(module).update(
                unsupported_numbers=lambda *_, said=numbers: said,
                quote_is_in_evidence=lambda *_, said=quotes: said,
            )
        for stage, checkpoint in ((7, "pilotaz"), (6, "pilotaz"), (6, "smollm3")):
            module.configure("Anonim", checkpoint=checkpoint, validate=True)
            list(play_cases(module, STAGES[stage], patience=60))


def main() -> None:
    host.current = listener = Listener()
    play_lesson()
    play_scenarios()
    about = {"dictionary": listener.morfeusz.dict_id(), "copyright": listener.morfeusz.dict_copyright()}
    head = json.dumps(Format().stamped(about), ensure_ascii=False)[:-1]
    rows = (
        json.dumps({word: entry}, ensure_ascii=False)[1:-1] for word, entry in sorted(listener.words.items())
    )
    EXCERPT_FILE.write_bytes((f'{head}, "words": {{\n' + ",\n".join(rows) + "\n}}\n").encode())
    print(f"Zapisano {EXCERPT_FILE} (słowa: {len(listener.words)}).")


if __name__ == "__main__":
    main()
