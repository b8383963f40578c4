"""`m5 ocen` and `m5 oznacz`."""

from argparse import Namespace
from contextlib import closing

from docassist.errors import SettingsError
from warsztat.cli.common import Answer
from warsztat.grading.isolation.pool import SandboxPool
from warsztat.grading.isolation.sandbox import unisolated


def _columns(options: Namespace, prefix: str, **names: str) -> dict[str, str]:
    return {key: heading for key, name in names.items() if (heading := getattr(options, f"{prefix}_{name}"))}


def _answers(typed: list[str]) -> dict[str, str]:
    if bare := [each for each in typed if "=" not in each]:
        raise SettingsError(f"Odpowiedź zapisz jako PYTANIE=ODPOWIEDŹ, np. {bare[0]}=tak")
    return dict(each.split("=", 1) for each in typed)


def grade(options: Namespace) -> Answer:
    with closing(SandboxPool(unisolated() if options.bez_izolacji else None)) as sandboxes:
        if options.prace:
            sandboxes.grow_to(1)  # on another core, while this one imports the grader
        return _grade(options, sandboxes)


def _grade(options: Namespace, sandboxes: SandboxPool) -> Answer:
    from warsztat.grading.grader import grade_class

    shared = {"grade": "ocena", "comment": "komentarz"}
    graded = grade_class(
        options.prace,
        options.wynik,
        rubric=options.rubryka,
        moodle=options.moodle,
        moodle_columns=_columns(
            options, "kolumna", id="id", maximum="maks", name="nazwisko", group="grupa", time="czas", **shared
        ),
        workers=options.procesy,
        usos=options.usos,
        usos_columns=_columns(options, "usos", **shared),
        usos_encoding=options.usos_kodowanie,
        class_list=options.lista,
        answers=_answers(options.odpowiedz),
        accept_rest=options.uznaj_reszte,
        undo=options.cofnij,
        remove=options.usun,
        sandboxes=sandboxes,
    )
    return Answer(str(graded), graded.as_json() if options.json else {})


def mark(options: Namespace) -> Answer:
    from warsztat.marking.server import serve

    serve(options.wynik, options.port, open_browser=not options.bez_przegladarki)
    return Answer("", {})
