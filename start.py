"""Przygotowuje środowisko warsztatu M5 i uruchamia go.

python start.py            otwiera JupyterLab
python start.py --help     pokazuje pozostałe polecenia, np. sprawdz i czat
python start.py test       uruchamia testy projektu
"""

# Keep to syntax that Python 3.6 can parse, or it would never reach the message below.
import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.stderr.write(
        f"Warsztat wymaga Pythona 3.11 lub nowszego, a to jest Python {sys.version.split()[0]}.\n"
        "Zainstaluj nowszą wersję (python.org) i uruchom nią plik start.py.\n"
    )
    sys.exit(2)

import ast
import contextlib
import hashlib
import io
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
import tomllib
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parent
LAUNCHER = ROOT / "sprawdz" / "m5_launcher.py"
PROJECT = ROOT / "pyproject.toml"
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if sys.platform == "win32" else "bin")
PYTHON = SCRIPTS / ("python.exe" if sys.platform == "win32" else "python")
STATE = VENV / "m5-stan.json"
LOCK = VENV / "m5.lock"
LOG = VENV / "m5-instalacja.log"
# Not sys.executable: that may belong to the very environment that is being replaced.
BASE_PYTHON = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
PIP_ELSEWHERE = ("PIP_TARGET", "PIP_PREFIX", "PIP_ROOT", "PIP_USER", "PIP_PYTHON")
OTHER_PYTHONS = (
    "PYTHONPATH",
    "PYTHONHOME",
    "PYTHONSTARTUP",
)  # left over from them, these bring their modules in

# The first match wins: without a network, pip also claims that no version exists.
CAUSES = (
    ("No space left|Errno 28|WinError 112", "Na dysku zabrakło miejsca. Zwolnij około 1,5 GB."),
    (
        "ensurepip is not|No module named '?(venv|ensurepip)",
        "Ten Python nie ma modułu venv. W Debianie i Ubuntu doda go polecenie: sudo apt install python3-venv",
    ),
    (
        "Long Path|WinError 206|File name too long",
        "Ścieżka do warsztatu jest za długa. Przenieś go do folderu o krótkiej ścieżce, np. C:\\m5.",
    ),
    (
        r"Permission denied|Operation not permitted|Read-only file|WinError (5|32)\b",
        "Nie można zapisać plików. Zamknij JupyterLab i inne programy korzystające z folderu .venv "
        "albo przenieś warsztat do swojego folderu domowego.",
    ),
    (
        "CERTIFICATE_VERIFY_FAILED|SSLError",
        "Nie udało się nawiązać bezpiecznego połączenia. Sprawdź datę w komputerze albo użyj innej sieci; "
        "w sieci firmowej wskaż jej certyfikat w zmiennej PIP_CERT.",
    ),
    (
        "Connection ?(Error|broken|refused)|ProxyError|timed out|Failed to establish",
        "Nie udało się pobrać pakietów. Sprawdź połączenie z internetem i ustawienia serwera proxy.",
    ),
    (
        "No matching distribution|Failed (building|to build)|Microsoft Visual C|subprocess-exited-with-error",
        "Jeden z pakietów nie jest dostępny dla tego systemu lub tej wersji Pythona. "
        "Usuń folder .venv i użyj 64-bitowego Pythona 3.13.",
    ),
)


class SetupError(Exception):
    """A failure whose message is ready to be shown to the user."""


def say(message: str, end: str = "\n") -> None:
    # Standard output belongs to the command, which may be printing JSON.
    print(message, end=end, file=sys.stderr, flush=True)


def advice(output: str) -> str:
    cause = next(
        (text for pattern, text in CAUSES if re.search(pattern, output)),
        "Przyczynę podaje komunikat powyżej. Jeśli nie jest jasna, usuń folder .venv.",
    )
    return f"{cause}\nPotem uruchom to samo polecenie jeszcze raz."


def fingerprints(files: list[Path]) -> dict[str, str]:
    for file in files:
        if not file.is_file():
            raise SetupError(f"Brakuje pliku {file}. Rozpakuj albo pobierz cały warsztat jeszcze raz.")
    return {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in files}


