"""What every kind of claim has in common."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from warsztat.evidence.facts import Facts

Place = Literal["sources", "answer", "question", "documents"]


@dataclass(frozen=True)
class Stance:
    """How the words around a claim say that it is meant."""

    clause: int = 0  # its number in the text
    negated: bool = False
    maybe_negated: bool = False  # a negation stands nearby, perhaps about something else
    unreal: bool = False  # what should or would have happened
    cases: tuple[str, ...] = ()  # other cases that the clause speaks of
    place: Place | None = None
    inside: str | None = None  # the chunk or document that the clause speaks of
    cited: bool = False  # introduced as somebody's exact words
    verbatim: bool = False  # so plainly that even two words are no figure of speech
    in_prose: bool = False  # words lead up to it; it is not just an item of a list
    needed: bool = False  # called the right or the missing one


class Truth(NamedTuple):
    is_so: bool
    explanation: str  # what is really there, so it serves the claim and its negation alike
    certain: bool = True  # an uncertain truth can confirm a review, but not contradict it


@dataclass(frozen=True)
class Claim:
    start: int
    end: int

    def test(self, facts: Facts, stance: Stance) -> Truth | None:
        """Test the claim as if it were affirmed. None when there is nothing to check."""
        raise NotImplementedError
