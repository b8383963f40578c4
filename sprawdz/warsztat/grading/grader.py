"""Grading a class: examine what is new, score all that is stored, write the outputs."""

import os
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from docassist.errors import DocAssistError
from warsztat import paths
from warsztat.course.cases import cases_of
from warsztat.course.description import MAIN_STAGE
from warsztat.grading.export import moodle as worksheets
from warsztat.grading.export import rolls
from warsztat.grading.export.cells import Cells
from warsztat.grading.export.corrections import Adjustments
from warsztat.grading.export.outputs import GradedClass
from warsztat.grading.intake.people import name_key
from warsztat.grading.isolation.pool import SandboxPool
from warsztat.grading.scoring.grade import Grade, score
from warsztat.grading.scoring.lateness import DueDate
from warsztat.grading.scoring.rubric import DEFAULT_RUBRIC, Rubric, read_rubric
from warsztat.grading.scoring.suspicions import flag_suspicions
from warsztat.grading.store.marks import read_marks
from warsztat.grading.store.register import STATE, SUMMARY, Options, Register, previous_summary

File = Path | str | None


@dataclass(frozen=True)
class Inputs:
    """The instructor's own files."""

    rubric: Rubric
    worksheet: worksheets.Worksheet | None
    protocol: rolls.Roll | None
    class_list: rolls.Roll | None

    @property
    def lists(self) -> list[worksheets.Worksheet | rolls.Roll]:
        return [each for each in (self.worksheet, self.protocol, self.class_list) if each]

    @classmethod
    def read(cls, options: Options) -> "Inputs":
        return cls(
            read_rubric(Path(options.rubric or DEFAULT_RUBRIC)),
            worksheets.read_worksheet(Path(options.moodle), options.moodle_columns or {})
            if options.moodle
            else None,
            rolls.read_protocol(Path(options.usos), options.usos_columns or {}, options.usos_encoding)
            if options.usos
            else None,
            rolls.read_class_list(Path(options.class_list)) if options.class_list else None,
        )


def grade_class(
    submissions: File,
    output: Path | str,
    *,
    rubric: File = None,
    moodle: File = None,
    moodle_columns: Mapping[str, str] = {},
    workers: int | None = None,
    isolation: str | None = None,
    usos: File = None,
    usos_columns: Mapping[str, str] = {},
    usos_encoding: str | None = None,
    class_list: File = None,
    sandboxes: SandboxPool | None = None,
) -> GradedClass:
    """The submissions join the class in `output`; with None, the class is only scored again.

    A caller that has started `sandboxes` early passes them in place of `isolation`.
    """
    source, folder = Path(submissions).resolve() if submissions else None, Path(output).resolve()
    _check_output_folder(source, folder)
    register = Register.open(folder)
    files = {"rubric": rubric, "moodle": moodle, "usos": usos, "class_list": class_list}
    given: dict[str, object] = {name: str(Path(path).resolve()) for name, path in files.items() if path}
    # A new list starts afresh. Without one, these add to what was said about the remembered list.
    of_moodle, of_usos = (Options() if path else register.state.options for path in (moodle, usos))
    given |= {
        "moodle_columns": {**(of_moodle.moodle_columns or {}), **moodle_columns},
        "usos_columns": {**(of_usos.usos_columns or {}), **usos_columns},
        "usos_encoding": usos_encoding or of_usos.usos_encoding,
    }
    notes = _remember(register, given)
    # The instructor's own files are read first, so that a typo does not show up after the long part.
    inputs = Inputs.read(register.state.options)
    Adjustments.read(folder)
    replaced = []
    if source:
        from warsztat.grading.intake.download import examine_download

        with closing(sandboxes or SandboxPool(isolation)) as pool:
            replaced = examine_download(source, register, pool, workers or os.cpu_count() or 1)
        register.save()

    graded = score_class(register, inputs)
    graded.notes += notes
    graded.warnings += [
        f"{grade.identity.name}: praca jest nowa, a korekta dotyczyła poprzedniej. Sprawdź, czy nadal pasuje."
        for grade in graded.grades
        if grade.identity.key in replaced and (grade.extra_points or grade.comment)
    ]
    _write(graded, inputs)
    return graded


def _check_output_folder(source: Path | None, folder: Path) -> None:
    if folder == source or folder.is_file() or folder.is_relative_to(paths.DATA):
        raise DocAssistError(f"Oceny nie mogą trafić do {folder}. Podaj w opcji --wynik osobny folder.")
    if not (folder / STATE).exists() and "students" not in previous_summary(folder):
        raise DocAssistError(
            f"W folderze {folder} jest inny plik {SUMMARY}. Podaj w opcji --wynik osobny folder."
        )
    if not source and not (folder / STATE).exists():
        raise DocAssistError(
            f"W folderze {folder} nie ma zbadanych prac. Najpierw uruchom: m5 ocen PRACE --wynik {folder.name}"
        )


