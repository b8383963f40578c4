"""The ZIP that a student hands in. Unpacked, it is a run folder with an identity and a notebook."""

import io
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from docassist import paths
from docassist.errors import DocAssistError
from docassist.files import FORMAT_VERSION, encode_json, now, read_text, write_atomically
from docassist.keys import hide_keys
from docassist.text import slug
from warsztat.course.description import find_stage
from warsztat.handin import reviews
from warsztat.handin.submission import check_run
from warsztat.runs import drafts, store
from warsztat.runs.manifest import code_changed_since
from warsztat.runs.texts import is_placeholder_name

IDENTITY = "zgloszenie.json"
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

    def __str__(self) -> str:
        warnings = [f"Uwaga: {warning}" for warning in self.warnings]
        listing = [f"  {name}" for name in self.contents]
        return "\n".join([f"Plik do oddania: {self.path}", "W środku:", *listing, *warnings, CONFIDENTIALITY])


def pack(folder: Path | str, student: str | None = None) -> Package:
    run = store.open_run(folder)
    if not (checklist := check_run(run))["complete"]:
        raise NotPackedError(f"Nie utworzono paczki.\n{checklist}")
    student = (run.manifest.student if student is None else student).strip()
    if is_placeholder_name(student):
        raise NotPackedError(
            "Nie utworzono paczki: brakuje Twojego imienia i nazwiska. Wpisz je w zmiennej STUDENT i wywołaj "
            "pack_submission(OUT, student=STUDENT), a w terminalu dodaj opcję --student."
        )
    names = (store.MANIFEST, *store.seal_files(run.folder), reviews.REVIEWS, reviews.REPORT)
    files = {name: (run.folder / name).read_bytes() for name in names}
    notebook, warnings = _notebook(run)
    warnings += _unsaved_work(run)
    if store.CHUNKS in files:
        warnings.append(
            f"Próba korzystała z własnych dokumentów, a paczka zawiera ich treść ({store.CHUNKS})."
        )
    identity = {"student": student, "run_id": run.manifest.run_id, "packed_at": now(), "warnings": warnings}
    files |= notebook | {IDENTITY: encode_json({"format_version": FORMAT_VERSION, **identity}, indent=2)}

    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, content in files.items():
            writer.writestr(name, content)
    path = run.folder / f"M5_R{run.manifest.stage}_{slug(student)}.zip"
    write_atomically(path, archive.getvalue())
    with zipfile.ZipFile(path) as reader:
        if damaged := reader.testzip():
            raise NotPackedError(
                f"Plik {damaged} w paczce jest uszkodzony. Sprawdź dysk i spakuj pracę ponownie."
            )
        return Package(path, reader.namelist(), warnings)


def _notebook(run: store.Run) -> tuple[dict[str, bytes], list[str]]:
    """The stage's notebook, or a student's renamed copy if that is the one that shows this run."""
    usual = paths.WORKBOOK / "notebooks" / find_stage(run.manifest.stage).notebook
    found = {}
    for path in dict.fromkeys([usual, *sorted(usual.parent.glob("*.ipynb"))]):
        with suppress(DocAssistError):
            found[path] = hide_keys(read_text(path))
    for path, text in found.items():
        if run.folder.name in text:
            return {path.name: text.encode("utf-8")}, []
    if usual not in found:
        return {}, [f"Nie znaleziono notatnika {usual.name}, więc nie ma go w paczce."]
    warning = "Zapisany notatnik nie pokazuje tej próby. Zapisz go (Ctrl+S) i spakuj pracę ponownie."
    return {usual.name: found[usual].encode("utf-8")}, [warning]


def _unsaved_work(run: store.Run) -> list[str]:
    warnings = []
    saved = reviews.saved_reviews(run) | {drafts.REPORT_KEY: reviews.saved_report(run)}
    with suppress(DocAssistError):
        typed = drafts.read_draft(run.folder).texts
        newer = [
            key
            for key, fields in saved.items()
            if any(typed.get(key, {}).get(name, text) != text for name, text in fields.items())
        ]
        if newer:
            warnings.append(
                f"Szkic ma nowszy tekst niż zapisana wersja ({', '.join(newer)}). Zapisz go ponownie."
            )
    if code_changed_since(run):
        warnings.append("Plik kod/moj_m5.py zmienił się po tej próbie. W paczce jest kod, który ją wykonał.")
    return warnings
