"""What each answer was worth in a class of format 1, which kept only each criterion's points and reasons."""

from collections import Counter

from warsztat.grading.store.facts import Score, SetTasks, Worth
from warsztat.handin.answers import REASONING

_PARTIAL_LOSSES = ("dowód omija sedno", "dowód opisowy", "wynik inny niż wzorcowy")


def released_worth(scores: list[Score], tasks: SetTasks) -> dict[str, Worth]:
    kinds = Counter(tasks.diagnoses.values())
    weights = {
        "oceny": dict.fromkeys(tasks.cases, 1 / len(tasks.cases)),
        "dowody": dict.fromkeys(tasks.cases, 1 / len(tasks.cases)),
        "raport": dict.fromkeys(tasks.report, 1 / len(tasks.report)),
        "diagnozy": {case: 1 / (len(kinds) * kinds[kind]) for case, kind in tasks.diagnoses.items()},
    }
    worth = {question: Worth() for question in tasks.questions}
    for score in (each for each in scores if each.criterion in weights):
        most = {question: share * score.max_points for question, share in weights[score.criterion].items()}
        lost = _losses(score, most)
        for question, points in most.items():
            each = worth[question]
            each.most += points
            each.automatic = each.proposed = each.proposed + points - lost.get(question, 0)
    return worth


def _losses(score: Score, most: dict[str, float]) -> dict[str, float]:
    """Each reason reads "loss: question, question". The partial losses share what the whole ones leave."""
    whole, partial = dict.fromkeys(most, 0.0), dict.fromkeys(most, 0.0)
    fields = len(REASONING) if score.criterion == "oceny" else 1
    for reason in score.reasons:
        for question in most.keys() & reason.rpartition(": ")[2].split(", "):
            (partial if reason.startswith(_PARTIAL_LOSSES) else whole)[question] += most[question] / fields
    total = score.max_points - score.points
    if not any(partial.values()):
        return _scaled(whole, total)
    rest = _scaled(partial, total - sum(whole.values()))
    return {question: whole[question] + rest[question] for question in most}


def _scaled(parts: dict[str, float], total: float) -> dict[str, float]:
    return {name: each and each * total / sum(parts.values()) for name, each in parts.items()}
