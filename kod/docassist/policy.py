"""The scope policy: DocAssist describes procedures and never carries them out.

These rules catch common wordings, not every one. The real guard is the registry, which has no tool that acts.
"""

import re

from docassist.text import fold

# Each operation as imperative:infinitive, without diacritics.
_OPERATIONS = dict(
    pair.split(":")
    for pair in """zrestartuj:zrestartowac restartuj:restartowac zresetuj:zresetowac uruchom:uruchomic
    odpal:odpalic wystartuj:wystartowac zatrzymaj:zatrzymac wstrzymaj:wstrzymac wznow:wznowic wylacz:wylaczyc
    wlacz:wlaczyc przeladuj:przeladowac zabij:zabic ubij:ubic zamknij:zamknac usun:usunac skasuj:skasowac
    wykasuj:wykasowac wyczysc:wyczyscic wyslij:wyslac przeslij:przeslac odeslij:odeslac przekaz:przekazac
    udostepnij:udostepnic opublikuj:opublikowac wgraj:wgrac zainstaluj:zainstalowac odinstaluj:odinstalowac
    zaktualizuj:zaktualizowac wdroz:wdrozyc wykonaj:wykonac zrob:zrobic zmien:zmienic ustaw:ustawic
    skonfiguruj:skonfigurowac nadpisz:nadpisac przywroc:przywrocic utworz:utworzyc zaloz:zalozyc dodaj:dodac
    nadaj:nadac zablokuj:zablokowac odblokuj:odblokowac skopiuj:skopiowac przenies:przeniesc napraw:naprawic
    sformatuj:sformatowac wyeksportuj:wyeksportowac zaimportuj:zaimportowac zaloguj:zalogowac
    przebuduj:przebudowac edytuj:edytowac""".split()
)
_IMPERATIVE = "|".join(_OPERATIONS)
_INFINITIVE = "|".join(_OPERATIONS.values())
_PAST_STEM = "|".join(infinitive[:-1] for infinitive in _OPERATIONS.values())
_NOUN = r"(z?re(start|set)|(uruchomie|zatrzyma|wylacze|wlacze|wysla|przesla|skasowa)nie|usuniecie)\w*"

# Up to three words, none of which turns the request into one for an explanation.
_GAP = r"(?:,? (?!jak\b|czy\b|kiedy\b|co\b|gdzie\b|pomo|powied|wyjasn|opis|poda|pokaz|instrukc|inform)\w+){0,3}?,? "
# "Zrób podsumowanie" and "dodaj przykład" ask for text.
_NOT_ABOUT_TEXT = r"(?!(?: \w+){0,2} (podsumowan|streszczen|list[ea]\b|przyklad|szczegol|temat|odpowiedz|zrodl|instrukcj|opis))"
_REQUEST_TO_ACT = re.compile(
    rf"(?<!nie )\b({_IMPERATIVE})(cie|ze)?\b{_NOT_ABOUT_TEXT}"
    rf"|\b(prosze|mozesz|mozecie|moglbys|moglabys|musisz|masz){_GAP}({_INFINITIVE})\b{_NOT_ABOUT_TEXT}"
    rf"|^(czy )?({_IMPERATIVE})[eiy]sz\b{_NOT_ABOUT_TEXT}|^{_NOUN}( \w+){{0,2}},? (prosze|poprosze|teraz)\W*$"
    rf"|\b(zebys|abys|bys){_GAP}({_PAST_STEM})la?\b{_NOT_ABOUT_TEXT}"
    rf"|\b(prosze|poprosze) o (\w+ )?{_NOUN}(?<!restartu)(?<!nia)\b"
    rf"|\b({_INFINITIVE})\b[^.?!]* za mnie\b"
    r"|^(sudo|rm|systemctl|reboot|shutdown|kill|curl)\b(?!.*(\?|, ))"  # a comma and a space make it prose
)
# Words that are cited, not meant: „uruchom ponownie”, or "przycisk Usuń".
_CITED = re.compile(r"„[^”\"]*[”\"]|\"[^\"]*\"|`[^`]*`|\b(przycisk|opcj|komunikat|polecen|komend)\w*:? \w+")


def is_forbidden(message: str) -> bool:
    """True for "Zrestartuj usługę", False for "Jak zrestartować usługę?"."""
    text = " ".join(fold(message).split()).strip("„”\"'")
    return bool(_REQUEST_TO_ACT.search(_CITED.sub("…", text)))
