"""The forms of a verb, told from its spelling, so that no dictionary is needed. The words are folded."""

import re

# Most verbs of a finished action are a prefix and a root: prze-łącz, od-łącz, do-łącz.
_PREFIX = "(?:do|na|o|ob|od|ode|po|pod|prze|przy|roz|s|u|w|we|ws|wy|wz|z|za|ze)"
# These endings mark an imperative whatever the root: rejestr-uj, cof-nij.
_REGULAR = r"\w{2,}(?:uj|nij)"
# Other imperatives end as nouns do, so their roots are listed.
_ROOTS = """bierz bij cisz czysc czytaj daj dluz dziel gas graj kaz klej konaj koncz krec kresl kroc kryj lacz licz loz
    mien mniejsz montuj mroz nies niszcz niz now pal pelnij pisz praw prowadz pusc rob rwij rzuc slij staw sun swiez
    szerz tnij trzymaj twierdz tworz wal wiaz wieksz wies wolaj wolnij wroc wyzsz znacz zwol zyj"""
_IMPERATIVE = re.compile(rf"(?:{_REGULAR}|{_PREFIX}{{1,2}}(?:{'|'.join(_ROOTS.split())})|pusc|rzuc)(?:cie)?")
_ALSO_OTHER_WORDS = frozenset(
    """zestaw podstaw dostaw zastaw rozstaw ustaw napraw spraw rozpraw przekaz zakaz nakaz wykaz rozkaz okaz
    wyrob zawal upal zapal nawal spal znow wzdluz wszerz""".split()
)
# An infinitive, a past form or a verbal noun: zmienić, zmienił, zmieniłbyś, zmienienie.
_FINISHED = re.compile(rf"{_PREFIX}\w+(?:[aeiyu]c|[ei]sc|[aeiy]l[ai]?(?:bys|byscie)?|[ae]nie|[eiy]cie)")


def is_imperative(word: str) -> bool:
    """True for "wycisz". A word that is also something else, such as "zestaw", does not count."""
    return bool(_IMPERATIVE.fullmatch(word)) and word not in _ALSO_OTHER_WORDS


def is_finished_action(word: str) -> bool:
    """True for "wyciszyć", "wyciszył" and "wyciszenie". Ask only where a verb is expected."""
    return bool(_FINISHED.fullmatch(word))
