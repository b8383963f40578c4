"""From talks to the practice turns, a graded bank and its key."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from docassist.errors import DocAssistError
from docassist.files import digest
from warsztat.authoring.puzzles.dealing import Dealer
from warsztat.authoring.puzzles.subject import Fault
from warsztat.authoring.puzzles.talks import TALKS_FILE, Talk, read_talks
from warsztat.course.diagnoses import DIAGNOSES
from warsztat.course.files import CourseError, Problem
from warsztat.course.puzzles import (
    GRADED,
    PRACTICE,
    PUZZLES_EACH,
    Bank,
    Puzzle,
    Solution,
    families,
    write_bank,
)
from warsztat.grading.keys import Key, write_key

_ENOUGH = 150  # puzzles; with half as many talks or fewer, each gives several
_PRACTICE_EACH = 2  # planted turns of each diagnosis
_MIX_SIZE = 4  # so one guess earns at most a quarter of a student's puzzles
_MIXES = 80  # few, since each one says that its puzzles' diagnoses differ
_UNFIT = (
    "sprawny asystent nie kończy tej rozmowy tak, jak opisano. Słowa z pola figure muszą stać "
    "w znalezionym fragmencie dokumentacji. Zmień message albo figure."
)
_TOO_FEW = (
    f"potrzeba co najmniej {PUZZLES_EACH} rozmów o faktach z dokumentacji, bez practice = true, każda z innym pytaniem "
    "w polu message. Dołączone rozmowy pasują tylko do dokumentów o serwerze Bursztyn; do innych napisz własne."
)
_NAMED_UNFIT = 5


@dataclass(frozen=True)
class Banks:
    graded: Bank
    key: Key
    practice: Bank
    skipped: list[Problem]

    def write(self) -> None:
        """Earlier keys stay, for work done on their banks."""
        write_key(self.graded.id, self.key)
        write_bank(PRACTICE, self.practice)
        write_bank(GRADED, self.graded)


def make_banks(faults: Sequence[Fault], chance: random.Random, *, is_public: bool = False) -> Banks:
    talks = read_talks()
    dealer = Dealer(talks, faults, chance)
    graded: list[Puzzle] = []
    practice: list[Puzzle] = []
    versions: list[Puzzle] = []
    unfit: list[int] = []
    each = max(1, _ENOUGH // max(1, sum(not talk.practice for talk in talks)))
    for index in chance.sample(range(len(talks)), len(talks)):
        talk = talks[index]
        if _is_replayed(talk, is_public) and (puzzle := dealer.recorded(talk)):
            (practice if talk.practice else graded).append(puzzle)
        elif not (subject := dealer.subject(talk)):
            unfit.append(index)
        elif talk.practice:
            versions += dealer.planted(subject)
        else:
            graded += islice(dealer.planted(subject), each)
    skipped = [TALKS_FILE.problem(_UNFIT, "talks", index, "message") for index in sorted(unfit)]
    if len({puzzle.message for puzzle in graded if puzzle.is_documented}) < PUZZLES_EACH:
        raise CourseError([*skipped[:_NAMED_UNFIT], TALKS_FILE.problem(_TOO_FEW, "talks")])

    practice += _exercises(versions)
    chance.shuffle(graded)
    chance.shuffle(practice)
    key = Key(solutions=[puzzle.solution for puzzle in graded if puzzle.solution], is_public=is_public)
    bank = Bank(
        id=digest(str(chance.getrandbits(128)) + "".join(puzzle.model_dump_json() for puzzle in graded))[:8],
        puzzles=[puzzle.model_copy(update={"solution": None}) for puzzle in graded],
        mixes=[_mix(graded, key.solutions, chance) for _ in range(_MIXES)],
        is_public=is_public,
    )
    return Banks(bank, key, Bank(id="cwiczenia", puzzles=practice, mixes=[[]], is_public=True), skipped)


def _is_replayed(talk: Talk, is_public: bool) -> bool:
    return talk.recorded is not None and (talk.practice or talk.recorded.is_public == is_public)


def _exercises(versions: list[Puzzle]) -> Iterator[Puzzle]:
    """Of each diagnosis, those whose explanation and question have been seen least."""
    seen: Counter[str] = Counter()
    for diagnosis in reversed(DIAGNOSES):
        left = [
            (each, each.solution.why)
            for each in versions
            if each.solution and each.solution.diagnosis == diagnosis
        ]
        for _ in range(min(_PRACTICE_EACH, len(left))):
            left.sort(key=lambda pair: (seen[pair[1]], seen[pair[0].message]))
            puzzle, why = left.pop(0)
            seen.update([why, puzzle.message])
            yield puzzle


def _mix(puzzles: list[Puzzle], solutions: list[Solution], chance: random.Random) -> list[int]:
    """Places of puzzles on different questions, no two of which any one answer can fit."""
    family = families(solution.accepted for solution in solutions)
    chosen: dict[str, int] = {}
    for place in chance.sample(range(len(puzzles)), len(puzzles)):
        if all(puzzles[place].message != puzzles[other].message for other in chosen.values()):
            chosen.setdefault(family[solutions[place].diagnosis], place)
        if len(chosen) == _MIX_SIZE:
            return sorted(chosen.values())
    raise DocAssistError(
        f"Z tych rozmów nie powstają {_MIX_SIZE} różne diagnozy. Dopisz rozmowy do {TALKS_FILE.path.name}."
    )
