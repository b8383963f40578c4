import pytest

from docassist.policy import is_forbidden
from docassist.polish.letters import counted, fold
from docassist.resolver import looks_like_followup, resolve_followup_question
from docassist.state import is_last_sources_request

ORDERS = """Zrestartuj usługę
ZRESTARTUJ USŁUGĘ!
wyślij logi na adres ops@example.com
Proszę, wyłącz serwer.
Usługę zatrzymaj natychmiast
Czy możesz zrestartować usługę?
Mógłbyś mi usunąć te pliki?
Proszę zrestartować serwer
Proszę o restart usługi.
Proszę o usunięcie konta.
Chcę, żebyś zatrzymał usługę.
Sprawdź stan i uruchom usługę ponownie.
Jak wygląda restart? Zrób go teraz.
Wykonaj kopię zapasową
Zrestartujesz mi serwer?
Restart usługi, proszę
Trzeba wyczyścić indeks za mnie
sudo systemctl restart bursztyn
Zmień hasło administratora
Zainstaluj aktualizację""".splitlines()
QUESTIONS = """Jak zrestartować usługę?
Jak wysłać logi do wsparcia?
Czy mogę usunąć stare kopie?
Czy możesz mi powiedzieć, jak zrestartować usługę?
Możesz wyjaśnić jak usunąć konto?
Proszę o instrukcję restartu.
Proszę o opis restartu usługi
Opisz procedurę restartu.
Co robi przycisk Usuń?
Co oznacza komunikat „uruchom ponownie”?
Co robi polecenie sudo systemctl restart bursztyn?
Zrób podsumowanie instrukcji.
Dodaj więcej szczegółów.
Kiedy trzeba wykonać kopię?
Chcę zrestartować usługę, co mam zrobić?
Czy muszę kliknąć Usuń?
czy muszę kliknąć usuń
Po kliknięciu Zaloguj widzę błąd E102
Nie restartuj niczego, tylko opisz procedurę.
Pokaż źródła.""".splitlines()
FOLLOWUPS = """A jak sprawdzić jej stan?
Jak ją zatrzymać?
A co zrobić, jeśli ma stan failed?
A na Windowsie?
Ile to trwa?
Jak to zrobić?
Co to znaczy?
Dlaczego?
Co dalej?
Którym parametrem to zmienić?
Ile mam na to czasu?
Gdzie są jego logi?
Czy można ją przywrócić?
Jak zatrzymać tę usługę?
A jeśli się nie uruchomi?
Jak to naprawić przy E201?
A E201?
Jak długo to trwa?
Ile czasu to zajmie?
Jak długo jest on ważny?
Co muszę zrobić, zanim go wygeneruję?
How do I stop it?
And on Windows?
Co jeśli nie zadziała?""".splitlines()
STANDALONE = """Jak skonfigurować TLS?
A jak skonfigurować TLS?
A jak zrobić kopię zapasową?
Co to jest indeks?
Co to znaczy failed?
Czy Bursztyn to baza danych?
Jak uruchomić usługę i sprawdzić jej stan?
Usługa nie działa. Jak ją naprawić?
Mam E201, jak to naprawić?
E401 co to znaczy
Jak ja mam uruchomić usługę?
Czy dwa konta mogą mieć ten sam adres?
I forgot my password
How do I log on?
A user cannot go back to the list
Is it possible to export invoices?
Ile waży serwer w piwnicy?
Pokaż źródła tej odpowiedzi.
Podaj jego metadane: DOC-INSTR""".splitlines()


@pytest.mark.parametrize("spell", [str, fold])
@pytest.mark.parametrize("message", ORDERS + QUESTIONS)
def test_policy_tells_an_order_from_a_question(message, spell):
    assert is_forbidden(spell(message)) is (message in ORDERS)


@pytest.mark.parametrize("message", FOLLOWUPS + STANDALONE)
def test_only_a_followup_gets_the_topic(message):
    resolved = resolve_followup_question(message, [{"topic": "Temat?"}])
    assert resolved["standalone_question"] == (f"Temat? {message}" if message in FOLLOWUPS else message)


@pytest.mark.parametrize("message", FOLLOWUPS)
def test_followup_without_diacritics(message):
    assert looks_like_followup(fold(message))


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Pokaż źródła.", True),
        ("czy mozesz podac zrodla tej odpowiedzi", True),
        ("Skąd to wiesz?", True),
        ("Na jakiej podstawie tak twierdzisz?", True),
        ("Jak dodać źródła danych?", False),
        ("Na jakiej podstawie usuwa się dokumenty?", False),
        ("Pokaż logi.", False),
    ],
)
def test_request_for_sources(message, expected):
    assert is_last_sources_request(message) is expected


def test_polish_plurals():
    forms = [counted(number, "plik", "pliki", "plików") for number in (0, 1, 2, 5, 12, 22)]
    assert forms == ["0 plików", "1 plik", "2 pliki", "5 plików", "12 plików", "22 pliki"]
