"""`m5 nowy`, `m5 aktualizuj` and `m5 start`."""

import os
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

from warsztat import paths
from warsztat.cli.common import Answer
from warsztat.course.description import COURSE
from warsztat.course.puzzles import GRADED, read_bank
from warsztat.workbook.copies import write_workbook
from warsztat.workbook.updating import update_workbook

_PUBLIC_BANK = (
    "UWAGA: ta kopia ma dołączony bank zagadek, do którego klucz jest publiczny. Zanim ją rozdasz, utwórz własny "
    "w kopii prowadzącego (python start.py zagadki) i utwórz kopię studenta jeszcze raz."
)


def new(options: Namespace) -> Answer:
    folder = write_workbook(options.katalog, for_instructor=options.prowadzacy)
    kind = (
        "kopię prowadzącego (z rozwiązaniami: nie rozdawaj jej)" if options.prowadzacy else "kopię studenta"
    )
    notes = _about_puzzles(folder, options.prowadzacy)
    lines = [f"Utworzono {kind}: {folder}", *notes, "Przejdź do tego folderu i uruchom: python start.py"]
    return Answer("\n".join(lines), {"workbook": str(folder), "notes": notes})


def _about_puzzles(folder: Path, is_instructors: bool) -> list[str]:
    """An instructor's copy gets a bank of its own, made by that copy's own code."""
    if not (bank := read_bank(folder / GRADED.relative_to(paths.WORKBOOK))) or not bank.is_public:
        return []
    if is_instructors:
        command = [sys.executable, "-B", str(folder / "sprawdz" / "m5_launcher.py"), "zagadki"]
        made = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)
        if not made.returncode:
            return ["Ta kopia ma własny bank zagadek. Rozdawaj i oceniaj z niej, bo tylko w niej jest klucz."]
        print(made.stderr, file=sys.stderr)
    return [_PUBLIC_BANK]


def update(options: Namespace) -> Answer:
    done = update_workbook(options.katalog)
    edited = [path.as_posix() for path in done.edited]
    notebooks = ", ".join(path.name for path in done.added if path.suffix == ".ipynb")
    lines = [
        f"Zaktualizowano: {done.root}"
        if done.added or done.backup
        else f"Ta kopia jest już aktualna: {done.root}",
        "Twój kod, notatniki, wyniki i dokumenty pozostały bez zmian.",
        done.has_own_course
        and "Nie zmieniono też scenariuszy ani nagrań kursu. Jego nową wersję rozdaj poleceniem nowy.",
        done.has_own_rubric
        and "Twoja rubryka dane/rubryka.toml została bez zmian. Porównaj ją z nową, która jest w tej kopii.",
        notebooks and f"Nowe notatniki: {notebooks}",
        done.edited
        and f"UWAGA: te pliki kursu miały własne zmiany, a zostały zastąpione: {', '.join(edited)}. Przenieś zmiany z ich kopii.",
        done.backup and f"Zastąpione pliki warsztatu są w folderze {done.backup.name}.",
        "Jeśli JupyterLab jest tam otwarty, zamknij go. Potem uruchom w tamtym folderze: python start.py",
    ]
    added = [path.as_posix() for path in done.added]
    return Answer(
        "\n".join(str(line) for line in lines if line),
        {
            "workbook": str(done.root),
            "added": added,
            "edited": edited,
            "backup": done.backup and str(done.backup),
        },
    )


def start(options: Namespace) -> Answer:
    command = [
        *(sys.executable, "-m", "jupyterlab"),
        f"--ServerApp.root_dir={paths.WORKBOOK}",
        f"--LabApp.default_url=/lab/tree/notebooks/{COURSE.start}",
        f"--LabApp.app_settings_dir={paths.DATA / 'jupyter'}",
        # A browser installed as a snap cannot open the redirect file.
        "--ServerApp.use_redirect_file=False",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    if options.port:
        command.append(f"--port={options.port}")
    if options.bez_przegladarki:
        command.append("--no-browser")
    if sys.platform != "win32" and os.geteuid() == 0:
        command.append("--allow-root")
    print("Uruchamiam JupyterLab. Nie zamykaj tego okna; pracę zakończysz, naciskając w nim dwa razy Ctrl+C.")
    print("Jeśli przeglądarka się nie otworzy, skopiuj do niej adres wypisany poniżej.", flush=True)
    with subprocess.Popen(command, cwd=paths.WORKBOOK) as server:
        while server.poll() is None:
            try:
                server.wait()
            except KeyboardInterrupt:  # Jupyter gets it too, and asks whether to stop
                continue
    return Answer("", {}, int(server.returncode != 0))
