"""The bubblewrap sandbox: Python and the shared parts of the workbook, read-only, and nothing else."""

import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from warsztat import paths
from warsztat.grading.isolation.allowance import SHARED_PARTS

ROOT, HOME = Path("/warsztat"), "/praca"
_SYSTEM = ("/usr", "/lib", "/lib64", "/etc/ld.so.cache")
_SCRATCH_BYTES = 64_000_000


def works() -> bool:
    if sys.platform == "linux":
        with suppress(OSError, subprocess.SubprocessError):
            probe = [*command(), sys.executable, "-I", "-S", "-c", ""]
            subprocess.run(probe, env={}, capture_output=True, check=True, timeout=60)
            return True
    return False


def package_folders() -> list[str]:
    return [folder for folder in sys.path if folder.endswith(("site-packages", "dist-packages"))]


def command() -> list[str]:
    words = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--as-pid-1", "--die-with-parent"]
    words += ["--new-session", "--cap-drop", "ALL", "--size", str(_SCRATCH_BYTES), "--tmpfs", HOME]
    python = [
        Path(prefix, part)
        for prefix in (sys.prefix, sys.base_prefix)
        for part in ("bin", "lib", "lib64", "pyvenv.cfg")
    ]
    shown = {*map(Path, [*_SYSTEM, *package_folders()]), *python}
    # A workbook can lie inside those, and the installed package holds a whole one, solutions included.
    workbooks = {paths.WORKBOOK, *(Path(folder, "m5_workbook") for folder in package_folders())}
    hidden = {each for each in workbooks if each.is_dir() and shown.intersection(each.parents)}
    for place in sorted(shown | hidden):  # a folder before what is in it
        words += ["--tmpfs", str(place)] if place in hidden else ["--ro-bind-try", str(place), str(place)]
    for part in SHARED_PARTS:
        words += ["--ro-bind-try", str(paths.WORKBOOK / part), str(ROOT / part)]
    for device in ("/dev/null", "/dev/urandom"):
        words += ["--dev-bind", device, device]
    for place in (*hidden, Path("/")):
        words += ["--remount-ro", str(place)]
    return [*words, "--chdir", HOME]
