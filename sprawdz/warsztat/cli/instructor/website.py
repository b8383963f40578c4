"""`m5 strona`."""

from argparse import Namespace

from warsztat.cli.common import Answer
from warsztat.course.puzzles import GRADED, read_bank
from warsztat.website.building import write_site
from warsztat.website.preview import preview

_PUBLIC_BANK = (
    "UWAGA: ta strona ma dołączony bank zagadek, do którego klucz jest publiczny. Zanim ją opublikujesz, utwórz "
    "własny (python start.py zagadki) i zapisz stronę jeszcze raz."
)


def publish(options: Namespace) -> Answer:
    site = write_site(options.katalog)
    notes = [_PUBLIC_BANK] if (bank := read_bank(GRADED)) and bank.is_public else []
    lines = [f"Zapisano stronę ({site.size / 10**6:.0f} MB): {site.folder}", *notes]
    data = {"site": str(site.folder), "bytes": site.size, "notes": notes}
    if options.podglad:
        print("\n".join(lines))
        preview(site.folder, options.port, open_browser=not options.bez_przegladarki)
        return Answer("", data)
    lines += [
        "Aby ją obejrzeć, powtórz polecenie z opcją --podglad. Otwarta prosto z dysku nie zadziała.",
        "Potem skopiuj cały folder na serwer WWW albo do GitHub Pages i wyślij studentom adres.",
    ]
    return Answer("\n".join(lines), data)
