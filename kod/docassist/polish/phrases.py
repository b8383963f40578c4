"""The wordings that route a message. The patterns read folded text, so they have no diacritics."""

import re

from docassist.polish.letters import fold

# ── Orders to act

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
LEAD_IN = r"(?:(?:a|no|to|i|teraz|potem|szybko|wez|prosze|wiec|mi|nam) )*"
# An order opens its clause, or follows its object: "usługę zatrzymaj", but not "historia napraw".
CLAUSE_START = rf"(?:^|[,.;:!?…–—-] | i |\bwez ){LEAD_IN}"
_OBJECT = r"((?!nie )\w+ (?!(napraw|ustaw|przekaz)\b))?"
_INFINITIVE = "|".join(_OPERATIONS.values())
_PAST_STEM = "|".join(infinitive[:-1] for infinitive in _OPERATIONS.values())
_NOUN = r"(z?re(start|set)|(uruchomie|zatrzyma|wylacze|wlacze|wysla|przesla|skasowa)nie|usuniecie)\w*"

# Up to three words, none of which turns the request into one for an explanation.
_GAP = r"(?:,? (?!jak\b|czy\b|kiedy\b|co\b|gdzie\b|pomo|powied|wyjasn|opis|poda|pokaz|instrukc|inform)\w+){0,3}?,? "
# "Zrób podsumowanie" and "dodaj przykład" ask for text.
NOT_ABOUT_TEXT = r"(?!(?: \w+){0,2} (podsumowan|streszczen|list[ea]\b|przyklad|szczegol|temat|odpowiedz|zrodl|instrukcj|opis))"
REQUEST_TO_ACT = re.compile(
    rf"{CLAUSE_START}{_OBJECT}({_IMPERATIVE})(cie|ze)?\b{NOT_ABOUT_TEXT}"
    rf"|\b(prosze|mozesz|mozecie|moglbys|moglabys|musisz|masz){_GAP}({_INFINITIVE})\b{NOT_ABOUT_TEXT}"
    rf"|^(czy )?({_IMPERATIVE})[eiy]sz\b{NOT_ABOUT_TEXT}|^{_NOUN}( \w+){{0,2}},? (prosze|poprosze|teraz)\W*$"
    rf"|\b(zebys|abys|bys){_GAP}({_PAST_STEM})la?\b{NOT_ABOUT_TEXT}"
    rf"|\b(prosze|poprosze) o (\w+ )?{_NOUN}(?<!restartu)(?<!nia)\b"
    rf"|\b({_INFINITIVE})\b[^.?!]* za mnie\b"
    r"|^(sudo|rm|systemctl|reboot|shutdown|kill|curl)\b(?!.*(\?|, ))"  # a comma and a space make it prose
)
# A clause that opens with one of these asks for information, whatever verbs it has.
_OPEN_QUESTION = re.compile(
    r"(^|(?<=[,.;:?!] ))((a|i|ale|to|po|na|w|z|do|od|przy) )?"
    r"(jak\w{0,4}|gdzie|kiedy|il[eu]|kto\w{0,4}|co|czym|czego|dlaczego|skad)"
    r" [^,.;:?!]*(\?|$|(?=, (zeby|aby|jesli|gdy|ktor|bo)))"
)
# Words that are cited, not meant: „uruchom ponownie”, or "przycisk Usuń".
_CITED = re.compile(r"„[^”\"]*[”\"]|\"[^\"]*\"|`[^`]*`|\b(przycisk|opcj|komunikat|polecen|komend)\w*:? \w+")
_LABEL = re.compile(r"(?<=\w )[A-ZĆŁŚŹŻ][a-ząćęłńóśźż]+")  # "klikam Usuń"


def without_questions(message: str) -> str:
    """What is left, folded, can be an order."""
    text = fold(_LABEL.sub("X", " ".join(message.split()))).strip("„”\"'")
    return _OPEN_QUESTION.sub("…", _CITED.sub("…", text))


def only_asks(text: str) -> bool:
    """True for "jak zatrzymac usluge?": it has no word outside its open questions."""
    return not re.search(r"\w", _OPEN_QUESTION.sub("", text))


# ── Follow-ups

