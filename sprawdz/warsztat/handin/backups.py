"""Which files of a workbook are the student's own, by rule. A backup from the site brings back all of them."""

from pathlib import PurePosixPath

BACKUP_MARK = "kopia.json"  # at the top of a backup, which is otherwise laid out as a workbook

_WORKED_IN = ("dane/ewaluacja", "dane/kalibracja")
_COURSES = (
    *("dane", "docs", "sprawdz", "prowadzacy", "kod/docassist", "kod/docassist.toml"),
    *("start.py", "pyproject.toml", "requirements.txt", "README.md", "CHANGELOG.md"),
)


def is_students(name: str) -> bool:
    path = PurePosixPath(name)
    return any(map(path.is_relative_to, _WORKED_IN)) or not any(map(path.is_relative_to, _COURSES))
