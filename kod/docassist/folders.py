"""The default folders. Whoever hosts the package names them in `docassist.toml`, beside it; without that it has none."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from docassist.errors import SettingsError
from docassist.files import read_text


@dataclass
class Folders:
    documents: Path | None = None
    checkpoints: Path | None = None
    default_checkpoints: list[str] = field(
        default_factory=list
    )  # names, of which the first that exists counts
    runs: Path = field(default_factory=Path)

    def known_checkpoints(self) -> dict[str, Path]:
        """By name."""
        found = sorted(self.checkpoints.glob("*.json")) if self.checkpoints else []
        return {path.stem.lower(): path for path in found}

    def default_checkpoint(self) -> Path | None:
        named = (self.checkpoints / f"{name}.json" for name in self.default_checkpoints if self.checkpoints)
        return next((path for path in named if path.is_file()), None)


def read_folders(file: Path) -> Folders:
    try:
        told = tomllib.loads(read_text(file)) if file.exists() else {}
        for name in told.keys() - {"default_checkpoints"}:
            told[name] = (file.parent / told[name]).resolve()
        return Folders(**told)
    except (ValueError, TypeError):
        raise SettingsError(f"Plik {file} jest uszkodzony. Przywróć jego pierwotną treść.") from None


FOLDERS = read_folders(Path(__file__).resolve().parent.with_suffix(".toml"))
