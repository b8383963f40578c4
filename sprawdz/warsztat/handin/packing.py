"""The ZIP that a student hands in. Unpacked, it is a run folder with an identity and a notebook."""

import io
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from docassist.errors import DocAssistError
from docassist.files import encode_json, now, read_text, write_atomically
from docassist.keys import hide_keys
from docassist.text import slug
from warsztat import formats, paths
from warsztat.course.description import find_stage
from warsztat.handin import reviews
from warsztat.handin.submission import check_run, describe_costs
from warsztat.runs import store
from warsztat.runs.manifest import code_changed_since
from warsztat.runs.texts import is_placeholder_name
from warsztat.student.extras import edited_extras

IDENTITY = "zgloszenie.json"
_MAX_NOTEBOOK = 50_000_000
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
    files = _run_files(run, student)
    notebook, warnings = _notebook(run)
    if code_changed_since(run):
        warnings.append("Plik kod/moj_m5.py zmienił się po tej próbie. W paczce jest kod, który ją wykonał.")
    if store.CHUNKS in files:
        warnings.append(
            f"Próba korzystała z własnych dokumentów, a paczka zawiera ich treść ({store.CHUNKS})."
        )
    identity = {
        "student": student,
        "run_id": run.manifest.run_id,
        "packed_at": now(),
        "warnings": warnings + checklist["costs"],
    }
    files |= notebook | {IDENTITY: encode_json(formats.SIGNATURE.stamped(identity), indent=2)}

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
        return Package(path, reader.namelist(), warnings, checklist["costs"])


def _run_files(run: store.Run, student: str) -> dict[str, bytes]:
    files = {
        name: (run.folder / name).read_bytes() for name in (store.MANIFEST, reviews.REVIEWS, reviews.REPORT)
    }
    files |= store.sealed_content(run)
    if extras := edited_extras():  # no run uses it, so it goes as it is now
        files[store.EXTRAS_CODE] = hide_keys(extras.decode("latin-1")).encode("latin-1")
    if is_placeholder_name(run.manifest.student):
        signed = formats.MANIFEST.stamped(run.manifest.model_dump() | {"student": student})
        files[store.MANIFEST] = encode_json(signed, indent=2)
    if large := [name for name, content in files.items() if len(content) > store.MAX_RUN_FILE]:
        raise NotPackedError(
            f"Nie utworzono paczki: plik {large[0]} ma ponad {store.MAX_RUN_FILE // 10**6} MB, więc nie dałoby się "
            "jej ocenić. Sprawdź, czy Twój kod nie dopisuje do wyniku dużych danych, i wykonaj nową próbę."
        )
    return files


def _notebook(run: store.Run) -> tuple[dict[str, bytes], list[str]]:
    """The stage's notebook, or a student's renamed copy if that is the one that shows this run."""
    usual = paths.WORKBOOK / "notebooks" / find_stage(run.manifest.stage).notebook
    found = {}
    for path in dict.fromkeys([usual, *sorted(usual.parent.glob("*.ipynb"))]):
        with suppress(DocAssistError):
            found[path] = hide_keys(read_text(path, _MAX_NOTEBOOK))
    for path, text in found.items():
        if run.folder.name in text:
            return {path.name: text.encode("utf-8")}, []
    if usual not in found:
        return {}, [f"Notatnika {usual.name} nie ma w paczce: nie znaleziono go albo ma ponad 50 MB."]
    warning = "Zapisany notatnik nie pokazuje tej próby. Zapisz go (Ctrl+S) i spakuj pracę ponownie."
    return {usual.name: found[usual].encode("utf-8")}, [warning]
