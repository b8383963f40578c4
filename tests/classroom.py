"""Makes submissions, good and bad, for the grading tests."""

import io
import json
import random
import zipfile
from functools import partial
from pathlib import Path

from helpers import REPORT, TEMPLATE, module_with, reference_run, solution_of
from warsztat import paths
from warsztat.course.diagnoses import model_reviews
from warsztat.grading import grader
from warsztat.handin import reviews
from warsztat.handin.packing import pack
from warsztat.runs import store

# These submissions have random words and no diagnoses, so they get full points by a rubric that asks for none, unread.
RUBRIC_1 = Path(__file__).parent / "samples/1f644fa/rubryka.toml"
grade_class = partial(grader.grade_class, rubric=RUBRIC_1, accept_rest=True)
SOLUTION = solution_of(6)
FIRST_STEP = "    turn = begin_turn(state)\n"
VOCABULARY = sorted(set((paths.DOCUMENTS / "DOC-INSTR.md").read_text("utf-8").split()))


def doing(statement, when="True"):
    """The solution, with something extra at the start of a turn."""
    return SOLUTION.replace(FIRST_STEP, f"    if {when}:\n        {statement}\n{FIRST_STEP}")


def submit(student, code=SOLUTION, *, swap_code=None, words_of=None, evidence=None, **options):
    """A packed submission. `swap_code` replaces the code afterwards, so that it never runs in the tests' process."""
    run = reference_run(module_with(code), student, **options)
    if swap_code:
        (run.folder / store.CODE).write_text(f"{TEMPLATE}\n\n{swap_code}", "utf-8")
        reseal(run.folder)
    pick = random.Random(words_of or student).choices
    texts = {
        case: {
            "obserwacja": " ".join(pick(VOCABULARY, k=12)),
            "dowod": evidence or model_reviews()[case].dowod,
            "wniosek": " ".join(pick(VOCABULARY, k=12)),
        }
        for case in run.by_case
    }
    reviews.save_reviews(run, texts)
    reviews.save_report(run, REPORT)
    return pack(run.folder).path


def reseal(folder):
    manifest = store.read_manifest(folder)
    manifest.seal.files = store.seal_files(folder)
    manifest.save(folder)


def edit_manifest(folder, change):
    content = json.loads((folder / store.MANIFEST).read_bytes())
    change(content)
    (folder / store.MANIFEST).write_text(json.dumps(content), "utf-8")


def zipped(entries):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content.read_bytes() if isinstance(content, Path) else content)
    return output.getvalue()


def unzipped(path, prefix=""):
    with zipfile.ZipFile(path) as archive:
        return {prefix + name: archive.read(name) for name in archive.namelist()}


def lay_out(folder, entries):
    for name, content in entries.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.read_bytes() if isinstance(content, Path) else content)
    return folder


def moodle(name, number, file="praca.zip"):
    return f"{name}_{number}_assignsubmission_file/{file}"
