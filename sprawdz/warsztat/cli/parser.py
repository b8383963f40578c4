"""Every command of `m5` and its flags."""

import pkgutil
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path

from docassist.polish.arguments import translate_argparse
from docassist.settings import MODES
from warsztat.paths import SHIPPED_CLAIMS
from warsztat.sides import INSTRUCTOR_COMMANDS, has_instructors_side

AddCommand = Callable[[str, str, str], ArgumentParser]  # name, module:function, summary


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def count(text: str) -> int:
    if not 1 <= int(text) <= 100_000:
        raise ArgumentTypeError("podaj liczbę od 1 do 100000")
    return int(text)


def _shared_flags(parser: ArgumentParser, default: object) -> None:
    parser.add_argument("--json", action="store_true", default=default, help="wypisz tylko JSON")
    parser.add_argument(
        "--wzorzec",
        action="store_true",
        default=default,
        help="użyj rozwiązania wzorcowego (kopia prowadzącego)",
    )


def _model_flags(parser: ArgumentParser, mode: str) -> None:
    parser.add_argument("--tryb", default=mode, help=f"{', '.join(MODES)} (domyślnie {mode})")
    parser.add_argument("--model", help="nazwa modelu w trybie ollama lub openai")
    parser.add_argument(
        "--checkpoint",
        type=Path,
        metavar="NAZWA",
        help="pilotaz, smollm3 (prawdziwe nagranie) albo własny plik",
    )
    _timeout_flag(parser)
    parser.add_argument(
        "--limit-tokenow", type=count, metavar="N", help="największa długość odpowiedzi modelu"
    )
    parser.add_argument(
        "--semantyka",
        action="store_true",
        help="szukaj i sprawdzaj także według znaczenia (polecenie modele)",
    )
    _semantic_model_flags(parser)


def _timeout_flag(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--limit-czasu", type=_number, metavar="SEKUNDY", help="czas na jedną odpowiedź modelu"
    )


def _semantic_model_flags(parser: ArgumentParser) -> None:
    jobs = {"wektorow": "wyszukiwania", "rankingu": "oceny trafień", "weryfikatora": "sprawdzania twierdzeń"}
    for flag, job in jobs.items():
        parser.add_argument(
            f"--model-{flag}", metavar="NAZWA", help=f"inny model do {job}: nazwa albo folder"
        )


def _judge_flags(parser: ArgumentParser, *, switch: bool = False) -> None:
    if switch:
        parser.add_argument(
            "--walidacja", action="store_true", help="sprawdzaj odpowiedzi regułami i sędzią (R7)"
        )
    parser.add_argument(
        "--tryb-sedziego", metavar="TRYB", help="domyślnie jak --tryb; offline wyłącza sędziego"
    )
    parser.add_argument("--model-sedziego", metavar="MODEL", help="domyślnie jak --model")


def _rewriter_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--tryb-przepisywania",
        metavar="TRYB",
        help="model dla funkcji rewriter z my_project: ollama, openai albo checkpoint (nagranie); domyślnie jak --tryb",
    )
    parser.add_argument("--model-przepisywania", metavar="MODEL", help="domyślnie jak --model")


def build_parser() -> ArgumentParser:
    translate_argparse()
    parser = ArgumentParser("m5", description="Warsztat M5: zbuduj asystenta dokumentacji DocAssist.")
    _shared_flags(parser, False)
    commands = parser.add_subparsers(title="polecenia", dest="command", metavar="POLECENIE")

    def command(name: str, handler: str, summary: str) -> ArgumentParser:
        added = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        added.set_defaults(handler=handler)
        _shared_flags(added, SUPPRESS)  # so that they work before the command as well as after it
        return added

    _course_commands(command)
    _experiment_commands(command)
    _validation_commands(command)
    if has_instructors_side():
        pkgutil.resolve_name("warsztat.cli.instructor:add_commands")(command)
    else:
        for name in INSTRUCTOR_COMMANDS:  # with no summary, so that the help does not list them
            commands.add_parser(name, add_help=False).set_defaults(handler=None)
    return parser


