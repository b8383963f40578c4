"""Do a course's documents, scenarios, recording, notebooks and rubric fit together?"""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import ModuleType

from docassist.errors import DocAssistError
from docassist.files import read_text
from docassist.interface import COMMANDS_HELP, is_known_command
from docassist.retrieval.library import open_library
from docassist.shapes import DOCUMENT_ID
from warsztat import paths
from warsztat.authoring.project import project_problems
from warsztat.checks.registry import checks_of, hints_for
from warsztat.course.cases import cases_of, cases_path
from warsztat.course.description import COURSE, COURSE_FILE, EXTRAS, MAIN_STAGE, STAGES, Exercise, Stage
from warsztat.course.diagnoses import REVIEWS_FILE, model_reviews
from warsztat.course.files import CourseError, CourseFile, Problem
from warsztat.course.lessons import on_the_manual
from warsztat.course.notebooks import handed_out, is_lesson
from warsztat.course.puzzles import GRADED, PRACTICE, read_bank
from warsztat.evidence import weigh_evidence
from warsztat.grading.course import DEFAULT_RUBRIC
from warsztat.grading.keys import read_key
from warsztat.grading.store.rubric import RubricError, read_rubric
from warsztat.runs.corpus import chunk_texts
from warsztat.runs.flows import find_flow
from warsztat.runs.playing import play_cases
from warsztat.student.extras import load_extras
from warsztat.student.loader import load_reference

RECORD = "python start.py nagraj --wzorzec --tryb offline --wynik dane/checkpointy/klasa.json --zastap"
_CASES_FILE = CourseFile(cases_path())
_NAMED_CASE = re.compile(r"""show_turn\(\w+, ["'](\w+)["']|["'](\w+)["']: \{["']obserwacja""")
_LINK = re.compile(r"\]\(([^)/]+\.ipynb)\)")


def find_problems() -> list[Problem]:
    problems = [*_documents(), *_stages(), *_puzzles()]
    try:
        cases_of(MAIN_STAGE)
        model_reviews()
    except CourseError as error:
        return problems + error.problems
    problems += [*_rubric(), *project_problems()]
    problems += [
        REVIEWS_FILE.problem(
            f"nie ma przypadku {name}. Popraw id albo usuń tę ocenę.", "reviews", index, "id"
        )
        for index, name in enumerate(model_reviews())
        if name not in cases_of(MAIN_STAGE)
    ]
    if not cases_of(MAIN_STAGE):
        problems.append(_CASES_FILE.problem(f"nie ma żadnego przypadku [[r{MAIN_STAGE}]]. Dopisz go."))
    elif not any(problem.file in (paths.DOCUMENTS, COURSE_FILE.path) for problem in problems):
        problems += [problem for stage in STAGES.values() for problem in _cases(stage)]
    return problems + [
        problem for path in sorted(paths.NOTEBOOKS.glob("*.ipynb")) for problem in _notebook(path)
    ]


def _documents() -> Iterator[Problem]:
    try:
        for skipped in open_library(paths.DOCUMENTS).skipped:
            yield Problem(paths.DOCUMENTS / skipped.file_name, 1, skipped.cause)
    except DocAssistError as error:
        yield Problem(paths.DOCUMENTS, 1, str(error))


def _rubric() -> Iterator[Problem]:
    try:
        read_rubric(DEFAULT_RUBRIC)
    except RubricError as error:
        yield error.problem
    except DocAssistError as error:
        yield Problem(DEFAULT_RUBRIC, 1, str(error))


def _puzzles() -> Iterator[Problem]:
    try:
        read_bank(PRACTICE)
        if bank := read_bank(GRADED):
            read_key(bank.id)
    except DocAssistError:
        yield Problem(
            GRADED, 1, "bank zagadek jest uszkodzony albo nie ma klucza. Utwórz nowy: python start.py zagadki"
        )


def _stages() -> Iterator[Problem]:
    if not (paths.NOTEBOOKS / COURSE.start).is_file():
        yield COURSE_FILE.problem(f"nie ma notatnika notebooks/{COURSE.start}.", "start")
    yield from _exercises("stages", COURSE.stages, load_reference())
    if EXTRAS:
        yield from _exercises("extras", COURSE.extras, load_extras(reference=True))


