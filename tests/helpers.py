import ast
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from docassist.runs import new_run
from warsztat.course.description import STAGES
from warsztat.handin import reviews
from warsztat.runs.scenarios import run_scenarios
from warsztat.student.extras import EXTRAS_REFERENCE, EXTRAS_TEMPLATE
from warsztat.student.loader import REFERENCE_FILE, TEMPLATE_FILE, load_module

STUDENT = "Żaneta Testowa"
TEMPLATE = TEMPLATE_FILE.read_text("utf-8")
REFERENCE = REFERENCE_FILE.read_text("utf-8")
EXTRAS_SOLUTION = EXTRAS_REFERENCE.read_text("utf-8")
WITH_REWRITER = "\n\ndef my_project():\n    return {'rewriter': rewrite_followup}\n"
REPORT = {
    "granice": "Reguły zakresu znają tylko część sformułowań.",
    "dowody": "tura_2 ma decision.action=show_last_sources.",
    "przekazanie_do_M6": "Policzyć pomyłki selektora.",
    "zakonczenie_bez_odpowiedzi": "tls_prog słusznie kończy się below_threshold.",
    "blad_modelu": "W tura_2 selektor wybrał złe narzędzie.",
}


def solution_of(*stages, source=REFERENCE):
    """The part of a solution that belongs to these stages, with its constants and helpers."""
    others = {name for number, stage in STAGES.items() if number not in stages for name in stage.functions}
    kept = [node for node in ast.parse(source).body if getattr(node, "name", "") not in others]
    lines = source.splitlines()
    return "\n\n\n".join("\n".join(lines[node.lineno - 1 : node.end_lineno]) for node in kept) + "\n"


def module_with(addition):
    """The shipped file with something pasted at its end."""
    return load_module(TEMPLATE_FILE, f"{TEMPLATE}\n\n{addition}".encode())


def extras_source(addition):
    return f"{EXTRAS_TEMPLATE.read_text('utf-8')}\n\n{addition}"


def extras_with(addition):
    return load_module(EXTRAS_TEMPLATE, extras_source(addition).encode())


def reference_run(m, student=STUDENT, stage=6, **options):
    m.configure(student, save_raw=True, **options)
    return run_scenarios(m, STAGES[stage], new_run(student, f"{stage}_ksiazka"))


def good_reviews(results):
    return {
        result["result_id"]: {
            "obserwacja": f"Tura {result['case_id']} ma status {result['status']}.",
            "dowod": f"status={result['status']}; reason={result['reason']}",
            "wniosek": "Koordynator domknął turę.",
        }
        for result in results
    }


def finish(run):
    reviews.save_reviews(run, reviews.read_reviews(good_reviews(run.results), run))
    reviews.save_report(run, REPORT)
    return run


def read_rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


@dataclass
class Workbook:
    root: Path

    @property
    def student_file(self):
        return self.root / "kod/moj_m5.py"

    @property
    def extras_file(self):
        return self.root / "kod/moje_dodatki.py"

    @property
    def runs(self):
        return sorted((self.root / "wyniki").glob("*__*"))

    def solve(self, addition=None):
        self.student_file.write_text(f"{TEMPLATE}\n\n{addition or solution_of(6)}", "utf-8")
        return self

    def solve_extras(self, addition=EXTRAS_SOLUTION):
        self.extras_file.write_text(extras_source(addition), "utf-8")
        return self

    def command(self, *arguments):
        return [sys.executable, str(self.root / "sprawdz/m5_launcher.py"), *map(str, arguments)]

    def m5(self, *arguments, typed="", env=None):
        return subprocess.run(
            self.command(*arguments),
            cwd=self.root,
            input=typed,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | (env or {}),
            check=False,
            timeout=900,
        )

    def execute(self, name, edit=None):
        """Run a notebook in a real kernel, save it as JupyterLab would, and return its text by cell id."""
        import nbformat
        from nbclient import NotebookClient

        path = self.root / "notebooks" / name
        notebook = nbformat.read(path, 4)
        if edit:
            edit({cell.id: cell for cell in notebook.cells})
        NotebookClient(notebook, timeout=300, resources={"metadata": {"path": str(path.parent)}}).execute()
        nbformat.write(notebook, path)
        return {
            cell.id: "\n".join(map(_output_text, cell.outputs))
            for cell in notebook.cells
            if "outputs" in cell
        }


def _output_text(output):
    data = output.get("data", {})
    return output.get("text") or data.get("text/html") or data.get("text/plain", "")
