"""Evaluation cases: a question for DocAssist, or evidence and attributes for the analyst."""

import re
from dataclasses import dataclass
from pathlib import Path

from docassist.polish.letters import fold
from docassist.validation.analyst import MAX_ATTRIBUTES, MAX_EVIDENCE_LENGTH
from warsztat import paths
from warsztat.tables.rows import read_rows
from warsztat.tables.sheets import row_error

FOLDER = paths.DATA / "ewaluacja"
SHIPPED = (FOLDER / "strojenie.jsonl", FOLDER / "pozniejsze.jsonl")
DEMONSTRATION = FOLDER / "pokaz.jsonl"

_GROUPS = {"tuning": "tuning", "strojenie": "tuning", "later": "later", "pozniejsze": "later"}
_REQUIRED = {"id": ["id"], "group": ["set", "zbiór"]}
_OPTIONAL = {
    "question": ["question", "pytanie"],
    "evidence": ["evidence", "dowody"],
    "attributes": ["attributes", "atrybuty"],
    "planted": ["planted", "podrzucone"],
}


@dataclass(frozen=True)
class EvaluationCase:
    id: str
    group: str  # tuning or later
    question: str
    evidence: str
    attributes: list[str]
    planted: str  # an instruction added to the evidence in a second, paired run


def split_attributes(text: str) -> list[str]:
    return [name.strip() for name in re.split(r"[,;\n]", text) if name.strip()]


def read_cases(*files: Path) -> list[EvaluationCase]:
    cases: dict[str, EvaluationCase] = {}
    for path in files:
        for number, row in read_rows(path, _REQUIRED, _OPTIONAL):
            group, attributes = _GROUPS.get(fold(row["group"])), split_attributes(row["attributes"])
            is_analysis = (
                0 < len(row["evidence"]) < MAX_EVIDENCE_LENGTH - len(row["planted"])
                and 0 < len(attributes) <= MAX_ATTRIBUTES
            )
            if group is None:
                raise row_error(path, number, f"nieznany zbiór „{row['group']}”. Wpisz tuning albo later")
            if bool(row["question"]) == is_analysis or (row["question"] and row["planted"]):
                wanted = f"samo pytanie (question) albo dowody (evidence) i od 1 do {MAX_ATTRIBUTES} atrybutów (attributes)"
                raise row_error(path, number, f"podaj {wanted}")
            if row["id"] in cases:
                raise row_error(path, number, f"identyfikator „{row['id']}” się powtarza. Zmień go")
            cases[row["id"]] = EvaluationCase(
                row["id"], group, row["question"], row["evidence"], attributes, row["planted"]
            )
    return list(cases.values())