def _exercises(table: str, stages: Sequence[Exercise], module: ModuleType) -> Iterator[Problem]:
    for index, stage in enumerate(stages):
        faults = {}
        if (COURSE.bursztyn or stage.number == MAIN_STAGE) and not (
            paths.NOTEBOOKS / stage.notebook
        ).is_file():
            faults["notebook"] = f"nie ma notatnika notebooks/{stage.notebook}."
        if isinstance(stage, Stage):
            try:
                find_flow(stage.flow)
            except (ImportError, AttributeError, ValueError):
                faults["flow"] = (
                    f"nie ma przebiegu „{stage.flow}”. Podaj nazwę z runs/flows.py albo moduł:funkcja."
                )
        try:
            checks_of(stage.number)
            for name in stage.functions:
                hints_for(name)
        except (ImportError, LookupError, DocAssistError) as error:
            files = f"checks/r{stage.number}.py i dane/sprawdzenia/r{stage.number}.toml"
            faults["number"] = f"sprawdzenia etapu są niepełne ({error}). Uzupełnij {files}."
        if missing := [name for name in stage.functions if not hasattr(module, name)]:
            faults["functions"] = f"w dane/{module.__name__}.szablon nie ma funkcji: {', '.join(missing)}."
        yield from (COURSE_FILE.problem(text, table, index, key) for key, text in faults.items())


def _cases(stage: Stage) -> Iterator[Problem]:
    """Plays them as a student will: on the reference solution and the default checkpoint."""
    module, library = load_reference(), open_library(paths.DOCUMENTS)
    chunks = chunk_texts(library)
    known = {*library.documents, *chunks}
    for index, (case, result) in enumerate(
        zip(cases_of(stage.number).values(), play_cases(module, stage), strict=True)
    ):
        faults, calls = {}, result["diagnostics"]["model_calls"]
        failure = result["diagnostics"]["failure"] or {}
        if "crash" in result:
            faults["options"] = f"przypadek {case.id} przerywa rozwiązanie wzorcowe. {result['answer']}"
        elif failure.get("kind") == "bad_checkpoint":
            faults["message"] = f"{failure['message']} Nagraj go: {RECORD}"
        elif any(call.get("error") == "not_in_checkpoint" for call in calls):
            faults["message"] = f"checkpoint nie ma odpowiedzi dla przypadku {case.id}. Nagraj go: {RECORD}"
        elif any(call.get("stale") for call in calls):
            cause = "powstała dla innych dokumentów lub promptów"
            faults["message"] = f"odpowiedź dla przypadku {case.id} {cause}. {_how_to_refresh()}"
        if strange := [each for each in case.commands if not is_known_command(each)]:
            faults["commands"] = f"nie ma komendy „{strange[0]}”. Są: {COMMANDS_HELP}."
        for key, text in (("look_at", case.look_at), ("focus", " ".join(case.focus))):
            if unknown := set(re.findall(rf"\b{DOCUMENT_ID}(?:-\d+)?", text)) - known:
                faults[key] = f"w dokumentach nie ma: {', '.join(sorted(unknown))}."
        review = model_reviews().get(case.id) if stage.number == MAIN_STAGE else None
        if (
            review
            and not faults
            and weigh_evidence(review.dowod, result, chunks=chunks).verdict != "confirmed"
        ):
            problem = f"dowód nie potwierdza się w wyniku przypadku {case.id}. Popraw go albo usuń tę ocenę."
            yield REVIEWS_FILE.problem(problem, "reviews", list(model_reviews()).index(case.id), "dowod")
        yield from (_CASES_FILE.problem(text, f"r{stage.number}", index, key) for key, text in faults.items())


def _how_to_refresh() -> str:
    if COURSE.bursztyn and paths.default_checkpoint() == paths.PILOT_CHECKPOINT:
        return f"Jeśli nadal pasuje, uruchom prowadzacy/odswiez_checkpoint.py; jeśli nie: {RECORD}"
    return f"Nagraj ją ponownie: {RECORD}"


def _notebook(path: Path) -> Iterator[Problem]:
    try:
        notebook = handed_out(path)
    except DocAssistError as error:
        yield Problem(path, 1, str(error))
        return
    stage = next((stage.number for stage in STAGES.values() if stage.notebook == path.name), MAIN_STAGE)
    with on_the_manual(when=is_lesson(path, notebook)):
        stored, cases = read_text(path).split("\n"), cases_of(stage)
    own_course = "Popraw notatnik, a we własnym kursie ustaw bursztyn = false w dane/kurs.toml."
    for cell in notebook["cells"]:
        for line in "".join(cell["source"]).splitlines():
            named = [match[1] or match[2] for match in _NAMED_CASE.finditer(line)]
            faults = [f"nie ma przypadku {name}. {own_course}" for name in named if name not in cases]
            if "scenariusz_warsztatu(" in line and not cases:
                faults.append(f"etap R{stage} nie ma scenariuszy. {own_course}")
            for name in _LINK.findall(line):
                if not path.with_name(name).is_file():
                    faults.append(f"odnośnik prowadzi do notatnika {name}, którego nie ma.")
            as_stored = json.dumps(line, ensure_ascii=False)[1:-1]
            for fault in faults:
                yield Problem(
                    path, next((n for n, each in enumerate(stored, 1) if as_stored in each), 1), fault
                )
