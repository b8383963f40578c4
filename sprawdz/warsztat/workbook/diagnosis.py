"""What is wrong with a set-up, and how to mend it."""

import os
import platform
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import metadata

from docassist.errors import DocAssistError, ModelError
from docassist.folders import FOLDERS
from docassist.keys import KEY_VARIABLE, api_key
from docassist.semantic.weights import NoModelError, locate
from docassist.settings import Settings
from docassist.text import squeeze, without_controls
from warsztat import paths

_ESSENTIAL = "jupyterlab ipykernel ipywidgets anywidget pandas numpy pydantic jinja2 filelock ollama openai snowballstemmer"
_REINSTALL = "Uruchom warsztat poleceniem: python start.py. Jeśli to nie pomoże, usuń najpierw folder .venv."


@dataclass(frozen=True)
class Finding:
    name: str
    ok: bool
    detail: str
    fix: str = ""
    required: bool = True  # the course itself needs no model


def diagnose(
    mode: str | None = None, model: str | None = None, timeout: float = Settings.timeout
) -> list[Finding]:
    """Naming a mode makes that mode's needs required."""
    findings = [_python(), *_packages()]
    if findings[1].ok:
        findings += [
            *_workbook(),
            *_ollama(model, mode == "ollama", timeout),
            *(_openai(model, timeout) if mode == "openai" else [_key()]),
        ]
    return findings


def _python() -> Finding:
    fix = "Zainstaluj Pythona 3.11 lub nowszego."
    return Finding(
        "Python", sys.version_info[:2] >= (3, 11), f"{platform.python_version()} ({sys.executable})", fix
    )


def _installed(name: str) -> str | None:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None


def _packages() -> Iterator[Finding]:
    missing = [name for name in _ESSENTIAL.split() if not _installed(name)]
    yield Finding(
        "Pakiety", not missing, f"brakuje: {', '.join(missing)}" if missing else "zainstalowane", _REINSTALL
    )
    fix = f"Potrzebny tylko w etapie R7; nie ma go dla Linuksa ani Windowsa na procesorach Arm. {_REINSTALL}"
    version = _installed("morfeusz2")
    yield Finding("Słownik Morfeusz", bool(version), version or "brak", fix, required=False)
    try:
        for model in Settings(semantic=True, validate=True).semantic_models.values():
            locate(model)
        yield Finding("Modele semantyczne", True, "pobrane")
    except NoModelError:
        fix = "Potrzebne tylko z opcją --semantyka. Pobierzesz je poleceniem: python start.py modele"
        yield Finding("Modele semantyczne", False, "brak", fix, required=False)


def _workbook() -> Iterator[Finding]:
    from docassist.models.checkpoint import read_checkpoint
    from docassist.retrieval.library import open_library
    from warsztat.student.loader import load_module

    if paths.WORKBOOK.name == "m5_workbook":  # the installed template, not anybody's workbook
        yield Finding(
            "Warsztat", False, "nie ma go w tym folderze", "Przejdź do niego albo utwórz go: m5 nowy KATALOG"
        )
        return
    restore = "Skopiuj folder dane z nowej kopii warsztatu."
    for name, attempt, fix in (
        ("Plik kod/moj_m5.py", load_module, "Popraw wskazany wiersz; oryginał to dane/moj_m5.szablon."),
        ("Dokumenty", lambda: open_library(paths.DOCUMENTS), restore),
        ("Checkpoint", lambda: read_checkpoint(paths.default_checkpoint()), restore),
        ("Zapis w wyniki/", _try_writing, "Zwolnij miejsce albo przenieś warsztat do własnego folderu."),
    ):
        try:
            attempt()
            yield Finding(name, True, "w porządku")
        except (DocAssistError, OSError) as error:
            yield Finding(name, False, str(error), fix)


def _try_writing() -> None:
    FOLDERS.runs.mkdir(exist_ok=True)
    with tempfile.TemporaryFile(dir=FOLDERS.runs, buffering=0) as file:
        file.write(b"proba")


