"""The `m5` command: pick a workbook, then hand over to that workbook's own code.

This file is also installed on its own, so it imports only the standard library until it has chosen.
"""

import atexit
import errno
import gc
import io
import os
import sys
from pathlib import Path

WORKBOOK_FOLDERS = ("notebooks", "kod", "sprawdz", "dane")
# start.py names its workbook here, because it keeps the user's current directory.
CHOSEN_WORKBOOK = "M5_WORKBOOK"
# Grading inside a student's folder must not run that student's checker.
INSTRUCTOR_COMMANDS = ("nowy", "ocen", "oznacz")
NO_WORKBOOK_COMMANDS = (*INSTRUCTOR_COMMANDS, "diagnoza")
NO_WORKBOOK_MESSAGE = (
    "Nie znaleziono warsztatu M5 ani w bieżącym folderze, ani powyżej niego.\n"
    "Przejdź do folderu, w którym są notebooks, kod, sprawdz i dane, "
    "albo utwórz nowy warsztat poleceniem: m5 nowy KATALOG"
)


def is_workbook(folder: Path) -> bool:
    # Unlike Path.is_dir, this does not raise in a folder that the user may not read.
    return all(os.path.isdir(folder / name) for name in WORKBOOK_FOLDERS)  # noqa: PTH112


def workbook_around(folder: Path) -> Path | None:
    return next((candidate for candidate in (folder, *folder.parents) if is_workbook(candidate)), None)


def current_workbook() -> Path | None:
    try:
        return workbook_around(Path.cwd())
    except FileNotFoundError:  # the current directory has been deleted
        return None


def choose_workbook(arguments: list[str]) -> Path | None:
    """The workbook whose code should run this command line, if there is one."""
    # Removed, so that `m5` in a JupyterLab terminal follows its own current directory.
    if chosen := os.environ.pop(CHOSEN_WORKBOOK, None):
        return Path(chosen) if is_workbook(Path(chosen)) else None

    command = next((word for word in arguments if not word.startswith("-")), None)
    around = current_workbook()
    if around and (command not in INSTRUCTOR_COMMANDS or (around / "prowadzacy").is_dir()):
        return around

    here = Path(__file__).resolve().parent
    if here.name == "sprawdz" and is_workbook(here.parent):
        return here.parent

    # An installed command: what it came with is a template, not a place for a student's runs.
    if command is None or command in NO_WORKBOOK_COMMANDS or {"--help", "-h"} & set(arguments):
        bundled = here / "m5_workbook"
        return bundled if is_workbook(bundled) else workbook_around(here)
    return None


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")

    workbook = choose_workbook(sys.argv[1:])
    if workbook is None:
        print(NO_WORKBOOK_MESSAGE, file=sys.stderr)
        sys.exit(2)

    # A check is mostly imports. Collecting garbage among them or at exit, and seeking pydantic's plugins, only slow it.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    sys.path[:0] = [str(workbook / "sprawdz"), str(workbook / "kod")]
    try:
        from warsztat import cli

        try:
            cli.main()
        finally:
            sys.stdout.flush()
    except OSError as error:
        # The reader has gone, as `head` does. Windows calls that an invalid argument, with no file's name.
        if error.errno not in (errno.EPIPE, errno.EINVAL) or error.filename:
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python tries again at exit
        sys.exit(141)
    except KeyboardInterrupt as stop:
        if stop.args:  # it says what was stopped
            print(stop, file=sys.stderr)
        sys.exit(130)


if __name__ == "__main__":
    main()
