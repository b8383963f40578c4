import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docassist.polish.letters import fold
from docassist.rules.numbers import find_numbers, numbers_in, unsupported_numbers

READINGS = {
    "dwudziestu pięciu": [25],
    "DWUDZIESTOMA PIĘCIOMA": [25],
    "pięć minut": [5],
    "1 500 albo 1\u00a0500\u00a0000, albo 1.500.000": [1500, 1_500_000, 1_500_000],
    "2,5 MB lub 2.5 GB": [2.5, 2.5],
    "półtora roku i pół godziny": [1.5, 0.5],
    "dwa i pół miliona": [2_500_000],
    "2 mln, 1,1 mln i 100 tys. plików": [2_000_000, 1_100_000, 100_000],
    "dwa tysiące trzysta": [2300],
    "milion dwieście trzydzieści cztery tysiące pięćset sześćdziesiąt siedem": [1_234_567],
    "ośmiuset dwunastu tysiącach": [812_000],
    "troje dzieci z pięciorgiem psów": [3, 5],
    "w dwa tysiące dwudziestym piątym roku": [2025],
    "trzeciego dnia": [3],
    "dwa trzy": [2, 3],
    "dwa, trzy i sto": [2, 3, 100],
    "sześciocyfrowy kod, 30-dniowy okres, dwukrotnie": [6, 30, 2],
    "5GB, 95% i -3 stopnie": [5, 95, -3],
    "porty 1024-65535": [1024, 65535],
    "wartości 1,2,3": [1, 2, 3],
    "w 2025 100 osób": [2025, 100],
    "Port to 587. Potem 4.": [587, 4],
    "tysiące plików, kilka milionów": [],
    "po pierwsze, jeden z nich w piątek": [],
    "1. Zatrzymaj.\n2) Odczekaj 5 minut.\nKrok 3: uruchom.": [5],
    "Kroki: 1. Zatrzymaj. 2. Uruchom.": [],
    "[DOC-INSTR-001] (DOC-API-002) [1]": [],
    "E201, UTF-8, x86-64, kadry01, /api/v2, FAK/2025/000123": [],
    "wersja 3.2 o 20:00 na 127.0.0.1 dnia 2025-09-15": [],
}


@pytest.mark.parametrize(("text", "values"), READINGS.items())
def test_reading(text, values):
    assert numbers_in(text) == values
    assert [type(value) for value in numbers_in(text)] == [type(value) for value in values]
    if "DOC-" not in text:
        assert numbers_in(fold(text)) == values


def test_words_that_only_look_like_numerals():
    assert numbers_in("Piec ma kilka pól.") == []


def test_places():
    text = "Po dwudziestu pięciu dniach zostaje 1 500 plików."
    assert [text[n.start : n.end] for n in find_numbers(text)] == ["dwudziestu pięciu", "1 500"]


def test_unsupported_numbers_keep_order_without_repeats():
    assert unsupported_numbers("9, siedem, 25 i dziewięć", "dwadzieścia pięć") == [9, 7]


@given(st.integers(0, 10**12))
def test_grouped_digits(value):
    assert numbers_in(f"jest {value:,} plików".replace(",", " ")) == [value]


def test_numbers_need_no_dictionary():
    code = (
        "import sys; sys.modules['morfeusz2'] = None; from docassist.rules import check, numbers, planted; "
    )
    code += "assert numbers.numbers_in('dwa') == [2]"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[1] / "kod")
