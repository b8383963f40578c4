"""Tworzy od nowa bank zagadek dołączany do projektu. Jego klucz jest publiczny.

Z tego samego kodu i tych samych rozmów powstaje zawsze ten sam bank. Własny, tajny, tworzy: python start.py zagadki
"""

import random
import sys
from pathlib import Path

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / name) for name in ("kod", "sprawdz")]

from usterki import FAULTS

from warsztat.authoring.puzzles.banks import make_banks

made = make_banks(FAULTS, random.Random(0), is_public=True)
made.write()
recorded = sum(bool(each.recorded_from) for each in made.key.solutions)
print(f"Bank {made.graded.id}. Zagadki: {len(made.graded.puzzles)}, w tym z nagrania: {recorded}.")
print(f"Wiersze pominiętych rozmów: {[each.line for each in made.skipped]}")
print("Klucz poprzedniego banku usuń tylko wtedy, gdy ten bank nie trafił do żadnego wydania.")
