"""Zapisuje wyciąg ze słownika Morfeusz: słowa, o które pyta lekcja R7. Korzysta z niego warsztat w przeglądarce.

    python prowadzacy/odswiez_slownik.py

Uruchom po zmianie notatnika R7, jego danych albo reguł walidatora.
"""

import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / name) for name in ("kod", "sprawdz")]

import morfeusz2

from docassist import host
from docassist.files import read_text
from docassist.folders import FOLDERS
from docassist.versions import Format
from warsztat import paths
from warsztat.course.lessons import turn_to_the_manual
from warsztat.host.excerpt import EXCERPT_FILE, entry_of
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


def main() -> None:
    host.current = listener = Listener()
    play_lesson()
    about = {"dictionary": listener.morfeusz.dict_id(), "copyright": listener.morfeusz.dict_copyright()}
    head = json.dumps(Format().stamped(about), ensure_ascii=False)[:-1]
    rows = (
        json.dumps({word: entry}, ensure_ascii=False)[1:-1] for word, entry in sorted(listener.words.items())
    )
    EXCERPT_FILE.write_bytes((f'{head}, "words": {{\n' + ",\n".join(rows) + "\n}}\n").encode())
    print(f"Zapisano {EXCERPT_FILE} (słowa: {len(listener.words)}).")


if __name__ == "__main__":
    main()
