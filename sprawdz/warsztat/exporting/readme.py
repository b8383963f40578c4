"""An exported project's README. It states only figures measured on the same code and documents."""

from typing import NamedTuple

import jinja2

from docassist.files import read_text
from docassist.semantic.weights import FILES, PACKAGES
from docassist.settings import DEFAULT_MODELS, LIVE_MODES, Settings
from docassist.shapes import Json
from warsztat import paths
from warsztat.measuring.causes import CAUSES, READ_CHARACTERS
from warsztat.measuring.questions import read_questions
from warsztat.measuring.report import Report
from warsztat.measuring.store import Measurement, Setup, file_of, newest_first, rate
from warsztat.runs.manifest import docassist_digest
from warsztat.runs.project import OwnProject

_TEMPLATE = paths.DATA / "README_projektu.szablon"
_STARTER_QUESTIONS = paths.DATA / "projekt" / "pytania.jsonl"
_STARTER_SCHOOL = "Akademii Przykładowej"
_MOST_MEASUREMENTS = 5
_SEMANTIC_MODELS = Settings.embedding_model, Settings.reranker_model


class Readme(NamedTuple):
    text: str
    measurements: list[int]  # the numbers of those in it
    note: str  # tells the student which they are, or why there are none


def readme(own: OwnProject, *, embeds: bool) -> Readme:
    project = own.current()
    library, parts = project.runtime.library(), project.parts.describe()
    exported = {
        "code": own.code,
        "parts": parts,
        "documents": library.fingerprint,
        "docassist": docassist_digest(),
    }
    measured = list(newest_first())
    found = _newest_of_each([each for each in measured if not _objection(each, exported, library.version)])
    template = jinja2.Template(read_text(_TEMPLATE), trim_blocks=True, keep_trailing_newline=True)
    text = template.render(
        documents=len(library.documents),
        is_starter=all(_STARTER_SCHOOL in each.title for each in library.documents.values()),
        parts=parts,
        figures=[_figures(each, is_semantic=each.setup.retriever != library.version) for each in found],
        read_characters=READ_CHARACTERS,
        models=DEFAULT_MODELS,
        downloads=[_download(Settings.embedding_model)] * embeds,
    )
    if numbers := [each.number for each in found]:
        which = "pomiaru" if len(numbers) == 1 else "pomiarów"
        return Readme(text, numbers, f"README podaje wyniki {which} nr {', '.join(map(str, numbers))}.")
    cause = (
        _objection(measured[0], exported, library.version) if measured else "nie ma jeszcze żadnego pomiaru"
    )
    return Readme(text, [], f"README nie podaje wyników, bo {cause}. Zmierz asystenta i powtórz eksport.")


def _objection(measurement: Measurement, exported: Json, retriever: str) -> str | None:
    """Why its figure is not about the exported assistant."""
    setup, name = measurement.setup, f"pomiar nr {measurement.number}"
    if setup.documents != exported["documents"]:
        return f"{name} dotyczy innych dokumentów albo innej ich wersji ({measurement.documents_dir})"
    if any(getattr(setup, field) != value for field, value in exported.items()):
        return f"{name} dotyczy innej wersji kodu"
    if setup.validates:
        return f"{name} korzystał z walidacji, której serwer nie włącza"
    if setup.retriever != retriever and not all(model in setup.retriever for model in _SEMANTIC_MODELS):
        return f"{name} korzystał z innego wyszukiwania niż serwer"
    return None


def _newest_of_each(measured: list[Measurement]) -> list[Measurement]:
    """For each file of questions and each choice of models."""
    newest: dict[str, Measurement] = {}
    for each in measured:
        newest.setdefault(each.questions_file + each.setup.model_dump_json(), each)
    return list(newest.values())[:_MOST_MEASUREMENTS]


def _figures(measurement: Measurement, *, is_semantic: bool) -> Json:
    """No file's name or path, since those may hold the student's own."""
    report, cases = Report(measurement, None, is_final=False), measurement.cases
    starter = (
        {each.key for each in read_questions(_STARTER_QUESTIONS)} if _STARTER_QUESTIONS.is_file() else ()
    )
    packages = " ".join(f'"{each}"' for each in PACKAGES)
    models = map(_download, _SEMANTIC_MODELS)
    return {
        "report": report,
        "day": measurement.created_at[:10],
        "settings": ", ".join(f"{name}={value}" for name, value in _live_settings(measurement.setup).items()),
        "is_starter": all(case.key in starter for case in cases),
        "hidden": _was_final_shown(measurement)
        and rate([case for case in cases if case.is_hidden]).describe(),
        "causes": {CAUSES[cause].title: count for cause, count in report.causes.items()},
        "flags": _flags(measurement.setup, is_semantic=is_semantic),
        "semantic_steps": is_semantic and [f"python -m pip install {packages}", *models],
    }


def _was_final_shown(measurement: Measurement) -> bool:
    """Asking for the final figure leaves its page."""
    stored = file_of(measurement.number)
    return stored.with_name(f"{stored.stem}_koncowy.html").is_file()


def _live_settings(setup: Setup) -> Json:
    return dict(setup.model["settings"]) if setup.model["origin"] in LIVE_MODES else {}


def _flags(setup: Setup, *, is_semantic: bool) -> str | None:
    """That make the server run as it was measured. None if a recording stood in for a model."""
    model, rewriter = setup.model, setup.rewriter
    if "checkpoint" in (model["origin"], rewriter and rewriter["origin"]):
        return None
    flags = [f"--tryb {model['origin']}"]
    if model["origin"] in LIVE_MODES:
        flags.append(f"--model {model['model']}")
    if (tokens := _live_settings(setup).get("num_predict")) not in (None, Settings.max_tokens):
        flags.append(f"--limit-tokenow {tokens}")
    if rewriter:
        flags.append(f"--tryb-przepisywania {rewriter['origin']} --model-przepisywania {rewriter['model']}")
    elif setup.parts["rewriter"] and model["origin"] in LIVE_MODES:
        flags.append("--tryb-przepisywania offline")
    return " ".join([*flags, *["--semantyka"] * is_semantic])


def _download(model: str) -> str:
    return " ".join(["hf download", model, *(f'--include "{each}"' for each in FILES)])
