"""One simple classifier, shown more or less of each puzzle. What it cannot learn, a student cannot skim."""

import json
import re
from itertools import permutations

import numpy as np

from warsztat.course.diagnoses import DIAGNOSES

FOLDS = 10


def stems(text):
    return {word[:5] for word in re.findall(r"\w+", text.lower())}


def status(puzzle):
    result = puzzle.result
    return {f"{result['status']} {result['reason']} {(result['rag'] or {}).get('refused')}"}


def length(puzzle):
    texts = {"message": puzzle.message, "answer": puzzle.result["answer"], "all": json.dumps(puzzle.result)}
    return {f"{name} {int(3 * np.log2(len(text)))}" for name, text in texts.items()}


def wording(puzzle):
    texts = {"message": puzzle.message, "answer": puzzle.result["answer"], "truth": puzzle.truth}
    return {f"{name} {stem}" for name, text in texts.items() for stem in stems(text)}


def whole_turn(puzzle):
    """The fields, and how much of each text stands in each other one. It knows no rule of diagnosis."""
    result = puzzle.result
    decision, arguments = result["decision"] or {}, (result["tool"] or {}).get("arguments", {})
    fields = [
        decision.get("origin"),
        decision.get("action"),
        puzzle.is_documented,
        puzzle.earlier == "/clear",
    ]
    fields += [arguments.get("top_k"), arguments.get("similarity_threshold"), len(puzzle.message) > 2000]
    texts = {
        "message": stems(puzzle.message),
        "standalone": stems(result["conversation"]["standalone_question"] or ""),
        "question": stems(arguments.get("question", "")),
        "sources": stems(" ".join(source["text"] for source in result["sources"])),
        "answer": stems(re.sub(r"\[DOC.*?]", "", result["answer"])),
        "truth": stems(puzzle.truth),
    }
    shared = {
        f"{one} in {other} over {share}"
        for one, other in permutations(texts, 2)
        for share in (0.3, 0.6, 0.8, 0.99)
        if texts[one] and len(texts[one] & texts[other]) > share * len(texts[one])
    }
    figures = {name: {stem for stem in found if stem.isdigit()} for name, found in texts.items()}
    lacking = {
        f"{one} figure not in {other}"
        for one, other in permutations(texts, 2)
        if figures[one] - figures[other]
    }
    return (
        status(puzzle) | {f"field {place} {value}" for place, value in enumerate(fields)} | shared | lacking
    )


def cross_validated(view, puzzles, solutions):
    """The share of puzzles that ridge regression gets right, each time trained on the other nine tenths."""
    seen = [view(puzzle) | {"always"} for puzzle in puzzles]
    kernel = np.array([[len(one & other) for other in seen] for one in seen], dtype=float)
    wanted = np.array([[name == each.diagnosis for name in DIAGNOSES] for each in solutions], dtype=float)
    folds, right = np.arange(len(puzzles)) % FOLDS, 0
    for fold in range(FOLDS):
        train, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        weights = np.linalg.solve(kernel[np.ix_(train, train)] + 2 * np.eye(len(train)), wanted[train])
        guesses = (kernel[np.ix_(test, train)] @ weights).argmax(axis=1)
        right += sum(
            list(DIAGNOSES)[guess] in solutions[n].accepted for n, guess in zip(test, guesses, strict=True)
        )
    return right / len(puzzles)


def scores(puzzles, solutions):
    """Chance is the best that one answer everywhere does."""
    chance = max(sum(name in each.accepted for each in solutions) for name in DIAGNOSES) / len(solutions)
    views = (status, length, wording, whole_turn)
    return {"chance": chance} | {view.__name__: cross_validated(view, puzzles, solutions) for view in views}