def _remember(register: Register, given: Mapping[str, object]) -> list[str]:
    """Says which files from earlier gradings are used, and forgets a list that is gone."""
    register.state.options.forget_missing_lists()
    register.state.options = options = register.state.options.model_copy(update=given)
    if "rubric" not in given and options.rubric and not Path(options.rubric).exists():
        raise DocAssistError(
            f"Tę grupę oceniano według rubryki {options.rubric}, której już tam nie ma. Wskaż ją opcją --rubryka."
        )
    earlier = [
        getattr(options, name) for name in ("rubric", "moodle", "usos", "class_list") if name not in given
    ]
    return [f"Użyto wskazanego wcześniej pliku {path}." for path in earlier if path]


def score_class(register: Register, inputs: Inputs) -> GradedClass:
    """Writes nothing."""
    marks, corrections = read_marks(register.folder), Adjustments.read(register.folder)
    grades = [score(found, inputs.rubric, marks) for found in register.in_order]
    register.state.suspicions = flag_suspicions(grades, register.state.suspicions)
    graded = GradedClass(register, grades, inputs.rubric, corrections)
    missing: dict[str, str] = {}
    for roll in inputs.lists:
        roll.match(grades)
        missing |= {name_key(name): name for name in roll.without_work}
    graded.missing = sorted(missing.values())
    if due := inputs.rubric.due:
        graded.warnings += _apply_due_date(due, graded, inputs.worksheet.times if inputs.worksheet else {})
    graded.warnings += corrections.apply(grades, lambda: _ungraded_before(register.folder))
    if 0 < len(older := [grade.identity.name for grade in grades if grade.scoring.waived]) < len(grades):
        graded.warnings.append(
            f"Te prace nie mają diagnoz lub zagadek (starsza kopia warsztatu), więc oceniono je bez nich: {', '.join(older)}."
        )
    if others := [grade.identity.name for grade in grades if _had_other_cases(grade)]:
        graded.warnings.append(
            "Te prace wykonano na innej liście przypadków niż obecna w dane/scenariusze.toml, więc tracą punkty za "
            f"przypadki, których nie miały: {', '.join(others)}. Jeśli lista zmieniła się po rozdaniu, przywróć ją."
        )
    return graded


def _had_other_cases(grade: Grade) -> bool:
    work = grade.found.work
    return bool(work and not work.run_problems and cases_of(MAIN_STAGE).keys() - work.results.keys())


def _ungraded_before(folder: Path) -> set[str]:
    return {each["key"] for each in previous_summary(folder)["students"] if each["automatic_points"] is None}


def _apply_due_date(due: DueDate, graded: GradedClass, lms_times: Mapping[str, float]) -> list[str]:
    def names(grade: Grade) -> list[str]:
        return [*grade.names, grade.identity.name, grade.identity.key]

    by_own_clock = 0
    for grade in (grade for grade in graded.grades if grade.found.work):
        sent_at = lms_times.get(grade.identity.key)
        by_own_clock += not sent_at
        clock = "Moodle" if sent_at else "zegara studenta"
        grade.lateness = due.penalty(names(grade), sent_at or grade.found.origin.sent_at, clock)
        if grade.lateness:
            grade.flags["late"] = f"{grade.lateness[1]}."
    everyone = [*graded.missing, *(name for grade in graded.grades for name in names(grade))]
    warnings = [
        f"Przedłużenie dla „{name}” nie pasuje do nikogo z grupy."
        for name in due.extensions.keys() - due.extensions_of(everyone).keys()
    ]
    if by_own_clock:
        warnings.append(
            f"Liczba prac, których czas oddania znamy tylko z zegara studenta: {by_own_clock}. "
            "Czas z Moodle daje opcja --moodle, a jego kolumnę wskazuje --kolumna-czas."
        )
    return warnings


def _write(graded: GradedClass, inputs: Inputs) -> None:
    cells, filled = Cells(graded.register.state.written), {}
    if inputs.worksheet:
        filled[worksheets.FILE_NAME] = inputs.worksheet.fill(cells)
    if inputs.protocol:
        filled[rolls.USOS_FILE] = inputs.protocol.fill(cells)
    for roll in inputs.lists:
        graded.warnings += roll.warnings
    graded.write(filled)
