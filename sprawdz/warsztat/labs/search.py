"""R8: measuring a student's retriever."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from statistics import mean
from types import ModuleType

import numpy as np

from docassist.errors import DocAssistError
from docassist.retrieval.library import open_library
from docassist.retrieval.model import Chunk
from docassist.retrieval.own import METHODS, OwnRetriever, Search
from docassist.runtime import Environment
from docassist.settings import Settings
from docassist.shapes import Json
from docassist.text import squeeze
from warsztat import paths
from warsztat.course.description import MAIN_STAGE, STAGES
from warsztat.course.material import manual, manual_by_document, rows_of
from warsztat.display.table import Table
from warsztat.labs.lab import Lab, half_of, needs, pick, require
from warsztat.labs.vectors import embed
from warsztat.runs.playing import play_cases, require_written
from warsztat.runs.store import StoredResult
from warsztat.student.loader import runtime_of
from warsztat.views.tables import table

SIZES = (10, 20, 40, 80, 160)  # words; these have shipped vectors
_PATIENCE = 120  # seconds a turn: it may have to load the embedding model
_RIGHT = "z odpowiedzią"
_MEASURES = ("split_into_chunks", "recall_at_k", "mean_reciprocal_rank")


def sections() -> dict[str, str]:
    """DocAssist's own chunks, by id, as they are searched."""
    return {name: f"{chunk['heading']}\n{chunk['text']}" for name, chunk in manual().items()}


