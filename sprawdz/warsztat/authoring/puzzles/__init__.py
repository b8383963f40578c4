"""Making banks of puzzles. The faults themselves are in prowadzacy/usterki.py."""
