"""Which half of the questions is hidden. A question keeps its half for good, however its file is edited."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from warsztat import formats
from warsztat.measuring.questions import Question


def hidden_keys(questions: Sequence[Question], path: Path) -> set[str]:
    """A new question joins the half that has fewer of its sort, so that the halves are alike."""
    is_hidden: dict[str, bool] = formats.HALVES.read(path).get("is_hidden", {}) if path.exists() else {}
    known = len(is_hidden)
    lead: Counter[object] = Counter()  # of the hidden half, by sort and in all
    distinct = {question.key: question for question in questions}
    for key in sorted(distinct, key=lambda key: (key not in is_hidden, key)):
        sort = distinct[key].expect, len(distinct[key].messages) > 1
        hidden = is_hidden.setdefault(key, (lead[sort], lead["all"]) < (0, 0))
        lead.update(dict.fromkeys((sort, "all"), 1 if hidden else -1))
    if len(is_hidden) > known:
        formats.HALVES.write(path, {"is_hidden": is_hidden})
    return {key for key in distinct if is_hidden[key]}
