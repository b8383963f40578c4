"""R9: building a prompt, scoring its answers and comparing two prompts."""

from typing import Any

from docassist.polish.letters import words
from docassist.shapes import Json
from docassist.text import squeeze
from warsztat.checks.bench import Bench, close, dig, expect, fields, same
from warsztat.checks.registry import checks
from warsztat.course.material import manual, rows_of

_LONGEST_FACT = 40


def _compare(bench: Bench, old: str, new: str) -> Any:
    """A plus is a good answer."""
    return bench.value("compare_paired", *([mark == "+" for mark in marks] for marks in (old, new)))


@checks("compare_paired")
def pairs_counted(bench: Bench) -> None:
    fields(_compare(bench, "++---", "+-++-"), {"wins": 2, "losses": 1})


@checks("compare_paired")
def gain_over_all(bench: Bench) -> None:
    close("gain", dig(_compare(bench, "++---", "+-++-"), "gain"), 0.2)
    close("gain", dig(_compare(bench, "+++-", "+---"), "gain"), -0.5)


@checks("compare_paired")
def interval(bench: Bench) -> None:
    for old, new, ends in (("++-----+", "+-++++-+", [-0.1429, 0.7429]), ("+-+", "+-+", [-0.392, 0.392])):
        got = _compare(bench, old, new)
        close("[low, high]", [dig(got, "low"), dig(got, "high")], ends)


@checks("compare_paired")
def same_questions_needed(bench: Bench) -> None:
    bench.raises(ValueError, "compare_paired", [True, False], [True])
    bench.raises(ValueError, "compare_paired", [], [])


def count_words(text: str) -> int:
    return len(text.split())


def _chunks() -> list[Json]:
    """With its id and heading, each costs 10, 20 and 4 words. The rest of a prompt costs 12."""
    return [
        {"chunk_id": f"DOC-A-00{number}", "heading": "Temat", "text": " ".join(["słowo"] * size)}
        for number, size in enumerate((8, 18, 2), 1)
    ]


def _prompt(bench: Bench, budget: int, kept: int) -> None:
    about = "fragmenty kosztują 10, 20 i 4 tokeny, wiadomość system 7, a instrukcja z pytaniem 5"
    asked = "Odpowiedz krótko.", "Jaki port?"
    got = bench.value("build_answer_prompt", *asked, _chunks(), budget, count_words, context=about)
    expect(isinstance(got, list) and all(isinstance(each, dict) for each in got), "lista wiadomości", got)
    ids = [chunk["chunk_id"] for chunk in _chunks()]
    same("fragmenty w prompcie", [name for name in ids if name in str(got)], ids[:kept])
    same("wynik", got, bench.module.format_messages(*asked, _chunks()[:kept]))


@checks("build_answer_prompt")
def all_chunks_if_they_fit(bench: Bench) -> None:
    _prompt(bench, 5000, 3)


@checks("build_answer_prompt")
def worst_dropped_first(bench: Bench) -> None:
    _prompt(bench, 28, 1)


@checks("build_answer_prompt")
def whole_prompt_counts(bench: Bench) -> None:
    _prompt(bench, 45, 2)


@checks("build_answer_prompt")
def exact_budget_fits(bench: Bench) -> None:
    _prompt(bench, 46, 3)


@checks("build_answer_prompt")
def no_room(bench: Bench) -> None:
    _prompt(bench, 15, 0)
    bench.raises(
        ValueError, "build_answer_prompt", "Odpowiedz krótko.", "Jaki port?", _chunks(), 2, count_words
    )


@checks("build_answer_prompt")
def chunks_untouched(bench: Bench) -> None:
    bench.call("build_answer_prompt", "Odpowiedz.", "Jaki port?", chunks := _chunks(), 25, count_words)
    same("lista chunks po wywołaniu", chunks, _chunks())


_GIVEN = ["DOC-A-001", "DOC-A-002", "DOC-B-001"]


def _citations(bench: Bench, answer: str, valid: list[str], invented: list[str]) -> None:
    fields(bench.value("check_citations", answer, _GIVEN.copy()), {"valid": valid, "invented": invented})


@checks("check_citations")
def given_is_valid(bench: Bench) -> None:
    _citations(bench, "Port to 8470 [DOC-A-002].", ["DOC-A-002"], [])
    _citations(bench, "Port to 8470.", [], [])


@checks("check_citations")
def invented_found(bench: Bench) -> None:
    _citations(bench, "Tak [DOC-A-001] [DOC-C-009].", ["DOC-A-001"], ["DOC-C-009"])
    _citations(bench, "Tak [DOC-A-0012].", [], ["DOC-A-0012"])


@checks("check_citations")
def brackets_optional(bench: Bench) -> None:
    _citations(bench, "Według DOC-A-001 tak (DOC-A-002, DOC-B-001).", _GIVEN, [])


