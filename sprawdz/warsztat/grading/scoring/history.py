"""Whose grade changed since the files were last written, from what to what, and why."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from docassist.files import digest
from warsztat.grading.grade import STATUS_NAMES, Grade
from warsztat.grading.scoring.graded_class import ScoredClass
from warsztat.grading.store.facts import Reported
from warsztat.tables.sheets import polish_number

_CAUSES = {
    "attempt": "liczy się inna próba",
    "examination": "pracę zbadano ponownie",
    "rubric": "inna rubryka lub opis kursu",
    "project": "nowy pomiar projektu",
    "marks": "oznaczenia",
    "lateness": "czas oddania",
    "correction": "korekta",
    "decisions": "decyzja prowadzącego",
    "standing": "punkty z wcześniejszej wersji warsztatu {} obowiązywać",
}


@dataclass(frozen=True)
class GradeChange:
    key: str
    student: str
    before: str
    after: str
    causes: list[str]

    def __str__(self) -> str:
        return f"{self.student}: {self.before} → {self.after} ({', '.join(self.causes)})"


def as_reported(scored: ScoredClass) -> dict[str, Reported]:
    rules = digest(str([scored.rubric, scored.setup.tasks]))
    return {grade.identity.key: _reported(grade, scored, rules) for grade in scored.grades}


def _reported(grade: Grade, scored: ScoredClass, rules: str) -> Reported:
    marked = [(key, grade.remarks) for key in grade.answer_keys.values() if key in scored.marks.marks]
    basis = {
        "attempt": grade.attempt_id,
        "examination": grade.found and grade.found.examined_by,
        "rubric": rules,
        "project": grade.project and grade.project.measured and grade.project.measured.causes,
        "marks": marked,
        "lateness": grade.flags.get("late"),
        "correction": grade.extra_points,
        "decisions": [grade.undecided, grade.scoring.waived, grade.person.keys],
        "standing": bool(grade.standing),
    }
    digests = {name: digest(str(value)) for name, value in basis.items()}
    return Reported(
        grade.identity.name, grade.status, grade.points, grade.school_grade, bool(grade.scores), digests
    )


def find_changes(before: Mapping[str, Reported], after: Mapping[str, Reported]) -> list[GradeChange]:
    changes = []
    for key, old in before.items():
        if not (new := after.get(key)):
            changes.append(
                GradeChange(
                    key, old.name, _shown(old), "poza listą", ["usunięto albo połączono z inną osobą"]
                )
            )
        elif _shown(new) != _shown(old if old.grade else replace(old, grade=new.grade)):
            causes = [name for name in _CAUSES if old.basis.get(name) != new.basis[name]]
            if "attempt" in causes:  # another attempt brings its own examination and marks
                causes = [name for name in causes if name not in ("examination", "marks", "decisions")]
            turn = "zaczęły" if new.basis["standing"] == digest("True") else "przestały"
            named = [_CAUSES[name].format(turn) for name in causes] or ["nowa wersja warsztatu"]
            changes.append(GradeChange(key, new.name, _shown(old), _shown(new), named))
    return changes


def _shown(each: Reported) -> str:
    if each.points is None:
        return STATUS_NAMES[each.status]
    return f"{polish_number(each.points)} pkt" + (
        f", ocena {polish_number(each.grade)}" if each.grade else ""
    )
