"""Twój kod do nieobowiązkowych etapów R8–R11. Etapy są niezależne: możesz zrobić dowolny z nich.

Miejsca do uzupełnienia są oznaczone słowem WARSZTAT. Zastąp wiersz z `raise` swoim kodem, zapisz plik (Ctrl+S)
i uruchom ponownie komórkę ze sprawdzeniem. Nienaruszona kopia tego pliku to dane/moje_dodatki.szablon.
"""

import json
import math
import re
from collections import Counter
from collections.abc import Callable
from copy import deepcopy
from typing import Any

Json = dict[str, Any]

# ── R8: wyszukiwanie ──────────────────────────────────────────────────────────────────────


def split_into_chunks(text: str, size: int, overlap: int) -> list[str]:
    """WARSZTAT R8: potnij tekst na fragmenty po `size` słów, które zachodzą na siebie o `overlap` słów.

    - Słowa daje `text.split()`. We fragmencie łączy je pojedyncza spacja.
    - Ostatni jest ten fragment, który jako pierwszy sięga końca tekstu. Może być krótszy.
    - Tekst bez słów daje pustą listę.
    - Zgłoś `ValueError`, jeśli nie zachodzi `0 <= overlap < size`.

    Przykład: `split_into_chunks("a b c d e f", 3, 1)` daje `["a b c", "c d e", "e f"]`.
    """
    raise NotImplementedError


def recall_at_k(rankings: list[list[Any]], relevant: list[list[Any]], k: int) -> float:
    """WARSZTAT R8: jaka część właściwych fragmentów trafia do pierwszych `k` wyników?

    Dla pytania numer `i` lista `rankings[i]` to identyfikatory wyników, od najlepszego, a `relevant[i]` to
    identyfikatory właściwych fragmentów (co najmniej jeden). Policz tę część osobno dla każdego pytania i zwróć
    średnią. Fragment, który jest w rankingu dwa razy, liczy się raz.

    Przykład: `recall_at_k([["a", "b", "c"]], [["b", "c"]], 2)` daje 0.5.
    """
    raise NotImplementedError


def mean_reciprocal_rank(rankings: list[list[Any]], relevant: list[list[Any]]) -> float:
    """WARSZTAT R8: MRR, czyli średnia z `1 / miejsce` pierwszego właściwego fragmentu.

    Argumenty są takie jak w `recall_at_k`. Miejsca liczy się od 1. Pytanie, w którego rankingu nie ma żadnego
    właściwego fragmentu, wchodzi do średniej z wynikiem 0.

    Przykład: `mean_reciprocal_rank([["a", "b"], ["c"]], [["b"], ["x"]])` daje 0.25.
    """
    raise NotImplementedError


def bm25_scores(query: list[str], chunks: list[list[str]], k1: float = 1.5, b: float = 0.75) -> list[float]:
    """WARSZTAT R8: zwróć ocenę BM25 każdego fragmentu, w kolejności z `chunks`.

    Pytanie i fragmenty są już listami słów. Ocena fragmentu to suma, po różnych słowach pytania, wartości

        idf * tf * (k1 + 1) / (tf + k1 * (1 - b + b * length / average))

    - `tf`: ile razy słowo występuje w tym fragmencie,
    - `idf = math.log(1 + (N - n + 0.5) / (n + 0.5))`, gdzie `N` to liczba fragmentów, a `n` to liczba
      fragmentów, w których to słowo występuje,
    - `length`: liczba słów tego fragmentu; `average`: średnia liczba słów fragmentu (zawsze dodatnia).
    """
    raise NotImplementedError


def cosine_ranking(query: list[float], vectors: list[list[float]]) -> list[tuple[int, float]]:
    """WARSZTAT R8: zwróć pary (indeks wektora, cosinus z `query`), od największego cosinusa.

    - Cosinus to iloczyn skalarny dwóch wektorów podzielony przez iloczyn ich długości.
      Długość wektora to pierwiastek z sumy kwadratów współrzędnych, a nie `len`.
    - Gdy któryś z dwóch wektorów ma długość 0, przyjmij cosinus 0.
    - Przy remisie pierwszy jest mniejszy indeks.

    Przykład: `cosine_ranking([1, 0], [[0, 2], [3, 0]])` daje `[(1, 1.0), (0, 0.0)]`.
    """
    raise NotImplementedError


