"""Downloads, worksheets and rubrics as an instructor gets and writes them."""

import csv
import io
import json
import zipfile

from classroom import lay_out, unzipped, zipped
from students import hand_in, summary
from warsztat import paths

RUBRIC = (paths.DATA / "rubryka.toml").read_text("utf-8")
HEADER = ["Identifier", "Full name", "Grade", "Maximum Grade", "Feedback comments"]
TIMED = [*HEADER, "Last modified (submission)"]
DUE = '[termin]\nkoniec = "2030-01-15 23:59"\nkara_za_dzien = 0.1\nnajwieksza_kara = 0.5\n'
ON_TIME, LATE = "Monday, 14 January 2030, 10:00 AM", "Sunday, 20 January 2030, 10:00 AM"


def sheet(path, *rows, separator=",", encoding="utf-8-sig"):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    return path


def timed_sheet(path, *people):
    """Each person is a number, a name and a time."""
    return sheet(path, TIMED, *([f"Participant {n}", name, "", "20", "", sent] for n, name, sent in people))


def protocol(path, *names, **options):
    rows = [[str(number), *name.rsplit(" ", 1), ""] for number, name in enumerate(names, 101)]
    return sheet(path, ["os_id", "imie", "nazwisko", "ocena"], *rows, separator=";", **options)


def rubric(path, addition=DUE):
    path.write_text(RUBRIC + addition, "utf-8")
    return path


def rows_of(path, separator=",", encoding="utf-8-sig"):
    return list(csv.reader(io.StringIO(path.read_text(encoding)), delimiter=separator))[1:]


def points(folder):
    return {name: each["points"] for name, each in summary(folder).items()}


def feedback_folders(out):
    with zipfile.ZipFile(out / "informacje_zwrotne.zip") as archive:
        return [name.partition("/")[0] for name in archive.namelist()]


def edited(package, **changes):
    """A hand-in with some of its JSON files changed in place, each by a function named after the file."""
    files = unzipped(io.BytesIO(package) if isinstance(package, bytes) else package)
    for name, change in changes.items():
        change(content := json.loads(files[f"{name}.json"]))
        files[f"{name}.json"] = json.dumps(content).encode()
    return zipped(files)


def from_home(name, computer=None, **options):
    """A hand-in from a workbook of the student's own."""
    workbook = f"warsztat-{(computer or name).encode().hex()[::-1]}{sum(map(ord, computer or name)):06}"
    return edited(hand_in(name, **options), manifest=lambda manifest: manifest.update(workbook_id=workbook))


def reworded(package, case, change):
    """The same run, handed in again with another conclusion."""

    def rewrite(saved):
        [review] = [each for each in saved["oceny"].values() if each["case_id"] == case]
        review["wniosek"], saved["saved_at"] = change(review["wniosek"]), "2029-01-01T00:00:00+00:00"

    return edited(package, oceny=rewrite)


def download(root, entries):
    """Each one in a new folder."""
    return lay_out(root / f"pobrane{len(list(root.glob('pobrane*')))}", entries)


def correct(out, name, points, comment=""):
    rows = list(csv.reader(io.StringIO((out / "korekty.csv").read_text("utf-8-sig")), delimiter=";"))
    sheet(
        out / "korekty.csv",
        *([*row[:2], points, comment] if row[1] == name else row for row in rows),
        separator=";",
    )
