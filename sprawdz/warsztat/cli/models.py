"""`m5 nagraj`, `m5 porownaj` and `m5 diagnoza`."""

from argparse import Namespace
from dataclasses import asdict

from docassist.errors import SettingsError
from docassist.files import now
from docassist.settings import Settings
from docassist.text import slug
from warsztat import paths
from warsztat.cli.common import Answer, configured_module


def record(options: Namespace) -> Answer:
    from warsztat.display.progress import progress_bar
    from warsztat.runs.recording import record_checkpoint
    from warsztat.student.loader import runtime_of

    module = configured_module(options)
    name = f"{slug(runtime_of(module).settings.model_name or options.tryb, 60)}_{slug(now()[:19])}.json"
    path = options.wynik or paths.PILOT_CHECKPOINT.with_name(name)
    if path.exists() and not options.zastap:
        raise SettingsError(
            f"Plik {path} już istnieje i nie zostanie nadpisany. Podaj inną nazwę w opcji --wynik albo dodaj --zastap."
        )
    with progress_bar("Nagrywanie") as progress:
        checkpoint = record_checkpoint(module, path, progress)
    whose = f"modelu {checkpoint.model}" if checkpoint.model else "trybu offline"
    text = (
        f"Nagrano odpowiedzi {whose} ({len(checkpoint.replies)}): {path}\n"
        f'Odtworzysz je poleceniem: python start.py scenariusze --student "..." --checkpoint "{path}"\n'
        "Nagranie zapisane jako dane/checkpointy/klasa.json jest domyślne tutaj i w nowych kopiach."
    )
    return Answer(
        text, {"checkpoint": str(path), "model": checkpoint.model, "replies": len(checkpoint.replies)}
    )


def compare(options: Namespace) -> Answer:
    from warsztat.runs import comparison

    a, b = (comparison.with_repeats(side) for side in (options.a, options.b))
    found = comparison.compare(a, b)
    return Answer(str(found), found.as_json())


def diagnose(options: Namespace) -> Answer:
    from warsztat.workbook import diagnosis

    given = Settings.from_options("", mode=options.tryb, timeout=options.limit_czasu)
    findings = diagnosis.diagnose(options.tryb and given.mode, options.model, given.timeout)
    lines = []
    for each in findings:
        lines.append(f"{'✓' if each.ok else '✗' if each.required else '–'} {each.name}: {each.detail}")
        lines += [] if each.ok else [f"    {each.fix}"]
    ready = all(each.ok or not each.required for each in findings)
    lines.append(
        "\nMożesz pracować. Pozycje z kreską są nieobowiązkowe." if ready else "\nNapraw pozycje oznaczone ✗."
    )
    return Answer(
        "\n".join(lines), {"ok": ready, "findings": [asdict(each) for each in findings]}, int(not ready)
    )
