"""A student's puzzles against the class's own keys. What the student was set is never the manifest's to say."""

from collections.abc import Mapping

from warsztat.course.puzzles import PUZZLES_EACH
from warsztat.grading.store.facts import BankKey, SolvedPuzzle, Work


def why_not_set(work: Work, banks: Mapping[str, BankKey]) -> str | None:
    """Why these are not puzzles that the class was given; None if they are."""
    if work.marked_puzzles is not None:
        return None
    if not (given := work.puzzles):
        return "nie ma zagadek. Praca powstała w kopii, która ich nie miała, albo student je usunął"
    if not (key := banks.get(given.bank)):
        return (
            f"są zagadki z banku {given.bank}, który nie należy do tej grupy. Jeśli to Twój bank, skopiuj jego klucz "
            "do prowadzacy/klucze i oceń grupę ponownie"
        )
    numbers = set(given.numbers) & set(range(len(key.solutions)))
    if len(numbers) == len(given.numbers) == PUZZLES_EACH and any(map(numbers.issuperset, key.mixes)):
        return None
    return "jest lista zagadek, której warsztat nie mógł wylosować"


def mark_puzzles(work: Work, banks: Mapping[str, BankKey]) -> list[SolvedPuzzle]:
    if why_not_set(work, banks) or not work.puzzles:
        return work.marked_puzzles or []
    solutions = (banks[work.puzzles.bank].solutions[number] for number in work.puzzles.numbers)
    return [
        SolvedPuzzle(
            solution.diagnosis, diagnosis, pointer.lower() in map(str.lower, solution.pointers), solution.also
        )
        for solution, (diagnosis, pointer) in zip(solutions, work.solved, strict=True)
    ]
