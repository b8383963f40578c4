"""`m5 zmierz`: the file of questions, the cause of each failure, the halves and the comparison."""

import json

import pytest
from openpyxl import Workbook as Spreadsheet

from docassist.errors import DocAssistError, ModelError
from helpers import EXTRAS_SOLUTION, extras_with, module_with, solution_of
from warsztat.measuring import store
from warsztat.measuring.comparison import Comparison
from warsztat.measuring.defaults import PROJECT_DOCUMENTS, questions_file
from warsztat.measuring.facts import holds, plain
from warsztat.measuring.halves import hidden_keys
from warsztat.measuring.measure import measure
from warsztat.measuring.questions import MAX_QUESTIONS, read_questions
from warsztat.measuring.report import Report

DOCUMENTS = {
    "basen.md": "# Basen\n\n## Bilety\n\nBilet na basen kosztuje 14 zł.\n\n## Sauna\n\nSauna jest czynna do 21:30.",
    "parking.md": "# Parking\n\n## Szlaban\n\nSzlaban otwiera karta pracownika. Pilot nie działa od marca.",
}
TICKET = {"question": "Ile kosztuje bilet na basen?", "facts": ["14 zł"]}
SAUNA = {"question": "Do której jest czynna sauna?", "facts": ["21:30"]}
GATE = {"question": "Co otwiera szlaban?", "facts": ["karta pracownika"]}


@pytest.fixture
def play(tmp_path):
    (folder := tmp_path / "dokumenty").mkdir()
    for name, text in DOCUMENTS.items():
        (folder / name).write_text(text, "utf-8")

    def run(*rows, parts="{}", code="", warn=print, **options):
        module = module_with(f"{solution_of(6)}\n\n{code}")
        module.__extras__ = extras_with(f"{EXTRAS_SOLUTION}\n\ndef my_project():\n    return {parts}")
        (path := tmp_path / "pytania.jsonl").write_text("\n".join(map(json.dumps, rows)), "utf-8")
        return measure(module, path, folder, warn=warn, **options)

    return run


def causes(measurement):
    return [case.cause for case in measurement.cases]


def gist(path):
    return [(each.messages, each.expect, each.facts) for each in read_questions(path)]


READ = [
    (["Ile kosztuje bilet?"], "answer", ["14 zł"]),
    (["Gdzie jest sauna?", "A szatnia?"], "answer", ["na piętrze", "obok wejścia"]),
    (["Kto wygrał mecz?"], "refuse", []),
]
TABLE = [
    ["Wcześniej", "PYTANIE", "Oczekiwanie", "Fakty"],
    ["", "Ile\u00a0kosztuje  bilet? ", "", "14 zł"],
    ["", "", "", ""],
    ["Gdzie jest sauna?", "A szatnia?", "Odpowiedź", "na piętrze | obok wejścia"],
    ["", "Kto wygrał mecz?", "odmowa", ""],
]


@pytest.mark.parametrize(("separator", "encoding"), [(";", "cp1250"), (",", "utf-8-sig"), ("\t", "utf-16")])
def test_questions_in_csv_as_a_spreadsheet_saves_it(tmp_path, separator, encoding):
    lines = [separator.join(row) for row in [["Moje pytania", "", "", ""], *TABLE]]
    (path := tmp_path / "Pytania.CSV").write_bytes("\r\n".join(lines).encode(encoding))
    assert gist(path) == READ


def test_questions_in_xlsx_and_json_lines(tmp_path):
    book = Spreadsheet()
    for row in [*TABLE, ["", "Ile jest torów?", "", 8]]:
        book.active.append(row)
    book.save(tmp_path / "p.xlsx")
    assert gist(tmp_path / "p.xlsx") == [*READ, (["Ile jest torów?"], "answer", ["8"])]
    rows = [{"messages": messages, "expect": expect, "facts": facts} for messages, expect, facts in READ]
    (tmp_path / "p.jsonl").write_text("\n\n".join(map(json.dumps, rows)), "utf-8")
    assert gist(tmp_path / "p.jsonl") == READ


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ([TICKET, {"question": "Co?"}], "2.*brakuje faktów"),
        ([{"facts": ["x"]}], "1.*wpisz pytanie"),
        ([TICKET | {"expect": "może"}], "nieznane oczekiwanie „może”"),
        ([TICKET] * (MAX_QUESTIONS + 1), f"od 1 do {MAX_QUESTIONS}"),
    ],
)
def test_bad_row_is_named(play, rows, said):
    with pytest.raises(DocAssistError, match=said):
        play(*rows)