def fuse_rankings(first: list[int], second: list[int], k: int = 60) -> list[int]:
    """WARSZTAT R8: połącz dwa rankingi numerów fragmentów w jeden, metodą RRF.

    - Za każdy ranking, w którym jest, fragment dostaje `1 / (k + miejsce)` punktu. Miejsca liczy się od 1.
    - Zwróć numery wszystkich fragmentów z obu rankingów, od największej sumy punktów.
    - Przy remisie pierwszy jest mniejszy numer.

    Przykład: `fuse_rankings([5, 7], [9, 7])` daje `[7, 5, 9]`.
    """
    raise NotImplementedError


# ── R9: prompty i ewaluacja ───────────────────────────────────────────────────────────────

CHUNK_ID = r"DOC-[A-Z]+-\d+"  # wyrażenie regularne


def format_messages(instructions: str, question: str, chunks: list[Json]) -> list[Json]:
    """Gotowa: składa prompt. Jeśli ją zmienisz, nagranie przestanie do niego pasować."""
    parts = [f"[{chunk['chunk_id']}] {chunk['heading']}\n{chunk['text']}" for chunk in chunks]
    return [
        {"role": "system", "content": "Odpowiadasz po polsku na pytania o dokumentację."},
        {"role": "user", "content": "\n\n".join([*parts, f"Pytanie: {question}", instructions])},
    ]


def is_refusal(answer: str) -> bool:
    """Gotowa: czy model odmówił słowami, o które prosi prompt?"""
    return "nie wiem" in answer.lower()


def compare_paired(old: list[bool], new: list[bool]) -> Json:
    """WARSZTAT R9: porównaj dwa prompty na tych samych `n` pytaniach. `True` to dobra odpowiedź.

    Zwróć słownik z polami:
    - `wins`: na ile pytań dobrze odpowiada tylko nowy prompt; `losses`: na ile tylko stary,
    - `gain`: `(wins - losses) / n`,
    - `low` i `high`: końce 95-procentowego przedziału, `centre - margin` i `centre + margin`, gdzie

          centre = (wins - losses) / (n + 2)
          margin = 1.96 * math.sqrt(wins + losses + 1 - (wins - losses) ** 2 / (n + 2)) / (n + 2)

    Zgłoś `ValueError`, jeśli listy są puste albo mają różne długości.
    """
    raise NotImplementedError


def build_answer_prompt(
    instructions: str, question: str, chunks: list[Json], budget: int, count_tokens: Callable[[str], int]
) -> list[Json]:
    """WARSZTAT R9: zwróć `format_messages(...)` z tyloma fragmentami, ile mieści się w `budget` tokenów.

    - Koszt promptu to suma `count_tokens(message["content"])` po wszystkich jego wiadomościach.
      Koszt równy `budget` się mieści.
    - `chunks` idą od najlepszego. Odrzucaj całe fragmenty od końca, aż prompt się zmieści.
      Nie zmieniaj przy tym listy `chunks`.
    - Zgłoś `ValueError`, jeśli nie mieści się nawet prompt bez fragmentów.
    """
    raise NotImplementedError


def check_citations(answer: str, given_ids: list[str]) -> Json:
    """WARSZTAT R9: sprawdź, na które fragmenty powołuje się odpowiedź.

    Powołaniem jest każdy tekst pasujący do `CHUNK_ID`, w nawiasie albo bez. Zwróć słownik z dwiema listami:
    - `valid`: identyfikatory, które są w `given_ids`, czyli były w prompcie,
    - `invented`: pozostałe.
    Obie są bez powtórzeń i w kolejności z odpowiedzi.
    """
    raise NotImplementedError


def failure_cause(case: Json, answer: str, given_ids: list[str]) -> str | None:
    """WARSZTAT R9: zwróć przyczynę porażki albo `None`, gdy odpowiedź jest dobra.

    Przypadek ma pola `question`, `chunk_id` (właściwy fragment) i `fact` (tekst, który musi paść w odpowiedzi).
    Gdy `chunk_id` to `None`, dokumentacja nie zna odpowiedzi: odmowa (`is_refusal`) jest wtedy dobra, a wszystko
    inne to "no_refusal". Dla pozostałych przypadków zwróć pierwszą przyczynę, która zachodzi:
    1. "retrieval": właściwego fragmentu nie ma w `given_ids`,
    2. "false_refusal": model odmówił,
    3. "missing_fact": w odpowiedzi nie ma tekstu `fact`; wielkość liter się nie liczy,
    4. "citation": odpowiedź nie powołuje się na właściwy fragment albo powołuje się też na zmyślony.
    """
    raise NotImplementedError