def _ollama(model: str | None, required: bool, timeout: float) -> Iterator[Finding]:
    from docassist.models.ollama_model import OllamaModel

    settings = Settings(mode="ollama", model=model, timeout=5)
    try:
        client = OllamaModel(settings)
        installed = client.installed_models()
    except ModelError as error:
        yield Finding("Ollama", False, str(error), "Jeśli jej nie masz, pobierz ją z ollama.com.", required)
        return
    yield Finding("Ollama", True, f"modele: {', '.join(installed) or 'brak'}")
    try:
        client.check()
        yield Finding("Model", True, str(settings.model_name))
    except ModelError as error:
        yield Finding("Model", False, str(error), "Inny model wskażesz opcją --model.", required)
        return
    if required:
        yield _trial_turn("ollama", model, timeout)


def _trial_turn(mode: str, model: str | None, timeout: float, if_unreadable: str = "") -> Finding:
    """One real turn on the ready functions, so it needs none of the student's code."""
    from warsztat.course.cases import cases_of
    from warsztat.course.description import MAIN_STAGE
    from warsztat.display.progress import progress_bar
    from warsztat.runs.flows import FLOWS
    from warsztat.runs.runner import Runner
    from warsztat.student.loader import TEMPLATE_FILE, load_module, runtime_of

    module, question = load_module(TEMPLATE_FILE), next(iter(cases_of(MAIN_STAGE).values())).message
    module.configure("", mode=mode, model=model, timeout=timeout)
    runner = Runner()
    with progress_bar("Próbna tura"), runner.watching(runtime_of(module)):
        result = FLOWS["model_chooses"](module, question, module.new_state())
    diagnostics = result["diagnostics"]
    if runner.outage or result["status"] == "error":  # the scenarios would end the same way
        failure = diagnostics.get("failure") or {"kind": "malformed", "message": result["answer"]}
        advice = if_unreadable if failure["kind"] == "malformed" else ""
        fix = f"{advice} Możesz też wskazać inny model opcją --model.".strip()
        return Finding("Próbna tura", False, without_controls(failure["message"]), fix)
    names = {"selector": "wybór narzędzia", "answer": "odpowiedź"}
    parts = ", ".join(f"{names[call['kind']]} {call['seconds']:.0f} s" for call in diagnostics["model_calls"])
    detail = (
        f"trwała {diagnostics['seconds']:.0f} s ({parts}). Pierwsza tura obejmuje wczytanie modelu i przykładów, "
        f"więc następne bywają krótsze.\n    Pytanie: {question}\n    Odpowiedź: {squeeze(result['answer'])}"
    )
    answered = result["status"] == "answered" and result["rag"] is not None and not result["rag"]["refused"]
    fix = "Serwer działa, ale ten model nie odpowiedział z dokumentów. Wypróbuj inny opcją --model."
    return Finding("Próbna tura", answered, without_controls(detail), fix, required=False)


def _openai(model: str | None, timeout: float) -> Iterator[Finding]:
    """Only on request, since it leaves this computer."""
    from docassist.models.openai_model import OpenAIModel

    try:
        client = OpenAIModel(Settings(mode="openai", model=model, timeout=timeout))
        client.check()
    except ModelError as error:
        yield Finding("OpenAI", False, "nie działa", str(error))
        return
    yield Finding("OpenAI", True, "serwer odpowiada i zna ten model")
    advice = f"Serwer może nie pilnować formatu odpowiedzi. {client.dialect.other_format()}"
    yield _trial_turn("openai", model, timeout, advice)


def _key() -> Finding:
    if api_key():
        return Finding("Klucz OpenAI", True, "ustawiony; sprawdzisz go opcją --tryb openai")
    command = f'$env:{KEY_VARIABLE}="..."' if os.name == "nt" else f"export {KEY_VARIABLE}=..."
    return Finding(
        "Klucz OpenAI", False, "brak", f"Potrzebny tylko w trybie openai. W terminalu: {command}", False
    )
