"""The marking tool's side in Python: it saves the steps that the page sends, and answers what the page asks."""

from collections import defaultdict
from pathlib import Path

from docassist.errors import DocAssistError
from docassist.files import digest
from docassist.shapes import Json
from warsztat.course.description import FIELDS, LABELS
from warsztat.course.diagnoses import model_reviews
from warsztat.display.html import render
from warsztat.grading.export import pages
from warsztat.grading.export.outputs import GradedClass
from warsztat.grading.grader import Inputs, grade_class, score_class
from warsztat.grading.scoring.criteria import REPORT_QUESTIONS, questions
from warsztat.grading.scoring.grade import FLAG_NAMES, Grade, question_title
from warsztat.grading.store.marks import Marks, answer_key, read_marks, save_steps
from warsztat.grading.store.register import STATE, Register
from warsztat.marking.groups import Member, group_answers
from warsztat.views.verdicts import verdict_chip


class Desk:
    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder).resolve()
        if not (self.folder / STATE).exists():
            raise DocAssistError(
                f"W folderze {self.folder} nie ma zbadanych prac. Najpierw oceń je poleceniem ocen."
            )
        self._version = 0
        self._graded = self._scored()

    @property
    def content(self) -> Json:
        """What the page starts with."""
        return {"storage": f"m5-oznaczenia/{digest(str(self.folder))}/"}

    def _scored(self) -> GradedClass:
        self._version = (self.folder / STATE).stat().st_mtime_ns
        register = Register.open(self.folder)
        register.state.options.forget_missing_lists()  # a list that is gone must not stop the marking
        return score_class(register, Inputs.read(register.state.options))

    def receive(self, message: Json) -> Json:
        steps, asked = message.get("steps", []), message.get("ask")
        reply: Json = {"saved": [], "asked": asked}
        try:
            if steps:
                save_steps(self.folder, steps)
                reply["saved"] = [step.get("id") for step in steps]
            if asked:
                reply |= self._answer(asked)
        except (DocAssistError, OSError) as error:
            reply["error"] = str(error)
        return reply

    def _answer(self, asked: Json) -> Json:
        if asked["what"] == "write":
            graded = grade_class(None, self.folder)
            lines = [f"Są w folderze {self.folder}.", *(f"Uwaga: {each}" for each in graded.warnings)]
            return {"written": "\n".join(lines)}
        if asked["what"] == "table" or (self.folder / STATE).stat().st_mtime_ns != self._version:
            self._graded = self._scored()
        grades, marks = self._graded.grades, read_marks(self.folder)
        if asked["what"] == "table":
            mistakes = render("grading/templates/mistakes.html", mistakes=pages.wrong_diagnoses(grades))
            return {"table": list(map(_row, grades)), "mistakes": mistakes, "missing": self._graded.missing}
        if asked["what"] == "student":
            chosen = [grade for grade in grades if grade.identity.key == asked["key"]]
            suspicions = self._graded.register.state.suspicions
            return {"student": "".join(pages.student_page(each, grades, suspicions) for each in chosen)}
        question, at = asked.get("question"), asked.get("at")
        if asked["what"] == "undone" and (step := marks.last_undone):
            question, at = step.question, next(iter([*step.marks, *step.splits]), at)
        return {"view": self._view(question, marks), "at": at}

    def _view(self, question: str | None, marks: Marks) -> Json:
        grades, left = self._graded.grades, dict.fromkeys(questions(), 0)
        for grade, work in ((grade, grade.found.work) for grade in grades if grade.found.work):
            for name in left.keys() & work.answers.keys():
                left[name] += answer_key(grade.identity.key, work, name) not in marks.marks
        if question is None or question not in left:
            question = next((name for name, count in left.items() if count), questions()[0])
        prompt = FIELDS[REPORT_QUESTIONS[question]].prompt if question in REPORT_QUESTIONS else None
        return {
            "question": question,
            "questions": [
                {"id": name, "title": question_title(name), "left": count} for name, count in left.items()
            ],
            "model": render(
                "marking/templates/model.html", model=model_reviews().get(question), prompt=prompt
            ),
            "items": {name: item.model_dump() for name, item in marks.items.items()},
            "groups": [_describe(group, question, marks) for group in group_answers(grades, question, marks)],
        }


def _describe(group: list[Member], question: str, marks: Marks) -> Json:
    first, by_wording = group[0], defaultdict(list)
    for member in group:
        by_wording[member.wording].append(member)
    automatic, most = first.grade.scoring.by_question[question]
    row = first.grade.found.work.results.get(question) if first.grade.found.work else None
    return {
        "result": render("marking/templates/result.html", row=row),
        "automatic": automatic,
        "most": most,
        "needs_a_person": first.answer.needs_a_person,
        "mark": mark.model_dump() if (mark := marks.marks.get(first.key)) else None,
        "wordings": [
            {
                "keys": [member.key for member in members],
                "names": [member.grade.identity.name for member in members],
                "answer": render(
                    "marking/templates/wording.html",
                    answer=members[0].answer,
                    labels=LABELS,
                    chip=verdict_chip,
                ),
            }
            for members in by_wording.values()
        ],
    }


def _row(grade: Grade) -> Json:
    return {
        "key": grade.identity.key,
        "name": grade.identity.name,
        "points": grade.points,
        "grade": grade.school_grade,
        "to_review": len(grade.to_review),
        "flags": ", ".join(FLAG_NAMES[code] for code in grade.flags),
    }
