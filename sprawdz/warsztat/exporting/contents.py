"""The files of an exported project."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from types import ModuleType

from docassist.errors import DocAssistError
from docassist.files import read_bytes, read_text
from docassist.keys import hide_keys
from docassist.project import Project
from docassist.retrieval.folder import list_files
from docassist.retrieval.own import METHODS
from docassist.semantic.weights import PACKAGES
from warsztat import paths
from warsztat.exporting.readme import readme
from warsztat.runs.project import OwnProject
from warsztat.student.extras import EXTRAS_TEMPLATE
from warsztat.student.loader import STUDENT_FILE, own_files_of, runtime_of
from warsztat.student.own_files import Files, imported_names, top_name, without_keys
from warsztat.workbook.copies import shipped_files

SERVER = paths.DATA / "eksport"
DOCUMENTS = "dokumenty"

_CODE = STUDENT_FILE.parent
_NOT_A_KEY = re.compile(r"sk-[A-Za-z_*-]*+(?!\d)")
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
    written = _own_code(project)
    code, data = without_keys(written), _named_data(written)
    documents = _documents(Path(str(project.runtime.settings.documents_dir)))
    files = _files_in(SERVER) | _files_in(_CODE / "docassist", _CODE)
    taken = {top_name(name).lower() for name in (*files, DOCUMENTS, "README.md")}
    if clashing := [name for name in code | data if top_name(name).lower() in taken]:
        raise DocAssistError(
            f"Nazwa pliku kod/{clashing[0]} jest w projekcie zajęta. Zmień ją i spróbuj ponownie."
        )

    embeds = "cosine_ranking" in METHODS.get(project.parts.search or "", ())
    listed = files["requirements.txt"].decode()
    needed = {*_packages(code), *(PACKAGES if embeds else ())}
    if added := sorted(name for name in needed if f"\n{name}>" not in listed):
        files["requirements.txt"] += "\n".join(["# dla Twojego kodu", *added, ""]).encode()
    text, stated = readme(own, embeds=embeds)

    with_keys = sorted(name for name, content in (data | documents).items() if _holds_key(content))
    masked = [name for name in code if code[name] != written[name]]
    data = {name: content for name, content in data.items() if name not in with_keys}
    if leaking := [name for name in with_keys if name in documents]:
        raise DocAssistError(
            f"W dokumentach jest tekst, który wygląda na klucz API: {', '.join(leaking)}. Usuń go albo skróć "
            "i spróbuj ponownie."
        )
    notes = [
        *(f"Pominięto {each.file_name}: {each.cause}" for each in project.runtime.library().skipped),
        *(
            f"Z kopii pliku {name} usunięto klucz API. Podawaj go w zmiennej OPENAI_API_KEY."
            for name in masked
        ),
        *(f"Pominięto plik kod/{name}, bo jest w nim klucz API." for name in with_keys),
        *(f"Dołączono plik kod/{name}, bo wymienia go Twój kod." for name in data),
    ]
    if not stated:
        notes.append("README nie podaje wyników, bo tego kodu nie zmierzono na tych dokumentach.")
    return Export(files | code | data | documents | {"README.md": text.encode()}, notes, stated)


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


def _documents(folder: Path) -> Files:
    """Only those that the assistant reads: a folder may hold anything beside them."""
    names = [stamp.name for stamp in list_files(folder) if not stamp.problem]
    return {f"{DOCUMENTS}/{name}": read_bytes(folder / name) for name in names}


def _holds_key(content: bytes) -> bool:
    """Documents have other words in a key's shape, such as "sk-xxxxxxxxxxxxxxxxxxxx", but those have no digit."""
    text = _NOT_A_KEY.sub("", content.decode("latin-1"))
    return hide_keys(text) != text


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
