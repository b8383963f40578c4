"""Embeddings for R8: shipped ones, found by their exact text, and the downloaded model for any other text."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from docassist import host
from docassist.errors import DocAssistError
from docassist.files import digest
from docassist.semantic import weights
from docassist.semantic.encoder import Vectors, open_encoder
from warsztat.course.material import MATERIAL

VECTORS_FILE = MATERIAL / "r8_wektory.npz"


@cache
def _known() -> tuple[str, dict[str, Vectors]]:
    """The model's name, and vectors by a digest of their text. Those computed later are added."""
    with np.load(VECTORS_FILE) as stored:
        return str(stored["model"]), dict(zip(stored["keys"].tolist(), stored["vectors"], strict=True))


def embed(texts: Sequence[str]) -> list[list[float]]:
    model, known = _known()
    if new := [text for text in texts if digest(text) not in known]:
        try:
            weights.locate(model)
        except weights.NoModelError:
            raise DocAssistError(
                "Gotowe wektory są tylko dla pytań i rozmiarów fragmentów z tego notatnika. Dla innych wybierz "
                f'metodę "bm25" albo użyj modelu. {host.current.to_get_semantics()}'
            ) from None
        known.update(zip(map(digest, new), open_encoder(model).encode(new), strict=True))
    return [known[digest(text)].tolist() for text in texts]
