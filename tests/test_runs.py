import json
import shutil
import zipfile

import pytest

from docassist.runs import new_run
from helpers import REPORT, STUDENT, finish, good_reviews, module_with, read_rows, reference_run, solution_of
from m5_exercises import check_submission, pack_submission, save_integration_report, save_review
from sprawdz_moj_m5 import scenariusz_warsztatu
from warsztat.handin import cells
from warsztat.runs import drafts, store
from warsztat.runs.texts import has_placeholder


def test_stub_does_not_use_up_the_folder(m, capsys):
    folder = new_run(STUDENT, "6")
    assert scenariusz_warsztatu(module_with(""), 6, folder) == []
    assert "nie jest jeszcze napisana" in capsys.readouterr().out
    assert len(scenariusz_warsztatu(m, 6, folder)) == 11
    with pytest.raises(FileExistsError, match="new_run"):
        scenariusz_warsztatu(m, 6, folder)
    assert store.open_run(folder).problems == []


def test_crash_is_recorded_and_the_rest_still_run():
    run = reference_run(
        module_with(solution_of(6).replace("except (TypeError, ValueError)", "except TypeError"))
    )
    assert len(run.results) == 11
    assert run.manifest.seal.crashed == ["puste"]
    assert "ValueError" in run.by_case["puste"]["answer"]
    assert not check_submission(finish(run).folder)["complete"]
    assert pack_submission(run.folder) is None


def test_ordinary_traces_hold_no_user_text(run):
    assert len(read_rows(run.folder / "slady_tur.jsonl")) == 11
    traces = "".join(path.read_text("utf-8") for path in run.folder.glob("slady_*"))
    assert not any(word in traces for word in ("Bursztyn", "TLS", "Zrestartuj", "stan "))


@pytest.mark.parametrize(
    "text",
    [
        "UZUPEŁNIJ",
        "Działa, UZUPELNIJ dalej",
        "uzupełnij",
        " Uzupelnij... ",
        "Tu [uzupełnij]",
        "uzupełnij: co",
    ],
)
def test_placeholder_as_people_type_it(text):
    assert has_placeholder(text)


@pytest.mark.parametrize(
    "text", ["Uzupełnij dokumentację o TLS.", "Wniosek: uzupełnij indeks.", "UZUPEŁNIJMY"]
)
def test_the_verb_is_no_placeholder(text):
    assert not has_placeholder(text)


@pytest.mark.parametrize("bad", ["UZUPEŁNIJ", "", "...", None, "x" * 20_001])
def test_refused_review_is_kept_as_a_draft_and_the_saved_one_stays(run, bad, capsys):
    saved = save_review(run.folder, run.results, good_reviews(run.results))
    before = saved.read_bytes()
    oceny = good_reviews(run.results)
    oceny[run.results[0]["result_id"]].update(obserwacja="Nowy tekst", wniosek=bad)
    assert save_review(run.folder, run.results, oceny) is None
    assert "tura_1: wniosek" in capsys.readouterr().out
    assert saved.read_bytes() == before
    assert drafts.read_draft(run.folder).texts["tura_1"]["obserwacja"] == "Nowy tekst"


def test_reviews_as_a_list_with_polish_keys(run):
    rows = [
        {
            "result_id": key,
            "Obserwacja": row["obserwacja"],
            "dowód": [row["dowod"]],
            "wniosek": row["wniosek"],
        }
        for key, row in good_reviews(run.results).items()
    ]
    assert save_review(run.folder, run.results, rows)
    assert set(check_submission(run.folder)["evidence"].values()) == {"confirmed"}


def test_reviews_of_another_run_are_refused_but_kept(m, run):
    other = reference_run(m)
    assert save_review(run.folder, other.results, good_reviews(other.results)) is None
    assert other.results[0]["result_id"] in drafts.read_draft(run.folder).texts


def test_optional_report_fields_may_be_absent_but_not_placeholders(run):
    required = {key: REPORT[key] for key in ("granice", "dowody", "przekazanie_do_M6")}
    assert save_integration_report(run.folder, required)
    assert save_integration_report(run.folder, required | {"blad_modelu": "UZUPEŁNIJ"}) is None


