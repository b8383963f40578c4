"""The `m5` command. Exit 0: fine; 1: a check failed; 2: bad use or input.

`parser` declares every command; a command's module is imported only when it runs, so `m5` starts quickly.
"""

import json
import pkgutil
import sys
from contextlib import nullcontext, redirect_stdout

from docassist.errors import DocAssistError
from docassist.text import without_controls
from warsztat.cli.common import Answer
from warsztat.cli.parser import build_parser


def main(argv: list[str] | None = None) -> None:
    parser = build_parser()
    options, unknown = parser.parse_known_args(argv)
    if unknown and getattr(options, "handler", True):
        parser.error(f"nieznane argumenty: {' '.join(unknown)}")
    if options.command is None:
        parser.print_help()
        sys.exit(0)
    options.json |= "--json" in unknown
    # With --json, whatever else is printed must stay out of standard output.
    with redirect_stdout(sys.stderr) if options.json else nullcontext():
        try:
            if options.handler is None:
                raise DocAssistError(f"Polecenie {options.command} działa tylko w kopii prowadzącego.")
            answer = pkgutil.resolve_name(f"warsztat.cli.{options.handler}")(options)
        except DocAssistError as error:
            print(without_controls(str(error)), file=sys.stderr)
            answer = Answer("", {"error": str(error)}, 2)
    if options.json:
        print(json.dumps(answer.data, ensure_ascii=False, indent=2))
    elif answer.text:
        print(without_controls(answer.text))  # it may hold a file's name or a student's text
    sys.exit(answer.exit_code)
