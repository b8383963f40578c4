"""Whose work a run is. A name leads to an id, and two names share one only if the student says so."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from pydantic import BaseModel, ValidationError

from docassist.errors import SettingsError, StorageError
from docassist.files import writing
from docassist.folders import FOLDERS
from docassist.state import new_id
from warsztat import formats
from warsztat.belonging import exact
from warsztat.course.puzzles import GRADED, Assignment, draw, read_bank
from warsztat.host import in_terminal, locked
from warsztat.runs import store
from warsztat.runs.carrying import carry_over_reviews, keep_as_rivals, texts_of_line
from warsztat.runs.drafts import read_draft
from warsztat.runs.texts import is_placeholder_name

PEOPLE = "osoby.json"
CORRECTION, ANOTHER = "poprawka", "inna-osoba"
_LOCK_SECONDS = 10


class Name(BaseModel):
    name: str
    person: str
    is_answered: bool = False


class People(BaseModel):
    names: list[Name] = []  # in the order in which they were first used
    corrected: list[str] = []  # people who said that their several names are one person's

    def find(self, name: str) -> Name | None:
        wanted = exact(name)
        return next((each for each in self.names if exact(each.name) == wanted), None)

    def name_of(self, person: str) -> str | None:
        """Their latest one."""
        return next((each.name for each in reversed(self.names) if each.person == person), None)

    def confirmed_names(self, person: str) -> list[str]:
        return [each.name for each in self.names if each.person == person and person in self.corrected]

    def owner(self, manifest: store.Manifest) -> str:
        named = self.find(manifest.student)
        return named.person if named else manifest.person


@dataclass(frozen=True)
class NameChange:
    name: str
    earlier: list[str]  # the other people in this workbook, from the one with the newest run

    @property
    def question(self) -> str:
        return (
            f"W tym warsztacie jest już praca podpisana „{self.earlier[0]}”. "
            f"Czy „{self.name}” to poprawka tego podpisu, czy inna osoba?"
        )

    @property
    def notes(self) -> list[str]:
        return [
            f"{self.question} Do czasu odpowiedzi oceny i zagadki są osobne; poprawka przeniesie je tutaj.",
            *how_to_answer(self.name, self.earlier[0]),
            f"Jeśli to inna osoba, zamiast {CORRECTION} wpisz {ANOTHER}.",
        ]


def how_to_answer(name: str, earlier: str) -> list[str]:
    ways = [
        in_terminal(f'  W terminalu: python start.py osoba "{name}" {CORRECTION} --dawniej "{earlier}"'),
        f'  W komórce: from m5_exercises import confirm_name; confirm_name({name!r}, "{CORRECTION}", {earlier!r})',
    ]
    return [way for way in ways if way]


def read_people(manifests: list[store.Manifest] | None = None) -> People:
    """With the names that only the runs know, such as those of an earlier release."""
    path = FOLDERS.runs / PEOPLE
    try:
        people = People.model_validate(formats.PEOPLE.read(path)) if path.exists() else People()
    except ValidationError:
        raise StorageError(f"Plik {PEOPLE} ma zły układ. Popraw go albo usuń.") from None
    known = {exact(each.name) for each in people.names}
    for manifest in reversed(list(store.manifests()) if manifests is None else manifests):
        if exact(manifest.student) not in known and not is_placeholder_name(manifest.student):
            known.add(exact(manifest.student))
            people.names.append(Name(name=manifest.student, person=manifest.person))
    return people


@contextmanager
def _editing() -> Iterator[tuple[People, list[store.Manifest]]]:
    busy = StorageError("Z folderu wyniki korzysta właśnie inny notatnik. Spróbuj ponownie za chwilę.")
    with writing(FOLDERS.runs / PEOPLE):
        FOLDERS.runs.mkdir(exist_ok=True)
        with locked(FOLDERS.runs / ".osoby.lock", _LOCK_SECONDS, busy):
            people = read_people(manifests := list(store.manifests()))
            before = people.model_dump()
            yield people, manifests
            if people.model_dump() != before:
                formats.PEOPLE.write(FOLDERS.runs / PEOPLE, people.model_dump())


def sign(name: str) -> str:
    """The id of whoever works under this name. Runs made before any name was filled in become theirs."""
    with _editing() as (people, manifests):
        named = {each.person for each in people.names}
        unsigned = [each.person for each in manifests if people.owner(each) not in named]
        person = next(iter(unsigned), new_id("osoba"))
        if is_placeholder_name(name):
            return person
        if not (entry := people.find(name)):
            people.names.append(entry := Name(name=name.strip(), person=person))
        _gather(people, manifests, entry.person, unsigned)
        return entry.person


def name_change(name: str) -> NameChange | None:
    """The question about this name, unless it is the workbook's first or has been answered."""
    people = read_people(manifests := list(store.manifests()))
    entry = people.find(name)
    if is_placeholder_name(name) or (entry and entry.is_answered):
        return None
    before = people.names[: people.names.index(entry)] if entry else people.names
    earlier = _with_runs(people, manifests, {each.person for each in before} - {entry and entry.person})
    return NameChange(name.strip(), earlier) if earlier else None


def _with_runs(people: People, manifests: list[store.Manifest], among: Collection[str]) -> list[str]:
    owners = dict.fromkeys(map(people.owner, manifests))
    return [name for person in owners if person in among and (name := people.name_of(person))]


