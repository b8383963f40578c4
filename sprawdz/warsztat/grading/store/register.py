"""A class between gradings: each student's stored examination, and what the last grading was given and wrote."""

from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from docassist.errors import StorageError
from docassist.files import digest, encode_json, write_atomically, writing
from docassist.polish.letters import words
from docassist.shapes import Json
from docassist.text import slug
from warsztat.grading.intake.discovery import Skipped
from warsztat.grading.intake.people import Identity, Person, name_key
from warsztat.grading.store.facts import Findings, Score
from warsztat.grading.store.formats import CLASS_FILE

SUMMARY, EXAMINATIONS, STATE = "oceny.json", "badania", "stan.json"
_FINDINGS = TypeAdapter(Findings)


class Options(BaseModel):
    """Given once, they hold for the class until they are given again."""

    rubric: str | None = None
    moodle: str | None = None
    moodle_columns: dict[str, str] | None = None
    usos: str | None = None
    usos_columns: dict[str, str] | None = None
    usos_encoding: str | None = None
    class_list: str | None = None

    def forget_missing_lists(self) -> None:
        for name in ("moodle", "usos", "class_list"):
            if (path := getattr(self, name)) and not Path(path).exists():
                setattr(self, name, None)


class State(BaseModel):
    options: Options = Options()
    isolation: str = ""
    skipped: dict[str, list[Skipped]] = Field(default_factory=dict)  # by download
    # All that we ever put in a cell or a table, by place.
    written: dict[str, list[str]] = Field(default_factory=dict)
    suspicions: Json = Field(default_factory=dict)  # they take long to find, and no rubric changes them


def file_stem(identity: Identity) -> str:
    return f"{slug(identity.name, 40)}_{digest(identity.key)[:6]}"


def previous_summary(folder: Path) -> Json:
    return CLASS_FILE.read(folder / SUMMARY) if (folder / SUMMARY).exists() else {"students": []}


@dataclass
class Register:
    folder: Path
    state: State
    students: dict[str, Findings] = field(default_factory=dict)
    _files: dict[str, Path] = field(default_factory=dict)
    _unsaved: set[str] = field(default_factory=set)

    @classmethod
    def open(cls, folder: Path) -> "Register":
        path = folder / STATE
        try:
            register = cls(folder, State.model_validate(CLASS_FILE.read(path)) if path.exists() else State())
            for path in sorted((folder / EXAMINATIONS).glob("*.json")):
                found = _FINDINGS.validate_python(CLASS_FILE.read(path))
                register.students[found.identity.key], register._files[found.identity.key] = found, path
        except ValidationError:
            raise StorageError(f"Plik {path} jest uszkodzony. Usuń go i oceń prace ponownie.") from None
        if not (folder / STATE).exists():
            register._adopt_released(previous_summary(folder))
        return register

    @property
    def in_order(self) -> list[Findings]:
        return sorted(self.students.values(), key=lambda each: (words(each.identity.name), each.identity.key))

    def _adopt_released(self, summary: Json) -> None:
        """Release 1.0 kept only the points. They stand until the submission is examined again."""
        self.state.written = {name: [content] for name, content in summary.get("digests", {}).items()}
        for row in summary.get("students", []):
            if row["key"] not in self.students:
                flags = {code: text for code, text in row["flag_details"].items() if code != "adjusted"}
                scores = [Score(**score) for score in row["scores"]]
                if scores:
                    flags["not_rescored"] = (
                        "Tej pracy nie ma w bieżących plikach. Wskaż ją ponownie, aby użyć obecnej rubryki."
                    )
                identity = Identity(row["key"], row["student"], row["moodle_id"])
                signed, attempt = row["name_in_submission"], row["attempt"]
                self._put(
                    Findings(identity, flags=flags, signed=signed, attempt=attempt, released_scores=scores)
                )

    def recognise(self, people: list[Person]) -> None:
        """A bare ZIP, sent late by mail, belongs to whoever sent that workbook's work through the platform."""
        known = {
            (each.origin.workbook_id, name_key(each.signed)): each.identity
            for each in self.students.values()
            if each.signed and _is_from_platform(each.identity)
        }
        present = {person.identity.key for person in people}
        for person in people:
            if person.attempts and not _is_from_platform(person.identity):
                first = person.attempts[0]
                earlier = known.get((first.manifest.workbook_id, name_key(first.signed)))
                person.identity = earlier if earlier and earlier.key not in present else person.identity

    def add(self, found: Findings) -> None:
        """Of two submissions, the better attempt counts, whichever was graded first."""
        old = self.students.get(found.identity.key)
        if old is None or not (old.work or old.released_scores):
            self._put(found)
        elif not found.origin.rank:
            old.flags["unreadable_attempt"] = f"Nie oceniono: {found.flags['not_graded']}"
            self._put(old)
        elif found.origin.rank[:-1] < old.origin.rank[:-1]:
            note = f"Oceniono {old.attempt}. Starsza albo mniej kompletna próba: {found.attempt}."
            old.flags["several_attempts"] = note
            self._put(old)
        else:
            self._put(found)

    def forget_unreadable(self, source: str, present: set[str]) -> None:
        """A broken file that has since been taken out of its folder is nobody's submission."""
        for key, found in list(self.students.items()):
            if found.origin.source == source and not found.origin.rank and key not in present:
                del self.students[key]

    def _put(self, found: Findings) -> None:
        self.students[found.identity.key] = found
        self._unsaved.add(found.identity.key)

    def save(self) -> None:
        with writing(folder := self.folder / EXAMINATIONS):
            folder.mkdir(parents=True, exist_ok=True)
            for key in self._files.keys() - self.students.keys():
                self._files.pop(key).unlink()
        for key in self._unsaved & self.students.keys():
            found = self.students[key]
            path = self._files.setdefault(key, folder / f"{file_stem(found.identity)}.json")
            content = CLASS_FILE.stamped(_FINDINGS.dump_python(found))
            write_atomically(path, encode_json(content), durable=False)
        self._unsaved.clear()
        write_atomically(self.folder / STATE, encode_json(CLASS_FILE.stamped(self.state.model_dump())))


def _is_from_platform(identity: Identity) -> bool:
    return bool(identity.moodle_id) or identity.key.startswith("teams-")
