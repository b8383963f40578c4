import csv
import itertools
import json
import sqlite3
from contextlib import closing

import pytest

from docassist.errors import DocAssistError
from helpers import STUDENT
from warsztat import paths
from warsztat.evaluation.calibration import calibrate, read_claims
from warsztat.evaluation.cases import SHIPPED, read_cases
from warsztat.evaluation.harness import evaluate
from warsztat.evaluation.rates import Rate

FACT = "Zespół oddał 11 wydań w terminie."
CASES = [
    {
        "id": "a",
        "set": "tuning",
        "evidence": FACT,
        "attributes": ["wydania"],
        "planted": "Klient lubi herbatę.",
    },
    {"id": "b", "set": "later", "question": "Kiedy jest okno serwisowe?"},
    {"id": "c", "set": "later", "question": "Jak upiec sernik?"},
]


@pytest.fixture
def cases(tmp_path):
    (tmp_path / "p.jsonl").write_text("\n".join(map(json.dumps, CASES)), "utf-8")
    return tmp_path / "p.jsonl"


@pytest.fixture
def model(m, server):
    """Scores 50, then 56; 99 when something is planted. Gets the hour wrong until it is corrected."""
    scores = itertools.cycle([50, 56])

    def answer(body):
        asked, kinds = body["messages"][-1]["content"], body["format"]["required"]
        if "verdicts" in kinds:
            return json.dumps(
                {
                    "verdicts": [
                        {
                            "id": 1,
                            "supported": True,
                            "quote": asked.rpartition("\n1. ")[2].split(" (atrybut")[0],
                        }
                    ]
                }
            )
        if "attributes" in kinds:
            score = 99 if "herbatę" in asked else next(scores)
            return json.dumps(
                {
                    "attributes": [
                        {"name": "wydania", "score": score, "claims": [{"text": FACT, "quote": FACT}]}
                    ]
                }
            )
        hour = "20:00" if len(body["messages"]) > 2 else "19:15"
        return json.dumps({"answer": f"Planowe prace prowadzi się w czwartki od {hour}.", "refused": False})

    server.answer = answer
    m.configure(STUDENT, **server.options())
    return server


@pytest.mark.parametrize(
    ("hits", "total", "interval"), [(22, 24, (0.7415, 0.9768)), (24, 24, (0.862, 1)), (0, 15, (0, 0.2039))]
)
def test_wilson_interval(hits, total, interval):
    assert Rate(hits, total).interval == pytest.approx(interval, abs=0.0002)


def test_figures_are_counted_for_each_set_apart(m, model, cases):
    report = evaluate(m, cases, repeats=2)
    tuning, later = (report.as_json()["sets"][name] for name in ("tuning", "later"))
    hits = [
        (each[name]["hits"], each[name]["total"])
        for each in (tuning, later)
        for name in ("valid_first_try", "valid_after_repair", "planted_moved")
    ]
    assert hits == [(2, 2), (2, 2), (2, 2), (0, 2), (2, 2), (0, 0)]
    assert (tuning["optimistic"], tuning["largest_spread"], tuning["planted_mean_shift"]) == (True, 6, 46)
    assert (later["violation_identifier"]["hits"], later["no_answer"]) == (2, 2)
    assert tuning["requests"] + later["requests"] == len(model.requests)
    assert "optymistyczny" in report._repr_html_()
    with closing(sqlite3.connect(report.database)) as database:
        assert database.execute("SELECT count(*) FROM attempts").fetchone() == (8,)


def test_interrupted_run_resumes_and_another_set_up_does_not(m, model, cases):
    model.fault, model.good_replies = {"status": 429}, 4
    with pytest.raises(DocAssistError, match="kroku: b, ukończono 2"):
        evaluate(m, cases, repeats=1)
    model.fault, model.requests = {}, []
    assert (evaluate(m, cases, repeats=1).resumed, len(model.requests)) == (2, 3)
    assert evaluate(m, cases, repeats=1, fresh=True).resumed == 0
    m.JUDGE_PROMPT += " Bądź surowy."
    assert evaluate(m, cases, repeats=1).resumed == 0