def read_state() -> dict[str, str]:
    """What the last finished set-up installed; empty after an unfinished one."""
    try:
        state = json.loads(STATE.read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return {}
    return state if isinstance(state, dict) else {}


def write_state(state: dict[str, str]) -> None:
    STATE.write_text(json.dumps(state, indent=2), encoding="utf-8")


def is_usable(state: dict[str, str]) -> bool:
    # An environment's scripts hold absolute paths, so it survives neither a move nor losing its Python.
    return state.get("location") == str(VENV.resolve()) and Path(state["python"]).exists() and PYTHON.exists()


def is_ready(wanted: dict[str, str]) -> bool:
    state = read_state()
    return is_usable(state) and wanted.items() <= state.items()


def try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    except OSError:
        pass  # some network drives have no locks, which is no reason to refuse to start
    return True


@contextlib.contextmanager
def setup_lock() -> Iterator[None]:
    """One set-up at a time. The system frees the lock when its holder dies, so it is never stale."""
    VENV.mkdir(exist_ok=True)
    with LOCK.open("ab") as file:
        # A pip that outlives a killed start.py keeps the lock until it stops writing.
        os.set_inheritable(file.fileno(), sys.platform != "win32")
        if not try_lock(file.fileno()):
            say("Instalacja trwa w innym oknie. Czekam, aż się zakończy…")
            while not try_lock(file.fileno()):
                time.sleep(0.2)
        yield


def run_step(title: str, command: list[str], environment: dict[str, str] | None = None) -> None:
    """Run a set-up command behind a line of dots, and explain its failure."""
    say(title, end="")
    with LOG.open("wb") as log:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=environment, close_fds=False
        )
        try:
            while process.returncode is None:
                say(".", end="")
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(3)
        finally:
            process.kill()
            process.wait()
            say("")
    if process.returncode < 0:  # killed half-way, which leaves the same mess as Ctrl+C
        raise KeyboardInterrupt
    if process.returncode:
        output = LOG.read_text(encoding="utf-8", errors="replace")
        ending = "\n".join(f"  {line}" for line in output.strip().splitlines()[-8:])
        raise SetupError(f"{ending}\n\nInstalacja się nie powiodła (pełny zapis: {LOG}).\n{advice(output)}")


def module_command(python: Path, *arguments: str) -> list[str]:
    # Isolated, or pip would count packages on the user's PYTHONPATH as installed.
    return [str(python), "-I", "-X", "utf8", "-m", *arguments]


def pip_environment(python: Path) -> dict[str, str]:
    """The user's pip settings, such as a proxy, but none that would send the packages outside the environment."""
    listing = subprocess.run(
        module_command(python, "pip", "config", "list"), capture_output=True, encoding="utf-8", check=False
    ).stdout
    found = re.findall(r"(?m)^(global|install)\.([\w-]+)=(.+)$", listing)
    # Sorted, since [install] overrides [global]; variables override both.
    settings = {
        f"PIP_{name.upper().replace('-', '_')}": ast.literal_eval(text) for _, name, text in sorted(found)
    }
    kept = {name: text for name, text in (settings | os.environ).items() if name not in PIP_ELSEWHERE}
    return kept | {"PIP_CONFIG_FILE": os.devnull}


def pip_install(title: str, *arguments: str) -> None:
    command = module_command(PYTHON, "pip", "install", "--disable-pip-version-check", *arguments)
    run_step(title, command, pip_environment(PYTHON))


def is_users_own_venv() -> bool:
    """A working environment that somebody made by hand is filled in, not replaced."""
    if STATE.exists() or not PYTHON.exists():
        return False
    probe = [str(PYTHON), "-I", "-c", "import pip, sys; sys.exit(sys.version_info < (3, 11))"]
    return subprocess.run(probe, capture_output=True, check=False).returncode == 0


def create_venv() -> None:
    write_state({})
    for entry in VENV.iterdir():
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        elif entry not in (LOCK, STATE):
            entry.unlink()
    run_step("Tworzę środowisko w folderze .venv", module_command(BASE_PYTHON, "venv", str(VENV)))


