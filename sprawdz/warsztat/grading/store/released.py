"""Moving a class of format 1, which was a folder of files, into the store. The files stay."""

import json
import shutil
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from pydantic import TypeAdapter

from docassist.errors import DocAssistError, StorageError
from docassist.files import read_text, writing
from docassist.shapes import Json
from docassist.versions import Format
from warsztat.course.puzzles import GRADED, read_bank
from warsztat.grading.course import DEFAULT_RUBRIC, banks_with_keys, local_zone, set_tasks
from warsztat.grading.store import facts
from warsztat.grading.store.database import DATABASE, Setup, Store
from warsztat.grading.store.facts import RELEASED_UPLOAD
from warsztat.grading.store.lists import READERS, given_file, times_in
from warsztat.grading.store.marks import Step, answer_key
from warsztat.grading.store.released_worth import released_worth
from warsztat.grading.store.rubric import parse_rubric
from warsztat.grading.store.steps import read_marks, take_step

SUMMARY, STATE, BACKUP = "oceny.json", "stan.json", "przed_migracja"
_OUR_FILES = ("oceny", "korekty", "moodle", "usos", "oznaczenia", "stan", "badania", "informacje_zwrotne")


def _moved_to_the_store(content: Json, _path: Path) -> Json:
    """`migrate_files` does the rest, since it takes the whole folder."""
    return content | {"is_in_files": True}


CLASS_FORMAT = Format(_moved_to_the_store)


def read_summary(folder: Path) -> Json:
    summary = CLASS_FORMAT.read(folder / SUMMARY)
    if "students" not in summary:
        raise DocAssistError(
            f"W folderze {folder} jest inny plik {SUMMARY}. Podaj w opcji --wynik osobny folder."
        )
    if "is_in_files" not in summary:
        raise DocAssistError(
            f"W folderze {folder} są oceny, ale brakuje bazy grupy ({DATABASE}). Przywróć ten plik albo podaj inny folder."
        )
    return summary


def migrate_files(folder: Path, summary: Json, store: Store) -> None:
    with writing(backup := folder / BACKUP):
        backup.mkdir(exist_ok=True)
        for path in (each for each in folder.iterdir() if each.stem in _OUR_FILES):
            if path.is_dir():
                shutil.copytree(path, backup / path.name, dirs_exist_ok=True)
            else:
                shutil.copyfile(path, backup / path.name)
    try:
        _migrate(folder, summary, store)
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise StorageError(
            f"Nie udało się przenieść grupy z folderu {folder}: jeden z plików jest uszkodzony ({error!r:.200}). "
            "Niczego nie zmieniono. Przywróć go z kopii albo oceń prace w nowym folderze."
        ) from error


def _migrate(folder: Path, summary: Json, store: Store) -> None:
    state = CLASS_FORMAT.read(folder / STATE) if (folder / STATE).exists() else {}  # 1f644fa had none
    options = state.get("options", {})
    rubric, is_whole = _rubric(options.get("rubric"), summary["rubric"])
    skipped = {
        source: [("/".join(each["place"]), each["cause"]) for each in files]
        for source, files in state.get("skipped", {}).items()
    }
    store.written.update(state.get("written") or {name: [each] for name, each in summary["digests"].items()})
    _add_lists(folder, options, store)
    _add_marks(folder / "oznaczenia.jsonl", store)
    examined = [CLASS_FORMAT.read(path) for path in sorted(folder.glob("badania/*.json"))]
    findings = {each["identity"]["key"]: each for each in examined}
    # A puzzle's name is zagadka_BANK_NUMBER. The public bank is this class's own only if it was using no other.
    used = {name.split("_")[1] for each in examined for name in each["origin"]["puzzles"].split()}
    banks = banks_with_keys()
    is_private = any(name not in banks or not banks[name].is_public for name in used)
    if not used and (current := read_bank(GRADED)):
        is_private = not current.is_public
    store.banks.update({name: key for name, key in banks.items() if not (key.is_public and is_private)})
    has_puzzles = bool(used) or GRADED.exists()
    store.setup = Setup(
        set_tasks(), rubric, local_zone(), has_puzzles, state.get("isolation", ""), skipped=skipped
    )
    # Deleting a person's file was how they were taken out of the class.
    rows = {row["key"]: row for row in summary["students"] if row["key"] in findings or not state}
    for key in findings | rows:
        found, row = findings.get(key, {}), rows.get(key, {})
        _add_person(store, key, found, row)
        if row:
            standing = _standing(store, key, found, row, summary, rubric.text if is_whole else None)
            store.standings.update({key: standing} if standing else {})
            has_scores = bool(row["scores"])
            store.reported[key] = facts.Reported(
                row["student"], row["status"], row["points"], row.get("grade"), has_scores, {}
            )


def _rubric(remembered: str | None, points: dict[str, float]) -> tuple[facts.GivenRubric, bool]:
    """The file that gave these points; failing that, the points alone."""
    with suppress(DocAssistError):
        text = read_text(path := Path(remembered or DEFAULT_RUBRIC))
        if parse_rubric(text, path).points == points:
            return facts.GivenRubric(path.name, text, str(path)), True
    text = "\n".join(
        ["format_version = 3", "[punkty]", *(f"{name} = {each}" for name, each in points.items())]
    )
    return facts.GivenRubric("odtworzona z oceny.json", text, is_partial=True), False


def _add_lists(folder: Path, options: Json, store: Store) -> None:
    """The filled copies show what was really used; a remembered path may hold anything by now."""
    for kind, read in READERS.items():
        for path in (folder / f"{kind}.csv", Path(options[kind])) if options.get(kind) else ():
            with suppress(DocAssistError):
                columns, encoding = options.get(f"{kind}_columns") or {}, options.get(f"{kind}_encoding")
                roll = read(given := given_file(path, columns, encoding))
                store.files[kind] = given
                store.times.update({"0": times_in(roll, 0)} if kind == "moodle" else {})
                break


