"""DocAssist's search by words, over the labs' copy of the manual."""

from functools import cache

from docassist.rag import source_of
from docassist.retrieval.index import build_index
from docassist.retrieval.library import Library
from docassist.retrieval.model import Chunk
from docassist.shapes import Source
from warsztat.course.material import manual


@cache
def _library(added: tuple[Chunk, ...]) -> Library:
    chunks = [*(Chunk(**row) for row in manual().values()), *added]
    return Library({}, chunks, "", build_index(f"{each.heading}\n{each.text}" for each in chunks))


def find_chunks(question: str, top_k: int, *added: Chunk) -> list[Source]:
    return [source_of(hit) for hit in _library(added).search(question, top_k)]