def write_command_wheel(folder: Path) -> Path:
    """A wheel with the launcher alone, from which pip makes `m5` (or `m5.exe`).

    The project's full wheel would need a download to build, and would leave a stale workbook in .venv.
    """
    project = tomllib.loads(PROJECT.read_text(encoding="utf-8"))["project"]
    name, version = project["name"], project["version"]
    stem = f"{name.replace('-', '_')}-{version}"
    info = f"{stem}.dist-info"
    files = {
        LAUNCHER.name: LAUNCHER.read_text(encoding="utf-8"),
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/entry_points.txt": f"[console_scripts]\nm5 = {project['scripts']['m5']}\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])
    wheel = folder / f"{stem}-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return wheel


def install(requirements: list[Path], wanted: dict[str, str]) -> None:
    state = read_state()
    if not is_usable(state):
        if state:
            say("Warsztat zmienił położenie albo zmienił się Python, więc przygotuję środowisko od nowa.")
        if not is_users_own_venv():
            create_venv()
        state = {"location": str(VENV.resolve()), "python": str(BASE_PYTHON)}

    # An interrupted pip leaves half-written packages that look installed; an empty state means a rebuild.
    write_state({})
    changed = [file for file in requirements if state.get(file.name) != wanted[file.name]]
    try:
        if changed:
            pip_install(
                "Instaluję pakiety (to może potrwać kilka minut)",
                *(f"--requirement={file}" for file in changed),
            )
        if state.get(LAUNCHER.name) != wanted[LAUNCHER.name]:
            with tempfile.TemporaryDirectory() as folder:
                wheel = write_command_wheel(Path(folder))
                pip_install("Instaluję polecenie m5", "--no-index", "--force-reinstall", str(wheel))
    except SetupError:
        # A failed download changes nothing, so an environment that worked is kept.
        if LAUNCHER.name in state:
            write_state(state)
        raise
    write_state(state | wanted)
    say("Środowisko jest gotowe.")


def prepare(requirements: list[Path]) -> None:
    wanted = fingerprints([*requirements, LAUNCHER])
    if is_ready(wanted):
        return
    with setup_lock():
        if not is_ready(wanted):  # the start that held the lock may have done the work
            install(requirements, wanted)


def hand_over(arguments: list[str], **variables: str) -> NoReturn:
    """Continue as the environment's Python, which then owns Ctrl+C and the exit code."""
    path = os.pathsep.join([str(SCRIPTS), *os.get_exec_path()])
    own = {name: text for name, text in os.environ.items() if name not in OTHER_PYTHONS}
    environment = {**own, **variables, "PATH": path, "VIRTUAL_ENV": str(VENV)}
    command = [str(PYTHON), *arguments]
    if sys.platform == "win32":
        # exec on Windows neither waits nor quotes its arguments.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command, env=environment))
    else:
        os.execve(PYTHON, command, environment)


def run(arguments: list[str]) -> NoReturn:
    if arguments[:1] != ["test"]:
        prepare([ROOT / "requirements.txt"])
        hand_over([str(LAUNCHER), *(arguments or ["start"])], M5_WORKBOOK=str(ROOT))
    if not (ROOT / "tests").is_dir():
        raise SetupError(
            "Ta kopia warsztatu nie zawiera testów projektu (folderu tests).\n"
            "Swój kod sprawdzisz poleceniem: python start.py sprawdz"
        )
    prepare([ROOT / "requirements.txt", ROOT / "requirements-dev.txt"])
    os.chdir(ROOT)
    hand_over(["-m", "pytest", *(arguments[1:] or ["-n", "2", "--dist", "loadfile", "-m", "not heavy"])])


def main() -> int:
    if isinstance(sys.stderr, io.TextIOWrapper):
        sys.stderr.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        run(sys.argv[1:])
    except SetupError as error:
        say(str(error))
    except OSError as error:
        say(f"Nie udało się przygotować środowiska: {error}\n{advice(str(error))}")
    except KeyboardInterrupt:
        say("Przerwano. Aby dokończyć instalację, uruchom to samo polecenie jeszcze raz.")
        return 130
    return 2


if __name__ == "__main__":
    sys.exit(main())
