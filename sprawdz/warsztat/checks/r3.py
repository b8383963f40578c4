"""R3: telling a request for sources from a question, and the state's summary."""

from copy import deepcopy

from docassist.polish.letters import fold
from docassist.shapes import Json, State
from warsztat.checks.bench import OLD_SOURCE, Bench, expect, expect_dict, fields, new_state, same, talk
from warsztat.checks.registry import checks

REQUESTS = ("Pokaż źródła.", "Podaj źródła", "Jakie były źródła?", "Skąd to wiesz?")


def _judges(bench: Bench, expected: bool, *messages: str) -> None:
    for message in messages:
        verdict = bench.call("is_last_sources_request", message)
        expect(bool(verdict) == expected, str(expected), verdict)


@checks("is_last_sources_request")
def requests_recognised(bench: Bench) -> None:
    _judges(bench, True, *REQUESTS)


@checks("is_last_sources_request")
def spelling_ignored(bench: Bench) -> None:
    _judges(bench, True, *map(str.upper, REQUESTS), *map(fold, REQUESTS))


@checks("is_last_sources_request")
def politeness_allowed(bench: Bench) -> None:
    _judges(
        bench,
        True,
        "Proszę, pokaż źródła.",
        "Podaj, proszę, źródła",
        "POKAZ ZRODLA PROSZE",
        "Skąd to wiesz, proszę?",
    )


@checks("is_last_sources_request")
def plain_question_is_not_request(bench: Bench) -> None:
    _judges(bench, False, "Jak wyeksportować raport?", "Skąd pobrać instalator?", "Pokaż harmonogram kopii.")


@checks("is_last_sources_request")
def word_alone_is_not_request(bench: Bench) -> None:
    _judges(
        bench,
        False,
        "Jak dodać źródła danych?",
        "Jak dodać źródła?",
        "Konfiguracja źródła danych",
        "Czy import obsługuje źródła sieciowe?",
        "Jakie były źródła danych w wersji 2 programu?",
    )


def _citing(*documents: str) -> State:
    sources = [
        OLD_SOURCE | {"document_id": name, "chunk_id": f"{name}-00{number}", "text": "Treść fragmentu."}
        for number, name in enumerate(documents, 1)
    ]
    return talk(2) | {"last_sources": sources}


def _summary(bench: Bench, state: State) -> Json:
    chunks = ", ".join(source["chunk_id"] for source in state["last_sources"]) or "brak"
    context = (
        f"źródła: {chunks}; turn_number: {state['turn_number']}; wpisów w historii: {len(state['history'])}"
    )
    return expect_dict(bench.call("build_state_summary", state, context=context))


@checks("build_state_summary")
def three_keys_only(bench: Bench) -> None:
    for state in (_citing("DOC-KONTA"), new_state()):
        same(
            "klucze",
            sorted(_summary(bench, state)),
            ["completed_turns", "has_last_sources", "last_document_ids"],
        )


@checks("build_state_summary")
def sources_flagged(bench: Bench) -> None:
    for state, expected in ((_citing("DOC-KONTA"), True), (_citing(), False), (new_state(), False)):
        fields(_summary(bench, state), {"has_last_sources": expected})


@checks("build_state_summary")
def documents_listed(bench: Bench) -> None:
    for documents in (["DOC-KONTA"], []):
        fields(_summary(bench, _citing(*documents)), {"last_document_ids": documents})


@checks("build_state_summary")
def documents_once_in_order(bench: Bench) -> None:
    # A set keeps a few ids in order by luck, but not eight of them both ways.
    for letters in ("CAB", "CAHBEGDF", "FDGEBHAC"):
        first, second, *rest = documents = [f"DOC-{letter}" for letter in letters]
        summary = _summary(bench, _citing(first, second, first, *rest))
        fields(summary, {"last_document_ids": documents})


@checks("build_state_summary")
def turns_counted(bench: Bench) -> None:
    fields(_summary(bench, new_state()), {"completed_turns": 0})
    fields(_summary(bench, talk(2) | {"turn_number": 7}), {"completed_turns": 7})


@checks("build_state_summary")
def state_not_changed(bench: Bench) -> None:
    state = _citing("DOC-KONTA", "DOC-API", "DOC-KONTA")
    before = deepcopy(state)
    _summary(bench, state)
    fields(state, before)
    same("klucze stanu", sorted(state), sorted(before))
