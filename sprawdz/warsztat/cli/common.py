"""What the commands share."""

import sys
from argparse import Namespace
from dataclasses import dataclass
from types import ModuleType

from docassist.shapes import Json


@dataclass(frozen=True)
class Answer:
    text: str
    data: object  # what --json prints
    exit_code: int = 0


def chosen_module(options: Namespace) -> ModuleType:
    from warsztat.student.loader import as_imported, edited_prompts, load_module, load_reference

    if not options.wzorzec:
        return as_imported(load_module())
    module = as_imported(load_reference())
    if edited := edited_prompts():
        print(
            f"Uwaga: --wzorzec używa pierwotnych promptów, więc pomija Twoje zmiany w kod/moj_m5.py "
            f"({', '.join(edited)}). Aby je wypróbować, uruchom polecenie bez --wzorzec.",
            file=sys.stderr,
        )
    return module


def chosen_project(options: Namespace) -> ModuleType:
    """As `chosen_module`, with the extras that go with it."""
    from warsztat.student.extras import load_extras

    module = chosen_module(options)
    if options.wzorzec:
        vars(module)["__extras__"] = load_extras(reference=True)
    return module


def configured_module(options: Namespace, student: str = "", **settings: object) -> ModuleType:
    """The chosen module, set up by the command's model flags and then by `settings`."""
    from warsztat.student.loader import runtime_of

    module = chosen_module(options)
    runtime_of(module).configure(student, **model_options(options) | settings)
    return module


def model_options(options: Namespace) -> Json:
    """The model flags of a command, as keywords of `configure`."""
    return {
        "mode": options.tryb,
        "model": options.model,
        "checkpoint": options.checkpoint,
        "timeout": options.limit_czasu,
        "max_tokens": options.limit_tokenow,
        "validate": getattr(options, "walidacja", None),
        "judge_mode": getattr(options, "tryb_sedziego", None),
        "judge_model": getattr(options, "model_sedziego", None),
        "rewriter_mode": getattr(options, "tryb_przepisywania", None),
        "rewriter_model": getattr(options, "model_przepisywania", None),
        "semantic": options.semantyka,
        "embedding_model": options.model_wektorow,
        "reranker_model": options.model_rankingu,
        "verifier_model": options.model_weryfikatora,
    }


def table(rows: list[Json]) -> str:
    """Rows as aligned text. Not wrapped to the terminal, so that no id is ever cut."""
    if not rows:
        return ""
    lines = [
        list(rows[0]),
        *(["–" if value in (None, "") else str(value) for value in row.values()] for row in rows),
    ]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
