"""Which fault meets which talk. It is left to chance, so one bank's key says nothing about another's."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence

from docassist.retrieval.library import Library
from docassist.shapes import Json
from warsztat.authoring.puzzles.recorded import replayed
from warsztat.authoring.puzzles.subject import ANY_CHUNK, RIGHT_CHUNK, Fault, Subject
from warsztat.authoring.puzzles.talks import NEW_CONVERSATION, Talk
from warsztat.authoring.puzzles.verdicts import is_refusal, is_sound, proves, right_chunks
from warsztat.course.diagnoses import NO_FAULT
from warsztat.course.puzzles import Puzzle, Solution
from warsztat.student.loader import load_reference, runtime_of

_FRESH_SHARE = 0.15  # recorded turns open a conversation, so some of the others must too


class Dealer:
    def __init__(self, talks: Sequence[Talk], faults: Sequence[Fault], chance: random.Random) -> None:
        self._talks, self._faults, self._chance = talks, faults, chance
        self._m = load_reference()
        runtime_of(self._m).configure("", mode="offline")
        self._library = Library(**vars(runtime_of(self._m).library()))
        self._openers = [each for each in talks if each.kind == "fact" and not (each.earlier or each.follows)]
        self._dealt: Counter[tuple[bool, str, int]] = Counter()

    def subject(self, talk: Talk, *, is_fresh: bool = False) -> Subject | None:
        """None if even a sound assistant gets this talk wrong."""
        others = [each.message for each in self._openers if each.chunk != talk.chunk or not each.chunk]
        others = [message for message in others if message != talk.message]
        is_fresh |= talk.kind == "unclear" or (
            talk.kind != "sources" and self._chance.random() < _FRESH_SHARE
        )
        opening = NEW_CONVERSATION if is_fresh or not others else self._chance.choice(others)
        earlier = talk.follows or talk.earlier or opening
        subject = Subject(self._m, self._library, self._talks, talk, earlier, self._chance)
        return subject if is_sound(talk, subject.sound) else None

    def planted(self, subject: Subject) -> Iterator[Puzzle]:
        """Versions of a talk, each with another diagnosis. The faults that are behind their share go first."""
        talk, used = subject.talk, set()
        behind = {
            place: (self._dealt[talk.practice, talk.kind, place] + 2 * self._chance.random())
            / fault.shares[talk.kind]
            for place, fault in enumerate(self._faults)
            if talk.kind in fault.shares
        }
        for place in sorted(behind, key=behind.__getitem__):
            fault = self._faults[place]
            if fault.diagnosis in used:
                continue
            result = subject.play(fault.plant)
            if proves(fault.diagnosis, talk, subject.sound, result) and not (
                fault.needs_answer and is_refusal(result)
            ):
                used.add(fault.diagnosis)
                self._dealt[talk.practice, talk.kind, place] += 1
                yield _puzzle(subject, result, fault)

    def recorded(self, talk: Talk) -> Puzzle | None:
        subject = self.subject(talk, is_fresh=True)
        if not (talk.recorded and subject and (played := replayed(subject, talk.recorded))):
            return None
        model, result = played
        if why := talk.recorded.fault:
            grounds = RIGHT_CHUNK if talk.kind == "fact" else "sources"
            refused = ["rag.refused"] * (is_refusal(result) or talk.kind != "fact")
            verdict = Fault("generator", lambda _: None, {}, ["answer", grounds, *refused], why)
        else:
            verdict = next(f for f in self._faults if f.diagnosis == NO_FAULT and talk.kind in f.shares)
        return _puzzle(subject, result, verdict, model)


def _puzzle(subject: Subject, result: Json, fault: Fault, recorded_from: str | None = None) -> Puzzle:
    talk, shown = subject.talk, [source["chunk_id"] for source in result["sources"]]
    right = right_chunks(talk, result) or [
        name for name in right_chunks(talk, subject.sound) if name in shown
    ]
    named = {RIGHT_CHUNK: right, ANY_CHUNK: shown}
    solution = Solution(
        diagnosis=fault.diagnosis,
        also=fault.also,
        pointers=[each for pointer in fault.pointers for each in named.get(pointer, [pointer])],
        why=fault.why,
        recorded_from=recorded_from,
    )
    return Puzzle(
        earlier=subject.earlier,
        truth=talk.shown_truth,
        is_documented=talk.kind == "fact",
        result=result,
        solution=solution,
    )
