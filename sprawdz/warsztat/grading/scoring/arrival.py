"""When the attempt that counts arrived, and what that costs."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo

from docassist.errors import DocAssistError
from warsztat.grading.grade import Grade
from warsztat.grading.names import are_alike, exact
from warsztat.grading.scoring.questions import NO, YES, Question, Questions
from warsztat.grading.store.facts import Upload, UploadTime
from warsztat.grading.store.lateness import DueDate, read_moment, timestamp
from warsztat.grading.store.lists import Roll


def upload_times(uploads: list[Upload], times: dict[int, float]) -> list[float | None]:
    """Each of one sender's uploads gets its own time, and keeps it. `times` is what each grading's worksheet said.

    A worksheet tells the time of the latest upload: the one that came with it, or else the one that was last seen
    or is seen next. One time is never given to two uploads.
    """
    found: list[float | None] = [None] * len(uploads)
    seen = {grading: at for at, upload in enumerate(uploads) for grading in upload.gradings}
    latest, spare = None, None
    for grading in sorted(seen.keys() | times.keys()):
        latest, came_together = seen.get(grading, latest), grading in seen and grading in times
        spare = times.get(grading, spare)
        if latest is None or spare is None or spare in found:
            continue
        if came_together:
            found[latest], spare = min(spare, found[latest] or spare), None
        elif found[latest] is None and all(each is None or each < spare for each in found):
            found[latest] = spare
    return found


def class_zone(due: DueDate, stored: str | None) -> tzinfo:
    if name := due.zone or stored:
        return ZoneInfo(name)
    raise DocAssistError(
        'Nie wiadomo, w jakiej strefie czasowej liczyć termin. Dopisz w sekcji [termin] np. strefa = "Europe/Warsaw" '
        "i wskaż rubrykę opcją --rubryka."
    )


@dataclass
class Deadline:
    due: DueDate
    zone: tzinfo
    questions: Questions
    has_worksheet: bool
    warnings: list[str] = field(default_factory=list)
    _times: dict[str, dict[int, float]] = field(default_factory=lambda: defaultdict(dict))
    _ends: dict[str, float] = field(default_factory=dict)
    _unsure: dict[str, list[Question]] = field(default_factory=lambda: defaultdict(list))

    def apply(self, grades: list[Grade], times: list[UploadTime], rolls: list[Roll]) -> None:
        for each in times:
            self._times[each.participant][each.grading] = timestamp(each.moment, self.zone)
        for name, end in self.due.extensions.items():
            self._extend(name, end, grades, rolls)
        scored = [grade for grade in grades if grade.work and not grade.standing]
        if by_own_clock := sum(self._settle(grade) == "zegara studenta" for grade in scored):
            self.warnings.append(
                f"Liczba prac, których czas oddania znamy tylko z zegara studenta: {by_own_clock}. "
                "Czas z Moodle daje opcja --moodle, a jego kolumnę wskazuje --kolumna-czas."
            )

    def _extend(self, name: str, end: datetime, grades: list[Grade], rolls: list[Roll]) -> None:
        def names(grade: Grade) -> set[str]:
            return {*grade.names, grade.identity.name}

        wanted = exact(name)
        owners = [grade for grade in grades if wanted in map(exact, grade.person.keys)]
        if not owners:
            owners = [grade for grade in grades if wanted in map(exact, names(grade))]
            listed = max(
                (Counter(exact(row["name"]) for row in roll.rows.values())[wanted] for roll in rolls),
                default=0,
            )
            is_only_listed = not owners and listed == 1  # nothing has come from them yet
            if not is_only_listed and (len(owners) != 1 or listed > 1):
                owners = self._ask_whose(
                    name, owners or [g for g in grades if any(are_alike(name, each) for each in names(g))]
                )
        for key in (grade.identity.key for grade in owners):
            self._ends[key] = max(self._ends.get(key, 0), timestamp(end, self.zone))

    def _ask_whose(self, name: str, likely: list[Grade]) -> list[Grade]:
        if not likely:
            self.warnings.append(f"Przedłużenie dla „{name}” nie pasuje do nikogo z grupy.")
            return []
        choices = {grade.identity.key: f"{grade.identity.name}, {grade.attempt}" for grade in likely}
        text = f"Kogo dotyczy przedłużenie dla „{name}”?"
        proposed = min(choices) if len(choices) == 1 else None
        question = self.questions.ask("termin", exact(name), text, choices | {NO: "nikogo z nich"}, proposed)
        if question.answer is None:
            for key in choices:
                self._unsure[key].append(question)
        return [grade for grade in likely if grade.identity.key == question.answer]

    def _settle(self, grade: Grade) -> str:
        """Returns whose clock decided. Work that was sent several times arrived when it first did."""
        key = grade.identity.key
        end = max(timestamp(self.due.end, self.zone), self._ends.get(key, 0))
        arrivals = self._arrivals(grade)
        sent_at, clock, _ = min(arrivals)
        on_time = [
            is_doubtful for at, _, is_doubtful in arrivals if not self.due.penalty(end, at, "", self.zone)
        ]
        if on_time and all(on_time):
            text = (
                f"Kiedy oddano pracę: {grade.identity.name} ({grade.attempt})? Arkusz Moodle nie podaje czasu tej wersji. "
                "Wskaż świeży arkusz opcją --moodle albo podaj datę, np. 2027-01-15T18:30."
            )
            choices = {YES: "w terminie, jak mówi zegar studenta"}
            question = self.questions.ask("czas", str(grade.attempt_id), text, choices, also=read_moment)
            grade.waits_for(question)
            clock = "prowadzącego"
            if moment := read_moment(question.answer):
                sent_at = timestamp(moment, self.zone)
        if lateness := self.due.penalty(end, sent_at, clock, self.zone):
            grade.be_late(*lateness)
            for question in self._unsure[key]:
                grade.waits_for(question)
        return clock

    def _arrivals(self, grade: Grade) -> list[tuple[float, str, bool]]:
        """When, by whose clock, and whether Moodle knows better."""
        identity, found = grade.identity, []
        in_moodle = [
            each
            for each in grade.person.uploads
            if each.sender == identity.key and identity.origin == "moodle"
        ]
        participants = grade.members or ([identity.moodle_id or ""] if not self.has_worksheet else [])
        told = {grading: at for each in participants for grading, at in self._times[each].items()}
        known = dict(zip(map(id, in_moodle), upload_times(in_moodle, told), strict=True))
        for upload in grade.person.uploads:
            for arrival in (each for each in upload.arrivals if each.attempt == grade.attempt_id):
                if at := known.get(id(upload)):
                    found.append((at, "Moodle", False))
                else:
                    found.append(
                        (arrival.sent_at, "zegara studenta", id(upload) in known and self.has_worksheet)
                    )
        return found
