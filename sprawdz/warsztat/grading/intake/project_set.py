"""The instructor's hidden questions and the documents that they are about. A fault in them stops the grading."""

import json
from dataclasses import replace
from pathlib import Path

from docassist.errors import DocAssistError
from docassist.files import digest
from docassist.polish.letters import counted
from docassist.retrieval.library import open_library
from warsztat import paths
from warsztat.grading.isolation.documents import as_sent
from warsztat.grading.store.facts import ProjectSet
from warsztat.grading.store.rubric import ProjectRules
from warsztat.measuring.defaults import PROJECT_DOCUMENTS, PROJECT_QUESTIONS
from warsztat.measuring.measure import input_warnings
from warsztat.measuring.questions import Question, read_questions

_PRIVATE = paths.WORKBOOK / "prowadzacy"


def read_project_set(rules: ProjectRules) -> tuple[ProjectSet, str]:
    """With the documents, as a sandbox takes them."""
    file = rules.file
    if not file.is_file():
        raise DocAssistError(
            f"Rubryka daje punkty za r11, ale nie ma pliku z pytaniami: {file}. Napisz go według wzoru "
            "dane/projekt/wzor_pytan.csv albo wskaż inny w sekcji [projekt]."
        )
    if _reaches_students(file.resolve()):
        raise DocAssistError(
            f"Plik {file} leży tam, gdzie mogą go przeczytać studenci albo ich kod. Przenieś go do folderu "
            "prowadzacy i popraw sekcję [projekt] rubryki."
        )
    questions, library = read_questions(file), open_library(PROJECT_DOCUMENTS)
    if absent := input_warnings(questions, replace(library, skipped=())):
        raise DocAssistError(f"Popraw plik {file.name} (dokumenty: {PROJECT_DOCUMENTS}). {absent[0]}")
    warnings = [f"Dokumenty projektu. {each}" for each in input_warnings([], library)]
    # A file often has its refusals together, and a question's place must not give its answer away.
    questions.sort(key=lambda each: each.key)
    documents = as_sent(library)
    asked = json.dumps([[each.messages, each.expect, each.facts] for each in questions])
    found = ProjectSet(file.name, digest(asked + documents), questions, warnings + _public(file, questions))
    return found, documents


def _reaches_students(file: Path) -> bool:
    in_workbook = file.is_relative_to(paths.WORKBOOK.resolve()) and not file.is_relative_to(
        _PRIVATE.resolve()
    )
    return in_workbook or file.is_relative_to(PROJECT_DOCUMENTS.resolve())


def _public(file: Path, questions: list[Question]) -> list[str]:
    given = read_questions(PROJECT_QUESTIONS) if PROJECT_QUESTIONS and PROJECT_QUESTIONS.is_file() else []
    keys = {each.key for each in given}
    if not (known := sorted(each.line for each in questions if each.key in keys)):
        return []
    count = counted(len(known), "pytanie", "pytania", "pytań")
    return [
        f"Plik {file.name} ma {count} z zestawu, który studenci dostają razem z odpowiedziami (pierwsze w "
        f"wierszu {known[0]}). Napisz własne."
    ]
