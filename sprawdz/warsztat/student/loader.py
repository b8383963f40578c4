"""The one loader of a student's file: always compiled afresh, keeping the configuration."""

import ast
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType

from docassist.errors import DocAssistError
from docassist.files import read_text
from docassist.runtime import Runtime
from warsztat import paths
from warsztat.course.description import EXTRAS_PLACE, MAIN_PLACE
from warsztat.student.guard import Crash, guarded, place_of
from warsztat.student.own_files import Files, code_digest, forget_imports, imported_files

STUDENT_FILE = paths.WORKBOOK / MAIN_PLACE
TEMPLATE_FILE = paths.DATA / "moj_m5.szablon"
REFERENCE_FILE = paths.WORKBOOK / "prowadzacy" / "rozwiazania" / "wzorzec.py"

_LOAD_TIME_LIMIT = 10.0  # the file may import a slow library


class StudentCodeError(DocAssistError):
    def __init__(self, crash: Crash, version: str = "") -> None:
        super().__init__(f"Nie można wczytać pliku {crash.place}. {crash}")
        self.crash = crash
        self.version = version  # a digest of the code that fails
        self.was_shown = False


def runtime_of(module: ModuleType) -> Runtime:
    runtime = getattr(module, "RUNTIME", None)
    if not isinstance(runtime, Runtime):
        problem = (
            "Brakuje wiersza RUNTIME = Runtime(__file__). Oryginał pliku znajdziesz w dane/moj_m5.szablon."
        )
        raise StudentCodeError(Crash("exception", problem))
    return runtime


def load_module(path: Path = STUDENT_FILE, source: bytes | None = None) -> ModuleType:
    """A new module with its own configuration. Given `source`, it runs that and never follows the file."""
    name = Path(place_of(path)).stem
    module = module_from_spec(ModuleSpec(name, SourceFileLoader(name, str(path)), origin=str(path)))
    module.__file__ = str(path)
    vars(module)["__follows_file__"] = follows_file = source is None
    source = _read(path) if source is None else source
    _execute(module, source, imported_files(path, source) if follows_file else {})
    return module


def own_copy(module: ModuleType) -> ModuleType:
    """The same code with settings of its own, so that a chat or a measurement leaves the notebook's alone."""
    if load_failure(module):
        raise DocAssistError(f"Najpierw popraw plik {MAIN_PLACE}, bo nie da się go wczytać.")
    follows_file = getattr(module, "__follows_file__", True)
    copy = load_module(Path(str(module.__file__)), None if follows_file else runtime_of(module).source)
    if "__extras__" in vars(module):
        vars(copy)["__extras__"] = module.__extras__
    return copy


def load_reference(template: Path = TEMPLATE_FILE, solution: Path = REFERENCE_FILE) -> ModuleType:
    if not solution.is_file():
        raise DocAssistError("Rozwiązanie wzorcowe jest tylko w kopii prowadzącego.")
    return load_module(template, f"{read_text(template)}\n\n{read_text(solution)}".encode())


def edited_prompts() -> list[str]:
    """The prompts that the student's file sets otherwise than the template does. Runs nothing."""
    try:
        shipped, own = (_prompt_statements(path) for path in (TEMPLATE_FILE, STUDENT_FILE))
    except (DocAssistError, SyntaxError, ValueError):
        return []
    return [name for name in shipped if own.get(name) != shipped[name]]


def _prompt_statements(path: Path) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for statement in ast.parse(read_text(path)).body:
        if isinstance(statement, ast.Assign | ast.AugAssign | ast.AnnAssign):
            name = ast.unparse(
                statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
            )
            if name.endswith("_PROMPT"):
                found.setdefault(name, []).append(ast.dump(statement))
    return found


def as_imported(module: ModuleType) -> ModuleType:
    """For a process with one student's module: its functions can then find it by name, as after an import."""
    sys.modules[module.__name__] = module
    return module


def student_module() -> ModuleType:
    """The module that `import moj_m5` gives. Until the file loads, the template stands in for it."""
    if "moj_m5" not in sys.modules:
        try:
            sys.modules["moj_m5"] = load_module()
        except StudentCodeError as error:
            sys.modules["moj_m5"] = stand_in = load_module(STUDENT_FILE, _read(TEMPLATE_FILE))
            vars(stand_in).update(__follows_file__=True, __failure__=error)
    return sys.modules["moj_m5"]


def load_failure(module: ModuleType) -> StudentCodeError | None:
    """Why the module is older than its file, as of the last `refresh`."""
    return vars(module).get("__failure__")


def own_files_of(module: ModuleType) -> Files:
    """The further files that the module imports, as of the last `refresh`."""
    return dict(vars(module).get("__own_files__", {}))


def refresh(module: ModuleType) -> bool:
    """Bring the module up to date in place, so that a notebook's `m` stays valid. True if it was old."""
    before = runtime_of(module)
    if not getattr(module, "__follows_file__", True):
        return False
    source, known = _read(path := Path(str(module.__file__))), load_failure(module)
    files = imported_files(path, source)
    known = known if known and known.version == code_digest(source, files) else None
    # An exception is tried again, since installing a package can mend it with no edit.
    if known and known.crash.kind != "exception":
        raise known
    vars(module)["__failure__"] = None
    if (source, files) == (before.source, own_files_of(module)):
        return False
    try:
        _execute(module, source, files)
    except StudentCodeError as error:
        error.was_shown = bool(known and known.was_shown)
        vars(module)["__failure__"] = error
        raise
    runtime_of(module).environment = before.environment
    return True


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        problem = (
            f"Nie ma pliku {path}. Jeśli warsztat został przeniesiony, uruchom go ponownie z nowego miejsca."
        )
        raise StudentCodeError(Crash("exception", problem, place=place_of(path))) from None


def _execute(module: ModuleType, source: bytes, files: Files) -> None:
    """A file that fails to run leaves the module as it was."""
    namespace, file, version = vars(module), str(module.__file__), code_digest(source, files)
    try:
        text = source.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        problem = (
            "Plik nie jest zapisany w kodowaniu UTF-8. W edytorze wybierz „Zapisz jako” i kodowanie UTF-8."
        )
        line = source.count(b"\n", 0, error.start) + 1
        raise StudentCodeError(Crash("syntax", problem, line, place=place_of(file)), version) from None
    forget_imports(Path(file).parent, own_files_of(module) | files)
    previous = dict(namespace)
    for name in previous:
        if not name.startswith("__"):  # a function deleted from the file must not live on
            del namespace[name]

    def run() -> None:
        exec(compile(text, file, "exec", dont_inherit=True), namespace)

    # As in an import: dataclasses and typing look the module up by its name while it runs.
    registered, sys.modules[module.__name__] = sys.modules.get(module.__name__), module
    try:
        if crash := guarded(run, file, _LOAD_TIME_LIMIT).crash:
            raise StudentCodeError(crash, version)
        if place_of(file) == EXTRAS_PLACE:  # only the checker needs it, so the file has no such line
            namespace["RUNTIME"] = Runtime(file)
        runtime_of(module).source, namespace["__own_files__"] = source, files
    except BaseException:
        namespace.clear()
        namespace.update(previous)
        raise
    finally:
        sys.modules.pop(module.__name__, None)
        if registered:
            sys.modules[module.__name__] = registered