def my_cases() -> list[Json]:
    """WARSZTAT R9: zwróć listę własnych przypadków do ewaluacji, takich jak w `failure_cause`.

    - Co najmniej 4 mają odpowiedź w dokumentacji, każdy w innym fragmencie. `fact` występuje dosłownie w tym
      fragmencie, ma od 2 do 40 znaków i nie pada w pytaniu.
    - Co najmniej 2 jej nie mają: `chunk_id` i `fact` to `None`.
    - Pytania są różne i nie pochodzą z notatnika.

    Przykład (nie przepisuj go):
    `{"question": "Jak długo ważny jest token do API?", "chunk_id": "DOC-API-002", "fact": "180"}`.
    """
    raise NotImplementedError


# ── R10: pętla narzędzi ───────────────────────────────────────────────────────────────────

NEEDS_APPROVAL = {"create_ticket"}  # narzędzia, które coś zmieniają
DENIED = "Błąd: użytkownik nie zgodził się na to wywołanie. Nie wykonano go."


def tool_message(call: Json, result: str) -> Json:
    """WARSZTAT R10: zwróć wiadomość, która oddaje modelowi wynik wywołania `call`.

    Wywołanie z pakietu `openai`: `{"id": "c1", "type": "function", "function": {"name": ..., "arguments": ...}}`.
    Wywołanie z pakietu `ollama`: `{"function": {"name": ..., "arguments": ...}}`.

    Wiadomość ma dokładnie trzy pola: `role` równe "tool", `content` z wynikiem oraz
    - `tool_call_id` z wartością `id`, jeśli wywołanie ma `id`,
    - `tool_name` z nazwą narzędzia, jeśli go nie ma.
    """
    raise NotImplementedError


def read_arguments(call: Json) -> Json:
    """WARSZTAT R10: zwróć argumenty wywołania jako słownik.

    W `call["function"]["arguments"]` pakiet `ollama` podaje słownik, a `openai` tekst w formacie JSON.
    Pisze go model, więc może to być cokolwiek. Zgłoś `ValueError`, jeśli nie da się z tego odczytać słownika.
    """
    raise NotImplementedError


def execute_call(call: Json, tools: dict[str, Callable[..., str]]) -> str:
    """WARSZTAT R10: wykonaj wywołanie i zwróć tekst dla modelu. Ta funkcja nigdy nie zgłasza wyjątku.

    - `tools` przypisuje nazwom funkcje. Wywołaj właściwą raz, z argumentami podanymi po nazwie, i zwróć jej wynik.
    - Nieznane narzędzie daje tekst `f"Błąd: nie ma narzędzia {name}."`.
    - Wyjątek z `read_arguments` albo z narzędzia daje tekst `f"Błąd: {error}"`.
    """
    raise NotImplementedError


def run_tool_loop(
    messages: list[Json],
    ask_model: Callable[[list[Json]], Json],
    execute: Callable[[Json], str],
    max_steps: int = 5,
) -> Json:
    """WARSZTAT R10: pytaj model i wykonuj jego wywołania, aż odpowie użytkownikowi.

    Pracuj na kopii listy `messages`. Jeden krok wygląda tak:
    1. `ask_model(rozmowa)` zwraca wiadomość asystenta. Dopisz ją do rozmowy bez zmian.
    2. Jeśli nie ma w niej wywołań (pola `tool_calls` brak, jest puste albo to `None`), skończ: "answered".
    3. Dla każdego wywołania, po kolei, dopisz `tool_message(call, execute(call))`.
       Jeśli jednak takie samo `call["function"]` już wykonano, nie wykonuj go, tylko skończ: "repeated_call".
    Po `max_steps` krokach bez odpowiedzi skończ: "out_of_steps".

    Zwróć słownik z polami `status`, `messages` (cała rozmowa) i `answer`: to `content` ostatniej wiadomości
    przy statusie "answered", a przy pozostałych `None`.
    """
    raise NotImplementedError


def execute_with_approval(
    call: Json, tools: dict[str, Callable[..., str]], approve: Callable[[str, Json], bool]
) -> str:
    """WARSZTAT R10: jak `execute_call`, ale narzędzia z `NEEDS_APPROVAL` wymagają zgody użytkownika.

    - Przed każdym takim wywołaniem zapytaj raz: `approve(nazwa, argumenty)`, z argumentami jako słownikiem.
    - Zgodą jest tylko wynik `True`. Przy każdym innym nie wykonuj narzędzia i zwróć `DENIED`.
    - Narzędzie dostaje dokładnie te argumenty, które zobaczył użytkownik.
    - O pozostałe narzędzia ani o wywołanie z nieczytelnymi argumentami nie pytaj.
    """
    raise NotImplementedError