def answer_name_change(name: str, answer: str, earlier: str | None = None) -> str:
    """Returns what to tell the student. `earlier` is needed only if several other people work here."""
    if is_placeholder_name(name):
        raise SettingsError("Najpierw wpisz swoje imię i nazwisko.")
    if answer not in (CORRECTION, ANOTHER):
        raise SettingsError(f"Nie ma odpowiedzi „{answer}”. Wpisz {CORRECTION} albo {ANOTHER}.")
    sign(name)
    with _editing() as (people, manifests):
        entry = people.find(name)
        assert entry
        if answer == ANOTHER:
            return _part(people, manifests, entry)
        other = _corrected_from(people, manifests, entry, earlier)
        ids = [each.person for each in people.names if each.person in (entry.person, other.person)]
        for each in people.names:
            if each.person in ids:
                each.person, each.is_answered = ids[0], each.is_answered or each.person != ids[0]
        people.names = [*(each for each in people.names if each is not entry), entry]
        entry.is_answered, people.corrected = True, sorted({*people.corrected, ids[0]})
        _gather(people, manifests, ids[0], ids)
    return f"Zapamiętano: „{other.name}” i „{entry.name}” to ta sama osoba. Oceny i zagadki są teraz wspólne."


def _corrected_from(
    people: People, manifests: list[store.Manifest], entry: Name, earlier: str | None
) -> Name:
    others = _with_runs(people, manifests, {each.person for each in people.names} - {entry.person})
    choices = others or [each.name for each in people.names if each.person == entry.person]
    chosen = earlier or (choices[0] if len(others) < 2 else "")
    if (found := people.find(chosen)) and found is not entry:
        return found
    if not others:
        raise SettingsError("W tym warsztacie nie ma prób podpisanych inaczej, więc nie ma czego poprawiać.")
    raise SettingsError(
        f"Podaj dawny podpis{in_terminal(' (w terminalu opcją --dawniej)')}. W tym warsztacie są: {', '.join(others)}."
    )


def _part(people: People, manifests: list[store.Manifest], entry: Name) -> str:
    said, entry.is_answered = (
        f"Zapamiętano: „{entry.name}” to inna osoba, z własnymi ocenami i zagadkami.",
        True,
    )
    if not any(each is not entry and each.person == entry.person for each in people.names):
        return said
    entry.person = new_id("osoba")  # a correction is taken back
    for folder, manifest in store.read_runs():
        if people.find(manifest.student) is entry:
            manifest.person = entry.person
            manifest.puzzles = manifest.puzzles and puzzles_of(entry.person, manifests=[])
            manifest.save(folder)
    return f"{said} Tekst przeniesiony wcześniej do jej prób został w formularzu; zastąp go własnym."


def welcome(names: list[str], person: str) -> None:
    """Know the owner of restored work by these names, the latest last. Runs made here under them become theirs."""
    with _editing() as (people, manifests):
        here = {found.person for name in names if (found := people.find(name))}
        for each in people.names:
            each.person = person if each.person in here else each.person
        # First, so that a name typed on this computer is asked about.
        known = [Name(name=name, person=person, is_answered=True) for name in names]
        people.names = known + [each for each in people.names if exact(each.name) not in map(exact, names)]
        if len(names) > 1 or here & set(people.corrected):
            people.corrected = sorted({*people.corrected, person})
        _gather(people, manifests, person, here, carry=False)


def puzzles_of(person: str, manifests: list[store.Manifest]) -> Assignment | None:
    """A student keeps theirs from run to run."""
    if not (bank := read_bank(GRADED)):
        return None
    own = (each.puzzles for each in manifests if each.person == person)
    return next((each for each in own if each and each.bank == bank.id), None) or draw(bank, person)


def _gather(
    people: People, manifests: list[store.Manifest], person: str, ids: Collection[str], *, carry: bool = True
) -> None:
    """Give the person the runs with those ids or under their names, and give those runs the person's texts."""

    def is_joining(manifest: store.Manifest) -> bool:
        return manifest.person != person and people.owner(manifest) in (person, *ids)

    if not any(map(is_joining, manifests)):
        return
    runs = [store.Run(folder, manifest, []) for folder, manifest in store.read_runs()]
    own = [run for run in runs if run.manifest.person == person and run.manifest.puzzles]
    joining = [run for run in runs if is_joining(run.manifest)]
    lines = {
        run.manifest.line: run.manifest.notebook
        for run in runs
        if run.manifest.person == person or is_joining(run.manifest)
    }
    apart = [(notebook, texts_of_line(line)) for line, notebook in lines.items()]
    for run in joining:
        run.manifest.person = person
        # The set with more answers stays, so that a correction costs no solved puzzle.
        fitting = [each for each in own if _bank(each) == _bank(run)]
        if fitting and _answered(best := max(fitting, key=_answered)) >= _answered(run):
            run.manifest.puzzles = best.manifest.puzzles
        run.manifest.save(run.folder)
    for run in joining if carry else []:
        carry_over_reviews(joined := store.open_run(run.folder))
        for notebook, texts in apart:
            if notebook == run.manifest.notebook:
                keep_as_rivals(joined, texts)


def _bank(run: store.Run) -> str | None:
    return run.manifest.puzzles.bank if run.manifest.puzzles else None


def _answered(run: store.Run) -> int:
    texts = read_draft(run.folder).texts
    names = run.manifest.puzzles.names if run.manifest.puzzles else []
    return sum(any(texts.get(name, {}).values()) for name in names)
