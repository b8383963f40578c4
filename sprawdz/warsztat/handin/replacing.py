"""Writing restored files into the workbook, and telling what was done. Whatever they replace is kept."""

import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from docassist.files import read_bytes, text_digest
from docassist.shapes import Json
from warsztat import paths
from warsztat.course.puzzles import GRADED, Assignment, read_bank
from warsztat.host import in_terminal
from warsztat.runs import store
from warsztat.student.own_files import Files

_MOST_LISTED = 12  # of one folder


@dataclass
class Restored:
    student: str  # empty if the work was never signed
    runs: list[Path] = field(default_factory=list)  # the last is the one that the notebook opens
    files: list[str] = field(default_factory=list)
    kept: Path | None = None  # a folder with the files that were replaced
    warnings: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        names = [*(f"wyniki/{run.name}" for run in self.runs), *self.files]
        warnings = [f"Uwaga: {warning}" for warning in self.warnings]
        if not names:
            return "\n".join(["Ta kopia nie ma niczego, czego by tu brakowało.", *warnings])
        return "\n".join(
            [
                f"Przywrócono pracę{f' podpisaną „{self.student}”' if self.student else ''}:",
                *(f"  {name}" for name in _shortened(names)),
                *([f"Zastąpione pliki są w folderze {self.kept.name}."] if self.kept else []),
                *warnings,
                "Otwórz notatnik i uruchom jego komórki."
                + in_terminal(" Jeśli był otwarty, najpierw zamknij go bez zapisywania."),
            ]
        )

    def as_json(self) -> Json:
        places = {
            "run": str(self.runs[-1]) if self.runs else None,
            "runs": list(map(str, self.runs)),
            "kept": self.kept and str(self.kept),
        }
        return vars(self) | places

    def keep(self, name: str, content: bytes) -> None:
        self.kept = self.kept or Path(tempfile.mkdtemp(dir=paths.WORKBOOK, prefix="przed_przywroceniem_"))
        store.write_files(self.kept, {name: content})

    def replace(self, files: Files) -> list[str]:
        """The names of those that the workbook did not have as they are."""
        changed = []
        for name, content in files.items():
            if (path := paths.WORKBOOK / name).is_file():
                if text_digest(before := read_bytes(path)) == text_digest(content):
                    continue
                self.keep(name, before)
            store.write_files(paths.WORKBOOK, {name: content})
            changed.append(name)
        return changed


def _shortened(names: list[str]) -> list[str]:
    tops = [name.partition("/")[0] for name in names]
    counts = Counter(tops)
    lines = (
        f"{top}/ (pozycji: {counts[top]})" if counts[top] > _MOST_LISTED else name
        for name, top in zip(names, tops, strict=True)
    )
    return list(dict.fromkeys(lines))


def bank_warnings(given: Assignment | None) -> list[str]:
    bank = read_bank(GRADED)
    if not given or (bank and bank.id == given.bank):
        return []
    return [
        "Ta kopia warsztatu ma inny bank zagadek niż ta, w której powstała praca. Twoje odpowiedzi zostają "
        "w próbie i trafią do paczki, ale tych zagadek tu nie zobaczysz, a nowa próba dostanie inne. "
        "Aby je zobaczyć, przywróć pracę w kopii od prowadzącego."
    ]
