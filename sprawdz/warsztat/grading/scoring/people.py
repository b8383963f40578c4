"""From senders to people: one person may send work through a platform and by mail, or from two computers."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations

from docassist.polish.letters import words
from warsztat.belonging import exact
from warsztat.grading.names import loose
from warsztat.grading.scoring.questions import NO, YES, Questions
from warsztat.grading.store.facts import Arrival, Attempt, Identity, Upload

_PRECEDENCE = ("moodle", "teams", "signature", "file")
_MOST_ASKED = 6  # senders under one name; more than that are a placeholder, not namesakes


@dataclass
class Person:
    senders: list[Identity]  # the one that names the person comes first
    uploads: list[Upload]

    @property
    def identity(self) -> Identity:
        return self.senders[0]

    @property
    def keys(self) -> list[str]:
        return [sender.key for sender in self.senders]

    @property
    def arrivals(self) -> list[Arrival]:
        """The one that counts comes first."""
        found = (arrival for upload in self.uploads for arrival in upload.arrivals)
        return sorted(found, key=lambda each: (each.rank, each.attempt, each.path), reverse=True)


def gather_people(
    senders: list[Identity], uploads: list[Upload], attempts: Mapping[str, Attempt], questions: Questions
) -> list[Person]:
    corrected = {
        upload.sender
        for upload in uploads
        if any(_is_corrected(attempts[arrival.attempt]) for arrival in upload.arrivals)
    }
    senders = sorted(
        senders, key=lambda each: (_PRECEDENCE.index(each.origin), each.key not in corrected, each.key)
    )
    people = {sender.key: Person([sender], []) for sender in senders}
    for upload in uploads:
        people[upload.sender].uploads.append(upload)
    for keys in [*_same_person(dict(people), attempts, questions)]:
        first, second = sorted((people[key] for key in keys), key=lambda each: senders.index(each.identity))
        if first is not second and second.identity.origin != "moodle":  # two Moodle ids are two people
            first.senders += second.senders
            first.uploads += second.uploads
            people |= dict.fromkeys(second.keys, first)
    distinct = [person for key, person in people.items() if key == person.identity.key]
    return sorted(distinct, key=lambda each: (words(each.identity.name), each.identity.key))


def _is_corrected(attempt: Attempt) -> bool:
    """By the student's own word, which is a reason to ask: taken as true, it could oust somebody else's work."""
    is_renamed = bool(attempt.signed and attempt.made_as) and exact(attempt.signed) != exact(attempt.made_as)
    return is_renamed and "made_by_another" not in attempt.flags


def _same_person(
    people: dict[str, Person], attempts: Mapping[str, Attempt], questions: Questions
) -> Iterator[tuple[str, str]]:
    by_workbook: dict[tuple[str, str], dict[str, Person]] = defaultdict(dict)
    by_name: dict[str, list[Person]] = defaultdict(list)
    renamed: dict[tuple[str, str], dict[str, Person]] = defaultdict(dict)  # by the first name used
    for key, person in people.items():
        by_name[loose(person.identity.name)].append(person)
        for attempt in (attempts[arrival.attempt] for arrival in person.arrivals):
            if attempt.signed:
                by_workbook[attempt.workbook_id, exact(attempt.signed)][key] = person
            if _is_corrected(attempt):
                renamed[attempt.workbook_id, exact(attempt.made_as)][key] = person
    known = set()
    # A bare ZIP belongs to the one person who sent that workbook's work, under that name, through a platform.
    for sharing in by_workbook.values():
        bare = [key for key, person in sharing.items() if person.identity.origin == "signature"]
        if len(others := sharing.keys() - bare) == 1:
            known |= set(bare)
            yield from ((min(others), key) for key in bare)
    rank = list(people).index
    one_author = (
        [people[key] for key in sorted(later | by_workbook[first], key=rank)]
        for first, later in renamed.items()
    )
    for alike in (*by_name.values(), *one_author):
        for one, other in combinations(
            [each for each in alike if each.identity.key not in known][:_MOST_ASKED], 2
        ):
            keys = one.identity.key, other.identity.key
            if other.identity.origin != "moodle":
                text = f"Czy to jedna osoba: {_describe(one)} oraz {_describe(other)}?"
                choices = {YES: "liczy się jedna z tych prac", NO: "to dwie osoby"}
                if (
                    questions.ask(
                        "osoba", " ".join(sorted(keys, key=lambda key: _order(people[key]))), text, choices
                    ).answer
                    == YES
                ):
                    yield keys


def _order(person: Person) -> tuple[int, str]:
    return _PRECEDENCE.index(person.identity.origin), person.identity.key


def _describe(person: Person) -> str:
    place = "".join(f", {arrival.path}" for arrival in person.arrivals[:1])
    return f"{person.identity.name} ({person.identity.key}{place})"