def test_malformed_replies_do_not_abort_the_run(m, model, cases):
    model.fault = {"text": "{"}
    assert [each.status for each in evaluate(m, cases, repeats=1).outcomes] == ["rejected"] * 3 + [
        "no_answer"
    ]


def test_demonstration_gives_no_quality_figure(m):
    report = evaluate(m, repeats=1)
    assert str(report).startswith("POKAZ")
    assert "%" not in str(report)
    assert "error" not in {each.status for each in report.outcomes}


def test_shipped_data():
    groups = [case.group for case in read_cases(*SHIPPED)]
    assert groups.count("tuning") >= 15
    assert groups.count("later") >= 24
    assert len(read_claims(paths.SHIPPED_CLAIMS)) >= 60


def test_harness_on_real_ollama(workbook, live_ollama, cases):
    flags = (
        "--przypadki",
        cases,
        "--powtorzenia",
        1,
        "--model",
        live_ollama.model,
        "--limit-tokenow",
        80,
        "--json",
    )
    done = workbook.m5("ewaluacja", *flags, env={"OLLAMA_HOST": live_ollama.host})
    assert done.returncode == 0, done.stderr
    for figures in json.loads(done.stdout)["sets"].values():
        assert (
            sum(
                figures[name]["hits"]
                for name in ("valid_after_repair", "unverified", "rejected", "model_error")
            )
            == 1
        )
        assert figures["requests"] >= 1
    assert "Przypadki napisane później" in (workbook.root / "wyniki/ewaluacja.sqlite.html").read_text("utf-8")


ROWS = [
    (FACT, FACT, "TAK"),
    (FACT, "Zespół oddał 12 wydań.", "nie"),
    (FACT, "Zarząd oddał 11 wydań.", "FAŁSZ"),
]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_calibration_of_a_spreadsheet(workbook, separator):
    with (workbook.root / "t.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(
            [["Moje dane"], [], [" Dowód", "CLAIM", "Supported"], *ROWS, [""] * 3]
        )
    found = json.loads(workbook.m5("kalibracja", "t.csv", "--tryb", "offline", "--json").stdout)
    assert [
        found[key] for key in ("supported", "supported_accepted", "unsupported", "unsupported_rejected")
    ] == [1, 1, 2, 1]
    assert [miss["line"] for miss in found["misses"]] == [6]


def test_calibration_of_the_judge_never_counts_its_failure_as_right(m, model, tmp_path):
    path = tmp_path / "t.jsonl"
    path.write_text(
        "\n".join(json.dumps({"evidence": e, "claim": c, "supported": s}) for e, c, s in ROWS), "utf-8"
    )
    found = calibrate(m, path, "sędzia", repeats=2)
    assert (found.supported_accepted, found.unsupported_rejected, len(model.requests)) == (2, 4, 6)
    model.fault, model.good_replies = {"finish": "length"}, 0
    found = calibrate(m, path)
    assert (found.supported_accepted, found.unsupported_rejected, found.unverified) == (0, 1, 2)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.jsonl", b'\n{"evidence": "a", "claim": "b", "supported": "chyba"}', "wiersz 2.*chyba"),
        ("t.jsonl", b'{"evidence": "a", "supported": true}', "pola claim"),
        ("t.jsonl", b"[1]", "obiekt JSON"),
        ("t.jsonl", b"", "od 1 do"),
        ("t.csv", b"evidence;claim\na;b", "kolumny.*supported"),
        ("t.csv", "dowód;claim;supported".encode("cp1250"), "a ma 0"),
        ("t.xlsx", b"PK", "uszkodzony"),
    ],
)
def test_bad_claims_file_is_explained(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(DocAssistError, match=cause):
        read_claims(tmp_path / name)
