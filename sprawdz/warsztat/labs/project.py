"""R11: measure, read the commonest cause, change one thing, measure again."""

from collections import Counter
from pathlib import Path
from types import ModuleType

from docassist.errors import DocAssistError
from docassist.polish.letters import counted
from docassist.retrieval.search import words_library
from docassist.settings import Settings
from docassist.text import without_controls
from warsztat.display.table import Table
from warsztat.labs.lab import Lab, needs, require
from warsztat.measuring.causes import CAUSES
from warsztat.measuring.comparison import changes, earlier_than
from warsztat.measuring.defaults import PROJECT_DOCUMENTS, questions_file
from warsztat.measuring.measure import input_warnings, measure
from warsztat.measuring.questions import read_questions
from warsztat.measuring.report import Report
from warsztat.measuring.store import Measurement, cause_counts, newest_first, rate, read_measurement
from warsztat.runs.project import OwnProject
from warsztat.student.loader import own_copy
from warsztat.views.chat import chat
from warsztat.views.tables import table


class ProjectLab(Lab):
    def __init__(
        self,
        module: ModuleType,
        documents: Path | str | None = None,
        questions: Path | str | None = None,
        mode: str = "offline",
        **options: object,
    ) -> None:
        """`options` go to `configure`."""
        super().__init__(module)
        self.documents, self.questions = documents or PROJECT_DOCUMENTS, questions
        self.mode, self.options = mode, options

    @property
    def _questions_file(self) -> Path:
        return questions_file(self.questions, self.documents)

    @needs()
    def overview(self) -> None:
        """Needs none of the student's code."""
        library = words_library(Settings.from_options("", documents_dir=self.documents))
        documents = counted(len(library.documents), "dokument", "dokumenty", "dokumentów")
        print(f"{documents}, {counted(len(library.chunks), 'fragment', 'fragmenty', 'fragmentów')}.")
        questions = read_questions(path := self._questions_file)
        sorts = Counter(each.expect for each in questions)
        talks = sum(len(each.messages) > 1 for each in questions)
        print(
            f"{counted(len(questions), 'pytanie', 'pytania', 'pytań')} w pliku {path.name}. "
            f"Z wcześniejszymi wiadomościami: {talks}. Z oczekiwaną odmową: {sorts['refuse']}."
        )
        for warning in (warnings := input_warnings(questions, library)):
            _warn(warning)
        if not warnings:
            print("Każde pytanie, które ma dostać odpowiedź, ma swój fakt w dokumentach.")

    @needs()
    def measure(self) -> Report:
        return _with_page(Report.of(self._measure()))

    @needs()
    def final(self) -> Report:
        """The hidden half, against the first measurement."""
        return _with_page(Report.of(self._measure(), is_final=True))

    def _measure(self) -> Measurement:
        rewriter = OwnProject(own_copy(self.module)).current().parts.rewriter
        if getattr(rewriter, "__name__", "") == "rewrite_followup":
            require(self, "rewrite_followup")
        module, options = own_copy(self.module), self.options
        return measure(module, self._questions_file, self.documents, warn=_warn, mode=self.mode, **options)

    @needs()
    def compare(self, old: int, new: int) -> Report:
        return Report.of(read_measurement(new), read_measurement(old))

    @needs()
    def history(self) -> Table | None:
        """The newest measurement, and the earlier ones of the same questions."""
        if not (newest := next(newest_first(), None)):
            raise DocAssistError("Nie ma jeszcze żadnego pomiaru.")
        line = [*reversed(earlier_than(newest)), newest]
        return table([_row(each, before) for each, before in zip(line, [None, *line], strict=False)])

    def chat(self) -> None:
        """A recording knows no new question, so it does not rewrite here."""
        recorded = self.options.get("rewriter_mode") == "checkpoint"
        options = self.options | ({"rewriter_mode": None} if recorded else {})
        chat(self.module, self.mode, documents_dir=self.documents, **options)


def _warn(warning: str) -> None:
    print(without_controls(f"Uwaga. {warning}"))


def _with_page(report: Report) -> Report:
    report.write_page()
    return report


def _row(measurement: Measurement, before: Measurement | None) -> dict[str, object]:
    causes = cause_counts(measurement.cases)
    return {
        "pomiar": measurement.number,
        "co się zmieniło": "; ".join(changes(before.setup, measurement.setup)) if before else "",
        "dobrze": rate(measurement.cases).describe(bare=True),
        "najczęstsza przyczyna": CAUSES[next(iter(causes))].title if causes else "",
    }
