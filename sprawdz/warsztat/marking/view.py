"""What the marking page shows of a class."""

from collections import defaultdict

from docassist.files import digest
from docassist.polish.letters import words
from docassist.shapes import Json
from warsztat.course.cases import REPORT_KEY
from warsztat.course.description import FIELDS, LABELS
from warsztat.course.diagnoses import model_reviews
from warsztat.display.html import render
from warsztat.grading.export import pages
from warsztat.grading.grade import FLAG_NAMES, Grade
from warsztat.grading.scoring.graded_class import ScoredClass
from warsztat.grading.store.facts import question_title
from warsztat.grading.store.marks import Marks
from warsztat.handin.answers import REASONING, Answer
from warsztat.marking.groups import Member, group_answers
from warsztat.tables.sheets import polish_number
from warsztat.views.verdicts import verdict_chip


def question_view(scored: ScoredClass, question: str | None) -> Json:
    """With no question named, the first one that has answers waiting."""
    grades, marks, names = scored.grades, scored.marks, scored.setup.tasks.questions
    questions = [
        {
            "id": name,
            "title": question_title(name),
            "to_read": sum(name in grade.to_read for grade in grades),
            "left": sum(name in grade.to_review for grade in grades),
        }
        for name in names
    ]
    if question is None or question not in names:
        question = str(max(questions, key=lambda each: (bool(each["left"]), bool(each["to_read"])))["id"])
    field = (
        FIELDS.get(question.removeprefix(f"{REPORT_KEY}.")) if question in scored.setup.tasks.report else None
    )
    return {
        "question": question,
        "questions": questions,
        "model": render(
            "marking/templates/model.html", model=model_reviews().get(question), prompt=field and field.prompt
        ),
        "items": {name: item.model_dump() for name, item in marks.items.items()},
        "groups": [_group(group, question, marks) for group in group_answers(grades, question, marks)],
    }


def _group(group: list[Member], question: str, marks: Marks) -> Json:
    first, by_wording = group[0], defaultdict(list)
    for member in group:
        by_wording[member.wording].append(member)
    worth, work = first.grade.scoring.by_question[question], first.grade.work
    replaced = ""
    if earlier := first.grade.replaced.get(question):
        answer, mark = earlier
        had = marks.points(mark, worth.proposed, worth.most)
        replaced = _wording(answer, question, earlier={"points": had, "comments": marks.comments(mark)})
    return {
        "result": render("marking/templates/result.html", row=work and work.results.get(question)),
        "proposed": worth.proposed,
        "automatic": worth.automatic,
        "most": worth.most,
        "waits": question in first.grade.to_read,
        "mark": found.model_dump() if (found := marks.marks.get(first.key)) else None,
        "replaced": replaced,
        "wordings": [
            {
                "keys": [member.key for member in members],
                "names": [member.grade.identity.name for member in members],
                "answer": _wording(members[0].answer, question),
            }
            for members in by_wording.values()
        ],
    }


def _wording(answer: Answer, question: str, earlier: Json | None = None) -> str:
    model = model_reviews().get(question)
    copied = [
        name for name in REASONING if model and words(answer.texts[name]) == words(getattr(model, name))
    ]
    shown = {"labels": LABELS, "chip": verdict_chip, "number": polish_number}
    return render("marking/templates/wording.html", answer=answer, copied=copied, earlier=earlier, **shown)


def table_view(scored: ScoredClass, *, hides_names: bool) -> Json:
    grades = sorted(scored.grades, key=handle) if hides_names else scored.grades
    return {
        "table": [
            _row(grade, f"Osoba {at}" if hides_names else grade.identity.name)
            for at, grade in enumerate(grades, 1)
        ],
        "mistakes": render("grading/templates/mistakes.html", mistakes=pages.wrong_diagnoses(grades)),
        "missing": f"liczba osób: {len(scored.missing)}"
        if hides_names and scored.missing
        else ", ".join(scored.missing),
        "decisions": [] if hides_names else [question.as_json() for question in scored.questions.open],
    }


def handle(grade: Grade) -> str:
    """Names a person without giving their name away."""
    return digest(grade.identity.key)


def _row(grade: Grade, name: str) -> Json:
    return {
        "key": handle(grade),
        "name": name,
        "status": grade.status,
        "points": grade.points,
        "automatic": grade.automatic_points,
        "grade": grade.school_grade,
        "to_review": len(grade.to_review),
        "flags": ", ".join(FLAG_NAMES[code] for code in grade.flags),
    }