def windows(code: ModuleType, size: int) -> list[str]:
    """Each document is cut on its own, with an overlap of a quarter."""
    if not isinstance(size, int) or size < 5:
        raise DocAssistError(f"Rozmiar fragmentu to liczba całkowita, co najmniej 5, a nie {size!r}.")
    texts = sections()
    documents = ["\n".join(texts[each["chunk_id"]] for each in own) for own in manual_by_document().values()]
    return [str(piece) for text in documents for piece in code.split_into_chunks(text, size, size // 4)]


def _questions(half: int, *, covered: bool = True) -> list[Json]:
    return [row for row in half_of(rows_of("r8_pytania"), half) if bool(row["quote"]) == covered]


def _holds_answer(text: str, row: Json) -> bool:
    return row["quote"] in squeeze(text)


def _rankings(search: Search, half: int) -> tuple[list[list[object]], list[list[object]]]:
    """All the overlapping chunks that hold the answer go by one id."""
    rankings: list[list[object]] = [
        [_RIGHT if _holds_answer(search.texts[n], row) else n for n, _ in search.best(row["question"])]
        for row in _questions(half)
    ]
    return rankings, [[_RIGHT] for _ in rankings]


class SearchLab(Lab):
    def _search(self, method: str, size: int | None) -> Search:
        require(self, *pick(METHODS, method, "metody"), *(["split_into_chunks"] if size is not None else []))
        texts = [*sections().values()] if size is None else windows(self.code, size)
        return Search(self.code, method, texts, embed)

    def _measures(self, search: Search, k: int, half: int) -> Json:
        asked = _rankings(search, half)
        recall, mrr = self.code.recall_at_k(*asked, k), self.code.mean_reciprocal_rank(*asked)
        return {f"recall@{k}": round(recall, 2), "MRR": round(mrr, 2)}

    @needs()
    def questions(self, half: int = 1) -> Table | None:
        rows = half_of(rows_of("r8_pytania"), half)
        silent = len(_questions(half, covered=False))
        print(f"Pytania w połowie {half}: {len(rows)}, w tym bez odpowiedzi w dokumentacji: {silent}.")
        return table(
            [{"pytanie": r["question"], "fragment": r["chunk_id"], "odpowiedź": r["quote"]} for r in rows]
        )

    @needs()
    def search(self, question: str, method: str, size: int | None = None, k: int = 3) -> Table | None:
        """With no `size`, the chunks are DocAssist's own sections."""
        search = self._search(method, size)
        if not (best := search.best(question, k)):
            print("Żaden fragment nie ma wspólnego słowa z tym pytaniem.")
        ids = [*manual()] if size is None else range(1, len(search.texts) + 1)
        return table(
            [
                {"miejsce": place, "ocena": round(score, 2), "fragment": ids[row], "tekst": search.texts[row]}
                for place, (row, score) in enumerate(best, 1)
            ]
        )

    @needs("split_into_chunks")
    def cuts(self, sizes: Sequence[int] = SIZES) -> Table | None:
        rows = []
        for size in sizes:
            texts = windows(self.code, size)
            lost = sum(not any(_holds_answer(text, row) for text in texts) for row in _questions(1))
            rows.append({"rozmiar": size, "fragmenty": len(texts), "przecięte odpowiedzi": lost})
        return table(rows)

    @needs(*_MEASURES)
    def measure(self, *methods: str, size: int | None = None, k: int = 3, half: int = 1) -> Table | None:
        rows = [{"metoda": each, **self._measures(self._search(each, size), k, half)} for each in methods]
        return table(rows)

    @needs(*_MEASURES)
    def recall_by_size(
        self, method: str, sizes: Sequence[int] = SIZES, ks: Sequence[int] = (1, 3, 5)
    ) -> Table:
        asked = {size: _rankings(self._search(method, size), 1) for size in sizes}
        return Table(
            [
                {"słowa we fragmencie": size} | {f"k={k}": self.code.recall_at_k(*each, k) for k in ks}
                for size, each in asked.items()
            ]
        )

    @needs()
    def thresholds(self, method: str, size: int | None = None, k: int = 3) -> Table:
        """A chunk under the threshold is dropped, and with none left the assistant refuses."""
        search = self._search(method, size)

        def best_score(row: Json) -> float:
            hits = search.best(row["question"], k)
            useful = [score for n, score in hits if not row["quote"] or _holds_answer(search.texts[n], row)]
            return max(useful, default=-np.inf)

        right, stray = ([*map(best_score, _questions(1, covered=kind))] for kind in (True, False))
        levels = np.linspace(0, 1.05 * max(0, *right, *stray), 43).tolist()
        return Table(
            [
                {
                    "próg": level,
                    "jest odpowiedź: znaleziona": mean(score >= level for score in right),
                    "nie ma odpowiedzi: odmowa": mean(score < level for score in stray),
                }
                for level in levels
            ]
        )

    @needs()
    def plug_in(self, method: str) -> list[StoredResult]:
        """The conversation up to tura_3, on the student's assistant and retriever. Nothing is saved."""
        require(self, *pick(METHODS, method, "metody"))
        require_written(self.module, STAGES[MAIN_STAGE])
        runtime = runtime_of(self.module)
        shipped = replace(open_library(paths.DOCUMENTS), chunks=[Chunk(**row) for row in manual().values()])
        retriever = OwnRetriever(shipped, self.code, method, embed)
        # Offline, since a checkpoint's replies were given to other chunks.
        with runtime.using(Environment(Settings(mode="offline"), library=retriever)):
            turns = list(islice(play_cases(self.module, STAGES[MAIN_STAGE], _PATIENCE), 3))
        if failed := [turn for turn in turns if turn["status"] == "error"]:
            raise DocAssistError(
                f"Przypadek {failed[0]['case_id']} skończył się błędem. {failed[0]['answer']}"
            )
        return turns

    @needs(*_MEASURES)
    def result(self, method: str, size: int | None = None, k: int = 3) -> Table | None:
        """On the half that no other cell shows."""
        rows = []
        for name, how in (("na początku", ("wspólne słowa", None)), ("Twój wybór", (method, size))):
            search = self._search(*how)
            measures = self._measures(search, k, half=2)
            words = round(k * mean(len(text.split()) for text in search.texts))
            rows.append({"wyszukiwarka": name, **measures, "słowa w prompcie": words})
        count = len(_questions(2))
        print(f"Pytania z odpowiedzią: {count}, więc jedno trafienie zmienia recall o około {1 / count:.2f}.")
        return table(rows)
