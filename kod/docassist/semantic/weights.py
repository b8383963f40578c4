"""Finding a model's files on this computer, and loading them. Nothing here downloads."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from docassist import host
from docassist.errors import DocAssistError

PACKAGES = ("torch==2.13.0", "transformers>=5.27,<6")
FILES = ["*.json", "*.safetensors", "*.model", "vocab.txt"]  # weights in pickle files could run code


class NoModelError(DocAssistError):
    pass


def has_packages() -> bool:
    return all(map(find_spec, ("torch", "transformers")))


def locate(name: str) -> Path:
    """A folder, or the downloaded copy of a model from the Hugging Face Hub."""
    if not has_packages():
        raise NoModelError(
            f"Semantyka wymaga dodatkowych pakietów i modeli. {host.current.to_get_semantics()}"
        )
    if (folder := Path(name).expanduser()).is_dir():
        return folder
    from huggingface_hub import try_to_load_from_cache

    try:
        weights = try_to_load_from_cache(name, "model.safetensors")
    except ValueError:  # no name of a model looks like this
        raise NoModelError(f"Nie ma folderu „{name}”. Podaj folder z modelem albo jego nazwę.") from None
    if not isinstance(weights, str):
        raise NoModelError(f"Model „{name}” nie jest pobrany. {host.current.to_get_semantics()}")
    return Path(weights).parent


def load(name: str, kind: str) -> tuple[Any, Any]:
    """The tokenizer and the network. `kind` names a class of the `transformers` package."""
    folder = locate(name)
    try:
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        # Some are stored in 16 bits, which most processors compute slowly.
        network = getattr(transformers, kind).from_pretrained(folder, dtype="float32", use_safetensors=True)
    except Exception as error:  # each library has its own for a damaged or missing file
        raise NoModelError(
            f"Nie udało się wczytać modelu „{name}” z folderu {folder} ({type(error).__name__}). "
            f"Sprawdź, czy to cały model w formacie safetensors, albo pobierz go ponownie. {host.current.to_get_semantics()}"
        ) from error
    return tokenizer, network.eval().requires_grad_(False)


def version(name: str) -> str:
    """Changes when the files do, without reading hundreds of megabytes."""
    files = sorted(path for pattern in FILES for path in locate(name).glob(pattern))
    return str([(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files])
