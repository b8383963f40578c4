"""Puzzles on the screen: the practice panel, and the graded ones for the form or as plain output."""

from pathlib import Path

from IPython.display import display

from docassist.settings import DEFAULT_SIMILARITY_THRESHOLD, DEFAULT_TOP_K
from docassist.shapes import Json
from docassist.text import shorten
from warsztat.course.diagnoses import DIAGNOSES
from warsztat.course.puzzles import GRADED, PRACTICE, Puzzle, read_bank
from warsztat.display.html import Html, render
from warsztat.evidence.pieces import offered_pieces
from warsztat.runs import store
from warsztat.views.turn import board, describe_turn
from warsztat.views.widgets import Panel, script

DIAGNOSIS_CHOICES = [[name, f"{name}: {meaning}"] for name, meaning in DIAGNOSES.items()]
_SETTINGS = f"top_k={DEFAULT_TOP_K} i próg {DEFAULT_SIMILARITY_THRESHOLD}"


def pointers(puzzle: Puzzle) -> dict[str, str]:
    """What a student can point to, with its label."""
    pieces = {piece.name: shorten(str(piece), 90) for piece in offered_pieces(puzzle.result)}
    return pieces | {"sources": "sources (cała lista źródeł)", "answer": "answer (treść odpowiedzi)"}


def _turn(puzzle: Puzzle) -> Json:
    """Without the sentence that names the step, which would be the answer."""
    return describe_turn(puzzle.result) | {"why": None}


def _picture(puzzle: Puzzle, title: str) -> Html:
    shown = {"puzzle": puzzle, "turn": _turn(puzzle), "pointers": pointers(puzzle), "settings": _SETTINGS}
    return render("puzzle.html", title=title, **shown)


def describe_puzzle(puzzle: Puzzle) -> Json:
    offered = pointers(puzzle)
    return {
        "board": board(_turn(puzzle), offered, puzzle=puzzle),
        "truth": render("truth.html", puzzle=puzzle, settings=_SETTINGS),
        "pointers": list(offered.items()),
    }


def assigned(run: store.Run) -> dict[str, Puzzle]:
    """By the name of its answer. Empty if the workbook now has another bank than the run was given."""
    given, bank = run.manifest.puzzles, read_bank(GRADED)
    if not given or not bank or bank.id != given.bank:
        return {}
    return {name: bank.puzzles[number] for name, number in zip(given.names, given.numbers, strict=True)}


def show_puzzles(folder: Path) -> Html | None:
    """The graded ones, for a student who writes in cells."""
    puzzles = assigned(run) if (run := store.open_if_played(folder)) else {}
    pictures = [_picture(puzzle, f"Zagadka {number}") for number, puzzle in enumerate(puzzles.values(), 1)]
    return render("folded.html", title="Twoje zagadki", content=Html("".join(pictures))) if pictures else None


class Practice(Panel):
    _esm = script("desk.js", "practice.js")


def practice() -> None:
    if (bank := read_bank(PRACTICE)) and bank.puzzles:
        puzzles = [describe_puzzle(each) | each.model_dump(include={"solution"}) for each in bank.puzzles]
        display(Practice({"puzzles": puzzles, "diagnoses": DIAGNOSIS_CHOICES}))  # type: ignore[no-untyped-call]
    else:
        print("Ten kurs nie ma zagadek do ćwiczeń.")
