"""`m5 analiza`, `m5 ewaluacja` and `m5 kalibracja`."""

from argparse import Namespace

from docassist.files import read_text, write_atomically
from docassist.shapes import Json
from docassist.validation import analyst
from warsztat.cli.common import Answer, configured_module
from warsztat.course.lessons import on_the_manual
from warsztat.display.html import render
from warsztat.display.progress import progress_bar
from warsztat.evaluation import calibration, harness
from warsztat.evaluation.cases import split_attributes
from warsztat.runs.summary import provenance
from warsztat.student.loader import runtime_of


def analyse(options: Namespace) -> Answer:
    module, evidence = configured_module(options, validate=True), read_text(options.dowody, 1_000_000)
    runtime = runtime_of(module)
    runtime.model().check()
    with progress_bar("Analiza") as progress:
        progress(0, 1, "czekam na model")
        found = analyst.analyse(
            runtime, module.recipe(), evidence, split_attributes(",".join(options.atrybuty))
        )
    text = "\n".join([provenance(runtime.model().describe()), *_describe(found)])
    return Answer(text, found, int(found["status"] in ("rejected", "error")))


def _describe(analysis: Json) -> list[str]:
    lines = [
        f"Pominięto polecenie ukryte w dowodach: „{sentence}”"
        for sentence in analysis["ignored_instructions"]
    ]
    for rating in analysis["attributes"]:
        lines.append(
            f"\n{rating['name']}: {'bez oceny (brak dowodów)' if rating['score'] is None else rating['score']}"
        )
        lines += [f"  - {claim['text']}\n    cytat: „{claim['quote']}”" for claim in rating["claims"]]
    return [*lines, f"\n{analysis['message']}"] if analysis["message"] else lines


def evaluate(options: Namespace) -> Answer:
    with on_the_manual(when=options.przypadki is None):  # the shipped cases ask about it
        report = harness.evaluate(
            configured_module(options, validate=True),
            options.przypadki,
            repeats=options.powtorzenia,
            database=options.baza,
            fresh=options.od_nowa,
        )
    page = report.database.with_name(f"{report.database.name}.html")
    write_atomically(
        page, render("report_page.html", title="Ewaluacja", content=report._repr_html_()).encode("utf-8")
    )
    return Answer(f"{report}\nTabele i wykres: {page}", report.as_json() | {"page": str(page)})


def calibrate(options: Namespace) -> Answer:
    module = configured_module(options, validate=True)
    found = calibration.calibrate(module, options.plik, options.metoda, options.powtorzenia)
    return Answer(str(found), vars(found))
