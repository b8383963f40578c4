"""The flags of serwer.py, and starting what they ask for."""

import errno
import importlib
import io
import socket
import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout, suppress

import uvicorn

from docassist.errors import DocAssistError, ModelError
from docassist.polish.arguments import translate_argparse
from docassist.project import Project
from docassist.settings import LIVE_MODES
from serving.assistant import Assistant
from serving.chat_page import describe
from serving.web import LOOPBACK_NAMES, build_app

_DEFAULT_PORT = 8000
_MODES = ("offline", *LIVE_MODES)
_LOOPBACK = "127.0.0.1"


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    options = _parser().parse_args()
    try:
        with suppress(KeyboardInterrupt):
            _serve(options)
    except DocAssistError as error:
        _say(str(error))
        sys.exit(2)


def _parser() -> ArgumentParser:
    translate_argparse()
    parser = ArgumentParser("python serwer.py", description="Asystent DocAssist.")
    add = parser.add_argument
    add("--port", type=int, metavar="N", help=f"domyślnie {_DEFAULT_PORT}; 0 wybiera wolny")
    add("--tryb", choices=_MODES, default="offline", help="domyślnie offline")
    add("--model", help="nazwa modelu w trybie ollama lub openai")
    add(
        "--tryb-przepisywania", choices=_MODES, help="dla funkcji rewriter z my_project; domyślnie jak --tryb"
    )
    add("--model-przepisywania", metavar="MODEL", help="domyślnie jak --model")
    add("--limit-czasu", type=_seconds, metavar="SEKUNDY", help="czas na jedną odpowiedź modelu")
    add("--limit-tury", type=_seconds, metavar="SEKUNDY", help="czas na całą turę")
    add("--limit-tokenow", type=int, metavar="N", help="największa długość odpowiedzi modelu")
    add("--semantyka", action="store_true", help="szukaj także według znaczenia (wymaga dodatkowych modeli)")
    add("--mcp", action="store_true", help="narzędzia MCP przez stdio, a z opcją --port pod adresem /mcp")
    add("--host", default=_LOOPBACK, metavar="ADRES", help="adres IPv4, na którym serwer nasłuchuje")
    add("--nazwa", action="append", default=[], help="inna nazwa lub adres, pod którym klienci widzą serwer")
    return parser


def _seconds(text: str) -> float:
    if not 0 < (seconds := float(text.replace(",", "."))) <= 86_400:
        raise ValueError(text)
    return seconds


def _serve(options: Namespace) -> None:
    with redirect_stdout(sys.stderr):  # a print in the student's file would break the MCP stream
        assistant = _load(options)
    if options.mcp and options.port is None:
        from serving.mcp_tools import mcp_server  # the SDK is slow to import

        _say("Narzędzia MCP czekają na standardowym wejściu. Aby mieć je razem z czatem, dodaj opcję --port.")
        mcp_server(assistant).run()
    else:
        _serve_http(assistant, options)


def _load(options: Namespace) -> Assistant:
    project = Project(*map(importlib.import_module, ("moj_m5", "moje_dodatki")))
    project.runtime.configure(
        "",
        mode=options.tryb,
        model=options.model,
        timeout=options.limit_czasu,
        max_tokens=options.limit_tokenow,
        semantic=options.semantyka,
        rewriter_mode=options.tryb_przepisywania,
        rewriter_model=options.model_przepisywania,
    )
    assistant = Assistant(project, options.limit_tury)
    _say(f"DocAssist: {describe(assistant)}")
    for skipped in assistant.library.skipped:
        _say(f"Pominięto {skipped.file_name}: {skipped.cause}")
    _check_models(project)
    return assistant


def _check_models(project: Project) -> None:
    parts, settings = project.parts, project.runtime.settings
    if parts.prompt and settings.mode == "offline":
        _say("Uwaga: w trybie offline Twój prompt niczego nie zmienia. Model wybierzesz opcją --tryb.")
    if parts.rewriter and not project.rewrites:
        _say(
            "Uwaga: funkcja rewriter nie ma modelu, więc pytania zależne uzupełniają reguły. "
            "Model wybierzesz opcją --tryb-przepisywania."
        )
    try:
        project.runtime.model().check()
        if project.rewrites:
            project.open_model(settings.for_rewriter()).check()
    except ModelError as error:  # the model's server may start later, and search needs none
        _say(f"Uwaga: dopóki model nie działa, pytania będą kończyć się błędem. {error}")


def _serve_http(assistant: Assistant, options: Namespace) -> None:
    mcp = None
    if options.mcp:
        from serving.mcp_tools import mcp_app

        mcp = mcp_app(assistant)
    listens_everywhere = options.host == "0.0.0.0"
    shown = _LOOPBACK if listens_everywhere else options.host
    app = build_app(assistant, {name.lower() for name in (*LOOPBACK_NAMES, shown, *options.nazwa)}, mcp)
    listener = _listen(options.host, _DEFAULT_PORT if options.port is None else options.port)
    address = f"http://{shown}:{listener.getsockname()[1]}"
    if options.host not in LOOPBACK_NAMES:
        _say(
            "Uwaga: serwer nie ma hasła. Każdy, kto się z nim połączy, przeczyta dokumenty i użyje Twojego modelu."
        )
    print(f"Czat: {address}\nAPI:  {address}/v1" + (f"\nMCP:  {address}/mcp" if mcp else ""))
    print("Zakończysz klawiszami Ctrl+C.")
    config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=2)
    uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port))
    except OverflowError:
        raise DocAssistError("W opcji --port podaj liczbę od 0 do 65535.") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise DocAssistError(
                f"Port {port} jest zajęty, może przez ten sam serwer w innym oknie. Podaj inny w opcji --port."
            ) from None
        raise DocAssistError(
            f"Nie można nasłuchiwać na {host}:{port} ({error.strerror}). Zmień opcję --port albo --host."
        ) from None


def _say(text: str) -> None:
    print(text, file=sys.stderr)