# ── R11: własny asystent ──────────────────────────────────────────────────────────────────

REWRITE_TIMEOUT = 120  # sekundy; mały model na laptopie bez karty graficznej bywa wolny
REWRITE_SCHEMA = {
    "type": "object",
    "properties": {"question": {"type": "string"}},
    "required": ["question"],
    "additionalProperties": False,
}
REWRITE_PROMPT = """Przepisz ostatnie pytanie tak, by było zrozumiałe bez wcześniejszych. Nie odpowiadaj na nie.
Zachowaj jego słowa, a zaimki i pominięty temat zastąp słowami z wcześniejszych pytań.
Pytanie na nowy temat zostaw bez zmian. Zwróć JSON z polem question."""
REWRITE_EXAMPLES = [
    ("Jak zarezerwować salę konferencyjną?", "A jak ją zwolnić?", "Jak zwolnić salę konferencyjną?"),
    ("Ile kosztuje bilet miesięczny ulgowy?", "A normalny?", "Ile kosztuje bilet miesięczny normalny?"),
    ("Jak zmienić hasło?", "Gdzie jest parking dla gości?", "Gdzie jest parking dla gości?"),
    (
        "Do kiedy trzeba rozliczyć delegację?",
        "A jeśli nie zdążę?",
        "Co się stanie, jeśli nie zdążę rozliczyć delegacji?",
    ),
]


def rewrite_messages(earlier: list[str], message: str) -> list[Json]:
    """Gotowa: składa prompt. Jeśli ją zmienisz, nagranie przestanie do niego pasować."""
    messages = [{"role": "system", "content": REWRITE_PROMPT}]
    for before, last, question in REWRITE_EXAMPLES:
        messages.append({"role": "user", "content": f"Wcześniej: {before}\nOstatnie pytanie: {last}"})
        messages.append(
            {"role": "assistant", "content": json.dumps({"question": question}, ensure_ascii=False)}
        )
    return [
        *messages,
        {"role": "user", "content": f"Wcześniej: {' '.join(earlier)}\nOstatnie pytanie: {message}"},
    ]


def rewrite_followup(client: Any, model: str, earlier: list[str], message: str) -> str | None:
    """WARSZTAT R11: poproś model, by przepisał `message` na pytanie zrozumiałe bez wcześniejszych (`earlier`).

    `client` to obiekt `openai.OpenAI`. Wywołaj dokładnie raz `client.chat.completions.create` i podaj:
    - `model` oraz `messages=rewrite_messages(earlier, message)`,
    - `response_format={"type": "json_schema", "json_schema": {"name": ..., "schema": REWRITE_SCHEMA, "strict": True}}`,
    - `timeout=REWRITE_TIMEOUT`.

    Zwróć pole `question` z odpowiedzi, bez białych znaków na brzegach. Zwróć `None`, gdy:
    - minął czas: `openai.APITimeoutError` (wpisz `import openai` wewnątrz funkcji, bo ten pakiet wczytuje się długo),
    - odpowiedź nie jest cała: `finish_reason` to nie "stop" albo `content` to `None`,
    - `content` nie jest obiektem JSON z niepustym tekstem w polu `question`.

    Innych wyjątków nie przechwytuj: o wyłączonym serwerze albo złym kluczu użytkownik musi się dowiedzieć.
    """
    raise NotImplementedError


def my_project() -> Json:
    """Ustawienia Twojego asystenta: dla pomiaru, czatu projektu, eksportu i oceny. Na scenariusze R6 nie wpływają.

    Zmieniaj po jednym wierszu i za każdym razem mierz. Wiersz ze znakiem # włączysz, usuwając ten znak.
    """
    return {
        "top_k": 3,
        "similarity_threshold": 0.15,
        "use_selector": True,
        # "rewriter": rewrite_followup,
        # "chunking": lambda text: split_into_chunks(text, 160, 40),  # z etapu R8
        # "search": "bm25",  # z etapu R8; "cosinus" i "fuzja" wymagają modelu wektorów
        # "prompt": "Odpowiedz jednym zdaniem i podaj numer paragrafu.",  # wklej tu swój z etapu R9
    }
