"""One person's grade from the class's facts, before the deadline: which attempt counts, its points, its marks."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from warsztat.course.description import MAIN_STAGE
from warsztat.grading.grade import Grade, Remark
from warsztat.grading.names import loose
from warsztat.grading.scoring.criteria import Scorer, Scoring
from warsztat.grading.scoring.people import Person
from warsztat.grading.scoring.project import ProjectScorer
from warsztat.grading.scoring.puzzles import mark_puzzles, why_not_set
from warsztat.grading.scoring.questions import NO, YES, Questions
from warsztat.grading.scoring.resubmissions import counted_attempt, distinct_attempts
from warsztat.grading.store.facts import Arrival, Attempt, BankKey, Correction, Penalty, Standing, Work
from warsztat.grading.store.marks import Mark, Marks, answer_key
from warsztat.grading.store.rubric import Rubric
from warsztat.tables.sheets import polish_number

_ZERO, _WAIVE = "zero", "pomin"


@dataclass(frozen=True)
class PersonScorer:
    scorer: Scorer
    attempts: Mapping[str, Attempt]
    banks: Mapping[str, BankKey] | None  # None if the class was set no puzzles
    marks: Marks
    standings: Mapping[str, tuple[Standing, Rubric | None]]  # each with its rubric, if that is known in full
    corrections: Mapping[str, Correction]
    questions: Questions
    projects: ProjectScorer | None  # None if the rubric gives no points for them

    def grade(self, person: Person) -> Grade:
        grade = Grade(person, self.scorer.rubric)
        arrivals = distinct_attempts(person)
        if chosen := counted_attempt(arrivals, self.questions):
            grade.attempt_id, grade.attempt, grade.found = (
                chosen.attempt,
                chosen.path,
                self.attempts[chosen.attempt],
            )
            grade.flags |= grade.found.flags
        self._keep_standing(grade, chosen)
        if chosen and (work := grade.work):
            if self.projects and not grade.standing:
                grade.project = self.projects.result(chosen.work, grade.identity.name)
                if grade.project.question:
                    grade.waits_for(grade.project.question)
            self._score(grade, work)
        _describe_uploads(grade, arrivals)
        self._correct(grade)
        return grade

    def automatic_points(self, arrival: Arrival) -> float | None:
        """Of any attempt, after the penalty for mandatory checks."""
        if not (work := self.attempts[arrival.attempt].work):
            return None
        project = self.projects.result(arrival.work) if self.projects else None
        scoring = self.scorer.score(work, mark_puzzles(work, self.banks or {}), project, (), ())
        return scoring.automatic * (1 - self.scorer.rubric.mandatory_penalty * bool(scoring.failed_mandatory))

    def _keep_standing(self, grade: Grade, chosen: Arrival | None) -> None:
        for standing, its_rubric in filter(None, map(self.standings.get, grade.person.keys)):
            is_worse = chosen and not chosen.rank[0] and "incomplete" not in standing.flags
            if chosen and chosen.sent_at > standing.sent_until and not is_worse:
                continue
            if is_worse or not grade.work:  # the work behind these points is not here to be scored again
                grade.attempt_id, grade.attempt, grade.found, grade.flags = None, standing.path, None, {}
                why = "Tej pracy nie ma w bazie. Wskaż ją ponownie, aby liczyć ją według innej rubryki."
            elif self._is_another_work(grade, standing):
                continue
            elif its_rubric == grade.rubric if its_rubric else standing.rubric_points == grade.rubric.points:
                why = "Obowiązują, dopóki student nie odda nowej pracy albo nie wskażesz innej rubryki."
            else:
                continue
            grade.standing, grade.penalties = standing, list(standing.penalties)
            grade.flags |= standing.flags | {"not_rescored": why}

    def _is_another_work(self, grade: Grade, standing: Standing) -> bool:
        """The first release kept nothing that tells a work from one that was packed as early but sent later."""
        failed = [check.name for check in grade.failures[f"R{MAIN_STAGE}"]]
        is_like = standing.path.endswith(str(grade.attempt)) or str(grade.attempt).endswith(standing.path)
        if standing.is_work_known or (is_like and failed == standing.failed_checks):
            return False
        text = (
            f"Czy {grade.attempt} to ta sama praca, za którą {grade.identity.name} ma już punkty "
            f"({standing.path})? Na razie obowiązują tamte punkty."
        )
        choices = {YES: "punkty zostają", NO: "to nowa praca; oceń ją"}
        return self.questions.ask("praca", str(grade.attempt_id), text, choices).answer == NO

    def _waived(self, grade: Grade, work: Work) -> set[str]:
        if self.banks is None:
            return {"zagadki"}
        has_diagnoses = any(answer.diagnosis for answer in work.answers.values())
        absent = {"zagadki"} if work.puzzles or has_diagnoses else {"zagadki", "diagnozy"}
        if (
            grade.standing
            or not (why := why_not_set(work, self.banks))
            or not absent & grade.rubric.points.keys()
        ):
            return set()
        tasks = " i ".join(sorted(absent & grade.rubric.points.keys()))
        question = self.questions.ask(
            "zagadki",
            f"{grade.identity.key} {work.puzzles}",
            f"W pracy ({grade.identity.name}) {why}. Jak ją ocenić?",
            {_ZERO: f"zero punktów za {tasks}", _WAIVE: f"pomiń {tasks}; reszta kryteriów wypełni skalę"},
        )
        grade.waits_for(question)
        return absent if question.answer == _WAIVE else set()

    def _key(self, person: Person, work: Work, question: str) -> str:
        keys = list(map(partial(answer_key, work=work, question=question), person.keys))
        return next((key for key in keys if key in self.marks.marks), keys[0])

    def _score(self, grade: Grade, work: Work) -> None:
        asked = [name for name in self.scorer.tasks.questions if name in work.answers]
        grade.answer_keys = {name: self._key(grade.person, work, name) for name in asked}
        given = {
            name: self.marks.marks[key] for name, key in grade.answer_keys.items() if key in self.marks.marks
        }
        grade.puzzles = mark_puzzles(work, self.banks or {})
        grade.scoring = scoring = self.scorer.score(
            work, grade.puzzles, grade.project, self._waived(grade, work), given
        )
        if grade.standing:
            scoring.by_question |= grade.standing.worth
        elif scoring.failed_mandatory:
            share, failed = grade.rubric.mandatory_penalty, scoring.failed_mandatory
            grade.penalties.append(Penalty("obowiazkowe", "Sprawdzenia obowiązkowe", share, failed))
        for question in asked:
            if mark := given.get(question):
                remark = Remark(
                    question, self._change(grade, scoring, question, mark), self.marks.comments(mark)
                )
                grade.remarks += [remark] if remark.comments or abs(remark.change) >= 0.005 else []
            self._find_replaced(grade, question)
            worth, earlier = scoring.by_question[question], grade.replaced.get(question)
            if not grade.standing and (
                worth.proposed > worth.automatic or (earlier and earlier[1] != Mark())
            ):
                grade.to_read.append(question)
                grade.to_review += [] if mark else [question]

    def _change(self, grade: Grade, scoring: Scoring, question: str, mark: Mark) -> float:
        counted = grade.standing.marks.get(question) if grade.standing else None
        if counted and counted.state == self.marks.state(mark):
            return counted.change
        worth = scoring.by_question[question]
        return self.marks.points(mark, worth.proposed, worth.most) - worth.proposed

    def _find_replaced(self, grade: Grade, question: str) -> None:
        """The latest other version of this answer that has a mark."""
        for arrival in (each for each in grade.person.arrivals if each.attempt != grade.attempt_id):
            if (work := self.attempts[arrival.attempt].work) and question in work.answers:
                key = self._key(grade.person, work, question)
                if key != grade.answer_keys[question] and key in self.marks.marks:
                    grade.replaced.setdefault(question, (work.answers[question], self.marks.marks[key]))

    def _correct(self, grade: Grade) -> None:
        for correction in filter(
            None, (self.corrections.get(key.strip().casefold()) for key in grade.person.keys)
        ):
            if correction.points is not None and correction.is_whole_grade == bool(grade.scores):
                was = (
                    "pracy, której nie dało się ocenić" if grade.scores else "wcześniejszej, ocenionej pracy"
                )
                grade.flags["correction_set_aside"] = (
                    f"Punkty z korekty ({polish_number(correction.points)}) dotyczyły {was}, więc się nie liczą. "
                    "Usuń je albo wpisz inne."
                )
                continue
            grade.comment = " ".join(filter(None, [grade.comment, correction.comment]))
            if correction.points is not None:
                grade.extra_points = (grade.extra_points or 0) + correction.points
                grade.flags["adjusted"] = f"Punkty od prowadzącego: {polish_number(grade.extra_points)}."


def _describe_uploads(grade: Grade, arrivals: list[Arrival]) -> None:
    latest = max(grade.person.uploads, key=lambda upload: max(upload.gradings), default=None)
    if latest and latest.unreadable:
        causes = " ".join(latest.unreadable)
        code, text = (
            ("unreadable_attempt", f"Nie oceniono: {causes}") if grade.attempt else ("not_graded", causes)
        )
        grade.flags[code] = text
    others = [each.path for each in arrivals if each.attempt != grade.attempt_id]
    # One work in two places of one download may be somebody else's copy. A run's ZIP inside its folder is not.
    paths = [each.path for each in (latest.arrivals if latest else []) if each.attempt == grade.attempt_id]
    places = [path for path in paths if path.rpartition("/")[0] not in paths]
    if others := others + [path for path in places if len(places) > 1 and path != grade.attempt]:
        grade.flags["several_attempts"] = f"Oceniono: {grade.attempt}. Pozostałe próby: {', '.join(others)}."


def flag_signatures(grades: list[Grade]) -> None:
    """After the worksheet has named each group's members."""
    teams = {(each.identity.team, loose(each.identity.name)) for each in grades if each.identity.team}
    for grade in grades:
        identity, signed = grade.identity, loose(grade.signed)
        is_default_group = identity.origin == "moodle" and not identity.moodle_id and not grade.members
        is_known = (
            signed in map(loose, [identity.name, *grade.members.values()]) or (identity.team, signed) in teams
        )
        if signed and not (is_known or identity.is_blind or is_default_group):
            grade.flags["identity_differs"] = f"Na platformie: {identity.name}. W pracy: {grade.signed}."
