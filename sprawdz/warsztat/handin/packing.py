"""The ZIP that a student hands in. Unpacked, it is a run folder with an identity and a notebook."""

import io
import json
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from docassist.errors import DocAssistError
from docassist.files import encode_json, now, read_text, text_digest, write_atomically
from docassist.keys import hide_keys
from docassist.text import slug
from warsztat import formats, paths
from warsztat.belonging import EXPERIMENT, exact
from warsztat.course.cases import REPORT_KEY
from warsztat.course.description import find_stage
from warsztat.handin import reviews
from warsztat.handin.newest import changed_since, left_to_do, newest_texts
from warsztat.handin.submission import check_run, describe_costs
from warsztat.host import in_terminal
from warsztat.runs import people, store
from warsztat.runs.manifest import code_changed_since
from warsztat.runs.texts import is_placeholder_name
from warsztat.student.extras import EXTRAS_FILE, edited_extras
from warsztat.student.own_files import MAX_FILES, imported_files, without_keys

IDENTITY = "zgloszenie.json"
MAX_NOTEBOOK = 50_000_000
CONFIDENTIALITY = (
    "Paczka zawiera pełną treść pytań i odpowiedzi. Nie wysyłaj jej, jeśli są w niej dane poufne."
)


class NotPackedError(DocAssistError):
    pass


@dataclass(frozen=True)
class Package:
    path: Path
    contents: list[str]
    warnings: list[str]
    costs: list[str]

    def __str__(self) -> str:
        warnings = [f"Uwaga: {warning}" for warning in self.warnings]
        listing = [f"  {name}" for name in self.contents]
        return "\n".join(
            [
                f"Plik do oddania: {self.path}",
                "W środku:",
                *listing,
                *warnings,
                CONFIDENTIALITY,
                *describe_costs(self.costs),
            ]
        )


@dataclass(frozen=True)
class PackageState:
    path: Path | None
    is_current: bool
    line: str  # one sentence or two for the student


def package_state(run: store.Run) -> PackageState:
    """Whether the run's last ZIP holds today's text and code."""
    found = [(path, files) for path in run.folder.glob("M5_*.zip") if (files := _read_package(path, run))]
    if not found:
        return PackageState(None, False, "Z tej próby nie ma jeszcze paczki do oddania.")
    path, files = max(found, key=lambda each: str(json.loads(each[1][IDENTITY]).get("packed_at")))
    try:
        why = _why_old(run, files)
    except DocAssistError as error:
        return PackageState(path, False, f"Nie wiadomo, czy paczka {path.name} jest aktualna. {error}")
    if why:
        return PackageState(path, False, f"Paczka {path.name} jest nieaktualna: {why}")
    return PackageState(path, True, f"Paczka {path.name} jest aktualna: ma Twój obecny tekst i kod.")


def _read_package(path: Path, run: store.Run) -> dict[str, bytes]:
    """Its texts and code; empty unless it is a readable package of this run."""
    with suppress(Exception), zipfile.ZipFile(path) as archive:  # a damaged ZIP fails in many ways
        names = [IDENTITY, reviews.REVIEWS, reviews.REPORT]
        files = {name: archive.read(name) for name in archive.namelist() if name.endswith(".py")}
        files |= {name: archive.read(name) for name in names}
        if all(json.loads(files[name])["run_id"] == run.manifest.run_id for name in names):
            return files
    return {}


def _why_old(run: store.Run, packed: dict[str, bytes]) -> str:
    if names := ", ".join(run.manifest.from_cells):
        return f"brakuje w niej funkcji z komórek ({names}). Przenieś je do pliku i wykonaj nową próbę."
    if code_changed_since(run):
        return "kod zmienił się po tej próbie. Uruchom scenariusze w nowej próbie i spakuj ją."
    newest = newest_texts(run)
    if newest.held_back:
        return f"masz niedokończone pola ({', '.join(newest.held_back)}). Dokończ je i spakuj pracę ponownie."
    then = json.loads(packed[reviews.REVIEWS]) | json.loads(packed[reviews.REPORT])
    changed = changed_since(run, newest.texts, then)
    extras = {name: text_digest(code) for name, code in _extras().items() if _is_extra(name, run)}
    if extras != {name: text_digest(packed[name]) for name in packed if _is_extra(name, run)}:
        changed.append("kod dodatków")
    return f"po spakowaniu są zmiany ({', '.join(changed)}). Spakuj pracę ponownie." if changed else ""


def _is_extra(name: str, run: store.Run) -> bool:
    return name.endswith(".py") and not (run.manifest.seal and name in run.manifest.seal.files)


def _save_newest(run: store.Run) -> list[str]:
    """Returns the fields in which the saved text stands, because the newer one is unfinished."""
    newest = newest_texts(run)
    if left := run.problems or left_to_do(run, newest.texts):
        lines = "".join(f"\n  - {item}" for item in left)
        raise NotPackedError(f"Nie utworzono paczki.\n✗ Praca nie jest jeszcze kompletna:{lines}")
    reviews.write_reviews(run, newest.texts)
    reviews.write_report(run, newest.texts[REPORT_KEY])
    return newest.held_back