@checks("check_citations")
def cited_once_in_order(bench: Bench) -> None:
    _citations(bench, "[DOC-A-002] [DOC-A-001] [DOC-A-002]", ["DOC-A-002", "DOC-A-001"], [])
    many = [f"DOC-C-{digit}" for digit in "72948163"]  # too many for a set to keep in order by luck
    _citations(bench, " ".join([*many, many[0]]), [], many)


def _cause(
    bench: Bench, answer: str, expected: str | None, chunk_id: str | None = "DOC-A-002", fact: str = "256"
) -> None:
    case = {"question": "Jaki szyfr?", "chunk_id": chunk_id, "fact": chunk_id and fact}
    same("wynik", bench.value("failure_cause", case, answer, _GIVEN.copy()), expected)


@checks("failure_cause")
def good_answer(bench: Bench) -> None:
    _cause(bench, "Szyfr AES-256 [DOC-A-002].", None)
    _cause(bench, "Szyfr AES-256 [DOC-A-001] [DOC-A-002].", None)


@checks("failure_cause")
def uncovered_question(bench: Bench) -> None:
    _cause(bench, "Nie wiem.", None, chunk_id=None)
    _cause(bench, "Szyfr DES [DOC-A-001].", "no_refusal", chunk_id=None)


@checks("failure_cause")
def retrieval_first(bench: Bench) -> None:
    for answer in ("Nie wiem.", "Szyfr DES [DOC-A-001]."):
        _cause(bench, answer, "retrieval", chunk_id="DOC-C-009")


@checks("failure_cause")
def refusal_despite_chunk(bench: Bench) -> None:
    _cause(bench, "Niestety nie wiem.", "false_refusal")


@checks("failure_cause")
def fact_needed(bench: Bench) -> None:
    _cause(bench, "Szyfr DES [DOC-A-002].", "missing_fact")
    _cause(bench, "Szyfr DES.", "missing_fact")


@checks("failure_cause")
def letter_case_forgiven(bench: Bench) -> None:
    _cause(bench, "To SZYFR aes [DOC-A-002].", None, fact="Szyfr AES")


@checks("failure_cause")
def right_citation_needed(bench: Bench) -> None:
    for marks in ("", "[DOC-A-001]", "[DOC-A-002] [DOC-C-009]"):
        _cause(bench, f"Szyfr AES-256. {marks}", "citation")


def _own_cases(bench: Bench) -> list[Json]:
    cases: list[Json] = bench.value("my_cases")
    expect(isinstance(cases, list) and cases, "niepusta lista", cases)
    for case in cases:
        question, *label = (dig(case, key) for key in ("question", "chunk_id", "fact"))
        is_labelled = label == [None, None] or all(isinstance(each, str) for each in label)
        wanted = "słownik z pytaniem w question oraz z chunk_id i fact: oba to teksty albo oba None"
        expect(isinstance(question, str) and words(question) and is_labelled, wanted, case)
    return cases


def _covered(bench: Bench) -> list[Json]:
    return [case for case in _own_cases(bench) if case["chunk_id"] is not None]


@checks("my_cases")
def cases_have_the_shape(bench: Bench) -> None:
    _own_cases(bench)


@checks("my_cases")
def both_kinds(bench: Bench) -> None:
    labels = [case["chunk_id"] for case in _own_cases(bench)]
    covered, uncovered = len(set(labels) - {None}), labels.count(None)
    expect(covered >= 4, "co najmniej 4 różne fragmenty", covered)
    expect(uncovered >= 2, "co najmniej 2 pytania bez odpowiedzi", uncovered)


@checks("my_cases")
def facts_are_in_their_chunks(bench: Bench) -> None:
    chunks = manual()
    for case in _covered(bench):
        expect(case["chunk_id"] in chunks, "identyfikator fragmentu z dokumentacji", case["chunk_id"])
        text = chunks[case["chunk_id"]]["text"]
        expect(case["fact"].lower() in text.lower(), f"tekst z fragmentu {case['chunk_id']}", case["fact"])


@checks("my_cases")
def facts_can_fail(bench: Bench) -> None:
    for case in _covered(bench):
        fact = squeeze(case["fact"]).lower()
        expect(
            2 <= len(fact) <= _LONGEST_FACT, f"fact o długości od 2 do {_LONGEST_FACT} znaków", case["fact"]
        )
        for place, text in (("pytaniu", case["question"]), ("identyfikatorze", case["chunk_id"])):
            expect(fact not in text.lower(), f"fact, którego nie ma w {place} „{text}”", case["fact"])


@checks("my_cases")
def questions_are_new(bench: Bench) -> None:
    asked = [words(case["question"]) for case in rows_of("r9_przypadki")]
    for case in _own_cases(bench):
        expect(words(case["question"]) not in asked, "pytanie, które jeszcze nie padło", case["question"])
        asked.append(words(case["question"]))
