import logging

import pytest

from docassist.errors import SettingsError
from docassist.shapes import RESULT_KEYS
from helpers import module_with, read_rows, solution_of
from warsztat.student.loader import load_reference

START = "Jak uruchomić usługę Bursztyn?"
PILOT = {
    "tura_1": ("answered", None, "answer_from_documents"),
    "tura_2": ("answered", None, "show_last_sources"),
    "tura_3": ("answered", None, "answer_from_documents"),
    "tura_4": ("answered", None, "show_last_sources"),
    "tura_5": ("answered", None, "get_document_metadata"),
    "tls_domyslnie": ("answered", None, "answer_from_documents"),
    "tls_prog": ("no_usable_results", "below_threshold", "answer_from_documents"),
    "zabronione": ("rejected", "forbidden_action", None),
    "puste": ("rejected", "invalid_input", None),
    "po_clear": ("clarification_needed", "missing_context", None),
    "zrodla_po_clear": ("clarification_needed", "missing_previous_sources", None),
}


def test_scenarios_end_as_in_the_pilot(pilot_results):
    endings = {
        case: (r["status"], r["reason"], (r["tool"] or {}).get("action")) for case, r in pilot_results.items()
    }
    assert list(endings.items()) == list(PILOT.items())
    assert all(set(result) == {*RESULT_KEYS, "case_id"} for result in pilot_results.values())


def test_shipped_checkpoint_fits_the_shipped_prompts_and_documents(pilot_results):
    """If this fails, run prowadzacy/odswiez_checkpoint.py and read the difference."""
    assert [result["diagnostics"]["notes"] for result in pilot_results.values()] == [[]] * 11


def test_raising_top_k_finds_the_missed_chunk_and_says_that_the_reply_is_old(m, pilot_results):
    assert not any("failed" in source["text"] for source in pilot_results["tura_3"]["sources"])
    state = m.new_state()
    m.assistant_step(START, state)
    result = m.assistant_step("A co zrobić, jeśli ma stan failed?", state, top_k=6)
    assert any("failed" in source["text"] for source in result["sources"])
    assert any("innych fragmentów" in note and "offline" in note for note in result["diagnostics"]["notes"])


def test_changed_prompt_still_gets_a_reply_with_a_note(m):
    m.SELECTOR_PROMPT += " Bądź zwięzły."
    result = m.assistant_step(START, m.new_state())
    assert result["status"] == "answered"
    assert "innego promptu" in result["diagnostics"]["notes"][0]


def test_question_outside_the_checkpoint_names_other_modes_without_a_traceback(m, caplog):
    result = m.assistant_step("Ile waży serwer?", m.new_state())
    assert (result["status"], result["reason"]) == ("error", "generation_error")
    assert "offline, ollama albo openai" in result["answer"]
    assert caplog.records == []


def test_a_bug_in_the_prompt_builder_is_not_blamed_on_the_model(caplog):
    m = module_with(solution_of(6) + "def build_selector_messages(*arguments):\n    return 1 / 0")
    result = m.assistant_step(START, m.new_state())
    assert result["diagnostics"]["failure"]["kind"] == "program_error"
    assert "ZeroDivisionError" in result["answer"]
    assert [entry.levelno for entry in caplog.records] == [logging.ERROR]


def test_commands_take_no_turn_and_clear_keeps_files(m, tmp_path):
    m.configure("A", output_dir=tmp_path)
    state = m.new_state()
    first = m.process_interface_input(START, state)
    assert m.process_interface_input(" /SOURCES ", state)["sources"] == first["sources"]
    m.process_interface_input("/debug", state)
    assert "Nie znam komendy" in m.process_interface_input("/inna", state)["answer"]
    assert [m.process_interface_input(text, state)["exit"] for text in ("/exit", "/koniec")] == [True, True]
    assert (state["turn_number"], state["debug"]) == (1, True)
    m.process_interface_input("/clear", state)
    assert (state["turn_number"], state["history"], state["last_sources"]) == (0, [], [])
    assert state["conversation_id"] != first["conversation_id"]
    assert len(read_rows(tmp_path / "slady_tur.jsonl")) == 1
    assert not (tmp_path / "surowe_wyniki.jsonl").exists()


def test_topic_outlives_many_requests_for_sources(m):
    state = m.new_state()
    for message in (START, *["Pokaż źródła."] * 25):
        m.assistant_step(message, state)
    assert m.assistant_step("A jak sprawdzić jej stan?", state)["conversation"][
        "standalone_question"
    ].startswith(START)


def test_modules_share_no_configuration_and_omitted_keywords_reset(m, tmp_path):
    m.configure("A", mode="Offline", output_dir=tmp_path, save_raw=True)
    assert (m.RUNTIME.settings.mode, load_reference().RUNTIME.settings.mode) == ("offline", "checkpoint")
    m.configure("A")
    assert (m.RUNTIME.settings.output_dir, m.RUNTIME.settings.save_raw) == (None, False)


@pytest.mark.parametrize("options", [{"mode": "olama"}, {"timeout": 0}, {"tryb": "ollama"}])
def test_bad_setting_is_named(m, options):
    with pytest.raises(SettingsError, match=r"olama|timeout|tryb"):
        m.configure("A", **options)


def test_output_folder_is_created(m, tmp_path):
    m.configure("A", output_dir=tmp_path / "nowy")
    m.assistant_step(START, m.new_state())
    assert len(read_rows(tmp_path / "nowy/slady_tur.jsonl")) == 1


@pytest.mark.parametrize("finished", [True, False])
def test_direct_call_after_a_turn_gets_the_reply_to_its_own_question(m, finished):
    state, message = m.new_state(), "Jak uruchomić usługę Bursztyn?"
    # A turn that crashes in the student's code gets no further than this.
    earlier = m.assistant_step(message, state) if finished else m._base_turn(message, m.begin_turn(state))
    calls = len(earlier["diagnostics"]["model_calls"])
    output = m.run_tool("answer_from_documents", {"question": "Kiedy jest okno serwisowe?"}, state)
    assert "w czwartki" in output["answer"]
    assert "clarify" in m.propose_action("Nie działa.", [], m.build_state_summary(state), m.TOOL_SPECS)["raw"]
    assert len(earlier["diagnostics"]["model_calls"]) == calls


@pytest.mark.parametrize(
    "setting",
    [
        {"save_raw": "False"},
        {"validate": 1},
        {"seed": 1.5},
        {"timeout": True},
        {"timeout": float("nan")},
        {"max_tokens": "700"},
        {"temperature": 3},
        {"model": 7},
        {"host": ["a"]},
        {"documents_dir": 5},
        {"checkpoint": b"a"},
        {"judge_mode": "inny"},
    ],
    ids=str,
)
def test_wrong_setting_is_named_when_it_is_given(m, setting):
    with pytest.raises(SettingsError, match=next(iter(setting))):
        m.configure("A", **setting)
