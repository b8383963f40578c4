"""Whose each row of a list is: by an id, by a name that is exact and unique on both sides, or by asking."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from warsztat.belonging import exact
from warsztat.grading.grade import Grade
from warsztat.grading.names import are_alike
from warsztat.grading.scoring.questions import NO, Questions
from warsztat.grading.store.lists import Roll

_NOT_IN_A_FOLDERS_NAME = re.compile(r"""[&<>"`|':\\/]""")  # Moodle drops these


@dataclass
class Matching:
    roll: Roll
    owners: dict[str, Grade] = field(default_factory=dict)  # by row id
    in_doubt: set[str] = field(default_factory=set)  # rows that an open question offers
    unplaced: list[str] = field(default_factory=list)  # the names of people who have work, but no row

    @property
    def without_work(self) -> list[str]:
        free = self.roll.rows.keys() - self.owners.keys() - self.in_doubt
        return [row["name"] or f"uczestnik {key}" for key, row in self.roll.rows.items() if key in free]


def _as_folder(name: str) -> str:
    return exact(_NOT_IN_A_FOLDERS_NAME.sub("", name.replace("_", " ")))


def namesakes_on(rolls: Iterable[Roll]) -> set[str]:
    """A name that any list has twice tells nobody apart, though the other bearer may have sent nothing."""
    counts = (Counter(exact(row["name"]) for row in roll.rows.values()) for roll in rolls)
    return {name for each in counts for name, count in each.items() if count > 1}


def match_worksheet(roll: Roll, grades: list[Grade], questions: Questions, namesakes: set[str]) -> Matching:
    matching, groups = Matching(roll), defaultdict(list)
    for key, listed in roll.rows.items():
        groups[_as_folder(listed.get("group", ""))].append(key)
    folders = Counter(
        _as_folder(grade.identity.name) for grade in grades if grade.identity.origin == "moodle"
    )
    rest = []
    for grade in grades:
        identity, name = grade.identity, _as_folder(grade.identity.name)
        row = roll.rows.get(identity.moodle_id or "")
        # In a group's folder the number is the group's. As a participant's, it would be a stranger's.
        if identity.origin == "moodle" and name and name in groups and folders[name] == 1:
            matching.owners |= dict.fromkeys(groups[name], grade)
        elif row and (identity.is_blind or name in _folder_names(row["name"], row.get("group"), name)):
            matching.owners[row["id"]] = grade
        else:
            rest.append((grade, identity.name))
    _match_names(matching, rest, questions, namesakes, "moodle", "arkusza Moodle")
    for key, grade in matching.owners.items():
        grade.members[key] = roll.rows[key]["name"] or grade.identity.name
    return matching


def _folder_names(name: str, group: str | None, own: str) -> list[str]:
    if not name:  # the site hides names, and in an assignment without groups the number is enough
        return [] if group is not None else [own]
    return [_as_folder(name), _as_folder(f"{group}-{name}")]


def match_protocol(roll: Roll, grades: list[Grade], questions: Questions, namesakes: set[str]) -> Matching:
    people = [(grade, name) for grade in grades for name in grade.names]
    _match_names(matching := Matching(roll), people, questions, namesakes, "usos", "protokołu USOS")
    return matching


def _match_names(
    matching: Matching,
    people: list[tuple[Grade, str]],
    questions: Questions,
    namesakes: set[str],
    kind: str,
    title: str,
) -> None:
    rows, by_name = matching.roll.rows, defaultdict(list)
    for key, row in rows.items():
        by_name[exact(row["name"])].append(key)
    people = [
        (grade, name) for grade, name in people if grade.identity.origin != "file" or grade.points is not None
    ]
    bearers = Counter(exact(name) for _, name in people)
    unsure = []
    for grade, name in people:
        same = by_name[exact(name)]
        # A Moodle folder has an id, and it did not lead here.
        has_other_id = kind == "moodle" and grade.identity.origin == "moodle"
        is_unsure = has_other_id or exact(name) in namesakes or grade.identity.origin == "file"
        if len(same) == bearers[exact(name)] == 1 and same[0] not in matching.owners and not is_unsure:
            matching.owners[same[0]] = grade
        else:
            unsure.append((grade, name))
    free = {key: row["name"] for key, row in rows.items() if key not in matching.owners}
    asked, seen = [], Counter[str]()
    for grade, name in unsure:
        own_id = grade.identity.moodle_id if kind == "moodle" else None
        likely = {
            key: f"wiersz {key}: {listed}"
            for key, listed in free.items()
            if key == own_id or are_alike(listed, name)
        }
        seen[subject := f"{grade.identity.key} {exact(name)}"] += 1  # a group may have two namesakes
        question = questions.ask(
            kind,
            f"{subject} {seen[subject]}",
            f"Który wiersz {title} należy do: {name} ({grade.identity.key})? Podaj jego identyfikator.",
            likely | {NO: "żaden"},
            proposed=min(likely) if len(likely) == 1 else None,
            also=free.__contains__,
        )
        asked.append((grade, name, question))
    claims = Counter(question.answer for _, _, question in asked)
    for grade, name, question in asked:
        if question.answer in free and claims[question.answer] > 1:
            question.text += f" Wiersz {question.answer} wskazano dla kilku osób."
            question.answer = None
        if question.answer in free:
            matching.owners[str(question.answer)] = grade
        else:
            matching.unplaced.append(name)
            matching.in_doubt |= question.choices.keys() if question.answer is None else set()


def absent_from(roll: Roll, grades: list[Grade]) -> list[str]:
    """Who on a class list sent nothing. Its one column may start with the surname, in every row alike."""
    present = Counter(exact(name) for grade in grades for name in grade.names)
    names = [row["name"] for row in roll.rows.values()]
    readings = [names]
    if "last" not in roll.sheet.columns:
        readings.append([" ".join(name.replace(",", " ").split(" ", 1)[::-1]) for name in names])
    listed = max(
        ([*map(exact, each)] for each in readings), key=lambda each: sum(map(present.__contains__, each))
    )
    absent = []
    for name, key in zip(names, listed, strict=True):
        present[key] -= 1
        absent += [name] * (present[key] < 0)
    return absent
