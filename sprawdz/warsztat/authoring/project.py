"""The instructor's hidden questions: what is wrong with them, and what R6 alone gets right."""

from collections.abc import Iterator
from contextlib import suppress

from docassist.errors import DocAssistError
from warsztat.course.files import CourseFile, Problem
from warsztat.grading.course import DEFAULT_RUBRIC
from warsztat.grading.intake.project_set import read_project_set
from warsztat.grading.scoring.project import percent_right, warnings_about
from warsztat.grading.stages import PROJECT
from warsztat.grading.store.rubric import ProjectRules, read_rubric
from warsztat.measuring.causes import cause_of
from warsztat.measuring.defaults import PROJECT_DOCUMENTS
from warsztat.measuring.playing import Talker
from warsztat.runs.project import OwnProject
from warsztat.student.extras import EXTRAS_TEMPLATE
from warsztat.student.loader import load_module, load_reference
from warsztat.tables.sheets import polish_number


def _rules() -> ProjectRules | None:
    """Questions are checked as soon as their file exists, since thresholds are chosen by their result."""
    with suppress(DocAssistError):  # reported as the rubric's own
        rubric = read_rubric(DEFAULT_RUBRIC)
        if PROJECT in rubric.points or rubric.project.file.exists():
            return rubric.project
    return None


def project_problems() -> Iterator[Problem]:
    if not (rules := _rules()):
        return
    try:
        faults = warnings_about(read_project_set(rules)[0], rules)
    except DocAssistError as error:
        faults = [str(error)]
    yield from (CourseFile(DEFAULT_RUBRIC).problem(text, "projekt", 0, "pytania") for text in faults)


def stock_result() -> str:
    """Empty if there are no questions, or a problem is in the way."""
    with suppress(DocAssistError):
        if rules := _rules():
            return _stock_result(rules)
    return ""


def _stock_result(rules: ProjectRules) -> str:
    questions, module = read_project_set(rules)[0].questions, load_reference()
    vars(module)["__extras__"] = load_module(EXTRAS_TEMPLATE)
    own = OwnProject(module)
    own.configure(mode="offline", documents_dir=PROJECT_DOCUMENTS)
    talker = Talker(own, own.current())
    causes = [cause_of(each, talker.converse(each.messages)) or "" for each in questions]
    percent = percent_right(causes)
    return (
        f"Projekt R11: na pytaniach z pliku {rules.file.name} samo wzorcowe R6 ma {causes.count('')} z {len(causes)} "
        f"poprawnych odpowiedzi ({polish_number(percent)}%). Osiągnięte progi: {rules.reached(percent)} "
        f"z {len(rules.thresholds)}."
    )