def _course_commands(command: AddCommand) -> None:
    new = command("nowy", "lab:new", "utwórz nową kopię warsztatu")
    new.add_argument("katalog", type=Path, metavar="KATALOG", help="nowy albo pusty folder")
    new.add_argument("--prowadzacy", action="store_true", help="dołącz rozwiązania i notatnik do oceniania")

    update = command("aktualizuj", "lab:update", "przenieś tę wersję warsztatu do starszej kopii")
    update.add_argument(
        "katalog", type=Path, metavar="KATALOG", help="starsza kopia; Twoja praca w niej zostaje"
    )

    start = command("start", "lab:start", "otwórz warsztat w JupyterLab")
    start.add_argument("--port", type=count, help="port serwera")
    start.add_argument("--bez-przegladarki", action="store_true", help="tylko wypisz adres")

    check = command("sprawdz", "checking:check", "sprawdź swój kod")
    check.add_argument(
        "etapy",
        nargs="*",
        metavar="ETAP",
        help="np. R6; bez argumentu: wszystkie poza nierozpoczętymi dodatkowymi",
    )
    check.add_argument("--obserwuj", action="store_true", help="sprawdzaj ponownie po każdym zapisie pliku")

    hint = command("podpowiedz", "checking:hint", "pokaż podpowiedź do funkcji")
    hint.add_argument("funkcja", metavar="FUNKCJA", help="np. build_tool_call")
    hint.add_argument(
        "krok", nargs="?", type=int, choices=(1, 2, 3), default=1, help="3 to prawie gotowy kod"
    )

    scenarios = command("scenariusze", "running:scenarios", "uruchom scenariusze w nowej próbie")
    scenarios.add_argument("--student", help="Twoje imię i nazwisko")
    scenarios.add_argument("--etap", help="domyślnie etap, który się oddaje")
    scenarios.add_argument("--powtorzenia", type=count, default=1, metavar="N", help="ile prób wykonać")
    _model_flags(scenarios, "checkpoint")
    _judge_flags(scenarios, switch=True)

    chat = command("czat", "chatting:chat", "porozmawiaj ze swoim asystentem")
    _model_flags(chat, "offline")
    _judge_flags(chat, switch=True)
    chat.add_argument("--dokumenty", type=Path, metavar="KATALOG", help="folder z własnymi dokumentami")
    chat.add_argument("--top-k", type=count, metavar="N", help="ile fragmentów pobrać")
    chat.add_argument("--prog", type=_number, help="próg podobieństwa, 0–1")
    _rewriter_flags(chat)

    measure = command("zmierz", "measuring:measure", "zmierz swojego asystenta na pliku pytań (R11)")
    measure.add_argument(
        "pytania",
        nargs="?",
        type=Path,
        metavar="PYTANIA",
        help="JSONL, CSV albo XLSX; domyślnie zestaw kursu",
    )
    measure.add_argument("--dokumenty", type=Path, metavar="KATALOG", help="folder z własnymi dokumentami")
    measure.add_argument("--porownaj", type=count, metavar="NUMER", help="domyślnie z poprzednim pomiarem")
    measure.add_argument("--koncowy", action="store_true", help="pokaż wynik końcowy, z ukrytej połowy pytań")
    _model_flags(measure, "offline")
    _judge_flags(measure, switch=True)
    _rewriter_flags(measure)

    export = command(
        "eksport", "exporting:export", "zapisz swojego asystenta jako osobny projekt z serwerem (R11)"
    )
    export.add_argument(
        "katalog", type=Path, metavar="KATALOG", help="nowy albo pusty folder, albo wcześniejszy eksport"
    )
    export.add_argument("--dokumenty", type=Path, metavar="KATALOG", help="folder z własnymi dokumentami")

    hand_in = command("oddaj", "running:hand_in", "sprawdź kompletność próby i spakuj ją do pliku ZIP")
    hand_in.add_argument("proba", metavar="PROBA", help="folder próby albo jego nazwa w wyniki/")
    hand_in.add_argument("--student", help="imię i nazwisko, jeśli inne niż w próbie")

    person = command("osoba", "running:person", "odpowiedz, czy nowy podpis to poprawka, czy inna osoba")
    person.add_argument("student", metavar="PODPIS", help="nowe imię i nazwisko")
    person.add_argument("odpowiedz", metavar="ODPOWIEDŹ", help="poprawka albo inna-osoba")
    person.add_argument("--dawniej", metavar="PODPIS", help="poprawiany podpis, jeśli pracuje tu kilka osób")

    restore = command("przywroc", "running:restore", "przywróć swoją pracę z pliku ZIP")
    restore.add_argument(
        "plik", type=Path, metavar="PLIK.zip", help="oddana paczka, kopia ze strony albo spakowany warsztat"
    )


