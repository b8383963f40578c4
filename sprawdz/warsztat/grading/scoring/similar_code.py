"""Functions that two students built alike. It points at pairs; whether it is copying, a person decides.

Only the optional stages count: the handbook prints the main one.
"""

import ast
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache

from warsztat.student.loader import TEMPLATE_FILE

_ALIKE = 92  # percent of two outlines
_SHORTEST = 40  # nodes; there are few ways to write less
_SUSPICIOUS = 150  # nodes in all
_COMMON = 0.1  # a form that this share of its authors arrived at comes from the hints or the contract
_FEW = 3
_LONGEST = 20_000  # characters of one function
_ONE_AT_A_TIME = threading.Lock()  # Python 3.11's parser can fail when two threads use it at once


def functions_in(code: bytes, names: list[str]) -> dict[str, str]:
    """The source of these functions, without their docstrings, where it is not the template's."""
    found = _definitions(code, names) if names else {}
    return {
        name: source for name, source in found.items() if source != _shipped(name) and len(source) < _LONGEST
    }


@cache
def _shipped(name: str) -> str | None:
    return _definitions(TEMPLATE_FILE.read_bytes(), [name]).get(name)


def _definitions(code: bytes, names: list[str]) -> dict[str, str]:
    found = {}
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        lines = code.splitlines()
        with _ONE_AT_A_TIME:
            tree = ast.parse(code)
        for node in tree.body:
            if isinstance(node, ast.FunctionDef) and node.name in names:
                start = node.body[0].end_lineno if ast.get_docstring(node) else node.body[0].lineno - 1
                body = b"\n".join(lines[start : node.end_lineno]).decode("utf-8", "replace")
                found[node.name] = f"def {node.name}(...):\n{body}"
    return found


def _outline(source: str) -> list[str]:
    """The kinds of the syntax tree's nodes, so that other names, texts, comments and layout change nothing."""

    def walk(node: ast.AST) -> Iterator[str]:
        yield type(node).__name__
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.expr_context):
                yield from walk(child)

    with suppress(SyntaxError, ValueError, RecursionError):
        return list(walk(ast.parse(source.replace("(...)", "()", 1))))
    return []


def find_similar(functions: Mapping[str, Mapping[str, str]]) -> dict[str, dict[str, list[str]]]:
    """For each student's key: the others whose code is like theirs, and in which functions."""
    outlines: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for student, own in functions.items():
        for name, source in own.items():
            if len(outline := _outline(source)) >= _SHORTEST:
                outlines[name][student] = outline
    shared: dict[tuple[str, str], list[str]] = defaultdict(list)
    sizes: Counter[tuple[str, str]] = Counter()
    for name, by_student in outlines.items():
        for pair in _alike(by_student):
            shared[pair].append(name)
            sizes[pair] += len(by_student[pair[0]])
    similar: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for (one, other), names in shared.items():
        if sizes[one, other] >= _SUSPICIOUS:
            similar[one][other] = similar[other][one] = names
    return similar


def _alike(outlines: Mapping[str, list[str]]) -> Iterator[tuple[str, str]]:
    from rapidfuzz import fuzz, process

    students, forms = list(outlines), list(outlines.values())
    matches = process.cdist(forms, forms, scorer=fuzz.ratio, score_cutoff=_ALIKE) > 0
    for row, student in enumerate(students):
        if len(others := matches[row].nonzero()[0]) <= 1 + max(_FEW, _COMMON * len(students)):
            yield from ((student, students[column]) for column in others if column != row)
