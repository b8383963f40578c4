"""Document ids. Each comes from the file's own path, so other files can come and go."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from docassist.polish.letters import composed, fold
from docassist.shapes import DOCUMENT_ID

_NAMED_AFTER_ID = re.compile(rf"{DOCUMENT_ID}\.md")
_NAME_LETTERS = 16
_CODE_LETTERS = 6
# An id has no digits. Without vowels the code spells no word and stands out from the name.
_CONSONANTS = "BCDFGHJKLMNPQRSTVWXZ"


def document_ids(file_names: Iterable[str]) -> dict[str, str]:
    """Map ids to paths: DOC-ABC.md is DOC-ABC, and "Mój plik.pdf" is DOC-MOJPLIK plus a code of its path."""
    names: dict[str, str] = {}
    # Files that are named after an id go first, so that no other file can take it.
    for name in sorted(file_names, key=lambda name: (not _NAMED_AFTER_ID.fullmatch(name), name)):
        document_id = _own_id(name)
        while document_id in names:  # one pair in 64 million, among names with the same letters
            document_id += "X"
        names[document_id] = name
    return dict(sorted(names.items()))


def _own_id(name: str) -> str:
    stem = PurePosixPath(name).stem
    if _NAMED_AFTER_ID.fullmatch(name):
        return stem
    letters = re.sub("[^a-z]", "", fold(stem).removeprefix("doc-"))[:_NAME_LETTERS]
    # macOS may store "ó" as two characters; the id must survive a copy to another system.
    code = hashlib.sha256(composed(name).encode("utf-8", "backslashreplace")).digest()
    suffix = "".join(_CONSONANTS[byte % len(_CONSONANTS)] for byte in code[:_CODE_LETTERS])
    return f"DOC-{letters.upper() or 'PLIK'}{suffix}"
