import zipfile

import nbformat
import pytest

from helpers import REPORT, STUDENT, solution_of
from warsztat import paths

NOTEBOOKS = sorted(path.name for path in (paths.WORKBOOK / "notebooks").glob("*.ipynb"))
R6 = "R6_integracja.ipynb"


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_untouched_notebook_runs_to_its_end(workbook, name):
    outputs = workbook.execute(name)
    assert "Traceback" not in "".join(outputs.values())
    assert any(outputs.values())
    if name == R6:
        assert "jeszcze nie napisano" in outputs["check"]
        assert "Co dalej: uzupełnij" in outputs["pack"]
        assert not list(workbook.runs[0].glob("*.jsonl"))


def fill_in(cells):
    cells["student"].source = f"STUDENT = {STUDENT!r}"
    cells["reviews"].source = (
        cells["reviews"]
        .source.replace('"dowod": "UZUPEŁNIJ"', '"dowod": "działa"')
        .replace("UZUPEŁNIJ", "Opis.")
    )
    cells["report"].source = f"nb.keep_report(OUT, {REPORT!r})"


def test_solved_notebook_reaches_a_submission_across_a_kernel_restart(workbook):
    first = workbook.solve().execute(R6)
    assert ("Nie zapisano ocen" in first["save"], "Ten panel" in first["pack"]) == (True, True)
    results = (workbook.runs[0] / "functional_tests.jsonl").read_bytes()

    second = workbook.execute(R6, fill_in)
    assert "model nie był wywoływany" in second["run"]
    assert "są kompletne" in second["save"]
    [run] = workbook.runs
    assert not list(
        run.glob("*.zip")
    )  # the last cell waits for its button, and then asks about the empty puzzles
    packed = workbook.m5("oddaj", run.name, "--student", STUDENT)
    assert (packed.returncode, "nie pokazuje tej próby" in packed.stdout) == (0, False)
    assert (run / "functional_tests.jsonl").read_bytes() == results
    with zipfile.ZipFile(next(run.glob("*.zip"))) as archive:
        assert archive.read("moj_m5.py") == workbook.student_file.read_bytes()
        assert nbformat.reads(archive.read(R6).decode("utf-8"), 4).cells


def test_real_cell_is_told_from_an_imported_file_whose_edit_is_picked_up(workbook):
    workbook.solve(f"{solution_of(6)}\nfrom pomocnik import wersja\n")
    (helper := workbook.root / "kod/pomocnik.py").write_text("def wersja(): return 'stara'")

    def edit(cells):
        cells["student"].source += f"\nPath({str(helper)!r}).write_text(\"def wersja(): return 'nowa!'\")"
        cells["name"].source = (
            "print(m.wersja(), sprawdz_etap(m, 6).passed)\n"
            "m.build_tool_call = lambda *args, real=m.build_tool_call, **options: real(*args, **options)"
        )

    outputs = workbook.execute(R6, edit)
    assert "nowa! True" in outputs["name"]
    assert ("z komórki" in outputs["check"], "Twój kod przechodzi" in outputs["check"]) == (True, False)
    assert "Tej próby nie oddawaj" in outputs["run"]


def test_edit_is_picked_up_by_the_next_cell_and_keeps_the_configuration(workbook):
    def edit(cells):
        cells["student"].source += (
            '\nm.configure("A", mode="offline")'
            '\nwith open(m.__file__, "a", encoding="utf-8") as file:'
            f"\n    file.write({solution_of(6)!r})"
            "\nget_ipython().run_cell('print(m.RUNTIME.settings.mode, m.DECISION_ENDINGS)')"
        )

    outputs = workbook.execute(R6, edit)
    assert "offline {'parse_error'" in outputs["student"]
    assert "Twój kod przechodzi" in outputs["check"]