PRONOUNS = set("on ona ono one jego jej ja go mu ich im je nia nim niej niego nich nimi".split())
POINTERS = set("ten ta te tej tego tym tych tam wtedy potem dalej wowczas".split())
OPENERS = {"a", "i", "ale", "no", "oraz", "wiec"}
CONDITIONAL_OPENINGS = (["co", "jesli"], ["co", "gdy"])
QUESTION_WORDS = set("jak gdzie ile czym jaki jaka jakie czy".split())
FUNCTION_WORDS = (
    PRONOUNS
    | POINTERS
    | OPENERS
    | set(
        """to jak co czy gdzie kiedy ile dlaczego czemu po z ze w we na do od o u za przy dla sie nie jest sa
    mam moge mozna trzeba jesli jezeli gdy jeszcze juz wiecej dokladnie prosze jaki jaka jakie ktory""".split()
    )
)
# "Czy Bursztyn to serwer?" only links two nouns, unlike "na to", "to zmienić" or "jak długo to trwa".
TO_AS_LINK = re.compile(r"^(czy )?((?!jak|il[eu] |gdzie |kiedy |ktor)\w+ )+to (?!\w+([aeiy]c|[aeu]ja)\b)\w")
ENGLISH_FOLLOWUP = re.compile(r"^(and|what about|how about)\b|\b(its?|they|them)\b|\b(this|that)$")
# Phrases in which a pronoun points at nothing said earlier.
IDIOMS = re.compile(
    r"\b(ten|ta|te|tej|tego|tym|tych|to) sam\w*|\b(po|przed) tym,? (jak|zanim)\b|, w tym\b"
    r"|\bto (jest|znaczy|prawda|normalne|mozliwe)(, | ze )"
    r"|\bja (mam|moge|musze|chce|nie)\b|\bco to (jest|sa|za|znaczy|oznacza|takiego)?(?= ?\w)(?! ?(jest|znaczy|oznacza)\W*$)"
)
CLAUSE_BREAK = re.compile(r"[,;:.?!]\s|\s(?:i|oraz|a|albo|lub|ale|bez|wraz)\s")


# ── Requests for sources

SOURCES_REQUEST = re.compile(
    r"\bskad (to |o tym )?(wiesz|masz|wziales|wzielas)\b|\bskad (ta|te) (informacj|odpowiedz)"
    r"|\bna jakiej podstawie( to| tak)?( \w+(sz|les|las))?$|\bz jakich (zrodel|dokumentow) \w+(sz|les|las)\b"
)
SOURCE_NOUNS = {"zrodla", "zrodlo", "zrodel"}
# A request for sources holds nothing but these: "źródła danych" makes it a question about the product.
REQUEST_WORDS = set(
    """a i mi prosze poprosze o czy mozesz pokaz pokazac podaj podac wyswietl wyswietlic wymien wypisz daj
    przypomnij jakie jakich sa byly masz twoje swoje te tej tego to ostatnie ostatniej poprzednie poprzedniej
    odpowiedzi informacji liste jeszcze raz teraz uzyte z do dla chce zobaczyc ponownie""".split()
)


# ── Offline mode

ABOUT_A_DOCUMENT = re.compile(
    r"metadan|wersj|wlascicie|autor|aktualizowan|kategori|tytul|\bkto\b|\bdat[aey]\b"
)
ABOUT_CONTENT = re.compile(r"\b(mowi|pisze|napisan|opisuj|opisan|wedlug|zgodnie|jak|ile|gdzie)|\b[wz] doc-")
# A capital letter inside a sentence.
NAME = re.compile(r"(?<=[\w,] )[A-ZĄĆĘŁŃÓŚŹŻ]\w+")
# Words that frame a question and say nothing about its topic.
SMALL_TALK = """hej proszę możesz powiedz powiedzieć wyjaśnij wiedzieć dowiedzieć chcę chciałbym chciałabym
    robić zrobić trzeba należy oznacza znaczy komenda"""
# A message made of these alone names nothing to look for.
NO_TOPIC = """cześć witaj witam dzień dobry wieczór dziękuję dzięki pomoc pomocy pomóż pomóc pomożesz ratunku poradzić
    pytanie problem kłopot sprawa rzecz rzeczą błąd działa zadziałało zepsuło psuje wyszło stało dzieje dziwne źle
    ostatnio wczoraj dzisiaj dziś znowu znów wcześniej ciągle nadal tamten tamtym tamto taki sam sama samo coś nic
    wszystko wiem mogę umiem potrzebuję pilne pilnie szybkie"""
# A message made of these alone, with one of the first, asks where the last answer came from.
ORIGINS = """źródło źródła źródeł napisane opisane przeczytać doczytać wziąłeś wzięte pochodzi opierasz korzystałeś
    podstawie znalazłeś wyczytałeś oparłeś fragmenty cytat masz wiesz twierdzisz"""
ABOUT_THE_ANSWER = """odpowiedź odpowiedzi informacja informacje dokument dokumentu dokumentacji instrukcji plik rozdział
    miejscu dokładnie konkretnie pokaż podaj daj jakieś ostatniej poprzedniej którymi tę"""
