"""An image is all that Pyodide will see: its files, and the memory of a Python that has already warmed up."""

import hashlib
import json
import os
import shutil
import sys
import time
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from warsztat.grading.isolation.allowance import MAX_MEMORY
from warsztat.grading.isolation.wasm.download import built_once, deno, downloaded, run

ROOT = "/warsztat"
_PACKAGES = "/pakiety"  # a snapshot fails if Pyodide finds any in site-packages
_BOOT = Path(__file__).with_name("boot.mjs")
_KEPT_SECONDS = 7 * 24 * 3600  # since an image's last use
_V8_FLAGS = (
    f"--wasm-max-mem-pages={MAX_MEMORY // 65536}",
    "--max-old-space-size=256",
    "--wasm-tiering-budget=2000000000",  # in a run of a second or two, optimising costs more than it saves
)
_UNUSED = (".pyd", ".pyi", ".h", ".a")
_START = f"import sys; sys.path += ['{ROOT}/kod', '{ROOT}/sprawdz', '{_PACKAGES}']\n"


@dataclass(frozen=True)
class Image:
    folder: Path

    @property
    def cwd(self) -> Path:
        """The only folder that Deno may read, and only until Python runs."""
        return self.folder.parents[1]

    def command(self, program: str | None) -> list[str]:
        """Without a program, it runs the image's `warm_up.py` and saves the memory."""
        # A module's import has permissions of its own, which by default admit some public hosts.
        refusals = ["--no-prompt", "--no-config", "--no-remote", "--no-npm", "--deny-import"]
        rights = ["--allow-read=.", *(["--allow-write=."] if program is None else [])]
        place = self.folder.relative_to(self.cwd).as_posix()
        arguments = [place] if program is None else [place, program]
        engine = ["--quiet", "--no-code-cache", f"--v8-flags={','.join(_V8_FLAGS)}"]
        return [deno(), "run", *engine, *refusals, *rights, str(_BOOT), *arguments]

    @property
    def environment(self) -> dict[str, str]:
        """Deno's own stores (localStorage, caches) need no permission, so their folders are a file."""
        stores = ("DENO_DIR", "TMPDIR", "TEMP", "TMP")
        needed = {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}
        switches = dict.fromkeys(("DENO_NO_UPDATE_CHECK", "DENO_NO_PACKAGE_JSON", "NO_COLOR"), "1")
        places = dict.fromkeys(("HOME", "USERPROFILE"), str(self.folder)) | {"TZ": "UTC"}
        return needed | switches | places | dict.fromkeys(stores, str(self.folder / "files.json"))


def image_of(workbook: Path, parts: Iterable[str], warm_up: str = "") -> Image:
    """With these files and folders of a workbook under ROOT, after the program `warm_up` has run."""
    files = {
        f"{ROOT}/{file.relative_to(workbook).as_posix()}": file.read_bytes()
        for part in parts
        for file in sorted([workbook / part, *(workbook / part).rglob("*")])
        if file.is_file() and "__pycache__" not in file.parts
    }
    fingerprint = hashlib.sha256(warm_up.encode() + _BOOT.read_bytes())
    for name, content in files.items():
        fingerprint.update(f"{name}:{len(content)}:".encode() + content)
    download = downloaded()

    def build(folder: Path) -> None:
        print("Przygotowuję piaskownicę na kod studentów (kilkanaście sekund)…", file=sys.stderr)
        for other in folder.parent.glob("*/"):
            if time.time() - other.stat().st_mtime > _KEPT_SECONDS:
                shutil.rmtree(other.rename(other.with_suffix(".part")), ignore_errors=True)
        everything = _installed(download / "wheels") | files
        (folder / "files.json").write_text(json.dumps({k: len(v) for k, v in everything.items()}), "utf-8")
        (folder / "files.bin").write_bytes(b"".join(everything.values()))
        image = Image(folder)
        (folder / "warm_up.py").write_text(_START + warm_up, "utf-8")
        command = image.command(None)
        run(command, "Pyodide się nie uruchomił", cwd=image.cwd, env=image.environment)

    folder = built_once(download / "images" / fingerprint.hexdigest()[:16], build)
    os.utime(folder)
    return Image(folder)


def _installed(wheels: Path) -> dict[str, bytes]:
    files = {}
    for wheel in sorted(wheels.glob("*.whl")):
        with zipfile.ZipFile(wheel) as archive:
            for name in archive.namelist():
                if not (name.endswith(("/", *_UNUSED)) or "/tests/" in name):
                    files[f"{_PACKAGES}/{name}"] = archive.read(name)
    return files
