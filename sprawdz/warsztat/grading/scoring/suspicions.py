"""Flags that only the whole class can show. They are for the instructor's eyes, and never cost points."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from docassist.files import digest
from docassist.shapes import Json
from warsztat.grading.grade import Grade
from warsztat.grading.names import loose
from warsztat.grading.scoring.copying import find_copies
from warsztat.grading.scoring.similar_code import find_similar

_NAMED_PARTNERS = 5


def flag_suspicions(grades: list[Grade], known: Json) -> Json:
    """`known` is what the last call returned; it is used again while the class has the same submissions."""
    submissions = digest(str([(each.identity.key, each.attempt_id, each.work is None) for each in grades]))
    if known.get("submissions") != submissions:
        # Each member of a group has a copy of its one work.
        leaders = {each.identity.team or each.identity.key: each for each in grades}.values()
        known = {
            "submissions": submissions,
            "text": find_copies({each.identity.key: each.reviews for each in leaders}),
            "code": find_similar({each.identity.key: each.work.functions for each in leaders if each.work}),
        }
    by_key = {grade.identity.key: grade for grade in grades}
    for key, partners in known["text"].items():
        named = [
            f"{by_key[other].identity.name} (wspólne pola: {count})" for other, count in partners.items()
        ]
        by_key[key].flags["copied_text"] = f"Podobne obserwacje lub wnioski: {_some(named)}."
    for key, partners in known["code"].items():
        named = [f"{by_key[other].identity.name} ({', '.join(names)})" for other, names in partners.items()]
        by_key[key].flags["similar_code"] = f"Podobna budowa funkcji: {_some(named)}."
    for grade, _ in _sharing(grades, lambda each: "|".join(sorted(map(loose, each.names)))):
        grade.flags["same_name"] = (
            "Inną pracę podpisano tym samym nazwiskiem. Oceniono je osobno; sprawdź, czy to dwie osoby."
        )
    traits: dict[str, Callable[[Grade], str]] = {
        "Te same zagadki": lambda each: (
            str(sorted(each.work.puzzles.names)) if each.work and each.work.puzzles else ""
        ),
        "Tę samą próbę": lambda each: each.found.run_id if each.found else "",
    }
    for what, trait in traits.items():
        for grade, others in _sharing(grades, trait):
            own, team = loose(grade.identity.name), grade.identity.team or None
            strangers = (each.identity for each in others if each.identity.team != team)
            if named := [each.name for each in strangers if loose(each.name) != own]:
                made_as = (grade.found and grade.found.made_as) or "bez nazwiska"
                grade.flags["shared_run"] = f"{what} ma też: {_some(named)}. Próbę wykonano jako: {made_as}."
    return known


def _sharing(grades: list[Grade], trait: Callable[[Grade], str]) -> Iterator[tuple[Grade, list[Grade]]]:
    groups = defaultdict(list)
    for grade in grades:
        groups[trait(grade)].append(grade)
    for value, group in groups.items():
        if value and len(group) > 1:
            yield from ((grade, group[: _NAMED_PARTNERS + 2]) for grade in group)


def _some(named: list[str]) -> str:
    return ", ".join(named[:_NAMED_PARTNERS]) + (" i inni" if len(named) > _NAMED_PARTNERS else "")
