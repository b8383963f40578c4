"""The data of the extra stages.

They have their own copy of the manual, since vectors and recordings hold only for the very same text.
"""

import json
from functools import cache

from docassist.files import read_text
from docassist.shapes import Json
from warsztat import paths

MATERIAL = paths.DATA / "dodatki"


@cache
def rows_of(name: str) -> list[Json]:
    return [json.loads(line) for line in read_text(MATERIAL / f"{name}.jsonl").split("\n") if line.strip()]


def manual() -> dict[str, Json]:
    """By id: `document_id`, `chunk_id`, `heading` and `text`."""
    return {row["chunk_id"]: dict(row) for row in rows_of("fragmenty")}


def manual_by_document() -> dict[str, list[Json]]:
    documents: dict[str, list[Json]] = {}
    for chunk in manual().values():
        documents.setdefault(chunk["document_id"], []).append(chunk)
    return documents
