"""Who sent each run of a download. The platform's word counts where the path has one; otherwise the signature."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace

from docassist.errors import DocAssistError
from docassist.polish.letters import words
from docassist.text import shorten, squeeze
from warsztat import formats
from warsztat.belonging import exact
from warsztat.course.description import MAIN_STAGE
from warsztat.grading.intake.archives import Place
from warsztat.grading.intake.attempts import SentRun
from warsztat.grading.intake.discovery import Discovery, FoundRun, Skipped
from warsztat.grading.names import loose
from warsztat.grading.store.facts import Identity
from warsztat.handin.packing import IDENTITY
from warsztat.runs import store
from warsztat.runs.summary import listed
from warsztat.runs.texts import is_placeholder_name

_MOODLE = re.compile(r"(.+?)(?:_(\d+))?_assignsubmission_")
_BLIND = re.compile(r"(uczestnik|participant)( ?\d+)?", re.IGNORECASE)
_TEAMS_VERSION = re.compile(r"(?:version|wersja) (\d{1,6})", re.IGNORECASE)


@dataclass
class Sender:
    identity: Identity
    runs: list[SentRun] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)

    @property
    def workbooks(self) -> set[str]:
        return {run.manifest.workbook_id for run in self.runs}


def gather(discovery: Discovery) -> list[Sender]:
    read = [_read_run(found) for found in discovery.runs]
    runs = [each for each in read if isinstance(each, SentRun)]
    discovery.skipped += [each for each in read if isinstance(each, Skipped)]
    signed_in = {run.manifest.workbook_id: run.signed for run in runs if run.signed}
    teams = _teams_identities([each.place for each in (*discovery.runs, *discovery.skipped)], runs)  # type: ignore[attr-defined]
    senders: dict[tuple[str, str], Sender] = {}

    def sender(identity: Identity) -> Sender:
        name = exact(identity.name) if identity.origin == "signature" else ""
        return senders.setdefault((identity.key, name), Sender(identity))

    for run in runs:
        name = run.signed or signed_in.get(run.manifest.workbook_id, "")
        key = f"{loose(name) or 'bez-nazwiska'}-{''.join(words(run.manifest.workbook_id))[-6:]}"
        sender(
            _on_platform(run.found.place, teams) or Identity(key, name or run.path, "signature")
        ).runs.append(run)

    surroundings = {_unit(run.found.place, discovery) for run in runs}
    for skipped in discovery.skipped:
        owner = _on_platform(skipped.place, teams)
        if not owner and skipped.is_attempt and (unit := _unit(skipped.place, discovery)) not in surroundings:
            name = "/".join(unit[1:] or unit)
            owner = Identity(f"plik-{name}", name, "file")
        if owner:
            sender(owner).skipped.append(skipped)
    _name_teams(list(senders.values()))
    return list(senders.values())


def _on_platform(place: Place, teams: dict[Place, Identity]) -> Identity | None:
    if not (moodle := next(filter(None, map(_MOODLE.match, place)), None)):
        return teams.get(_teams_folder(place) or ())
    name, number = moodle[1], moodle[2]
    if number and (blind := _BLIND.fullmatch(name.strip())):
        return Identity(f"moodle-{number}", f"{blind[1]} {number}", "moodle", number, is_blind=True)
    return Identity(f"moodle-{number or name}", name, "moodle", number)


def _name_teams(senders: list[Sender]) -> None:
    """Before 4.1, Moodle gave each member a folder "GROUP-Member" with the same files. The signer's shows where to cut."""
    same_files = defaultdict(list)
    for sender in (each for each in senders if each.identity.moodle_id and each.runs):
        same_files[tuple(sorted(run.files_digest for run in sender.runs))].append(sender)
    for copies in same_files.values():
        signed = copies[0].runs[0].signed
        own = [name for each in copies if exact(name := each.identity.name).endswith(f"-{exact(signed)}")]
        if own and " " in signed:
            prefix = own[0][: -len(signed)]
            for sender in (each for each in copies if each.identity.name.startswith(prefix)):
                sender.identity = replace(
                    sender.identity, name=sender.identity.name[len(prefix) :], team=prefix[:-1]
                )


def _teams_folder(place: Place) -> Place | None:
    """The student's folder in student/assignment/Version N. The first part of a place is the input's own name."""
    return next(
        (place[: at - 1] for at, part in enumerate(place) if at >= 3 and _TEAMS_VERSION.fullmatch(part)), None
    )


def _teams_identities(places: list[Place], runs: list[SentRun]) -> dict[Place, Identity]:
    authors = defaultdict(list)
    for run in (each for each in runs if each.signed):
        authors[_teams_folder(run.found.place)].append((loose(run.signed), run.manifest.workbook_id))
    folders = {
        folder for folder in map(_teams_folder, places) if folder and not _is_shared(folder, authors[folder])
    }
    names = Counter(folder[-1] for folder in folders)
    return {
        folder: Identity(
            f"teams-{'/'.join(folder[1:]) if names[folder[-1]] > 1 else folder[-1]}", folder[-1], "teams"
        )
        for folder in folders
    }


def _is_shared(folder: Place, authors: list[tuple[str, str]]) -> bool:
    """With several names from several workbooks, none of them its own, it is no student's folder."""
    names, workbooks = ({author[part] for author in authors} for part in (0, 1))
    return len(names) > 1 and len(workbooks) > 1 and loose(folder[-1]) not in names


def _unit(place: Place, discovery: Discovery) -> Place:
    """What one student sent: the workbook around a run, or else the run itself."""
    return next((place[:end] for end in range(len(place)) if place[:end] in discovery.workbooks), place)


def _read_run(found: FoundRun) -> SentRun | Skipped:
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
    version = next((int(match[1]) for match in map(_TEAMS_VERSION.fullmatch, found.place) if match), 0)
    signed, made_as = _shown(str(packed.get("student") or manifest.student)), _shown(manifest.student)
    confirmed = [shown for name in listed(packed, "names") if (shown := _shown(str(name)))]
    return SentRun.read(found, manifest, signed, made_as, version, packed.get("packed_at"), confirmed)


def _shown(typed: str) -> str:
    return "" if is_placeholder_name(typed) else shorten(squeeze(typed), 120)
