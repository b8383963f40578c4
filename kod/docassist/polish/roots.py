"""One key for a family of words: uruchomić, uruchamiać and uruchomienie all give the same root."""

import re
from functools import lru_cache

from docassist.polish.letters import fold
from docassist.polish.morphology import readings

# Aspect pairs whose stems differ, whatever the prefix: wy-syłać and wy-słać, prze-chodzić and prze-jść.
_IRREGULAR = dict(
    pair.split(":")
    for pair in """
    syłać:słać bierać:brać jmować:jąć czynać:cząć mykać:mknąć rywać:rwać zywać:zwać cinać:ciąć pinać:piąć
    jść:chodzić iść:chodzić nieść:nosić wieźć:wozić kładać:łożyć kłaść:łożyć jrzeć:glądać móc:magać
    suwać:sunąć twierać:tworzyć naleźć:najdować powiedzieć:powiadać paść:padać wrzeć:wierać pomnieć:pominać
    wziąć:brać ec:egać jeżdżać:jechać rosnąć:rastać latywać:lecieć latać:lecieć jeździć:jechać pływać:płynąć
    """.split()
)
_IRREGULAR_ENDING = re.compile(f"(?:{'|'.join(_IRREGULAR)})$")
_ENDING = re.compile(
    r"(?<=...)(?:(?:ow)?[yi]wac|owac|(?<=[aiy])wac|nac|i?[aeiy]c|acja|ada|acyjny|(?:ow)?[ae]nie"
    r"|osc|owy|owo|i?[aeioy])$|(?<=da)(?:wa)?c$|(?<=zy)(?:wa)?c$"
)
_SOUND_CHANGES = {
    "szcz": "st",
    "sc": "st",
    "zdz": "zd",
    "cz": "k",
    "sz": "s",
    "rz": "r",
    "dz": "d",
    "c": "t",
    "o": "a",
    "ie": "ia",
}
_SOUND = re.compile("|".join(_SOUND_CHANGES))
# These mostly just complete an action. "od-", "roz-" and "de-" undo it, so they are left out.
_ASPECT_PREFIXES = ("z", "s", "ze", "za", "po", "u", "na", "prze", "przy", "do", "wy", "w", "o")
# Prefixes with no direction in them, so that "zalogować" stays apart from "wylogować".
_PLAIN_PREFIX = re.compile("^(?:prze(?!łącz)|pod|po|za|ze|na|[zsu]|o(?!d))")
_DERIVED = re.compile("(?<=...)(?:[aiy]sty|aty|ski|i?any|alny|[iy]czny|liwy|[nń]y|ek|k[ao]|ik|arz|acz|ca)$")
_SWITCH = re.compile("(?:w|wy|prze)łącz")  # unrelated to "łączyć"


@lru_cache(maxsize=50_000)
def root(lemma: str) -> str:
    if irregular := _IRREGULAR_ENDING.search(lemma):
        lemma = lemma[: irregular.start()] + _IRREGULAR[irregular[0]]
    stem = _ENDING.sub("", fold(lemma))
    stem = re.sub(r"(?<=....)(?:ow|n)$|(?<=...)[aiy]$", "", stem)
    # The first vowel belongs to a prefix or tells words apart: "poleć" is not "palić".
    return stem[:2] + _SOUND.sub(lambda sound: _SOUND_CHANGES[sound[0]], stem[2:])


@lru_cache(maxsize=50_000)
def bare_roots(lemma: str) -> set[str]:
    """The roots that a word would have without its prefix: zainstalować gives that of instalować."""
    if _SWITCH.match(lemma):
        return set()
    rests = (lemma.removeprefix(prefix) for prefix in _ASPECT_PREFIXES if lemma.startswith(prefix))
    return {root(rest) for rest in rests if len(rest) > 3 and (lemma.endswith(("ć", "ec")) or readings(rest))}


@lru_cache(maxsize=50_000)
def stems(lemma: str) -> set[str]:
    """Looser keys, shared by derived words: kontrola and kontrolny, utrata and stracić."""
    found = {lemma, _DERIVED.sub("", lemma)}
    if lemma.endswith("ć") or len(lemma) > 5:
        rests = {_PLAIN_PREFIX.sub("", word) for word in found}
        found |= {rest for rest in rests if len(rest) > 4 and (lemma.endswith("ć") or readings(rest))}
    return {key for word in found if len(key := root(word).replace("g", "z")) > 2}
