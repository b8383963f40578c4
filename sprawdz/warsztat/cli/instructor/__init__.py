"""The commands that only an instructor's copy has, and their flags."""

from pathlib import Path

from warsztat.cli.parser import AddCommand, count


def add_commands(command: AddCommand) -> None:
    command(
        "kurs",
        "instructor.course:validate",
        "sprawdź, czy dokumenty, scenariusze, nagranie i notatniki do siebie pasują",
    )
    command("zagadki", "instructor.course:new_puzzles", "utwórz nowy bank zagadek i klucz do niego")
    site = command("strona", "instructor.website:publish", "zapisz kopię studenta jako stronę internetową")
    site.add_argument("katalog", type=Path, metavar="KATALOG", help="nowy folder albo wcześniejsza strona")
    site.add_argument("--podglad", action="store_true", help="potem pokaż stronę na tym komputerze")
    site.add_argument("--port", type=count, help="port podglądu")
    site.add_argument("--bez-przegladarki", action="store_true", help="tylko wypisz adres podglądu")
    _grading_commands(command)


def _grading_commands(command: AddCommand) -> None:
    grade = command("ocen", "instructor.grading:grade", "oceń prace całej grupy")
    grade.add_argument(
        "prace",
        nargs="?",
        type=Path,
        metavar="KATALOG_LUB_ZIP",
        help="prace w takiej postaci, w jakiej je pobrano; bez nich tylko przelicza punkty",
    )
    grade.add_argument("--wynik", type=Path, required=True, metavar="KATALOG", help="folder na oceny")
    grade.add_argument("--rubryka", type=Path, metavar="PLIK.toml", help="własna punktacja")
    grade.add_argument(
        "--uznaj-reszte",
        action="store_true",
        help="daj pełne punkty za wszystkie odpowiedzi, które czekają na przeczytanie",
    )
    grade.add_argument("--cofnij", metavar="KROK", help="cofnij krok opcji --uznaj-reszte, np. uznanie-1")
    grade.add_argument(
        "--odpowiedz",
        action="extend",
        nargs="+",
        default=[],
        metavar="PYTANIE=ODPOWIEDŹ",
        help="odpowiedz na pytania programu",
    )
    grade.add_argument("--usun", action="append", default=[], metavar="KLUCZ", help="usuń osobę z grupy")
    grade.add_argument(
        "--bez-izolacji",
        action="store_true",
        help="uruchom kod studentów z Twoimi uprawnieniami, poza piaskownicą",
    )
    grade.add_argument("--moodle", type=Path, metavar="ARKUSZ.csv", help="arkusz ocen pobrany z Moodle")
    for flag, content in (
        ("id", "identyfikatorem"),
        ("ocena", "oceną"),
        ("maks", "oceną maksymalną"),
        ("komentarz", "komentarzem"),
        ("nazwisko", "imieniem i nazwiskiem"),
        ("grupa", "grupą"),
        ("czas", "czasem oddania pracy"),
    ):
        grade.add_argument(f"--kolumna-{flag}", metavar="NAGŁÓWEK", help=f"kolumna arkusza z {content}")
    grade.add_argument("--usos", type=Path, metavar="PROTOKÓŁ.csv", help="protokół pobrany z USOSweb")
    grade.add_argument("--usos-ocena", metavar="NAGŁÓWEK", help="kolumna protokołu z oceną")
    grade.add_argument("--usos-komentarz", metavar="NAGŁÓWEK", help="kolumna, do której trafi liczba punktów")
    grade.add_argument("--usos-kodowanie", metavar="NAZWA", help="zwykle niepotrzebne; np. cp1250")
    grade.add_argument(
        "--lista", type=Path, metavar="LISTA.csv", help="lista grupy; pokaże, kto nic nie oddał"
    )
    grade.add_argument(
        "--procesy",
        type=count,
        metavar="N",
        help="ile prac oceniać naraz (domyślnie tyle, ile rdzeni)",
    )

    mark = command(
        "oznacz", "instructor.grading:mark", "oceń odpowiedzi grupy w przeglądarce, pytanie po pytaniu"
    )
    mark.add_argument("--wynik", type=Path, required=True, metavar="KATALOG", help="folder z polecenia ocen")
    mark.add_argument("--port", type=count, help="port serwera")
    mark.add_argument("--bez-przegladarki", action="store_true", help="tylko wypisz adres")
