"""A new folder for each run."""

import itertools
from datetime import datetime
from pathlib import Path

from docassist.files import writing
from docassist.folders import FOLDERS
from docassist.text import slug


def run_suffix(student: str, label: str) -> str:
    return f"__{slug(str(label))}__{slug(str(student))}"


def new_run(student: str, label: str) -> Path:
    stamp = datetime.now().astimezone().strftime("%Y-%m-%d_%H%M%S")
    with writing(FOLDERS.runs):
        FOLDERS.runs.mkdir(exist_ok=True)
        for number in itertools.count(1):
            folder = FOLDERS.runs / f"{stamp}-{number:02}{run_suffix(student, label)}"
            try:
                folder.mkdir()
            except FileExistsError:  # another run in the same second, perhaps from another notebook
                continue
            break
    return folder
