"""A notebook that comes back with restored work: what its cells say, and which run it will open."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress

from docassist.files import encode_json
from docassist.shapes import Json

_STUDENT = re.compile(r"""^STUDENT = ("[^"\n]*"|'[^'\n]*')""", re.MULTILINE)
_NEW_RUN = re.compile(r"^NOWA_PROBA = True\b", re.MULTILINE)


def read_notebook(content: bytes) -> Json | None:
    with suppress(ValueError, RecursionError, LookupError, TypeError):
        notebook: Json = json.loads(content)
        list(_code_cells(notebook))
        return notebook
    return None


def _code_cells(notebook: Json) -> Iterator[tuple[Json, str]]:
    return ((cell, "".join(cell["source"])) for cell in notebook["cells"] if cell["cell_type"] == "code")


def reopening(content: bytes, student: str) -> bytes:
    """The same notebook, set to open this student's latest run."""
    notebook, is_changed = read_notebook(content) or {"cells": []}, False
    for cell, source in _code_cells(notebook):
        changed = _NEW_RUN.sub("NOWA_PROBA = False", source)
        if student and (found := _STUDENT.search(changed)) and found[1][1:-1] != student:
            changed = changed.replace(found[0], f"STUDENT = {json.dumps(student, ensure_ascii=False)}", 1)
        if changed != source:
            cell["source"], is_changed = changed.splitlines(keepends=True), True
    return encode_json(notebook, indent=1) if is_changed else content


def typed_in_cells(content: bytes) -> Iterator[tuple[str, object]]:
    """For each call such as `nb.keep_reviews(OUT, texts)`: the function's name and the texts. Runs nothing."""
    assigned: dict[str, ast.expr] = {}
    for _, source in _code_cells(read_notebook(content) or {"cells": []}):
        with suppress(SyntaxError, ValueError, TypeError, RecursionError):
            for node in ast.parse(source).body:
                match node:
                    case ast.Assign(targets=[ast.Name(id=name)], value=value):
                        assigned[name] = value
                    case ast.Expr(ast.Call(func=ast.Attribute(attr=name), args=[_, given])) if (
                        name.startswith("keep_")
                    ):
                        texts = assigned.get(given.id, given) if isinstance(given, ast.Name) else given
                        yield name, ast.literal_eval(texts)
