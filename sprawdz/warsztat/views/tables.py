"""Results and chunks as pandas tables."""

from collections import Counter
from types import ModuleType
from typing import TYPE_CHECKING

from docassist.rag import retrieve
from docassist.settings import DEFAULT_TOP_K
from docassist.shapes import Json
from docassist.text import squeeze
from warsztat.runs.store import StoredResult
from warsztat.runs.summary import summary_row
from warsztat.student.loader import runtime_of

if TYPE_CHECKING:
    import pandas as pd

_HEADINGS = {"odmowa": "rag.refused"}  # a rejected request is a refusal too, but not this one


def table(rows: list[Json] | None) -> "pd.DataFrame | None":
    """None for no rows, so that a cell shows nothing in place of an empty frame."""
    import pandas as pd

    if not rows:
        return None
    pd.set_option("display.max_colwidth", 400)
    pd.set_option("display.html.use_mathjax", False)  # "$" in a text is not mathematics
    frame = pd.DataFrame([{key: _cell(value) for key, value in row.items()} for row in rows])
    return frame.set_index(frame.columns[0])


def _cell(value: object) -> object:
    """pandas would show a line break as a backslash and an n."""
    return squeeze(value) if isinstance(value, str) else "–" if value is None else value


def results_table(results: list[StoredResult], *columns: str) -> "pd.DataFrame | None":
    shown = ("case_id", *(columns or ("wiadomość", "tura", "status", "reason", "akcja", "odmowa")))
    rows = list(map(summary_row, results))
    filled = [name for name in shown if any(row[name] is not None for row in rows)]
    return table([{_HEADINGS.get(name, name): row[name] for name in filled} for row in rows])


def search(module: ModuleType, question: str, top_k: int = DEFAULT_TOP_K) -> "pd.DataFrame | None":
    """Retrieval alone, with no threshold and no model."""
    hits = retrieve(runtime_of(module), question, top_k, 0)
    if not hits:
        print("Żaden fragment nie ma nic wspólnego z tym pytaniem.")
    return table([{key: hit[key] for key in ("chunk_id", "score", "place", "text")} for hit in hits])


def documents(module: ModuleType) -> "pd.DataFrame | None":
    library = runtime_of(module).library()
    owners = Counter(chunk.document_id for chunk in library.chunks)
    return table(
        [
            {
                "document_id": name,
                "plik": document.file_name,
                "tytuł": document.title,
                "fragmenty": owners[name],
            }
            for name, document in library.documents.items()
        ]
    )
