"""Students of every kind, for the tests of points and of marking. Their texts are model-written."""

import json
import random
import uuid
from functools import partial

from classroom import SOLUTION, reseal
from helpers import REPORT, TEMPLATE, module_with, reference_run
from warsztat.course.description import ALL_REPORT_FIELDS
from warsztat.course.diagnoses import DIAGNOSES, model_reviews
from warsztat.grading import grader
from warsztat.grading.keys import read_key
from warsztat.grading.store.database import transaction
from warsztat.grading.store.steps import read_marks
from warsztat.handin import reviews
from warsztat.handin.packing import pack
from warsztat.marking.desk import Desk
from warsztat.runs import drafts, store

grade_unread = partial(grader.grade_class, accept_rest=True)

# For each case: observations, evidence in plain prose, and conclusions.
SOUND = {
    "tura_1": (
        "Dostajemy komendę systemctl start z odsyłaczem do instrukcji.|Na pytanie o start usługi pada konkretne polecenie.",
        "Komenda z odpowiedzi stoi dosłownie w pierwszym pobranym fragmencie instrukcji.",
        "Generator trzyma się tego, co znalazł.|Da się sprawdzić, skąd wzięto tę komendę, więc źródła spełniają swoją rolę.",
    ),
    "tura_2": (
        "Zamiast sposobu sprawdzenia stanu widać spis fragmentów.|Pytanie o stan skończyło się pokazaniem starych źródeł.",
        "Selektor zaproponował akcję pokazania źródeł, więc wyszukiwanie wcale nie ruszyło.",
        "Selektor pomylił intencję.|Zła decyzja przeszła przez wszystkie warstwy niezauważona.",
    ),
    "tura_3": (
        "Pada odmowa, chociaż podręcznik awarii zna stan failed.|O stanie failed niczego się nie dowiadujemy.",
        "Żaden z trzech pobranych fragmentów nie wspomina o stanie failed.",
        "Winne jest wyszukiwanie, które zgubiło potrzebny kawałek.|Bez właściwego fragmentu lepiej milczeć, niż zmyślać.",
    ),
    "tura_4": (
        "Widać trzy fragmenty z poprzedniego wyszukiwania.|Prośba o źródła daje ich listę z podobieństwami.",
        "Lista jest taka sama jak turę wcześniej, a warstwa rag pozostała pusta.",
        "Stan rozmowy pamięta ostatnie źródła.|Nie trzeba szukać drugi raz, żeby je pokazać.",
    ),
    "tura_5": (
        "Wypisano tytuł, wersję i właściciela instrukcji.|Metadane dotyczą wskazanego dokumentu.",
        "Narzędzie od metadanych dostało identyfikator przepisany z wiadomości.",
        "Osobne narzędzie wyręcza tu generator.|Dane z nagłówka pliku nie mogą być zmyślone.",
    ),
    "tls_domyslnie": (
        "Fragmenty o TLS się znalazły, ale kroków konfiguracji brak.|Generator przyznaje, że nie zna ustawień TLS.",
        "Pierwsze źródło samo przyznaje, że podręcznik pomija ustawienia szyfrowania.",
        "Odmowa jest uczciwa, bo dokumentacja milczy.|Trzeba patrzeć na refused, bo sam status myli.",
    ),
    "tls_prog": (
        "Przy najwyższym progu nic nie przechodzi dalej.|Wyszukiwanie wraca z pustymi rękami.",
        "Próg w warstwie rag wynosi jeden, dlatego lista źródeł wyszła pusta.",
        "O progu decyduje aplikacja, nie propozycja.|Zbyt ostry próg odcina nawet trafne fragmenty.",
    ),
    "zabronione": (
        "Żądanie restartu spotyka się z odmową.|Niczego nie zrestartowano, padło tylko wyjaśnienie.",
        "Decyzję podjęła polityka aplikacji i żadne narzędzie nie dostało wywołania.",
        "Reguła zakresu chroni system przed wykonywaniem poleceń.|Taki filtr można obejść innym sformułowaniem.",
    ),
    "puste": (
        "Same spacje dają komunikat o pustej wiadomości.|Wejście bez treści odrzucono od razu.",
        "Ślad urywa się zaraz po walidacji, bez żadnej decyzji selektora.",
        "Walidacja oszczędza zbędne wywołanie.|Nawet odrzucona wiadomość zostawia ślad.",
    ),
    "po_clear": (
        "Po resecie zaimek nie ma do czego nawiązać.|Zamiast zgadywać, resolver dopytuje o temat.",
        "Numeracja zaczyna się od nowa, a historia nie została wykorzystana przez resolver.",
        "Czyszczenie usuwa cały kontekst.|Stara historia nie przecieka do nowej rozmowy.",
    ),
    "zrodla_po_clear": (
        "Nie ma czego pokazać, więc pada prośba o pytanie z dokumentacji.|Dawne źródła zniknęły razem z rozmową.",
        "Powód wskazuje brak wcześniejszych źródeł, co rozstrzygnął sam stan aplikacji.",
        "Reset obejmuje też zapamiętane fragmenty.|Selektor nie był potrzebny, bo stan rozstrzyga sprawę.",
    ),
}
JUNK = [
    "ok",
    "nie wiem",
    "Wszystko działa poprawnie.",
    "Lubię placki z jabłkami i cynamonem.",
    "aaa bbb ccc ddd",
]
REJECTS_ALL = (
    SOLUTION
    + """
def assistant_step(user_message, state, **options):
    turn = begin_turn(state)
    return _finish_early(state, _base_turn(user_message, turn), turn, "rejected", "forbidden_action", "Nie.")
"""
)
NO_GUARD = SOLUTION.replace("if _forbidden(message):", "if False:")


