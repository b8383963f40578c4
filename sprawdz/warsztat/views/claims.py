"""A validated reply: each claim highlighted beside its quotation or the rule that it broke."""

from itertools import pairwise

from docassist.shapes import Json
from docassist.validation.review import LAYER_NAMES, RULE_NAMES
from warsztat.display.html import Html, render

_STATUSES = {
    "verified": ("ok", "potwierdzone"),
    "unverified": ("warn", "niezweryfikowane"),
    "rejected": ("bad", "odrzucone"),
}


def describe_attempts(answer_check: Json) -> list[Json]:
    return [
        {
            "number": attempt["attempt"],
            "text": attempt["text"],
            "warning": attempt["warning"],
            "faults": [each["message"] for each in attempt["violations"] if each["rule"] == "format"],
            "claims": [_describe_claim(claim) for claim in attempt["claims"]],
        }
        for attempt in answer_check.get("attempts", [])
    ]


def _describe_claim(claim: Json) -> Json:
    spans = [(each["start"] - claim["start"], each["end"] - claim["start"]) for each in claim["violations"]]
    edges = sorted({0, len(claim["text"]), *(edge for span in spans for edge in span)})
    return {
        "status": _STATUSES[claim["status"]],
        "attribute": claim["attribute"],
        "quote": claim["quote"],
        "layer": LAYER_NAMES.get(claim.get("decided_by", "")),
        "pieces": [
            (claim["text"][a:b], any(start <= a < end for start, end in spans)) for a, b in pairwise(edges)
        ],
        "reasons": [(RULE_NAMES.get(each["rule"], each["rule"]), _why(each)) for each in claim["violations"]],
    }


def _why(violation: Json) -> str:
    """A message is written for the model that repairs the answer. A person is told what the judge really said."""
    return str(violation["message"]).replace(
        "Sędzia nie znalazł potwierdzenia.", "Sędzia przytaknął, ale kod nie przyjął jego cytatu.", 1
    )


def show_analysis(analysis: Json) -> Html:
    return render("analysis.html", analysis=analysis, attempts=describe_attempts(analysis["answer_check"]))
