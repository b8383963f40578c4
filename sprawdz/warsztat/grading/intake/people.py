"""Whose each run is. The LMS's word counts where the path has one; otherwise the submission's."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field

from docassist.errors import DocAssistError
from docassist.polish.letters import words
from docassist.text import shorten, squeeze
from warsztat import formats
from warsztat.course.description import MAIN_STAGE
from warsztat.grading.intake.archives import Place
from warsztat.grading.intake.discovery import Discovery, FoundRun, Skipped
from warsztat.handin.packing import IDENTITY
from warsztat.runs import store
from warsztat.runs.texts import is_placeholder_name

_MOODLE = re.compile(r"(.+?)_(\d+)_assignsubmission_")
_BLIND = re.compile(r"(uczestnik|participant)( ?\d+)?", re.IGNORECASE)
_TEAMS_VERSION = re.compile(r"(?:version|wersja) (\d{1,6})", re.IGNORECASE)


@dataclass(frozen=True)
class Identity:
    key: str  # stable between gradings, so the instructor's corrections find their student again
    name: str
    moodle_id: str | None = None

    @property
    def is_blind(self) -> bool:
        """Moodle hides names in blind marking."""
        return bool(self.moodle_id and _BLIND.fullmatch(self.name))


@dataclass(frozen=True)
class Attempt:
    found: FoundRun
    manifest: store.Manifest
    signed: str  # the name inside the submission; empty if it was left at its placeholder
    packed_at: str = ""  # by the student's clock

    @property
    def path(self) -> str:
        return "/".join(self.found.place)

    @property
    def version(self) -> int:
        return next((int(match[1]) for match in map(_TEAMS_VERSION.fullmatch, self.found.place) if match), 0)


@dataclass
class Person:
    identity: Identity
    attempts: list[Attempt] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


def name_key(name: str) -> str:
    return "-".join(sorted(words(name.replace("_", " "))))


def _teams_folder(place: Place) -> Place | None:
    """The student's folder in student/assignment/Version N. The first part of a place is the input's own name."""
    return next(
        (place[: at - 1] for at, part in enumerate(place) if at >= 3 and _TEAMS_VERSION.fullmatch(part)), None
    )


def _teams_identities(places: list[Place], attempts: list[Attempt]) -> dict[Place, Identity]:
    authors = defaultdict(list)
    for attempt in attempts:
        if attempt.signed:
            authors[_teams_folder(attempt.found.place)].append(
                (name_key(attempt.signed), attempt.manifest.workbook_id)
            )
    folders = {
        folder
        for folder in map(_teams_folder, places)
        # With several names from several workbooks, none of them its own, it is no student's folder.
        if folder and not _is_shared(folder, authors[folder])
    }
    names = Counter(folder[-1] for folder in folders)
    return {
        folder: Identity(f"teams-{'/'.join(folder[1:]) if names[folder[-1]] > 1 else folder[-1]}", folder[-1])
        for folder in folders
    }


def _is_shared(folder: Place, authors: list[tuple[str, str]]) -> bool:
    names, workbooks = ({author[part] for author in authors} for part in (0, 1))
    return len(names) > 1 and len(workbooks) > 1 and name_key(folder[-1]) not in names


def _lms_identity(place: Place, teams: dict[Place, Identity]) -> Identity | None:
    if moodle := next(filter(None, map(_MOODLE.match, place)), None):
        name = f"{blind[1]} {moodle[2]}" if (blind := _BLIND.fullmatch(moodle[1].strip())) else moodle[1]
        return Identity(f"moodle-{moodle[2]}", name, moodle[2])
    return teams.get(_teams_folder(place) or ())


def gather(discovery: Discovery) -> list[Person]:
    read = [_read_attempt(found) for found in discovery.runs]
    attempts = [each for each in read if isinstance(each, Attempt)]
    discovery.skipped += [each for each in read if isinstance(each, Skipped)]
    signed_in = {attempt.manifest.workbook_id: attempt.signed for attempt in attempts if attempt.signed}
    teams = _teams_identities(
        [run.place for run in discovery.runs] + [each.place for each in discovery.skipped], attempts
    )
    people: dict[str, Person] = {}
    for attempt in attempts:
        workbook = attempt.manifest.workbook_id
        name = attempt.signed or signed_in.get(workbook, "")
        identity = _lms_identity(attempt.found.place, teams) or Identity(
            f"{name_key(name) or 'bez-nazwiska'}-{''.join(words(workbook))[-6:]}", name or attempt.path
        )
        people.setdefault(identity.key, Person(identity)).attempts.append(attempt)

    surroundings = {_unit(attempt.found.place, discovery) for attempt in attempts}
    for skipped in discovery.skipped:
        owner = _lms_identity(skipped.place, teams)
        if not owner and skipped.is_attempt and (unit := _unit(skipped.place, discovery)) not in surroundings:
            name = "/".join(unit[1:] or unit)
            owner = Identity(f"plik-{name}", name)
        if owner:
            people.setdefault(owner.key, Person(owner)).skipped.append(skipped)

    return list(people.values())


def _unit(place: Place, discovery: Discovery) -> Place:
    """What one student sent: the workbook around a run, or else the run itself."""
    return next((place[:end] for end in range(len(place)) if place[:end] in discovery.workbooks), place)


def _read_attempt(found: FoundRun) -> Attempt | Skipped:
    try:
        manifest = store.read_manifest(found.folder)
    except store.NoRunError:
        return Skipped(found.place, f"brakuje pliku {store.MANIFEST}")
    except DocAssistError as error:
        return Skipped(found.place, str(error).rstrip("."))
    if manifest.stage != MAIN_STAGE:
        return Skipped(found.place, f"to próba etapu R{manifest.stage}, a oceniana jest próba R{MAIN_STAGE}")
    packed = {}
    with suppress(DocAssistError):
        packed = formats.SIGNATURE.read(found.folder / IDENTITY)
    signed = shown_name(str(packed.get("student") or manifest.student))
    return Attempt(found, manifest, signed, str(packed.get("packed_at", "")))


def shown_name(typed: str) -> str:
    return "" if is_placeholder_name(typed) else shorten(squeeze(typed), 120)