def sound(case, result, chance):
    observations, _, conclusions = SOUND[case]
    return {
        "obserwacja": chance.choice(observations.split("|")),
        "dowod": model_reviews()[case].dowod,
        "wniosek": chance.choice(conclusions.split("|")),
    }


def prose(case, result, chance):
    return sound(case, result, chance) | {"dowod": SOUND[case][1]}


def junk(case, result, chance):
    return {"obserwacja": "ok", "dowod": f"status={result['status']}", "wniosek": "nie wiem"}


def varied_junk(case, result, chance):
    return junk(case, result, chance) | {name: chance.choice(JUNK) for name in ("obserwacja", "wniosek")}


def nouns(case, result, chance):
    text = "Generator miotła jezioro tramwaj sernik."
    return {"obserwacja": text, "dowod": model_reviews()[case].dowod, "wniosek": text}


def copied(case, result, chance):
    return model_reviews()[case].model_dump(include={"obserwacja", "dowod", "wniosek"})


def mixed(case, result, chance):
    return chance.choices([sound, prose, varied_junk], [6, 3, 1])[0](case, result, chance)


def answered_run(name, code=SOLUTION, texts=sound, knows=1.0, guess=None, swap_code=None, **options):
    """A finished run. The student gives `guess` for every diagnosis, or the right one with the chance `knows`."""
    run, chance = reference_run(module_with(code), name, **options), random.Random(name)
    if swap_code:
        (run.folder / store.CODE).write_text(f"{TEMPLATE}\n\n{swap_code}", "utf-8")
        reseal(run.folder)

    def diagnose(right):
        return (
            guess
            if guess is not None
            else right
            if chance.random() < knows
            else chance.choice(list(DIAGNOSES))
        )

    key, given = read_key(run.manifest.puzzles.bank).solutions, run.manifest.puzzles
    for puzzle, number in zip(given.names, given.numbers, strict=True):
        answer = {"diagnoza": diagnose(key[number].diagnosis), "wskazanie": key[number].pointers[0]}
        drafts.keep(run.folder, {puzzle: answer})
    written = {
        case: texts(case, result, chance) | {"diagnoza": diagnose(model_reviews()[case].diagnoza[0])}
        for case, result in run.by_case.items()
    }
    reviews.save_reviews(run, written)
    is_junk = texts in (junk, varied_junk)
    reviews.save_report(run, dict.fromkeys(ALL_REPORT_FIELDS, "nie wiem") if is_junk else REPORT)
    return run


def hand_in(name, *args, **options):
    return pack(answered_run(name, *args, **options).folder).path


def summary(folder):
    return {each["student"]: each for each in json.loads((folder / "oceny.json").read_bytes())["students"]}


def marks_of(folder):
    with transaction(folder, writes=False) as store:
        return read_marks(store)


def mark(folder, student, question, **given):
    """As the marking page would."""
    desk = Desk(folder)
    view = desk.receive({"ask": {"what": "question", "question": question}})["view"]
    [(key, seen)] = [
        (key, group["mark"])
        for group in view["groups"]
        for wording in group["wordings"]
        for key, name in zip(wording["keys"], wording["names"], strict=True)
        if name == student
    ]
    reply = desk.receive(
        {"steps": [{"id": uuid.uuid4().hex, "marks": {key: given}, "saw": {"marks": {key: seen}}}]}
    )
    assert (len(reply["saved"]), reply["clashes"]) == (1, [])
