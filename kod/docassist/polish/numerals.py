"""Every form of the Polish numerals, written out so that reading numbers needs no dictionary."""

from docassist.polish.letters import fold

_CARDINALS = {
    0: "zero zera zeru zerem",
    0.5: "pół",
    1: "jeden jedna jedno jednego jednej jednemu jedną jednym",
    1.5: "półtora półtorej",
    2: "dwa dwie dwaj dwóch dwu dwom dwóm dwoma dwiema dwoje dwojga dwojgu dwojgiem",
    3: "trzy trzej trzech trzem trzema troje trojga trojgu trojgiem",
    4: "cztery czterej czterech czterem czterema",
    100: "sto stu stoma",
    200: "dwieście dwustu dwustoma",
    300: "trzysta trzystu trzystoma",
    400: "czterysta czterystu czterystoma",
    500: "pięćset pięciuset",
    600: "sześćset sześciuset",
    700: "siedemset siedmiuset",
    800: "osiemset ośmiuset",
    900: "dziewięćset dziewięciuset",
}
# The basic form, the stem of the other cases (pięci-u, pięci-oma) and the stem of the ordinal (piąt-y).
_REGULAR = {
    5: "pięć pięci piąt",
    6: "sześć sześci szóst",
    7: "siedem siedmi siódm",
    8: "osiem ośmi ósm",
    9: "dziewięć dziewięci dziewiąt",
    10: "dziesięć dziesięci dziesiąt",
    11: "jedenaście jedenast jedenast",
    12: "dwanaście dwunast dwunast",
    13: "trzynaście trzynast trzynast",
    14: "czternaście czternast czternast",
    15: "piętnaście piętnast piętnast",
    16: "szesnaście szesnast szesnast",
    17: "siedemnaście siedemnast siedemnast",
    18: "osiemnaście osiemnast osiemnast",
    19: "dziewiętnaście dziewiętnast dziewiętnast",
    20: "dwadzieścia dwudziest dwudziest",
    30: "trzydzieści trzydziest trzydziest",
    40: "czterdzieści czterdziest czterdziest",
    50: "pięćdziesiąt pięćdziesięci pięćdziesiąt",
    60: "sześćdziesiąt sześćdziesięci sześćdziesiąt",
    70: "siedemdziesiąt siedemdziesięci siedemdziesiąt",
    80: "osiemdziesiąt osiemdziesięci osiemdziesiąt",
    90: "dziewięćdziesiąt dziewięćdziesięci dziewięćdziesiąt",
}
_OTHER_ORDINALS = {
    1: "pierwsz",
    2: "drug drugi",
    3: "trzec trzeci",
    4: "czwart",
    100: "setn",
    200: "dwusetn dwóchsetn",
    300: "trzechsetn",
    400: "czterechsetn",
    500: "pięćsetn",
    600: "sześćsetn",
    700: "siedemsetn",
    800: "osiemsetn",
    900: "dziewięćsetn",
    2000: "dwutysięczn",
}
_GROUPS = {2: "dwój", 3: "trój", 4: "czwór", 5: "piąt", 6: "szóst"}  # "trójka dzieci"
_ADJECTIVE_ENDINGS = "y i a e ą ego ej emu ym im ych ich ymi imi"
_NOUN_ENDINGS = "a u owi em ie y ów om ami ach"


def _inflect(stems: str, endings: str) -> list[str]:
    return [stem + ending for stem in stems.split() for ending in endings.split()]


def _by_spelling(forms: list[tuple[float, list[str]]]) -> dict[str, float]:
    # A form counts as written or with no diacritics at all, so "pól" (of fields) is not "pół".
    return {spelling: value for value, words in forms for word in words for spelling in (word, fold(word))}


def _all_forms() -> list[tuple[float, list[str]]]:
    forms: list[tuple[float, list[str]]] = [(value, words.split()) for value, words in _CARDINALS.items()]
    forms.append((4, _inflect("czwor", "o ga gu giem")))
    for value, stems in _REGULAR.items():
        basic, oblique, ordinal = stems.split()
        cases = _inflect(oblique, "u oma oro orga orgu orgiem")
        forms.append((value, [basic, *cases, *_inflect(ordinal, _ADJECTIVE_ENDINGS)]))
    forms += [(value, _inflect(stems, _ADJECTIVE_ENDINGS)) for value, stems in _OTHER_ORDINALS.items()]
    # Without "-ki": "piątki" are Fridays.
    return forms + [(value, _inflect(stem, "ka kę ką ce")) for value, stem in _GROUPS.items()]


NUMERALS = _by_spelling(_all_forms())
SCALES = _by_spelling(
    [
        (10**3, ["tys", "tysiąc", "tysięcy", *_inflect("tysiąc", "a u owi em e om ami ach")]),
        (10**3, _inflect("tysięczn", _ADJECTIVE_ENDINGS)),
        (
            10**6,
            ["mln", "milion", *_inflect("milion", _NOUN_ENDINGS), *_inflect("milionow", _ADJECTIVE_ENDINGS)],
        ),
        (10**9, ["mld", "miliard", "miliardzie", *_inflect("miliard", _NOUN_ENDINGS)]),
    ]
)
# Alone, these name no number: "tysiące plików", "kilka mln".
VAGUE_SCALE_ENDINGS = ("ace", "ecy", "ny", "dy", "ow", "om", "ami", "ach", "tys", "mln", "mld")
# How a number opens a compound: "dwu-krotnie", "sześcio-cyfrowy".
COMPOUND_STEMS = _by_spelling(
    [(1.5, ["półtora"]), (2, ["dwu"]), (3, ["trzy", "trój"]), (4, ["cztero"]), (100, ["stu"])]
    + [(value, [stems.split()[1] + "o"]) for value, stems in _REGULAR.items()]
)