def _standing_steps(path: Path) -> Iterator[Json]:
    steps: dict[str, Json] = {}
    for line in path.read_bytes().splitlines() if path.exists() else []:
        with suppress(ValueError, LookupError, TypeError):  # a kill can cut the last line short
            steps.setdefault((row := json.loads(line))["id"], row)
    standing: list[Json] = []
    for row in steps.values():
        standing = standing[:-1] if row.get("undo") else [*standing, row]
    yield from standing
    for row in steps.values():
        if row not in standing:
            yield {"id": row["id"]}  # so that a page that sends it again changes nothing


def _add_marks(path: Path, store: Store) -> None:
    for row in _standing_steps(path):
        step = Step.model_validate(row | {"splits": dict.fromkeys(row.get("splits", []), True)})
        for table in ("items", "marks", "splits"):
            getattr(step.saw, table).update(
                {key: getattr(store, table).get(key) for key in getattr(step, table)}
            )
        take_step(store, step)


def _add_person(store: Store, key: str, found: Json, row: Json) -> None:
    who = found["identity"] if found else row | {"name": row["student"]}
    name, moodle_id = who["name"], who["moodle_id"]
    origins: dict[str, facts.Origin] = {"teams": "teams", "plik": "file"}
    origin = "moodle" if moodle_id else origins.get(key.partition("-")[0], "signature")
    is_blind = bool(moodle_id) and name.casefold() in (f"uczestnik {moodle_id}", f"participant {moodle_id}")
    store.senders[key] = facts.Identity(key, name, origin, moodle_id, is_blind)
    flags, place = found["flags"] if found else row["flag_details"], found.get("origin", {})
    upload = facts.Upload(key, place.get("source", ""), [0], [], [])
    if place.get("rank"):
        own = {code: text for code, text in flags.items() if code != "identity_differs"}
        attempt = facts.Attempt(
            found["signed"], place["made_as"], place["run_id"], place["workbook_id"], own, _work(found)
        )
        store.attempts[attempt_id := f"{key}/{RELEASED_UPLOAD}"], store.details[attempt_id] = (
            attempt,
            found["details"],
        )
        upload.arrivals.append(facts.Arrival(attempt_id, found["attempt"], place["rank"], place["sent_at"]))
    elif "not_graded" in flags:
        upload.unreadable.append(flags["not_graded"])
    if upload.arrivals or upload.unreadable:
        store.uploads[f"{key}/{RELEASED_UPLOAD}"] = upload


def _work(found: Json) -> facts.Work | None:
    if not (work := found["work"]):
        return None
    for answer in work["answers"].values():
        if answer["evidence"] == "prose":  # it had full points unread
            answer["evidence"] = "confirmed" if answer["has_true_piece"] else "vague"
    puzzles = {"puzzles": None, "solved": [], "marked_puzzles": work["puzzles"]}
    return TypeAdapter(facts.Work).validate_python(work | puzzles | {"functions": found["functions"]})


def _standing(
    store: Store, key: str, found: Json, row: Json, summary: Json, rubric_text: str | None
) -> facts.Standing | None:
    if not (scores := [facts.Score(**each) for each in row["scores"]]):
        return None
    is_full = all(each.points == each.max_points for each in scores)
    total = row["max_points"] if is_full else sum(each.points for each in scores)
    penalties, marks = [], {}
    for change in (facts.Score(**each) for each in row.get("changes", [])):
        if change.criterion == "oznaczenia":
            marks = _counted_marks(store, key, change)
        else:
            share = -change.points / total if total else 0
            penalties.append(facts.Penalty(change.criterion, change.title, share, change.reasons))
        total += change.points
    has_work = bool(found.get("work"))
    kept = ("late",) if has_work else row["flag_details"].keys() - {"adjusted", "not_rescored"}
    sent_until = (
        found["origin"]["sent_at"] if has_work else datetime.fromisoformat(summary["graded_at"]).timestamp()
    )
    return facts.Standing(
        scores,
        penalties,
        marks,
        released_worth(scores, store.setup.tasks),
        row["points"],
        row["max_points"],
        row.get("grade"),
        {code: text for code, text in row["flag_details"].items() if code in (*kept, "incomplete")},
        row["name_in_submission"],
        row["attempt"],
        row["failed_checks"].get("R6", []),
        has_work,
        sent_until,
        summary["rubric"],
        rubric_text,
    )


def _counted_marks(store: Store, key: str, change: facts.Score) -> dict[str, facts.CountedMark]:
    """Each reason reads "QUESTION (-0,5 pkt): comments"."""
    work, marks, counted = store.attempts[f"{key}/{RELEASED_UPLOAD}"].work, read_marks(store), {}
    assert work
    for question in work.answers:
        title = facts.question_title(question)
        said = next((each for each in change.reasons if each.startswith((f"{title} (", f"{title}: "))), None)
        if said and (mark := marks.marks.get(answer_key(key, work, question))):
            points = said[len(title) + 2 :].partition(" pkt)")[0] if said.startswith(f"{title} (") else "0"
            counted[question] = facts.CountedMark(marks.state(mark), float(points.replace(",", ".")))
    for question, first in list(counted.items())[:1]:  # they were rounded one by one
        rest = change.points - sum(each.change for each in counted.values())
        counted[question] = facts.CountedMark(first.state, first.change + rest * (abs(rest) < 0.1))
    return counted
