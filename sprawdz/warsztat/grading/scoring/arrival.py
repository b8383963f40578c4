"""When the attempt that counts arrived, and what that costs."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo

from docassist.errors import DocAssistError
from warsztat.belonging import exact
from warsztat.grading.grade import Grade
from warsztat.grading.names import are_alike
from warsztat.grading.scoring.questions import NO, YES, Question, Questions
from warsztat.grading.store.facts import Upload, UploadTime
from warsztat.grading.store.lateness import DueDate, read_moment, timestamp
from warsztat.grading.store.lists import Roll

_ANY_LATER = datetime(3000, 1, 1, tzinfo=UTC).timestamp()


@dataclass(frozen=True, order=True)
class Sent:
    """The likeliest time, and the bounds of what is known."""

    at: float
    clock: str
    earliest: float  # 0 if only the student's clock bounds it
    latest: float


def upload_times(uploads: list[Upload], times: dict[int, float]) -> list[Sent | None]:
    """Each of one sender's uploads gets its own time, and keeps it. `times` is what each grading's worksheet said.

    A worksheet tells the time of the latest upload: the one that came with it, or else the one that was last seen
    or is seen next. One time is never given to two uploads, but it may belong to a neighbour that has none.
    """
    found: list[float | None] = [None] * len(uploads)
    seen = {grading: at for at, upload in enumerate(uploads) for grading in upload.gradings}
    latest, spare, sure = None, None, set()
    for grading in sorted(seen.keys() | times.keys()):
        latest, came_together = seen.get(grading, latest), grading in seen and grading in times
        spare = times.get(grading, spare)
        if latest is None or spare is None or spare in found:
            continue
        if came_together:
            found[latest], spare = min(spare, found[latest] or spare), None
            sure.add(latest)
        elif found[latest] is None and all(each is None or each < spare for each in found):
            found[latest] = spare
    untimed = [min(upload.gradings) for upload, at in zip(uploads, found, strict=True) if at is None]

    def bounded(number: int, at: float) -> Sent:
        first_seen = min(uploads[number].gradings)
        may_be_the_next_ones = number not in sure and any(each > first_seen for each in untimed)
        may_be_stale = any(each < first_seen for each in untimed)
        # A time told before this upload was seen may be that of an earlier one, sent again unchanged.
        may_be_a_repeats = first_seen > min(seen) and any(
            told == at and grading < first_seen for grading, told in times.items()
        )
        unowned = [each for each in times.values() if may_be_a_repeats and each not in found]
        latest = _ANY_LATER if may_be_stale else max([at, *unowned])
        return Sent(at, "Moodle", 0 if may_be_the_next_ones else at, latest)

    return [bounded(number, at) if at else None for number, at in enumerate(found)]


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
    has_groups: bool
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
        """Returns whose clock decided."""
        work = next(each.work for each in grade.person.arrivals if each.attempt == grade.attempt_id)
        sent = self._sent(grade, work)
        if self._is_open(grade, sent):
            text = (
                f"Kiedy oddano pracę: {grade.identity.name} ({grade.attempt})? Z arkuszy Moodle nie wynika czas tej wersji. "
                f"{'Sprawdź w Moodle i' if sent.clock == 'Moodle' else 'Wskaż świeży arkusz opcją --moodle albo'} "
                "podaj datę, np. 2027-01-15T18:30."
            )
            choices = {
                YES: f"{datetime.fromtimestamp(sent.at, self.zone):%d.%m.%Y %H:%M} według {sent.clock}"
            }
            grade.waits_for(
                self.questions.ask("czas", f"{grade.identity.key} {work}", text, choices, also=read_moment)
            )
            sent = replace(sent, clock="prowadzącego")
        if lateness := self.due.penalty(self._end(grade), sent.at, sent.clock, self.zone):
            grade.be_late(*lateness)
            for question in self._unsure[grade.identity.key]:
                grade.waits_for(question)
        return sent.clock

    def share_for(self, grade: Grade, work: str) -> float:
        """What lateness takes, or would take, from any of the person's works."""
        return self._share(grade, self._sent(grade, work).at)

    def _end(self, grade: Grade) -> float:
        return max(timestamp(self.due.end, self.zone), self._ends.get(grade.identity.key, 0))

    def _share(self, grade: Grade, at: float) -> float:
        return (self.due.penalty(self._end(grade), at, "", self.zone) or [0])[0]

    def _is_open(self, grade: Grade, sent: Sent) -> bool:
        """Whether what is not known of the time could change the penalty."""
        return self._share(grade, sent.earliest) != self._share(grade, sent.latest)

    def _sent(self, grade: Grade, work: str) -> Sent:
        """Work that was sent several times arrived when it first did."""
        identity, uploads = grade.identity, grade.person.uploads
        in_moodle = [each for each in uploads if each.sender == identity.key and identity.origin == "moodle"]
        # In an assignment with groups, a folder's number may be a stranger's.
        participants = grade.members or ([] if self.has_groups else [identity.moodle_id or ""])
        told = {grading: at for each in participants for grading, at in self._times[each].items()}
        known = dict(zip(map(id, in_moodle), upload_times(in_moodle, told), strict=True))
        carriers = [(upload, each) for upload in uploads for each in upload.arrivals if each.work == work]
        moodle_knows = self.has_worksheet and any(id(upload) in known for upload, _ in carriers)
        found = []
        for upload, arrival in carriers:
            at = arrival.sent_at
            by_own_clock = Sent(at, "zegara studenta", at, _ANY_LATER if moodle_knows else at)
            by_moodle = known.get(id(upload))
            found.append(
                replace(by_moodle, earliest=by_moodle.earliest or min(at, by_moodle.at))
                if by_moodle
                else by_own_clock
            )
        sent = replace(
            min(found),
            earliest=min(each.earliest for each in found),
            latest=min(each.latest for each in found),
        )
        answer = read_moment(self.questions.decided("czas", f"{identity.key} {work}"))
        return (
            replace(sent, at=timestamp(answer, self.zone)) if answer and self._is_open(grade, sent) else sent
        )
