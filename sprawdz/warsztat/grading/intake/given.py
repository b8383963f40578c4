"""The instructor's own files and words. The class keeps their content, so moving a file changes no grade."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path

from docassist.errors import DocAssistError
from docassist.files import read_text
from warsztat.grading.scoring.questions import Questions
from warsztat.grading.store.database import Store
from warsztat.grading.store.facts import GivenFile, GivenRubric
from warsztat.grading.store.lists import READERS, given_file, times_in
from warsztat.grading.store.rubric import MAX_BYTES, read_rubric


def given_rubric(path: Path) -> GivenRubric:
    read_rubric(path)
    return GivenRubric(path.name, read_text(path, MAX_BYTES), str(path.resolve()))


@dataclass(frozen=True)
class GivenList:
    kind: str
    path: Path | str | None
    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None

    def read(self, stored: GivenFile | None) -> GivenFile | None:
        """A new file starts afresh. Without one, columns and an encoding add to what was said of the stored one."""
        if self.path:
            given = given_file(Path(self.path), self.columns, self.encoding)
        elif stored and (self.columns or self.encoding):
            given = replace(
                stored, columns=stored.columns | dict(self.columns), encoding=self.encoding or stored.encoding
            )
        else:
            return None
        READERS[self.kind](given)
        return given


def file_list(store: Store, kind: str, given: GivenFile, grading: int, *, is_new: bool) -> None:
    if kind == "moodle":
        if not is_new:  # only its columns were named anew
            grading = max(map(int, store.times), default=grading)
        store.times[str(grading)] = times_in(READERS[kind](given), grading)
    store.files[kind] = given


def file_answers(store: Store, questions: Questions, answers: Mapping[str, str]) -> None:
    """A pattern, such as usos-*, answers those of the open questions that its answer fits."""
    for name, answer in ((name.strip().lower(), str(answer).strip()) for name, answer in answers.items()):
        asked = [questions.asked[name]] if name in questions.asked else questions.open
        if not (asked := [each for each in asked if fnmatchcase(each.id, name)]):
            raise DocAssistError(f"Nie ma pytania „{name}”. Pytania wypisuje polecenie ocen.")
        if not (understood := {each.id: meant for each in asked if (meant := each.understood(answer))}):
            raise DocAssistError(f"Odpowiedź „{answer}” nie pasuje do pytania. {asked[0]}")
        store.decisions.update(understood)
