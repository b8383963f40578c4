import pytest

from docassist.shapes import RESULT_KEYS, STEPS
from docassist.traces import TURN_TRACES
from helpers import REFERENCE, module_with, read_rows, reference_run
from warsztat.course.description import STAGES

ENDINGS = {
    1: {
        "pytanie": ("answered", None),
        "puste": ("rejected", "invalid_input"),
        "awaria_modelu": ("error", "generation_error"),
        "brak_fragmentow": ("no_usable_results", "below_threshold"),
        "po_clear": ("answered", None),
    },
    2: {
        "bez_tematu": ("clarification_needed", "missing_context"),
        "temat": ("answered", None),
        "zalezne": ("answered", None),
        "nowy_temat": ("answered", None),
        "przeoczone": ("answered", None),
    },
    3: {
        "bez_zrodel": ("clarification_needed", "missing_previous_sources"),
        "pytanie": ("answered", None),
        "skad_wiesz": ("answered", None),
        "zrodla_danych": ("answered", None),
        "nowe_zrodla": ("answered", None),
        "po_clear": ("clarification_needed", "missing_previous_sources"),
    },
    4: {
        "poprawne": ("answered", None),
        "nieznane_narzedzie": ("rejected", "unknown_tool"),
        "obcy_argument": ("rejected", "invalid_arguments"),
        "zly_typ": ("rejected", "invalid_arguments"),
        "nieznany_dokument": ("clarification_needed", "unknown_document"),
    },
    5: {
        "trafna": ("answered", None),
        "proza": ("error", "parse_error"),
        "zmyslone_narzedzie": ("rejected", "unknown_tool"),
        "wlasny_prog": ("no_usable_results", "below_threshold"),
        "dopytanie": ("clarification_needed", "clarification_needed"),
        "odmowa": ("rejected", "forbidden_action"),
    },
}


def broken(*functions):
    return "\n".join(f"def {name}(*args, **options):\n    return 1 / 0\n" for name in functions)


def endings(run):
    return {result["case_id"]: (result["status"], result["reason"]) for result in run.results}


@pytest.mark.parametrize("solution", ["", REFERENCE], ids=["untouched", "solved"])
@pytest.mark.parametrize("stage", ENDINGS)
def test_cases_are_whole_turns_that_end_as_the_notebook_says(stage, solution):
    run = reference_run(module_with(solution), stage=stage)
    assert endings(run) == ENDINGS[stage]
    assert len(read_rows(run.folder / TURN_TRACES)) == len(run.results)
    for result in run.results:
        trace = result["diagnostics"]["trace"]
        assert set(result) == {*RESULT_KEYS, "case_id"}
        assert result["turn_number"] >= 1
        assert trace == [step for step in STEPS if step in trace]
        assert (trace[-1], "rag" in trace) == ("finalize", result["rag"] is not None)
        assert result["diagnostics"]["notes"] == []
        assert not result["rag"] or result["status"] != "answered" or cites_its_source(result)


def cites_its_source(result):
    cited = any(f"[{source['chunk_id']}]" in result["answer"] for source in result["sources"])
    return cited or result["rag"]["refused"]


@pytest.mark.parametrize("stage", ENDINGS)
def test_later_stages_are_not_needed(stage):
    later = [name for number in STAGES if stage < number <= 6 for name in STAGES[number].functions]
    assert endings(reference_run(module_with(broken(*later)), stage=stage)) == ENDINGS[stage]


@pytest.mark.parametrize(("stage", "function"), [(n, name) for n in ENDINGS for name in STAGES[n].functions])
def test_each_function_of_the_stage_really_runs(stage, function):
    run = reference_run(module_with(broken(function)), stage=stage)
    assert any("ZeroDivisionError" in result["answer"] for result in run.results)


def test_r1_shows_which_endings_change_the_state(m):
    results = reference_run(m, stage=1).results
    after = [result["diagnostics"]["state_after"] for result in results]
    assert [result["turn_number"] for result in results] == [1, 2, 3, 4, 1]
    assert [state["history_length"] for state in after] == [1, 1, 1, 2, 1]
    assert after[0]["last_sources"] == after[2]["last_sources"] != after[3]["last_sources"] == []


def test_r2_shows_a_resolved_followup_and_a_missed_one(m):
    cases = reference_run(m, stage=2).by_case
    assert [name for name, case in cases.items() if case["conversation"]["history_used"]] == ["zalezne"]
    assert cases["przeoczone"]["rag"]["refused"]


def test_r3_shows_the_sources_of_the_latest_search(m):
    cases = reference_run(m, stage=3).by_case
    assert cases["skad_wiesz"]["sources"] == cases["pytanie"]["sources"]
    assert cases["nowe_zrodla"]["sources"] == cases["zrodla_danych"]["sources"] != cases["pytanie"]["sources"]
