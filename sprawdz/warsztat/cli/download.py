"""`m5 modele`: the packages and the models that `--semantyka` needs."""

import importlib
import runpy
import shutil
import subprocess
import sys
from argparse import Namespace
from importlib.util import find_spec
from pathlib import Path

from docassist.errors import DocAssistError
from docassist.semantic import weights
from docassist.semantic.weights import PACKAGES
from docassist.settings import Settings
from warsztat import paths
from warsztat.cli.common import Answer

_MEGABYTES = {Settings.embedding_model: 490, Settings.reranker_model: 490, Settings.verifier_model: 580}
# On Linux, the usual build of PyTorch brings the libraries for graphics cards.
_PACKAGE_GIGABYTES = 6 if sys.platform == "linux" else 1
_AGAIN = "Potem uruchom to samo polecenie jeszcze raz."


def download(options: Namespace) -> Answer:
    settings = Settings.from_options(
        "",
        semantic=True,
        validate=True,
        embedding_model=options.model_wektorow,
        reranker_model=options.model_rankingu,
        verifier_model=options.model_weryfikatora,
    )
    names = list(settings.semantic_models.values())
    wanted = [name for name in names if not Path(name).expanduser().is_dir()]
    wanted = [name for name in wanted if options.od_nowa or not _is_downloaded(name)]
    needs_packages = not weights.has_packages()
    sizes = [f"pakiety PyTorch i Transformers: do {_PACKAGE_GIGABYTES} GB na dysku"] * needs_packages
    sizes += [f"{name}: około {_MEGABYTES[name]} MB" if name in _MEGABYTES else name for name in wanted]
    if sizes:
        print("Do pobrania (Ctrl+C przerywa):", *(f"  {line}" for line in sizes), sep="\n", file=sys.stderr)
    if needs_packages:
        _install_packages()
    for name in wanted:
        _fetch(name, again=options.od_nowa)
    print("Sprawdzam, czy modele działają…", file=sys.stderr)
    _try_out(settings)
    return Answer(
        "Modele działają. Włączysz je opcją --semantyka, np. python start.py czat --semantyka,\n"
        "a w notatniku ustawieniem semantic=True, np. nb.chat(m, semantic=True).\n"
        "Otwarty notatnik wymaga restartu jądra.",
        {"models": {name: str(weights.locate(name)) for name in names}},
    )


def _is_downloaded(name: str) -> bool:
    try:
        return (weights.locate(name) / "tokenizer.json").is_file()
    except weights.NoModelError:
        return False


def _install_packages() -> None:
    if not find_spec("pip"):
        raise DocAssistError(f"W tym środowisku nie ma programu pip. Zainstaluj w nim: {' '.join(PACKAGES)}")
    if shutil.disk_usage(sys.prefix).free < _PACKAGE_GIGABYTES * 10**9:
        raise DocAssistError(f"Na dysku jest mniej niż {_PACKAGE_GIGABYTES} GB. Zwolnij miejsce. {_AGAIN}")
    command = [sys.executable, "-I", "-X", "utf8", "-m", "pip", "install", "--disable-pip-version-check"]
    if (pins := paths.WORKBOOK / "requirements.txt").is_file():  # the course's own packages must not move
        command.append(f"--constraint={pins}")
    environment = runpy.run_path(str(paths.WORKBOOK / "start.py"))["pip_environment"](Path(sys.executable))
    if subprocess.call([*command, *PACKAGES], env=environment, stdin=subprocess.DEVNULL, stdout=sys.stderr):
        raise DocAssistError(
            "Nie udało się zainstalować pakietów; przyczynę podaje komunikat powyżej. Sprawdź połączenie z "
            "internetem i miejsce na dysku. PyTorch nie ma wersji dla Maców z procesorem Intel ani, zwykle, dla "
            f"najnowszego Pythona. {_AGAIN}"
        )
    importlib.invalidate_caches()


def _fetch(name: str, *, again: bool) -> None:
    from huggingface_hub import snapshot_download

    print(f"Pobieram {name}", file=sys.stderr)
    try:
        # Subfolders hold the same weights in other formats.
        snapshot_download(name, allow_patterns=weights.FILES, ignore_patterns="*/*", force_download=again)
    except Exception as error:  # the hub's, the HTTP client's or the disk's
        raise DocAssistError(
            f"Nie udało się pobrać modelu „{name}” ({type(error).__name__}). Sprawdź jego nazwę, połączenie z "
            f"internetem i miejsce na dysku. {_AGAIN}"
        ) from error


def _try_out(settings: Settings) -> None:
    from docassist.semantic.encoder import open_encoder
    from docassist.semantic.entailment import open_entailment
    from docassist.semantic.reranker import open_reranker

    open_encoder(settings.embedding_model).encode(["To jest próba."])
    open_reranker(settings.reranker_model).relevance("Co to jest?", ["To jest próba."])
    open_entailment(settings.verifier_model).weigh("To jest próba.", "To próba.")