@pytest.mark.parametrize(
    ("text", "fact", "is_held"),
    [
        ("w ciągu 14 dni", "4 dni", False),
        ("kosztuje 14,50 zł", "50 zł", False),
        ("limit to 1 500 zł", "500 zł", False),
        ("wersja 2.5 działa", "wersja 2", False),
        ("limit to 1 500 zł", "1 500 zł", True),
        ("limit to 1\u00a0500 zł", "500 zł", False),
        ("limit to 1\r\n500\nzł", "1 500 zł", True),
        ("NIP\t300\t100", "300", True),
        ("wysyłka   30   180", "180", True),
        ("Pakiet 2\n300 zł", "300 zł", True),
        ("Torów jest 8. Potem", "8", True),
        ("w ciągu **14\u00a0Dni**.", "14 dni", True),
        ("zob. [DOC-A-004]", "004", False),
    ],
)
def test_number_counts_only_whole(text, fact, is_held):
    assert holds(plain(text), [fact]) == is_held


def test_fact_in_no_document_is_named_before_the_run(play):
    said = []
    play(TICKET, SAUNA | {"facts": ["północ"]}, warn=said.append)
    assert len(said) == 1
    assert "wiersz 2: północ" in said[0]


@pytest.mark.parametrize("name", ["pytania.jsonl", "wzor_pytan.csv"])
def test_starter_facts_stand_in_its_documents(name):
    said, path = [], questions_file(None, None).with_name(name)
    found = measure(module_with(solution_of(6)), path, PROJECT_DOCUMENTS, warn=said.append)
    assert said == []
    assert store.rate(found.cases).hits > 0
    assert "crash" not in causes(found)


FORGETS = """
def resolve_followup_question(message, history, rules=resolve_followup_question):
    return rules("Do której jest czynna sauna?", [])
"""


@pytest.mark.parametrize(
    ("row", "options", "cause"),
    [
        (TICKET, {}, None),
        ({"question": "Kto wygrał mecz?", "expect": "refuse"}, {}, None),
        (TICKET | {"question": "Ile kosztuje bilet w metadanych?"}, {}, "policy"),
        (TICKET | {"question": "A ile to kosztuje?"}, {}, "followup"),
        (
            {"messages": ["Gdzie jest szlaban?", "A co go otwiera?"], "facts": GATE["facts"]},
            {"code": FORGETS, "parts": "{'top_k': 1}"},
            "followup",
        ),
        (TICKET | {"question": "Pokaż źródła"}, {}, "wrong_tool"),
        (SAUNA | {"facts": GATE["facts"]}, {"parts": "{'top_k': 1}"}, "not_retrieved"),
        (TICKET, {"parts": "{'similarity_threshold': 1}"}, "under_threshold"),
        (TICKET | {"expect": "refuse"}, {}, "not_refused"),
        (TICKET, {"code": "def assistant_step(message, state, **_):\n    return 1 / 0"}, "crash"),
    ],
)
def test_cause(play, row, options, cause):
    assert causes(play(row, **options)) == [cause]


def test_fact_that_the_model_left_out(play, server):
    assert causes(play(TICKET, parts="{'use_selector': False}", **server.options())) == ["not_in_answer"]


def test_outage_is_no_result_and_the_same_call_resumes(play, server):
    options = {"parts": "{'use_selector': False}", **server.options()}
    server.good_replies, server.fault = 1, {"status": 503}
    with pytest.raises(ModelError, match="ukończono 1 z 3"):
        play(TICKET, SAUNA, GATE, **options)
    assert list(store.newest_first()) == []
    server.fault = {}
    assert causes(play(TICKET, SAUNA, GATE, **options)) == ["not_in_answer"] * 3
    assert sum(TICKET["question"] in str(body) for body in server.requests) == 1


def test_checkpoint_that_lacks_the_questions_gives_no_figure(play):
    with pytest.raises(DocAssistError, match="Checkpoint nie zna tych pytań"):
        play(TICKET, mode="checkpoint")


def test_question_keeps_its_half_when_the_file_changes(tmp_path):
    questions, path = read_questions(questions_file(None, None)), tmp_path / "polowy.json"
    first = hidden_keys(questions[:50], path)
    later = hidden_keys(questions[::-1], path)
    assert (len(first), len(later)) == (25, 48)
    assert later & {each.key for each in questions[:50]} == first


def test_hidden_half_is_counted_but_shown_only_in_the_final_report(play):
    rows = [{"question": f"Gdzie leży miasto {name}?", "facts": ["14 zł"]} for name in ("Ełk", "<b>Hel</b>")]
    found = play(*rows)
    for is_final in (False, True):
        report = Report.of(found, is_final=is_final)
        views = [str(report), report.write_page().read_text("utf-8"), str(report.as_json())]
        for case in found.cases:
            town = "Ełk" if "Ełk" in case.messages[0] else "Hel"
            assert [town in view for view in views] == [case.is_hidden == is_final] * 3
        assert "<b>Hel" not in views[1]
        assert report.as_json()["cases"] == (1 if is_final else 2)


