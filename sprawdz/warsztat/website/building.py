"""Writing the site. `m5/kurs.json` is the one file that a browser asks for anew; it names all that a rebuild changes."""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path

from docassist.errors import DocAssistError
from docassist.files import digest, encode_json, now, rename, writing
from warsztat import formats
from warsztat.course.description import COURSE
from warsztat.grading.isolation.wasm.download import SetupError
from warsztat.handin.backups import is_students
from warsztat.handin.unpacking import BACKUP_MARK
from warsztat.website.application import configuration
from warsztat.website.archives import Files, read_folder, write_folder, zipped
from warsztat.website.runtime import PYTHON, runtime
from warsztat.workbook.copies import refuse_inside_workbook, write_workbook

MAX_SIZE = 100_000_000
_COURSE = "m5/kurs.json"
_FRONTEND = Path(__file__).with_name("frontend")


@dataclass(frozen=True)
class Site:
    folder: Path
    size: int


def write_site(target: Path) -> Site:
    """Into a new folder or over an earlier site, in which whatever is not the site's own (.git, CNAME) stays."""
    target = target.resolve()
    refuse_inside_workbook(target)
    if target.exists() and not (target / _COURSE).is_file() and not _looks_empty(target):
        raise DocAssistError(
            f"{target} już istnieje i nie jest ani pustym folderem, ani stroną warsztatu. Niczego nie zmieniono; "
            "podaj inną nazwę."
        )
    files = _files()
    if (size := sum(map(len, files.values()))) > MAX_SIZE:
        raise DocAssistError(
            f"Strona miałaby {size // 10**6} MB, a może mieć najwyżej {MAX_SIZE // 10**6} MB. Usuń największe pliki "
            "z folderu dane i spróbuj ponownie."
        )
    with writing(target):
        target.mkdir(parents=True, exist_ok=True)
        # Written aside first, so that a full disk leaves the earlier site whole.
        with tempfile.TemporaryDirectory(dir=target, prefix=".") as aside:
            write_folder(fresh := Path(aside, "nowa"), files)
            for part in sorted(fresh.iterdir(), key=lambda each: each.name != "m5"):
                if (target / part.name).exists():
                    rename(target / part.name, Path(aside, part.name))
                rename(part, target / part.name)
    return Site(target, size)


def _looks_empty(target: Path) -> bool:
    """A fresh clone of an empty repository does."""
    return target.is_dir() and all(path.name.startswith(".") for path in target.iterdir())


def _files() -> Files:
    with tempfile.TemporaryDirectory() as scratch:
        workbook = read_folder(write_workbook(Path(scratch)))
    try:
        files = runtime()
    except (SetupError, OSError) as error:
        raise DocAssistError(
            f"Nie zapisano strony: {error}. Pierwsze użycie wymaga internetu; sprawdź połączenie i spróbuj ponownie."
        ) from None
    scripts = {path.name: path.read_bytes() for path in sorted(_FRONTEND.iterdir()) if path.is_file()}
    entry, importing = scripts.pop("entry.js"), scripts.pop("importing.py")
    version = digest(b"".join(scripts.values()))[:10]
    archive, packed = zipped("warsztat", workbook)
    notebooks = {name: content for name, content in workbook.items() if name.startswith("notebooks/")}
    course = {
        "built_at": now(),
        "scripts": version,
        "workbook": archive,
        "start": f"notebooks/{COURSE.start}",
        "editable": sorted(filter(is_students, workbook)),
        "notebooks": {name: digest(content) for name, content in notebooks.items()},
        "backup": {"name": BACKUP_MARK, "mark": formats.BACKUP.stamped({})},
        "python": json.loads(files.pop(PYTHON)) | {"importing": importing.decode()},
    }
    return files | {
        ".nojekyll": b"",  # or GitHub Pages would rework the files
        "jupyter-lite.json": configuration(files),
        "extensions/m5/entry.js": entry,
        **{f"m5/{version}/{name}": content for name, content in scripts.items()},
        # At JupyterLite's usual addresses, for an instructor who links to a single notebook's file.
        **{f"files/{name}": content for name, content in notebooks.items()},
        f"m5/{archive}": packed,
        _COURSE: encode_json(course),
    }
