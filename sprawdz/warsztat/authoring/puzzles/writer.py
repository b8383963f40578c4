"""Stands in for a language model: it answers in the talks' own sentences, so that a turn reads like a live one."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from docassist.models import Reply, Request
from docassist.models.base import Wrapper
from docassist.shapes import Json, Source
from warsztat.authoring.puzzles.talks import Talk, holds

NOT_FOUND: Json = {"quote": "", "found": False, "answer": "Dokumentacja tego nie opisuje."}


def sentence_with(words: str, source: Source) -> str:
    """The first one, if none has these words."""
    sentences = re.split(r"(?<=[.?!])\s+|\n+", source["text"])
    return next((each for each in sentences if holds(each, words)), sentences[0])


def found(answer: str, quote: str) -> Json:
    return {"quote": quote, "found": True, "answer": answer}


def answers(talks: Sequence[Talk], sources: Sequence[Source]) -> Iterator[Json]:
    """True replies to those of the talks that these sources answer, from the best source down."""
    for source in sources:
        for talk in talks:
            if talk.is_answered_by(source):
                quote = sentence_with(talk.figure, source)
                yield found(talk.reply or quote, quote)


@dataclass
class Writer(Wrapper):
    """The wrapped model only chooses the tool."""

    talks: Sequence[Talk]
    talk: Talk
    is_eager: bool  # given no answer, it says something else from the sources, as small models do

    def complete(self, request: Request) -> Reply:
        if request.kind != "answer":
            return self.model.complete(request)
        asked = [each for each in (self.talk, *self.talks) if request.question.endswith(each.message)]
        replies = [*answers(asked[:1], request.sources)]
        if not replies and self.is_eager:
            replies = [*answers(self.talks, request.sources)]
        return Reply(json.dumps(replies[0] if replies else NOT_FOUND, ensure_ascii=False))
