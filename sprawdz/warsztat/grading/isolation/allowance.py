"""What an isolated process is given, in either sandbox."""

MAX_MEMORY = 750_000_000  # with the checker's own share
# All that it can read of the workbook. They are named one by one, so that a file put beside them stays private.
SHARED_PARTS = (
    "kod/docassist",
    "kod/docassist.toml",
    "sprawdz",
    "dane/checkpointy",
    "dane/dodatki",
    "dane/dokumenty",
    "dane/sprawdzenia",
    "dane/kurs.toml",
    "dane/moj_m5.szablon",
    "dane/moje_dodatki.szablon",
    "dane/scenariusze.toml",
)
