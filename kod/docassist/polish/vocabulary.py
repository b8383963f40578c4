"""Word lists, as lemmas. They describe how instructions are worded, not what they are about."""

import re

# Verbs that carry a sentence but name no action of their own.
SCAFFOLDING_VERBS = frozenset(
    """
    być bywać zostać zostawać mieć posiadać móc musieć należeć trzeba można wolno warto powinien chcieć
    potrzebować potrzeba wymagać wystarczyć wystarczać potrafić udać pozwalać pozwolić umożliwiać umożliwić dać
    użyć używać korzystać skorzystać wykorzystać wykorzystywać stosować zastosować służyć posłużyć posługiwać
    wykonać wykonywać robić zrobić dokonać dokonywać przeprowadzić przeprowadzać realizować zrealizować
    wpisać wpisywać wywołać wywoływać podać podawać wskazać wskazywać określić określać
    wynosić wynieść oznaczać znaczyć stanowić dotyczyć odbywać następować nastąpić dziać
    znajdować znaleźć przebywać istnieć występować wystąpić pojawiać pojawić zawierać obejmować składać
    mówić opisywać opisać wynikać informować pamiętać zalecać polecać radzić wiedzieć dowiedzieć poznać
    powodować spowodować skutkować prowadzić zapewniać obowiązywać przewidywać przewidzieć
    uzyskać uzyskiwać otrzymać otrzymywać dostać dostawać zależeć wiązać podlegać ulegać ulec
    próbować spróbować zamierzać prosić nazywać przeznaczyć pełnić
    uznać uznawać traktować potraktować uważać okazać okazywać wydawać wyglądać stawać rozważyć
    przypadać wpływać wpłynąć liczyć wchodzić grozić odpowiadać odnosić polegać dysponować różnić
    działać pomóc pomagać ułatwiać oferować udostępniać dostarczać sprawiać zdarzyć zadbać dbać
    czekać poczekać zaczekać odczekać widzieć zobaczyć zauważyć zająć zajmować przejść postępować odpowiedzieć
    """.split()
)
# Adjectives and adverbs that point, link or hedge.
SCAFFOLDING_ADJECTIVES = frozenset(
    """
    ten tamten taki który jaki jakiś któryś każdy żaden wszystek wszelki sam swój mój twój nasz wasz własny inny
    pewien pewny niektóry jeden oba cały dany następujący poniższy powyższy kolejny następny daleki bliski późny wczesny pozostały
    odpowiedni właściwy konkretny określony poszczególny zgodny możliwy konieczny potrzebny niezbędny dostępny
    dodatkowy ogólny łączny równy jedyny dokładny obecny aktualny bieżący różny dowolny pojedynczy ostatni
    zgodnie następnie kolejno dodatkowo odpowiednio dokładnie łącznie ogólnie obecnie aktualnie wyłącznie jedynie
    bardzo dużo mało późno wcześnie daleko blisko długo często zwykle zazwyczaj najpierw dobrze łatwo prosto
    ewentualnie alternatywnie jednocześnie ostatecznie koniecznie przykładowo przykładowy podobnie
    nowy osobny oddzielny główny podstawowy zwykły typowy stosowny wspomniany rzeczywisty faktyczny prawdziwy
    """.split()
)
# Each line holds words that documentation uses for one another.
SYNONYMS = [
    line.split()
    for line in """
    tworzyć utworzyć stworzyć założyć generować wygenerować powstać
    usunąć kasować skasować wymazać
    zmienić modyfikować zmodyfikować edytować poprawić ustawić
    ustawić konfigurować skonfigurować definiować zdefiniować ustalić
    sprawdzić weryfikować zweryfikować kontrolować upewnić walidować
    wyświetlić pokazać wypisać zobaczyć zwrócić odczytać
    wysłać przesłać przekazać
    uruchomić startować wystartować włączyć
    włączyć aktywować
    wyłączyć dezaktywować
    zatrzymać stopować wstrzymać
    zacząć rozpocząć inicjować zainicjować
    zakończyć skończyć ukończyć
    przywrócić odtworzyć odzyskać
    zapisać przechowywać przechować trzymać trafić umieścić
    zachować pozostawić zostawić pozostać
    zwiększyć powiększyć podnieść
    zmniejszyć obniżyć ograniczyć
    trwać zająć potrwać czas
    ponowić powtórzyć ponownie ponowny znowu
    obsługiwać wspierać przyjmować akceptować
    działać pracować funkcjonować
    zapisać rejestrować odnotować
    umieścić dodać dołączyć opatrzyć
    odrzucić odmówić
    pobrać ściągnąć odebrać
    powiadomić zawiadomić informować
    chronić zabezpieczyć
    resetować zerować
    restartować ponownie
    duży wielki wysoki znaczny znaczący
    mały niewielki niski
    tymczasowy czasowy chwilowy przejściowy
    ręczny manualny
    cykliczny okresowy regularny
    pełny cały całkowity kompletny
    dozwolony dopuszczalny można wolno
    wygasnąć ważny ważność
    unieważnić odwołać cofnąć wycofać
    maksymalny najwyżej limit górny przekroczyć
    minimalny najmniej przynajmniej
    domyślny standardowy
    automatyczny samoczynny
    natychmiast natychmiastowy niezwłoczny
    poprawny prawidłowy
    niepoprawny nieprawidłowy błędny błąd
    obowiązkowy musieć wymagać
    opcjonalny dobrowolny
    poprzedni wcześniejszy dotychczasowy stary
    jednoczesny równoczesny równoległy
    codzienny dzień dzienny
    """.strip().splitlines()
]
# Words that deny what follows them as "nie" does.
DENIALS = frozenset(
    "brak brakować zabronić zabraniać zakazać zakaz uniemożliwiać unikać odmawiać niemożliwy".split()
)
COPULAS = frozenset("być zostać zostawać".split())
VAGUE_ADJECTIVES = frozenset("duży mały wielki niewielki spory drobny liczny".split())
# Each group says "without exception" in one way.
UNIVERSALS = [
    set(group.split()) for group in ("każdy wszystek wszelki", "dowolny", "niezależnie", "zawsze", "nigdy")
]
RESTRICTIONS = frozenset("tylko wyłącznie jedynie dopiero jedyny".split())
AUXILIARIES = frozenset(
    "być zostać zostawać mieć móc można należeć trzeba powinien ten który żaden każdy".split()
)
# A clause that opens with one of these supposes something and does not assert it.
CONDITIONS = frozenset("jeśli jeżeli gdy kiedy gdyby dopóki aby żeby by czy zanim".split())
CLAUSE_OPENERS = CONDITIONS | frozenset(
    "a ale lecz jednak natomiast więc dlatego ponieważ bo gdyż że".split()
)
# Something always follows these. After "itd." or "r." a capital letter does start a sentence.
ABBREVIATION = re.compile(
    r"(?<![\w./-])(?:(?i:np|m\.in|tzn|tzw|tj|ok|zob|por|wg|nr|ul|al|dr|prof|mgr|inż|art|ust|pkt|poz|ang|ds|dot|ew|św|rozdz|im)"
    r"(?<!OK)|(?<!\w )[A-Z](?=\. [A-Z]\w))\.$"
)
SHORTENED_UNIT = re.compile(
    r"\b(?:godz|min|maks|max|tys|str|s|tel|wer|ww|r|sek|proc|itd|itp|mies|zł|szt|temp|\d+)\.$"
)
