"""The part of a site that is the same for every course: JupyterLab, Pyodide and the packages. It is made once."""

import json
import sys
from pathlib import Path

from docassist.files import digest, encode_json
from docassist.shapes import Json
from warsztat.grading.isolation.wasm.download import (
    VERSION,
    built_once,
    cache_folder,
    downloaded,
    fetch_wheels,
)
from warsztat.website.application import application
from warsztat.website.archives import Files, read_folder, unzipped, write_folder, zipped

PYTHON = "m5/python.json"  # what frontend/worker.js is told
_HERE = Path(__file__).parent
_WHEELS = _HERE / "wheels.txt"
_MAKERS = ("wheels.txt", "runtime.py", "application.py", "archives.py")
_FRONT_END_ONLY = ("jupyterlite_core", "jupyterlite_pyodide_kernel", "jupyterlab_widgets")
_KERNEL = ("pyodide_kernel", "ipykernel")  # wheels inside jupyterlite-pyodide-kernel's own
_UNUSED = (".pyd", ".pyi", ".h", ".a", ".map")
# Every notebook imports these, so they are fetched beside Python. Any other waits for its first import.
_AT_START = """
    annotated_types anywidget asttokens comm executing ipython ipywidgets jinja2 markdown_it_py markupsafe mdurl numpy
    platformdirs psygnal pure_eval pydantic pydantic_core pygments pyodide_kernel snowballstemmer stack_data traitlets
    typing_extensions typing_inspection
""".split()


def runtime() -> Files:
    pyodide = downloaded()
    made_from = digest(b"".join([pyodide.name.encode(), *((_HERE / name).read_bytes() for name in _MAKERS)]))
    wheels = built_once(cache_folder() / "strona" / f"pakiety-{digest(_WHEELS.read_bytes())}", _fetch)

    def build(folder: Path) -> None:
        print("Przygotowuję pakiety strony (jednorazowo, około minuty)…", file=sys.stderr)
        found = {
            _name(path.name): unzipped(path)
            for place in (pyodide, wheels)
            for path in sorted(place.glob("wheels/*.whl"))
        }
        write_folder(folder, application(found.values()) | _python(pyodide / "pyodide", _packages(found)))

    return read_folder(built_once(cache_folder() / "strona" / made_from, build))


def _fetch(folder: Path) -> None:
    print("Pobieram JupyterLite (jednorazowo, około 25 MB)…", file=sys.stderr)
    fetch_wheels(_WHEELS, folder)


def _name(wheel: str) -> str:
    return wheel.rpartition("/")[2].partition("-")[0].lower()


def _packages(wheels: dict[str, Files]) -> dict[str, Files]:
    inner = wheels["jupyterlite_pyodide_kernel"]
    kernel = {_name(name): unzipped(inner[name]) for name in inner if name.endswith(".whl")}
    return {
        name: {path: content for path, content in files.items() if _is_used(path)}
        for name, files in (wheels | {name: kernel[name] for name in _KERNEL}).items()
        if name not in _FRONT_END_ONLY
    }


def _is_used(path: str) -> bool:
    return not (path.endswith(_UNUSED) or "/tests/" in path or path.partition("/")[0].endswith(".data"))


def _python(pyodide: Path, packages: dict[str, Files]) -> Files:
    own, files = read_folder(pyodide), Files()

    def archive(name: str, content: Files) -> Json:
        file, packed = zipped(name, content)
        files[f"m5/python/{file}"] = packed
        return {"file": file, "size": len(packed)}

    # Many servers do not know that .mjs is a script.
    scripts = {name: f"{name}-{VERSION}.js" for name in ("pyodide", "pyodide.asm")}
    files |= {f"m5/python/{file}": own[f"{name}.mjs"] for name, file in scripts.items()}
    told = {
        "scripts": scripts,
        "info": json.loads(own["pyodide-lock.json"])["info"],
        "core": archive("python", {name: own[name] for name in ("pyodide.asm.wasm", "python_stdlib.zip")}),
        "packages": [
            archive(name, content) | {"modules": _modules(content), "at_start": name in _AT_START}
            for name, content in packages.items()
        ],
    }
    return files | {PYTHON: encode_json(told)}


def _modules(files: Files) -> list[str]:
    tops = {path.partition("/")[0].removesuffix(".py") for path in files}
    return sorted(filter(str.isidentifier, tops))
