"""From a package to a graded submission, in empty environments outside the checkout. These download packages."""

import json
import os
import shutil
import subprocess
import sys
import venv

import pytest

from helpers import REFERENCE, REPORT, STUDENT, TEMPLATE, Workbook, solution_of
from warsztat import paths

REVIEW = f"""
import sys
sys.path[:0] = ["kod", "sprawdz"]
from m5_exercises import save_integration_report, save_review
from warsztat.runs.store import open_run
results = open_run(sys.argv[1]).results
reviews = {{r["result_id"]: dict(obserwacja="Opis.", dowod=r["status"], wniosek="Wniosek.") for r in results}}
assert save_review(sys.argv[1], results, reviews) and save_integration_report(sys.argv[1], {REPORT!a})
"""


def run(*command, cwd):
    environment = {
        name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV")
    }
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=environment, capture_output=True, encoding="utf-8", check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def scripts(environment):
    return environment / ("Scripts" if os.name == "nt" else "bin")


def do_the_exercise(root, m5, python):
    Workbook(root).solve()
    assert json.loads(run(*m5, "sprawdz", "--json", cwd=root))["passed"]
    folder = json.loads(run(*m5, "scenariusze", "--student", STUDENT, "--json", cwd=root / "notebooks"))[
        "run"
    ]
    run(python, "-c", REVIEW, folder, cwd=root)
    return json.loads(run(*m5, "oddaj", folder, "--json", cwd=root))["zip"]


@pytest.fixture
def package_downloads():
    if not os.environ.get("CI"):
        pytest.skip("Pobiera pakiety; włącza go zmienna CI=true.")


@pytest.mark.usefixtures("package_downloads")
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_install_and_do_the_whole_exercise(source, tmp_path, origin):
    if origin == "wheel":
        run(
            sys.executable,
            "-m",
            "build",
            "--wheel",
            "--no-isolation",
            "-o",
            tmp_path / "dist",
            cwd=source.root,
        )
        [package] = (tmp_path / "dist").glob("*.whl")
    else:
        repository = source.root.rename(tmp_path / "repo")
        for arguments in (
            ["init"],
            ["add", "."],
            ["-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-m", "t"],
        ):
            run("git", *arguments, cwd=repository)
        package = f"git+{repository.as_uri()}"
    venv.create(tmp_path / "env", with_pip=True)
    python, m5 = scripts(tmp_path / "env") / "python", scripts(tmp_path / "env") / "m5"
    run(python, "-m", "pip", "install", "-c", paths.WORKBOOK / "requirements.txt", package, cwd=tmp_path)

    run(m5, "nowy", "kopia żółta", cwd=tmp_path)
    submission = do_the_exercise(tmp_path / "kopia żółta", [m5], python)
    graded = json.loads(run(m5, "ocen", submission, "--wynik", "oceny", "--json", cwd=tmp_path))
    assert [(each["student"], each["failed_checks"], each["flags"]) for each in graded["students"]] == [
        (STUDENT, {"R6": []}, [])
    ]
    run(m5, "nowy", "moja", "--prowadzacy", cwd=tmp_path)
    assert "tura_1" in run(m5, "scenariusze", "--wzorzec", cwd=tmp_path / "moja")


@pytest.mark.usefixtures("package_downloads")
def test_copy_handed_over_as_a_zip_installs_itself(source, tmp_path):
    assert source.m5("nowy", tmp_path / "kopia").returncode == 0
    root = tmp_path / "Pobrane pliki" / "warsztat żółty"
    shutil.unpack_archive(shutil.make_archive(tmp_path / "paczka", "zip", tmp_path / "kopia"), root)
    assert do_the_exercise(
        root, [sys.executable, root / "start.py"], scripts(root / ".venv") / "python"
    ).endswith(".zip")


def test_new_copy_has_no_solution_and_overwrites_nothing(source, tmp_path):
    source.solve(REFERENCE)
    notebook = source.root / "notebooks/00_start.ipynb"
    output = '"outputs": [{"output_type": "stream", "name": "stdout", "text": "DECISION_ENDINGS"}]'
    notebook.write_text(notebook.read_text("utf-8").replace('"outputs": []', output), "utf-8")
    copy = Workbook(tmp_path / "kopia")
    assert source.m5("nowy", copy.root).returncode == 0
    assert copy.student_file.read_text("utf-8") == TEMPLATE
    assert "DECISION_ENDINGS" in solution_of(6)
    assert not [
        path for path in copy.root.rglob("*") if path.is_file() and b"DECISION_ENDINGS" in path.read_bytes()
    ]
    assert "tylko w kopii prowadzącego" in copy.m5("scenariusze", "--wzorzec").stderr

    work = copy.solve().student_file.read_bytes()
    assert source.m5("nowy", copy.root).returncode == 2
    assert copy.student_file.read_bytes() == work
