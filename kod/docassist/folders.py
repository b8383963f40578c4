"""The default folders. Whoever hosts the package names them in `docassist.toml`, beside it; without that it has none."""

import tomllib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from docassist.errors import SettingsError
from docassist.files import read_text


@dataclass
class Folders:
    documents: Path | None = None
    checkpoints: Path | None = None
    results: Path | None = None
    default_checkpoints: list[str] = field(default_factory=list)  # the first that exists counts
    cache_name: str = ""  # of a folder in the user's cache, for indexes
    cache_variable: str = "DOCASSIST_CACHE_DIR"  # names another folder for them
    download_help: str = (
        "Zainstaluj pakiety torch i transformers, a model pobierz poleceniem: hf download NAZWA"
    )

    @cached_property
    def runs(self) -> Path:
        """The folder of results, for those who cannot do without one."""
        if self.results is None:
            raise SettingsError(
                'Nie wskazano folderu na wyniki. W pliku docassist.toml, obok pakietu, wpisz results = "wyniki".'
            )
        return self.results

    def known_checkpoints(self) -> dict[str, Path]:
        """By name."""
        found = sorted(self.checkpoints.glob("*.json")) if self.checkpoints else []
        return {path.stem.lower(): path for path in found}

    def default_checkpoint(self) -> Path | None:
        named = (self.checkpoints / f"{name}.json" for name in self.default_checkpoints if self.checkpoints)
        return next((path for path in named if path.is_file()), None)


def read_folders(file: Path) -> Folders:
    """Paths count from the file's own folder."""
    try:
        told = tomllib.loads(read_text(file)) if file.exists() else {}
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"Plik {file} nie jest poprawnym plikiem TOML ({error}). Popraw go.") from None
    known = vars(Folders())
    for name, value in told.items():
        if name not in known:
            raise SettingsError(f"W pliku {file} jest nieznane pole {name}. Dostępne: {', '.join(known)}.")
        kind, wanted = (
            (list, "listą nazw") if name == "default_checkpoints" else (str, "tekstem w cudzysłowie")
        )
        if not isinstance(value, kind):
            raise SettingsError(f"W pliku {file} pole {name} musi być {wanted}.")
    paths = told.keys() & {"documents", "checkpoints", "results"}
    return Folders(**told | {name: (file.parent / told[name]).resolve() for name in paths})


FOLDERS = read_folders(Path(__file__).resolve().parent.with_suffix(".toml"))
