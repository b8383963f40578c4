"""An exported project's README. It states only figures measured on the same code and documents."""

import jinja2

from docassist.files import read_text
from docassist.settings import DEFAULT_MODELS, LIVE_MODES
from docassist.shapes import Json
from warsztat import paths
from warsztat.measuring.causes import CAUSES, READ_CHARACTERS
from warsztat.measuring.report import Report
from warsztat.measuring.store import Measurement, Setup, file_of, newest_first, rate
from warsztat.runs.manifest import docassist_digest
from warsztat.runs.project import OwnProject

_TEMPLATE = paths.DATA / "README_projektu.szablon"
_MOST_MEASUREMENTS = 5


def readme(own: OwnProject, *, embeds: bool) -> tuple[str, list[int]]:
    """Its text, and the numbers of the measurements in it."""
    project = own.current()
    library = project.runtime.library()
    found = _still_true(own.code, library.fingerprint)
    template = jinja2.Template(read_text(_TEMPLATE), trim_blocks=True, keep_trailing_newline=True)
    text = template.render(
        documents=len(library.documents),
        parts=project.parts.describe(),
        figures=[_figures(each, library.version) for each in found],
        read_characters=READ_CHARACTERS,
        models=DEFAULT_MODELS,
        embedding_model=embeds and project.runtime.settings.embedding_model,
    )
    return text, [each.number for each in found]


def _still_true(code: str, documents: str) -> list[Measurement]:
    """The newest for each file of questions and each choice of models. The server never validates."""
    newest: dict[str, Measurement] = {}
    for each in newest_first():
        setup = each.setup
        if (setup.code, setup.documents, setup.docassist) == (code, documents, docassist_digest()):
            newest.setdefault(each.questions_file + setup.model_dump_json(), each)
    return [each for each in newest.values() if not each.setup.validates][:_MOST_MEASUREMENTS]


def _figures(measurement: Measurement, plain_retriever: str) -> Json:
    report = Report(measurement, None, is_final=False)
    hidden = rate([case for case in measurement.cases if case.is_hidden])
    return {
        "report": report,
        "day": measurement.created_at[:10],
        "mode": measurement.setup.model["origin"],
        "hidden": _was_final_shown(measurement) and hidden.describe(),
        "causes": {CAUSES[cause].title: count for cause, count in report.causes.items()},
        "flags": _flags(measurement.setup, is_semantic=measurement.setup.retriever != plain_retriever),
    }


def _was_final_shown(measurement: Measurement) -> bool:
    """Asking for the final figure leaves its page."""
    stored = file_of(measurement.number)
    return stored.with_name(f"{stored.stem}_koncowy.html").is_file()


def _flags(setup: Setup, *, is_semantic: bool) -> str | None:
    """That make the server run as it was measured. None if a recording stood in for a model."""
    model, rewriter = setup.model, setup.rewriter
    if "checkpoint" in (model["origin"], rewriter and rewriter["origin"]):
        return None
    flags = [f"--tryb {model['origin']}"]
    if model["origin"] in LIVE_MODES:
        flags.append(f"--model {model['model']}")
    if rewriter:
        flags.append(f"--tryb-przepisywania {rewriter['origin']} --model-przepisywania {rewriter['model']}")
    elif setup.parts["rewriter"] and model["origin"] in LIVE_MODES:
        flags.append("--tryb-przepisywania offline")
    return " ".join([*flags, *["--semantyka"] * is_semantic])
