import tomllib

import pytest

from helpers import REFERENCE, module_with, reference_run, solution_of
from warsztat import paths
from warsztat.checks.registry import checks_of, hints_for
from warsztat.checks.runner import check_stage
from warsztat.course.description import STAGES

INSTRUCTOR = paths.WORKBOOK / "prowadzacy"
WRONG = [
    (stage, wrong)
    for stage in STAGES
    for wrong in tomllib.loads((INSTRUCTOR / f"bledne/r{stage}.toml").read_text("utf-8"))["wrong"]
]
RIGHT = sorted(INSTRUCTOR.glob("rozwiazania/*.py"))


@pytest.mark.parametrize(
    ("stage", "wrong"), WRONG, ids=[f"R{stage} {wrong['name']}" for stage, wrong in WRONG]
)
def test_wrong_solution_is_told_its_mistake(stage, wrong):
    assert REFERENCE.count(wrong["old"]) == 1
    report = check_stage(module_with(REFERENCE.replace(wrong["old"], wrong["new"])), stage)
    assert not report.passed
    assert {check.name: check.mistake for check in checks_of(stage)}[wrong["check"]] in str(report)
    assert all(check.sent and check.expected and check.got and check.line for check in report.failures)


@pytest.mark.parametrize("seed", ["152", "229", "241"])
def test_set_cannot_keep_the_order_by_luck(workbook, seed):
    """Under these seeds, a set of three ids keeps their order both ways."""
    workbook.solve(solution_of(3).replace("dict.fromkeys(ids)", "set(ids)"))
    assert "set i sorted ją gubią" in workbook.m5("sprawdz", "R3", env={"PYTHONHASHSEED": seed}).stdout


def test_there_are_enough_wrong_solutions_and_every_r6_check_catches_one():
    assert len(WRONG) >= 60
    assert {stage for stage, _ in WRONG} == set(STAGES)
    assert {wrong["check"] for stage, wrong in WRONG if stage == 6} == {check.name for check in checks_of(6)}


@pytest.mark.parametrize("stage", STAGES)
@pytest.mark.parametrize("path", RIGHT, ids=lambda path: path.stem)
@pytest.mark.parametrize("alone", [True, False])
def test_right_solution_passes(path, stage, alone):
    source = path.read_text("utf-8")
    report = check_stage(module_with(solution_of(stage, source=source) if alone else source), stage)
    assert (report.passed, report.own) == (True, True), str(report)
    assert "nie badają jakości" in str(report)


def test_differently_built_solution_gives_the_same_endings(pilot_results):
    run = reference_run(module_with((INSTRUCTOR / "rozwiazania/inna_droga.py").read_text("utf-8")))
    assert [(r["status"], r["reason"]) for r in run.results] == [
        (r["status"], r["reason"]) for r in pilot_results.values()
    ]


@pytest.mark.parametrize("stage", STAGES.values(), ids=lambda stage: stage.name)
def test_shipped_file_and_hints(stage):
    report = check_stage(module_with(""), stage.number)
    assert (report.state, report.own) == ("unwritten" if stage.number == 6 else "ready", False)
    assert {check.function for check in checks_of(stage.number)} == set(stage.functions)
    assert all(len(set(hints_for(function))) == 3 for function in stage.functions)


def test_broken_earlier_stage_gets_the_blame():
    broken = "def finalize_turn(state, result, turn):\n    return result\n"
    report = check_stage(module_with(solution_of(6) + broken), 6)
    assert not report.passed
    assert report.failures == []
    assert "Popraw najpierw R1" in report.problems[0]


def test_checks_write_nothing_into_a_run_and_keep_the_configuration(m, tmp_path):
    m.configure("A", mode="ollama", output_dir=tmp_path, save_raw=True)
    assert check_stage(m, 6).passed
    assert list(tmp_path.iterdir()) == []
    assert m.RUNTIME.settings.mode == "ollama"


def test_narrowed_rule_is_reported_as_one_mistake():
    source = REFERENCE.replace('"metadan" in message.lower()', '"metadane dokumentu" in message.lower()')
    report = check_stage(module_with(source), 6)
    assert [check.name for check in report.failures] == ["metadata_needs_id"]