def test_comparison_is_in_pairs(play):
    rows = [TICKET, SAUNA, GATE, TICKET | {"question": "Ile kosztuje bilet?", "expect": "refuse"}]
    old, new = play(*rows, parts="{'similarity_threshold': 1}"), play(*rows[::-1])
    compared = Report.of(new).comparison
    assert (compared.old.number, len(compared.mended), len(compared.broken)) == (old.number, 3, 1)
    assert (compared.p_value, compared.is_more_than_chance) == (0.625, False)
    assert compared.changes == ["similarity_threshold: 1 → 0.15"]
    assert Comparison(old, new, compared.pairs[1:] * 2).p_value == 0.03125
    assert play(*rows[::-1]).number == new.number


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ("{'chunking': lambda text: [text[:12]]}", "not_retrieved"),
        ("{'chunking': lambda text: split_into_chunks(text, 160, 40), 'search': 'bm25'}", None),
    ],
)
def test_own_chunking_and_search_work_on_any_documents(play, parts, cause):
    parts += " | {'similarity_threshold': 0}"
    assert causes(play(TICKET, parts=parts)) == [cause]


def test_own_prompt_reaches_the_model(play, server):
    play(TICKET, parts="{'prompt': 'Mów wierszem.', 'use_selector': False}", **server.options())
    assert ["Mów wierszem." in str(body) for body in server.requests] == [True]


@pytest.mark.parametrize(
    ("parts", "said"),
    [
        ("{'topk': 3}", "nieznany klucz: topk"),
        ("{'top_k': '3'}", "liczbą całkowitą"),
        ("{'chunking': lambda text: None}", "listę tekstów"),
        ("{'rewriter': 1 / 0}", "ZeroDivisionError"),
    ],
)
def test_wrong_part_is_named(play, parts, said):
    with pytest.raises(DocAssistError, match=said):
        play(TICKET, parts=parts)


FOLLOWUP = {"messages": [TICKET["question"], "A do kiedy się wygrzeję?"], "facts": ["21:30"]}
REWRITER = "{'rewriter': rewrite_followup}"


@pytest.fixture
def rewriting(server):
    server.answer = lambda _: json.dumps({"question": SAUNA["question"]})
    return {"parts": REWRITER, "rewriter_mode": "ollama", "rewriter_model": server.model, "host": server.url}


def test_rewriter_alone_has_a_model(play, server, rewriting):
    without = play(FOLLOWUP, parts=REWRITER)
    assert causes(without) != [None]
    assert "rewriter nie ma tu modelu" in without.notes[-1]
    assert causes(play(FOLLOWUP, **rewriting)) == [None]
    assert len(server.requests) == 1


def test_bad_rewrite_leaves_the_question_to_the_rules(play, server, rewriting):
    server.answer = lambda _: "Nie umiem."
    assert "zrobiły to reguły" in str(play(FOLLOWUP, **rewriting).cases[0].turn)


def test_rewriters_time_out_stops_the_measuring_though_the_function_catches_it(play, server, rewriting):
    server.fault = {"hang": True}
    rewriting["parts"] = f"globals().update(REWRITE_TIMEOUT=0.2) or {REWRITER}"
    with pytest.raises(ModelError, match="Zwiększ REWRITE_TIMEOUT"):
        play(FOLLOWUP, **rewriting)


def test_recording_does_not_rewrite_other_questions(play):
    with pytest.raises(DocAssistError, match="Nagranie zna tylko"):
        play(FOLLOWUP, parts=REWRITER, rewriter_mode="checkpoint")


@pytest.mark.parametrize("mode", ["ollama", "openai"])
def test_rewriter_on_real_ollama(play, live_ollama, mode, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", live_ollama.host)
    monkeypatch.setenv("OPENAI_BASE_URL", f"{live_ollama.host}/v1")
    row = FOLLOWUP | {"facts": ["tego nie ma"]}
    found = play(row, parts=REWRITER, rewriter_mode=mode, rewriter_model=live_ollama.model, max_tokens=40)
    assert found.setup.rewriter["model"] == live_ollama.model
    assert causes(found) != ["crash"]
    assert len([*(store.folder().parent / ".wznowienie").iterdir()]) == 1  # its reply is kept


def test_command(workbook, tmp_path):
    assert workbook.m5("zmierz").returncode == 1  # R6 is not written
    questions = workbook.root / "dane/projekt/wzor_pytan.csv"
    done = workbook.solve().m5("zmierz", questions, "--dokumenty", PROJECT_DOCUMENTS, "--json")
    found = json.loads(done.stdout)
    assert found["cases"] == 3 == found["right"] + sum(found["causes"].values())
