"""What a stage check found, in a form that prints, shows itself in a notebook and turns into JSON."""

from dataclasses import asdict, dataclass, field

from docassist.shapes import Json
from warsztat.checks.registry import hints_for
from warsztat.course.description import EXTRAS, MAIN_STAGE, Exercise, exercise_of
from warsztat.host import in_terminal
from warsztat.student.guard import Crash

_NAMED_FAILURES = 2  # after the first; one mistake often fails many checks


@dataclass(frozen=True)
class CheckResult:
    name: str
    function: str
    title: str
    passed: bool
    mistake: str = ""
    sent: str = ""
    expected: str = ""
    got: str = ""
    line: int | None = None
    advice: str = ""  # after an exception: the mistake that this check is about
    crash: Crash | None = None
    is_slip: bool = False  # set in grading: only the bookkeeping is wrong

    @property
    def place(self) -> str:
        line = f", wiersz {self.line}" if self.line else ""
        return f"{exercise_of(self.function).place}, funkcja {self.function}{line}"


@dataclass(frozen=True, repr=False)
class StageReport:
    stage: Exercise
    checks: list[CheckResult] = field(default_factory=list)
    authorship: dict[str, str] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)  # what keeps checks from running, or explains them
    output: str = ""  # the start of what the student's code printed in the check that is shown
    warnings: list[str] = field(default_factory=list)  # they fail nothing

    @property
    def failures(self) -> list[CheckResult]:
        return [check for check in self.checks if not check.passed]

    @property
    def passed(self) -> bool:
        return bool(self.checks) and not self.failures and not self.problems

    @property
    def own(self) -> bool:
        return set(self.authorship.values()) == {"own"}

    @property
    def is_skipped(self) -> bool:
        """An extra stage that was never begun is nobody's failure."""
        return self.stage.number in EXTRAS and set(self.authorship.values()) <= {"unwritten", "missing"}

    @property
    def state(self) -> str:
        """One of: passed, ready, unwritten, failed."""
        if self.passed:
            return "passed" if self.own else "ready"
        return "unwritten" if "unwritten" in self.authorship.values() and not self.failures else "failed"

    @property
    def tone(self) -> str:
        return {"passed": "ok", "ready": "info", "unwritten": "warn", "failed": "bad"}[self.state]

    @property
    def verdict(self) -> str:
        count = f"{len(self.checks) - len(self.failures)}/{len(self.checks)}"
        partly = "own" in self.authorship.values()
        is_begun_extra = self.stage.number in EXTRAS and self.checks
        return {
            "passed": f"Twój kod przechodzi sprawdzenia ({count})",
            "ready": "część funkcji to nadal gotowa wersja" if partly else "działa gotowa wersja",
            "unwritten": f"zaliczone {count}, reszty jeszcze nie napisano"
            if is_begun_extra
            else "jeszcze nie napisano",
            "failed": f"do poprawy ({count})" if self.failures else "do poprawy",
        }[self.state]

    @property
    def next_step(self) -> str:
        name = self.stage.name
        if self.state == "ready":
            ready = ", ".join(function for function, who in self.authorship.items() if who != "own")
            return f"Nadal w gotowej wersji: {ready}. Własny kod wpisz w miejscach WARSZTAT {name} w kod/moj_m5.py."
        if self.state == "passed" and self.stage.number in EXTRAS:
            return f"Co ten kod daje w praktyce, pokazują dalsze komórki notatnika {self.stage.notebook}."
        if self.state == "passed":
            left = "Twoich ocen i raportu" if self.stage.number == MAIN_STAGE else "pozostałych etapów"
            return (
                "Sprawdzenia używają atrapy modelu, więc nie badają jakości jego odpowiedzi "
                f"ani {left}. Teraz uruchom scenariusze i przyjrzyj się ich wynikom."
            )
        return f"Uzupełnij lub popraw {self.stage.place}, zapisz plik i sprawdź ponownie."

    @property
    def stuck_on(self) -> str | None:
        """The function that a hint should be about."""
        unwritten = (function for function, who in self.authorship.items() if who == "unwritten")
        return self.failures[0].function if self.failures else next(unwritten, None)

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        lines = [
            f"{self.stage.name} {self.stage.title}: {self.verdict}",
            *(f"  ! {each}" for each in self.problems + self.warnings),
        ]
        for check in self.failures[:1]:
            lines += [
                f"\n  ✗ {check.title}",
                *(f"    {text}" for text in (check.mistake, check.advice) if text),
                f"    Wysłano:    {check.sent}",
                f"    Oczekiwano: {check.expected}",
                f"    Otrzymano:  {check.got}",
                f"    Gdzie:      {check.place}",
            ]
        if rest := self.failures[1:]:
            lines.append(
                f"\n  Zacznij od tego. Inne niezaliczone sprawdzenia ({len(rest)}) mają tę samą albo własną przyczynę."
            )
            others = [check for check in rest if check.mistake != self.failures[0].mistake or check.advice]
            lines += [
                f"  ✗ {check.title} ({check.function}): {check.advice or check.mistake}"
                for check in others[:_NAMED_FAILURES]
            ]
        if self.output:
            lines.append(f"\n  Twój kod wypisał:\n{self.output.rstrip()}")
        lines.append(f"  {self.next_step}")
        hint = (
            in_terminal(f"\n  Podpowiedź: python start.py podpowiedz {self.stuck_on}")
            if self.stuck_on
            else ""
        )
        return "\n".join(lines) + hint

    def _repr_html_(self) -> str:
        from warsztat.display.html import render

        hints = hints_for(self.stuck_on) if self.stuck_on else []
        return render("stage_report.html", report=self, hints=hints)

    def as_json(self) -> Json:
        return {
            "stage": self.stage.name,
            "passed": self.passed,
            "own": self.own,
            "state": self.state,
            "functions": self.authorship,
            "problems": self.problems,
            "warnings": self.warnings,
            "checks": [asdict(check) for check in self.checks],
        }
