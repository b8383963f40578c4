"""Making sure that a folder holds a class in today's format."""

from pathlib import Path

from docassist.errors import DocAssistError
from warsztat.grading.store.database import DATABASE, Setup, Store, transaction
from warsztat.grading.store.released import CLASS_FORMAT, SUMMARY, migrate_files, read_summary


def has_class(folder: Path) -> bool:
    """A class that an earlier release kept in files is moved into the store first."""
    if (folder / DATABASE).is_file():
        with transaction(folder, writes=False) as store:
            if store.version:
                return bool(CLASS_FORMAT.check(store.version, folder / DATABASE))
    if not (folder / SUMMARY).exists():
        return False
    summary = read_summary(folder)
    with transaction(folder) as store:
        if not store.version:  # or another process has just done it
            store.create(CLASS_FORMAT.version)
            migrate_files(folder, summary, store)
    return True


def require_class(folder: Path) -> None:
    if not has_class(folder):
        raise DocAssistError(
            f"W folderze {folder} nie ma zbadanych prac. Najpierw uruchom: m5 ocen PRACE --wynik {folder.name}"
        )


def create_class(store: Store, setup: Setup) -> None:
    store.create(CLASS_FORMAT.version)
    store.setup = setup