def _experiment_commands(command: AddCommand) -> None:
    compare = command("porownaj", "models:compare", "porównaj dwie próby przypadek po przypadku")
    compare.add_argument("a", metavar="PROBA_A", help="folder próby; jej powtórzenia zostaną dołączone")
    compare.add_argument("b", metavar="PROBA_B", help="jak wyżej")

    record = command("nagraj", "models:record", "nagraj odpowiedzi modelu albo trybu offline jako checkpoint")
    record.add_argument("--wynik", type=Path, metavar="PLIK", help="domyślnie nowy plik w dane/checkpointy")
    record.add_argument("--zastap", action="store_true", help="zastąp istniejący plik")
    _model_flags(record, "ollama")

    download = command("modele", "download:download", "pobierz trzy małe modele dla opcji --semantyka")
    download.add_argument("--od-nowa", action="store_true", help="pobierz je ponownie, choć już są")
    _semantic_model_flags(download)

    diagnose = command("diagnoza", "models:diagnose", "sprawdź instalację, Ollamę i klucz API")
    diagnose.add_argument(
        "--tryb", help="uznaj wymagania tego trybu za obowiązkowe; ollama i openai wykonują też próbną turę"
    )
    diagnose.add_argument("--model", help="model, którego szukać")
    _timeout_flag(diagnose)


def _validation_commands(command: AddCommand) -> None:
    analyse = command(
        "analiza", "validation:analyse", "oceń atrybuty od 0 do 99 na podstawie podanych dowodów"
    )
    analyse.add_argument("dowody", type=Path, metavar="PLIK", help="plik tekstowy z dowodami")
    analyse.add_argument(
        "--atrybuty", nargs="+", required=True, metavar="NAZWA", help='np. "terminowość, jakość kodu"'
    )
    _model_flags(analyse, "ollama")
    _judge_flags(analyse)

    evaluate = command(
        "ewaluacja", "validation:evaluate", "zmierz, jak często odpowiedzi modelu przechodzą walidację"
    )
    evaluate.add_argument("--przypadki", type=Path, metavar="PLIK", help="własne przypadki (JSONL lub CSV)")
    evaluate.add_argument("--powtorzenia", type=count, default=3, metavar="N", help="domyślnie 3")
    evaluate.add_argument("--baza", type=Path, metavar="PLIK", help="domyślnie wyniki/ewaluacja.sqlite")
    evaluate.add_argument(
        "--od-nowa", action="store_true", help="nie wznawiaj; wcześniejsze wyniki zostają w bazie"
    )
    _model_flags(evaluate, "ollama")
    _judge_flags(evaluate)

    calibrate = command(
        "kalibracja", "validation:calibrate", "porównaj walidator z oznaczonymi twierdzeniami"
    )
    calibrate.add_argument(
        "plik",
        nargs="?",
        type=Path,
        default=SHIPPED_CLAIMS,
        metavar="PLIK",
        help="JSONL lub CSV z polami evidence, claim i supported",
    )
    calibrate.add_argument(
        "--metoda",
        help="reguly, weryfikator, sedzia, lokalnie (reguły i weryfikator), oba (reguły i sędzia) albo wszystko; "
        "domyślnie to, co jest włączone",
    )
    calibrate.add_argument("--powtorzenia", type=count, default=1, metavar="N", help="domyślnie 1")
    _model_flags(calibrate, "offline")
    _judge_flags(calibrate)
