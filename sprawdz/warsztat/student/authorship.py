"""Whose version of each function a module holds."""

import ast
import dis
import inspect
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from types import CodeType, FunctionType, ModuleType

from docassist.files import read_text
from warsztat.course.description import MAIN_STAGE, STAGES
from warsztat.student.loader import TEMPLATE_FILE, runtime_of


def authorship(module: ModuleType, name: str) -> str:
    """One of: missing, unwritten, ready, own."""
    function = getattr(module, name, None)
    if not callable(function):
        return "missing"
    function = inspect.unwrap(function)
    if _is_ready(function, name):
        return "ready"
    if not isinstance(function, FunctionType):
        return "own"
    code = function.__code__
    # `co_names` is quick to read, but also lists what stands only in code that can never run.
    if "NotImplementedError" in code.co_names and _names_used(code) == {"NotImplementedError"}:
        return "unwritten"
    is_ready = _reaches_ready(function, name, code.co_names) and _reaches_ready(
        function, name, _names_used(code)
    )
    return "ready" if is_ready else "own"


def _reaches_ready(function: FunctionType, name: str, used: Collection[str]) -> bool:
    reached = [function.__globals__.get(global_name) for global_name in used]
    if name in used:
        reached += [getattr(each, name, None) for each in reached if isinstance(each, ModuleType)]
    return any(_is_ready(each, name) for each in reached)


@lru_cache(maxsize=256)
def _names_used(code: CodeType) -> set[str]:
    return {each.argval for each in dis.get_instructions(code) if each.opcode in dis.hasname}


def _is_ready(value: object, name: str) -> bool:
    return (
        isinstance(value, FunctionType)
        and value.__name__ == name
        and value.__module__.startswith("docassist")
    )


def stages_with_own_code(module: ModuleType) -> list[int]:
    """The stages that have a ready version, in which the student has replaced at least one function."""
    return [
        number
        for number, stage in STAGES.items()
        if number != MAIN_STAGE and any(authorship(module, name) != "ready" for name in stage.functions)
    ]


def first_line(module: ModuleType, name: str) -> int | None:
    code = getattr(getattr(module, name, None), "__code__", None)
    return code.co_firstlineno if code and code.co_filename == module.__file__ else None


def shadowed_definitions(module: ModuleType, name: str) -> list[int]:
    """Lines of earlier definitions that the last one overrides."""
    source = runtime_of(module).source
    if source.count(f"def {name}".encode()) < 2:
        return []
    earlier = [node for node in _definitions(source) if node.name == name][:-1]
    # Own code below the shipped definition is fine, and only the student's own can be lost.
    return [node.lineno for node in earlier if not _is_as_shipped(node)]


def _is_as_shipped(node: ast.FunctionDef) -> bool:
    last = ast.unparse(node.body[-1])
    return len(node.body) <= 2 and last.startswith(("raise NotImplementedError", "return ready_"))


@lru_cache(maxsize=4)
def _definitions(source: bytes) -> list[ast.FunctionDef]:
    return [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]


@cache
def _template_definitions() -> dict[str, CodeType]:
    nodes = _definitions(read_text(TEMPLATE_FILE).encode())
    return {node.name: compile(ast.Module([node], []), str(TEMPLATE_FILE), "exec") for node in nodes}


@contextmanager
def ready_versions(module: ModuleType, stages: Iterable[int]) -> Iterator[None]:
    """Put the shipped functions of these stages back for a while, to see whose fault a failure is."""
    namespace = vars(module)
    before = dict(namespace)
    names = [name for number in stages for name in STAGES[number].functions]
    try:
        if names:
            # The student may have removed imports that only the shipped one-liners used.
            namespace.update(_template_names() | before)
        for name in names:
            exec(_template_definitions()[name], namespace)
        yield
    finally:
        namespace.clear()
        namespace.update(before)


@cache
def _template_names() -> dict[str, object]:
    imports: list[ast.stmt] = [
        node
        for node in ast.parse(read_text(TEMPLATE_FILE)).body
        if isinstance(node, ast.Import | ast.ImportFrom)
    ]
    names: dict[str, object] = {}
    exec(compile(ast.Module(imports, []), str(TEMPLATE_FILE), "exec"), names)
    return names