@pytest.mark.parametrize(
    "name",
    ["manifest.json", "functional_tests.jsonl", "moj_m5.py", "slady_tur.jsonl", "oceny.json", "raport.json"],
)
@pytest.mark.parametrize("damage", ["missing", "cut"])
def test_missing_or_cut_file_is_named(run, name, damage):
    path = finish(run).folder / name
    assert check_submission(run.folder)["complete"]
    content = path.read_bytes()
    path.unlink()
    if damage == "cut":
        path.write_bytes(content[: len(content) // 2])
    checklist = check_submission(run.folder)
    assert not checklist["complete"]
    assert name in str(checklist)


def test_edits_by_hand_are_noticed(m, run):
    path = finish(run).folder / "oceny.json"
    path.write_text(path.read_text("utf-8").replace("Koordynator domknął turę.", "UZUPEŁNIJ", 1), "utf-8")
    assert "tura_1: wniosek" in check_submission(run.folder)["problems"][0]
    shutil.copy(finish(reference_run(m)).folder / "oceny.json", path)
    assert "z innej próby" in check_submission(run.folder)["problems"][0]


def test_a_turn_after_the_scenarios_does_not_break_the_seal(m, run):
    m.configure(STUDENT, output_dir=finish(run).folder, save_raw=True)
    m.assistant_step("Pokaż źródła.", m.new_state())
    assert check_submission(run.folder)["complete"]


def test_true_evidence_beside_the_point_gets_a_hint(run):
    checklist = check_submission(finish(run).folder)
    assert checklist["evidence"]["tura_2"] == "confirmed"
    assert "omija sedno" in checklist["advice"]["tura_2"]
    assert "tls_prog" not in checklist["advice"]


def test_zip_holds_everything_and_is_a_complete_run(run, tmp_path, capsys):
    drafts.keep(finish(run).folder, {"tura_1": {"wniosek": "Nowsza myśl."}})
    with zipfile.ZipFile(pack_submission(run.folder)) as archive:
        archive.extractall(tmp_path / "out")
    said = capsys.readouterr().out
    for name in (
        "zgloszenie.json",
        "moj_m5.py",
        "functional_tests.jsonl",
        "oceny.json",
        "R6_integracja.ipynb",
    ):
        assert name in said
        assert (tmp_path / "out" / name).is_file()
    assert all(warning in said for warning in ("Ctrl+S", "poufne"))
    assert json.loads((tmp_path / "out/zgloszenie.json").read_bytes())["student"] == STUDENT
    assert check_submission(tmp_path / "out")["complete"]


@pytest.mark.parametrize("name", ["UZUPEŁNIJ", "", "Imię Nazwisko", "imie_nazwisko"])
def test_placeholder_name_is_refused_and_mended_without_a_rerun(m, name):
    folder = finish(reference_run(m, name)).folder
    assert pack_submission(folder) is None
    assert pack_submission(folder, student=STUDENT).name == "M5_R6_zaneta-testowa.zip"


def test_new_run_carries_reviews_over_and_marks_changed_results(m, run):
    finish(run)
    resolve = m.resolve_followup_question
    m.resolve_followup_question = lambda text, history: resolve(text, history) | {"standalone_question": text}
    draft = drafts.read_draft(reference_run(m).folder)
    assert draft.texts == drafts.read_draft(run.folder).texts
    assert {"tura_2", "tura_3"} <= set(draft.changed)
    assert "tura_1" not in draft.changed
    assert drafts.read_draft(reference_run(m, "Ktoś Inny").folder).texts == {}


def test_rerunning_a_cell_does_not_undo_the_form(run):
    cell = {"tura_1": {"obserwacja": "z komórki", "dowod": "UZUPEŁNIJ"}}
    cells.keep_reviews(run.folder, cell)
    drafts.keep(run.folder, {"tura_1": {"obserwacja": "z formularza", "dowod": "tool=None"}})
    cells.keep_reviews(run.folder, cell)
    assert drafts.read_draft(run.folder).texts["tura_1"] == {
        "obserwacja": "z formularza",
        "dowod": "tool=None",
    }
    cells.keep_reviews(run.folder, {"tura_1": {"obserwacja": "poprawka"}})
    assert drafts.read_draft(run.folder).texts["tura_1"]["obserwacja"] == "poprawka"


def test_scenarios_on_real_ollama(m, live_ollama):
    run = reference_run(m, mode="ollama", host=live_ollama.host, model=live_ollama.model, max_tokens=80)
    assert run.problems == []
    assert [result["turn_number"] for result in run.results] == [1, 2, 3, 4, 5, 1, 1, 1, 1, 1, 2]
    assert len(read_rows(run.folder / "slady_tur.jsonl")) == 11
    call = run.results[0]["diagnostics"]["model_calls"][0]
    assert (call["origin"], call["model"]) == ("ollama", live_ollama.model)
    assert call["prompt_tokens"] > 0
