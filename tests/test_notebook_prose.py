"""The notebooks say what their cells show."""

import ast
import re
import tomllib

import nbformat
import pytest

from docassist.settings import DEFAULT_SIMILARITY_THRESHOLD
from helpers import EXTRAS_SOLUTION, STUDENT, extras_with, finish, module_with, reference_run, solution_of
from warsztat import notebook as nb
from warsztat import paths
from warsztat.labs.prompts import PromptLab
from warsztat.labs.search import SearchLab


def cells(name):
    [path] = (paths.WORKBOOK / "notebooks").glob(f"{name}*.ipynb")
    return {cell.id: cell.source for cell in nbformat.read(path, 4).cells}


@pytest.fixture
def solved(m):
    m.__extras__ = extras_with(EXTRAS_SOLUTION)
    return m


def test_r7_word_rules_catch_more_and_punish_a_synonym(m, capsys):
    evidence, claims = map(ast.literal_eval, ast.parse(cells("R7")["layers"]).body[-1].value.args[1:])
    m.configure(STUDENT, mode="offline")
    shown = nb.show_layers(m, evidence, claims)
    exact, every = shown["reguły dokładne"], shown["wszystkie reguły"]
    assert every[exact != every].to_dict() == {
        "Archiwista nie może odzyskać dokumentu.": "✓ odrzuca",
        "Skasowane pismo leży w koszu przez trzydzieści dni.": "✗ odrzuca",
    }
    sejf, late = every[every == "✗ przepuszcza"].index
    assert ("sejf" in sejf, "po 30 dniach" in late) == (True, True)
    assert capsys.readouterr().out.splitlines() == [
        "Reguły dokładne: odrzucono 2 z 5 zdań niepopartych i 0 z 2 popartych.",
        "Wszystkie reguły: odrzucono 3 z 5 zdań niepopartych i 1 z 2 popartych.",
    ]


def test_r7_judge_who_agrees_is_shown_to_agree(m):
    run = reference_run(m, stage=7, validate=True)
    calls = run.by_case["zmyslony_cytat"]["diagnostics"]["model_calls"]
    assert '"supported": true' in next(call["text"] for call in calls if call["kind"] == "judge")
    shown = nb.show_turn(run.results, "zmyslony_cytat")._repr_html_().partition("Pełny wynik (JSON)")[0]
    assert "Sędzia przytaknął, ale kod nie przyjął jego cytatu." in shown
    assert "nie znalazł potwierdzenia" not in shown


def test_r7_opens_with_an_invented_number_above_the_right_quotation(m):
    m.configure(STUDENT, mode="checkpoint")
    [question] = re.findall(r'"question": "(.+?)"', cells("R7")["unsupported"])
    output = m.run_tool("answer_from_documents", {"question": question}, m.new_state())
    said, quoted = output["answer"].split("Źródło:")
    assert (output["status"], m.unsupported_numbers(said, quoted)) == ("answered", [15])


def test_r9_selectors_are_compared_on_the_first_half_within_100_points(solved, capsys):
    PromptLab(solved).compare_selectors()
    printed = capsys.readouterr().out
    assert "w połowie 1 (liczba pytań: 12): „pierwszy” 0, „obecny” 11." in printed
    assert "+92 (przedział od +53 do +100)" in printed
    assert "selektor" not in cells("R9")["c38"]  # what is said of the second half


@pytest.mark.parametrize("size", [1, 2, 5, 12, 40])
def test_r9_interval_holds_the_gain_and_only_possible_gains(solved, capsys, size):
    lab = PromptLab(solved)
    for wins in range(size + 1):
        for losses in range(size + 1 - wins):
            old = [wins <= place < wins + losses for place in range(size)]
            lab._report({"a": old, "b": [place < wins for place in range(size)]}, "a", "b", 1)
            [figures] = re.findall(r"(\S+) \(przedział od (\S+) do (\S+)\)", capsys.readouterr().out)
            gain, low, high = map(int, figures)
            assert -100 <= low <= gain <= high <= 100


def test_r9_winner_of_the_first_half_has_no_lead_on_the_second(solved, capsys):
    lab = PromptLab(solved)
    best = lab.causes()["dobrze"].idxmax()
    assert f'BEST = "{best}"' in cells("R9")["pick"]
    lab.compare("krotki", best, half=2)
    assert "punktach procentowych: 0 (" in capsys.readouterr().out


def test_r8_cells_count_their_questions(solved, capsys):
    lab = SearchLab(solved)
    lab.questions()
    lab.result("bm25")
    assert capsys.readouterr().out.splitlines() == [
        "Pytania w połowie 1: 40, w tym bez odpowiedzi w dokumentacji: 10.",
        "Pytania z odpowiedzią: 30, więc jedno trafienie zmienia recall o około 0.03.",
    ]


def test_r2_searches_find_what_the_prose_says(m):
    alone, with_topic = (nb.search(m, *re.findall(r'"(.+)"', cells("R2")[cell])) for cell in ("c03", "c05"))
    assert alone["place"].iloc[0].endswith("Blokada konta")
    assert with_topic["place"].iloc[0].endswith("Tryb tylko do odczytu")
    assert with_topic.index[0] not in alone.index
    assert alone["score"].min() > 2 * DEFAULT_SIMILARITY_THRESHOLD
    assert f"progu {DEFAULT_SIMILARITY_THRESHOLD}".replace(".", ",") in cells("R2")["c04"]


def example(name, cell):
    [code] = re.findall(r"```python\n(.+?)```", cells(name)[cell], re.DOTALL)
    return code


def test_r6_puzzles_outweigh_the_code():
    points = tomllib.loads((paths.DATA / "rubryka.toml").read_text("utf-8"))["punkty"]
    assert "zagadki dają więcej punktów niż kod" in cells("R6_integracja")["reviews-about"]
    assert points["zagadki"] > points["r6"]


def test_r6_packs_without_the_button_as_it_says(run):
    exec(example("R6_integracja", "c30"), {"OUT": finish(run).folder, "STUDENT": STUDENT})
    assert len(list(run.folder.glob("*.zip"))) == 1


def test_experiments_resolver_finds_the_missed_chunk():
    changed = f"def resolve_followup_question(message, history):\n{example('R6_eksperyment', 'c06')}"
    for addition, is_found in (("", False), (changed, True)):
        run = reference_run(module_with(f"{solution_of(6)}\n{addition}"), mode="offline")
        found = [source["chunk_id"] for source in run.by_case["tura_3"]["sources"]]
        assert ("DOC-AWARIE-001" in found) == is_found
