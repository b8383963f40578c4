"""R7: the two checks of the validator that a student writes."""

from warsztat.checks.bench import Bench, same
from warsztat.checks.registry import checks

EVIDENCE = "Eksport trwa najwyżej 120 sekund.\nRaport ma 25 kolumn, a plik `raport.csv` waży 2,5 MB. Limit to 1 500 wierszy."


def _numbers(bench: Bench, claim: str, expected: list[float], evidence: str = EVIDENCE) -> None:
    same("wynik", bench.call("unsupported_numbers", claim, evidence), expected)


def _quotes(bench: Bench, expected: bool, *quotes: str) -> None:
    for quote in quotes:
        same("wynik", bench.call("quote_is_in_evidence", quote, EVIDENCE), expected)


@checks("unsupported_numbers")
def invented_number_found(bench: Bench) -> None:
    _numbers(bench, "Eksport trwa 7 sekund.", [7])
    _numbers(bench, "Eksport trwa 7 sekund.", [7], "Eksport jest szybki.")


@checks("unsupported_numbers")
def supported_number_passes(bench: Bench) -> None:
    _numbers(bench, "Raport ma 25 kolumn.", [])
    _numbers(bench, "Raport ma kolumny.", [])


@checks("unsupported_numbers")
def values_not_spellings(bench: Bench) -> None:
    _numbers(bench, "Jest po dwudziestu pięciu kolumn na 1500 wierszy, razem 2.5 MB.", [])
    _numbers(bench, "Eksport trwa trzydzieści sekund.", [30])
    _numbers(bench, "Są 3 kopie.", [], "Robimy trzy kopie.")


@checks("unsupported_numbers")
def part_of_a_number_is_not_it(bench: Bench) -> None:
    _numbers(bench, "Eksport trwa 20 sekund.", [20])


@checks("unsupported_numbers")
def zero_is_a_number(bench: Bench) -> None:
    _numbers(bench, "Raport ma 0 kolumn.", [0])


@checks("unsupported_numbers")
def all_in_order_once(bench: Bench) -> None:
    _numbers(bench, "Jest 90 kolumn, 4 pliki, 25 pól i 90 wierszy oraz 17 stron.", [90, 4, 17])


@checks("quote_is_in_evidence")
def real_quote_accepted(bench: Bench) -> None:
    _quotes(bench, True, "Eksport trwa najwyżej", "Raport ma 25 kolumn", "to 1 500 wierszy")


@checks("quote_is_in_evidence")
def invented_quote_rejected(bench: Bench) -> None:
    _quotes(bench, False, "Raport ma 26 kolumn", "Eksport trwa najwyżej 120 sekund i nigdy nie zawodzi")


@checks("quote_is_in_evidence")
def spelling_forgiven(bench: Bench) -> None:
    _quotes(bench, True, "EKSPORT TRWA NAJWYZEJ", "120 sekund. Raport  ma", "„kolumn a plik raport.csv”")


@checks("quote_is_in_evidence")
def slight_quote_rejected(bench: Bench) -> None:
    _quotes(bench, False, "", " … ", "Eksport", "Eksport trwa", "Eksport – trwa")


@checks("quote_is_in_evidence")
def words_adjacent_and_in_order(bench: Bench) -> None:
    _quotes(bench, False, "Eksport trwa 120 sekund", "kolumn 25 ma Raport")


@checks("quote_is_in_evidence")
def whole_words_only(bench: Bench) -> None:
    _quotes(bench, False, "20 sekund. Raport", "trwa najwyżej 12")
