"""Results and chunks as tables."""

from collections import Counter
from types import ModuleType

from docassist.rag import retrieve
from docassist.settings import DEFAULT_TOP_K
from docassist.shapes import Json
from warsztat.display.table import Table
from warsztat.runs.store import StoredResult
from warsztat.runs.summary import summary_row
from warsztat.student.loader import runtime_of

_HEADINGS = {"odmowa": "rag.refused"}  # a rejected request is a refusal too, but not this one


def table(rows: list[Json] | None) -> Table | None:
    """None for no rows, so that a cell shows nothing in place of an empty table."""
    return Table(rows) if rows else None


def results_table(results: list[StoredResult], *columns: str) -> Table | None:
    shown = ("case_id", *(columns or ("wiadomość", "tura", "status", "reason", "akcja", "odmowa")))
    rows = list(map(summary_row, results))
    filled = [name for name in shown if any(row[name] is not None for row in rows)]
    return table([{_HEADINGS.get(name, name): row[name] for name in filled} for row in rows])


def search(module: ModuleType, question: str, top_k: int = DEFAULT_TOP_K) -> Table | None:
    """Retrieval alone, with no threshold and no model."""
    hits = retrieve(runtime_of(module), question, top_k, 0)
    if not hits:
        print("Żaden fragment nie ma nic wspólnego z tym pytaniem.")
    return table([{key: hit[key] for key in ("chunk_id", "score", "place", "text")} for hit in hits])


def documents(module: ModuleType) -> Table | None:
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
