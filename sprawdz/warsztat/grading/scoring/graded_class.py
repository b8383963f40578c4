"""The whole class's grades, as a function of its store."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from warsztat.grading.grade import Grade
from warsztat.grading.names import loose
from warsztat.grading.scoring.arrival import Deadline, class_zone
from warsztat.grading.scoring.criteria import Scorer
from warsztat.grading.scoring.people import gather_people
from warsztat.grading.scoring.person import PersonScorer, flag_signatures
from warsztat.grading.scoring.project import ProjectScorer, warnings_about
from warsztat.grading.scoring.questions import Questions
from warsztat.grading.scoring.resubmissions import offer_better
from warsztat.grading.scoring.rows import Matching, absent_from, match_protocol, match_worksheet, namesakes_on
from warsztat.grading.stages import PROJECT
from warsztat.grading.store.database import Setup, Store
from warsztat.grading.store.facts import Arrival, Attempt, ProjectSet
from warsztat.grading.store.lists import READERS
from warsztat.grading.store.marks import Marks
from warsztat.grading.store.rubric import Rubric, parse_rubric
from warsztat.grading.store.steps import read_marks


@dataclass
class ScoredClass:
    setup: Setup
    rubric: Rubric
    marks: Marks
    grades: list[Grade]
    questions: Questions
    project: ProjectSet | None  # None if the rubric gives no points for it
    worksheet: Matching | None = None
    protocol: Matching | None = None
    missing: list[str] = field(default_factory=list)  # on a list, but without a submission
    warnings: list[str] = field(default_factory=list)


def score_class(store: Store, attempts: dict[str, Attempt] | None = None) -> ScoredClass:
    """A caller that has read the store's `attempts` already may pass them."""
    setup, marks, banks = store.setup, read_marks(store), store.banks.whole()
    attempts = store.attempts.whole() if attempts is None else attempts
    parsed = cache(lambda text: parse_rubric(text, Path(setup.rubric.name)) if text else None)
    rubric, questions = (
        parse_rubric(setup.rubric.text, Path(setup.rubric.name)),
        Questions(store.decisions.whole()),
    )
    standings = {key: (each, parsed(each.rubric_text)) for key, each in store.standings.whole().items()}
    corrections = store.corrections.whole()
    project = store.project if PROJECT in rubric.points else None
    scorer = PersonScorer(
        Scorer(rubric, setup.tasks),
        attempts,
        banks if setup.has_puzzles else None,
        marks,
        standings,
        corrections,
        questions,
        ProjectScorer(project, store.measured.whole(), questions) if project else None,
    )
    senders, uploads = store.senders.whole().values(), store.uploads.whole().values()
    grades = list(map(scorer.grade, gather_people(list(senders), list(uploads), attempts, questions)))
    scored = ScoredClass(setup, rubric, marks, grades, questions, project)
    scored.warnings += warnings_about(project, rubric.project) if project else []

    rolls = {name: READERS[name](given) for name, given in store.files.whole().items()}
    namesakes = namesakes_on(rolls.values())
    if "moodle" in rolls:
        scored.worksheet = match_worksheet(rolls["moodle"], grades, questions, namesakes)
    if "usos" in rolls:
        scored.protocol = match_protocol(rolls["usos"], grades, questions, namesakes)
    absent = [each.without_work for each in (scored.worksheet, scored.protocol) if each]
    absent += [absent_from(rolls["class_list"], grades)] if "class_list" in rolls else []
    scored.missing = _on_any_list(absent)
    flag_signatures(grades)
    deadline = None
    if due := rubric.due:
        has_groups = "moodle" in rolls and any(row.get("group") for row in rolls["moodle"].rows.values())
        deadline = Deadline(due, class_zone(due, setup.zone), questions, "moodle" in rolls, has_groups)
        times = [each for grading in store.times.whole().values() for each in grading]
        deadline.apply(grades, times, list(rolls.values()))
        scored.warnings += deadline.warnings
    for grade in grades:
        offer_better(grade, partial(_after_penalties, scorer, deadline, grade), questions)

    if any(
        banks[work.puzzles.bank].is_public for g in grades if g.puzzles and (work := g.work) and work.puzzles
    ):
        scored.warnings.append(
            "Ta grupa rozwiązywała zagadki z dołączonego banku, do którego klucz jest publiczny. "
            "Przed następnym rozdaniem utwórz własny: python start.py zagadki"
        )
    if setup.rubric.is_partial and (new := [g.identity.name for g in grades if g.work and not g.standing]):
        scored.warnings.append(
            "Nie znaleziono pliku rubryki tej grupy, więc z dawnych ocen odtworzono same punkty, bez terminu. "
            f"Według nich oceniono nowe prace: {', '.join(new)}. Rubrykę wskażesz opcją --rubryka; "
            "jeśli ma inne punkty niż dawna, zmienią się oceny całej grupy."
        )
    cases = set(setup.tasks.cases)
    if others := [
        g.identity.name
        for g in grades
        if g.work and not g.work.run_problems and cases - g.work.results.keys()
    ]:
        scored.warnings.append(
            "Te prace wykonano na innej liście przypadków niż lista tej grupy, więc tracą punkty za przypadki, "
            f"których nie miały: {', '.join(others)}. "
            "Jeśli lista zmieniła się po rozdaniu, przywróć ją i oceń prace w nowym folderze."
        )
    known = {key.strip().casefold() for grade in grades for key in grade.person.keys}
    scored.warnings += [
        f"Korekta z kluczem „{key}” nie pasuje do żadnej pracy." for key in corrections if key not in known
    ]
    scored.warnings += [
        f"{grade.identity.name}: z korektą wynik wykracza poza skalę; Moodle dostanie wartość skrajną."
        for grade in grades
        if not 0 <= (grade.points or 0) <= grade.max_points
    ]
    return scored


def _after_penalties(
    scorer: PersonScorer, deadline: Deadline | None, grade: Grade, attempt: Arrival
) -> float | None:
    points = scorer.automatic_points(attempt)
    return points * (1 - deadline.share_for(grade, attempt.work)) if points and deadline else points


def _on_any_list(lists: list[list[str]]) -> list[str]:
    """Somebody on two lists is named once, and namesakes on one list twice."""
    counts: Counter[str] = Counter()
    for names in lists:
        counts |= Counter(map(loose, names))
    spelled = {loose(name): name for names in reversed(lists) for name in names}
    return sorted(spelled[key] for key in counts.elements())
