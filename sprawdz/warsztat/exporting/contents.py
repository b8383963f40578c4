"""The files of an exported project."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from types import ModuleType

from docassist.errors import DocAssistError
from docassist.files import read_bytes, read_text
from docassist.folders import FOLDERS
from docassist.project import Project
from docassist.retrieval.folder import list_files
from docassist.retrieval.own import headed
from docassist.retrieval.search import words_library
from docassist.semantic.weights import PACKAGES
from docassist.settings import Settings
from docassist.text import printable
from warsztat import paths
from warsztat.exporting.keys import masked, masked_file
from warsztat.exporting.readme import readme
from warsztat.runs.project import OwnProject
from warsztat.student.extras import EXTRAS_TEMPLATE
from warsztat.student.loader import STUDENT_FILE, own_files_of, runtime_of
from warsztat.student.own_files import Files, imported_names, top_name
from warsztat.workbook.copies import shipped_files

SERVER = paths.DATA / "eksport"
DOCUMENTS = "dokumenty"

_CODE = STUDENT_FILE.parent
_IGNORED_BY_GIT = b".env\n.venv/\n__pycache__/\n"
_COURSE_MODULES = {"warsztat", "sprawdz_moj_m5", "m5_exercises", "m5_launcher"}


@dataclass(frozen=True)
class Export:
    files: Files  # by their path in the project
    notes: list[str]
    measurements: list[int]  # those that its README states


def gather(module: ModuleType, documents_dir: Path) -> Export:
    """`module` must be a copy of its own. Fails if the assistant would not start."""
    own = OwnProject(module)
    project = own.current()
    own.configure(mode="offline", documents_dir=documents_dir)
    documents = _documents(project.runtime.settings)
    files = _files_in(SERVER) | _files_in(_CODE / "docassist", _CODE) | {".gitignore": _IGNORED_BY_GIT}
    written = _own_code(project)
    code, named = {name: masked_file(source) for name, source in written.items()}, _named_data(written)
    data = {name: content for name, content in named.items() if masked_file(content) == content}
    taken = {top_name(name).lower() for name in (*files, DOCUMENTS, "README.md")}
    if clashing := [name for name in code if top_name(name).lower() in taken]:
        raise DocAssistError(
            f"Nazwa pliku kod/{clashing[0]} jest w projekcie zajęta. Zmień ją i spróbuj ponownie."
        )
    data = {name: content for name, content in data.items() if top_name(name).lower() not in taken}

    embeds = project.parts.needs_vectors
    listed = files["requirements.txt"].decode()
    needed = {*_packages(code), *(PACKAGES if embeds else ())}
    if added := sorted(name for name in needed if f"\n{name}>" not in listed):
        files["requirements.txt"] += "\n".join(["# dla Twojego kodu", *added, ""]).encode()

    about = readme(own, embeds=embeds)
    notes = [
        *(f"Pominięto {each.file_name}: {each.cause}" for each in project.runtime.library().skipped),
        *(
            f"Z kopii pliku {name} usunięto klucz API. Podawaj go w zmiennej OPENAI_API_KEY."
            for name in code
            if code[name] != written[name]
        ),
        *(
            f"Dołączono plik kod/{name}, bo wymienia go Twój kod."
            if name in data
            else f"Pominięto plik kod/{name}: jest w nim klucz API albo jego nazwa jest w projekcie zajęta."
            for name in named
        ),
        about.note,
    ]
    return Export(
        files | code | data | documents | {"README.md": about.text.encode()}, notes, about.measurements
    )


def _files_in(folder: Path, root: Path | None = None) -> Files:
    return {path.relative_to(root or folder).as_posix(): read_bytes(path) for path in shipped_files(folder)}


def _own_code(project: Project) -> Files:
    main, extras = project.coordinator, project.extras
    further = own_files_of(main) | (own_files_of(extras) if extras else {})
    second = runtime_of(extras).source if extras else read_text(EXTRAS_TEMPLATE).encode()
    return further | {"moj_m5.py": runtime_of(main).source, "moje_dodatki.py": second}


def _named_data(code: Files) -> Files:
    """Files beside the code that it names, and so may read."""
    text = b"\n".join(code.values())
    beside = {path.relative_to(_CODE).as_posix(): path for path in shipped_files(_CODE)}
    return {
        name: read_bytes(path)
        for name, path in sorted(beside.items())
        if not name.startswith("docassist")
        and path.suffix != ".py"
        and any(f"{path.name}{quote}".encode() in text for quote in "\"'")
    }


def _documents(settings: Settings) -> Files:
    """Only those that the assistant reads: a folder may hold anything beside them."""
    folder, library = Path(str(settings.documents_dir)), words_library(settings)
    if FOLDERS.runs.resolve().is_relative_to(folder.resolve()):
        raise DocAssistError(
            f"W folderze {folder} są też Twoje wyniki i oceny z warsztatu. Wskaż folder z samymi dokumentami."
        )
    read = {document.file_name for document in library.documents.values()}
    files = {
        each.name: read_bytes(folder / each.name)
        for each in list_files(folder)
        if printable(each.name) in read
    }
    # A PDF or a DOCX shows a key only once it is read, and a comment in HTML only as bytes.
    leaking = {printable(name) for name, content in files.items() if masked_file(content) != content} | {
        library.documents[chunk.document_id].file_name
        for chunk in library.chunks
        if masked(text := headed(chunk)) != text
    }
    if leaking:
        raise DocAssistError(
            f"W dokumentach jest tekst, który wygląda na klucz API: {', '.join(sorted(leaking))}. "
            "Usuń go albo skróć i spróbuj ponownie."
        )
    if unnamed := [printable(name) for name in files if printable(name) != name]:
        raise DocAssistError(f"Nazwa pliku {unnamed[0]} ma uszkodzone znaki. Zmień ją i spróbuj ponownie.")
    return {f"{DOCUMENTS}/{name}": content for name, content in files.items()}


def _packages(code: Files) -> Iterator[str]:
    """Those that the student's code imports. One that is not installed here cannot be named."""
    known = {"docassist", *sys.stdlib_module_names, *map(top_name, code)}
    for name, source in code.items():
        foreign = imported_names(source) - known
        if course := foreign & _COURSE_MODULES:
            raise DocAssistError(
                f"Plik kod/{name} importuje {min(course)}, czyli część warsztatu, której w projekcie nie będzie. "
                "Usuń ten import i spróbuj ponownie."
            )
        for module in foreign - {"openai"}:
            yield from (each.lower() for each in metadata.packages_distributions().get(module, ()))