def pack(folder: Path | str, student: str | None = None) -> Package:
    """Saves the draft's newest text, and packs it."""
    run, student, names = _signed(store.open_run(folder), student)
    held_back = _save_newest(run)
    if not (checklist := check_run(run))["complete"]:
        raise NotPackedError(f"Nie utworzono paczki.\n{checklist}")
    if is_placeholder_name(student):
        raise NotPackedError(
            "Nie utworzono paczki: brakuje Twojego imienia i nazwiska. Wpisz je w zmiennej STUDENT i wywołaj "
            f"pack_submission(OUT, student=STUDENT){in_terminal(', a w terminalu dodaj opcję --student')}."
        )
    files = _run_files(run, student)
    notebook, warnings = _notebook(run)
    if held_back:
        warnings.append(
            f"Te pola są niedokończone, więc paczka ma ich wcześniejszy tekst: {', '.join(held_back)}."
        )
    if code_changed_since(run):
        warnings.append(
            "Plik kod/moj_m5.py albo importowany przez niego zmienił się po tej próbie. W paczce jest kod, który ją wykonał."
        )
    if store.CHUNKS in files:
        warnings.append(
            f"Próba korzystała z własnych dokumentów, a paczka zawiera ich treść ({store.CHUNKS})."
        )
    identity = {
        "student": student,
        "names": names,
        "run_id": run.manifest.run_id,
        "packed_at": now(),
        "warnings": warnings + checklist["costs"],
    }
    files |= notebook | {IDENTITY: encode_json(formats.SIGNATURE.stamped(identity), indent=2)}

    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, content in files.items():
            writer.writestr(name, content)
    kind = EXPERIMENT if run.manifest.notebook == EXPERIMENT else f"R{run.manifest.stage}"
    path = run.folder / f"M5_{kind}_{slug(student)}.zip"
    write_atomically(path, archive.getvalue())
    with zipfile.ZipFile(path) as reader:
        if damaged := reader.testzip():
            raise NotPackedError(
                f"Plik {damaged} w paczce jest uszkodzony. Sprawdź dysk i spakuj pracę ponownie."
            )
        return Package(path, reader.namelist(), warnings, checklist["costs"])


def _signed(run: store.Run, student: str | None) -> tuple[store.Run, str, list[str]]:
    """The run, the name to pack it under, and all the names that its owner has confirmed as theirs."""
    made_as = run.manifest.student
    if is_placeholder_name(made_as if student is None else student):
        return run, "", []
    if student is not None and exact(student) != exact(made_as):
        person = people.sign(student)
        run, known = store.open_run(run.folder), people.read_people()  # signing may have claimed it
        owner = known.name_of(known.owner(run.manifest)) or made_as
        if known.owner(run.manifest) != person and not is_placeholder_name(owner):
            said = (
                f"Nie utworzono paczki: ta próba jest podpisana „{owner}”, a nie „{student}”. Jeśli jesteś inną "
                "osobą, wykonaj własną próbę. Jeśli to poprawka Twojego podpisu, potwierdź ją i spakuj pracę ponownie."
            )
            raise NotPackedError("\n".join([said, *people.how_to_answer(student, owner)]))
    known = people.read_people()
    names = known.confirmed_names(known.owner(run.manifest))
    return run, (student or (names or [made_as])[-1]).strip(), names


def _run_files(run: store.Run, student: str) -> dict[str, bytes]:
    files = {
        name: (run.folder / name).read_bytes() for name in (store.MANIFEST, reviews.REVIEWS, reviews.REPORT)
    }
    files |= _extras() | store.sealed_content(run)
    if is_placeholder_name(run.manifest.student):
        signed = formats.MANIFEST.stamped(run.manifest.model_dump() | {"student": student})
        files[store.MANIFEST] = encode_json(signed, indent=2)
    own = [content for name, content in files.items() if store.is_kept_file(name)]
    if len(own) > MAX_FILES or sum(map(len, own)) > store.MAX_RUN_FILE:
        raise NotPackedError(
            f"Nie utworzono paczki: Twój kod importuje z folderu kod ponad {MAX_FILES} plików albo ponad "
            f"{store.MAX_RUN_FILE // 10**6} MB. Zostaw tam tylko własne moduły i wykonaj nową próbę."
        )
    if large := [name for name, content in files.items() if len(content) > store.MAX_RUN_FILE]:
        raise NotPackedError(
            f"Nie utworzono paczki: plik {large[0]} ma ponad {store.MAX_RUN_FILE // 10**6} MB, więc nie dałoby się "
            "jej ocenić. Sprawdź, czy Twój kod nie dopisuje do wyniku dużych danych, i wykonaj nową próbę."
        )
    return files


def _extras() -> dict[str, bytes]:
    """No run uses them, so they go as they are now."""
    if not (code := edited_extras()):
        return {}
    return without_keys({store.EXTRAS_CODE: code} | store.as_kept(imported_files(EXTRAS_FILE, code)))


def _notebook(run: store.Run) -> tuple[dict[str, bytes], list[str]]:
    """The stage's notebook, or a student's renamed copy if that is the one that shows this run."""
    usual = paths.WORKBOOK / "notebooks" / find_stage(run.manifest.stage).notebook
    found = {}
    for path in dict.fromkeys([usual, *sorted(usual.parent.glob("*.ipynb"))]):
        with suppress(DocAssistError):
            found[path] = hide_keys(read_text(path, MAX_NOTEBOOK))
    for path, text in found.items():
        if run.folder.name in text:
            return {path.name: text.encode("utf-8")}, []
    if usual not in found:
        return {}, [f"Notatnika {usual.name} nie ma w paczce: nie znaleziono go albo ma ponad 50 MB."]
    warning = "Zapisany notatnik nie pokazuje tej próby. Zapisz go (Ctrl+S) i spakuj pracę ponownie."
    return {usual.name: found[usual].encode("utf-8")}, [warning]
