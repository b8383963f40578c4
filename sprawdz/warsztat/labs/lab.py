"""What the three labs share."""

from collections.abc import Callable
from functools import wraps
from types import ModuleType
from typing import Concatenate, ParamSpec, TypeVar

from docassist.errors import DocAssistError
from warsztat.checks.runner import check_function
from warsztat.course.description import EXTRAS_PLACE
from warsztat.labs.replies import Live, Replies
from warsztat.student.extras import extras_of
from warsztat.student.guard import describe_crash
from warsztat.student.loader import runtime_of


class Lab:
    def __init__(self, module: ModuleType, replies: Replies | None = None) -> None:
        """Only the recorder gives `replies`."""
        self.module, self._given_replies = module, replies

    def _replies_or(self, without_model: Replies) -> Replies:
        if self._given_replies:
            return self._given_replies
        runtime = runtime_of(self.module)
        return Live(runtime.model()) if runtime.settings.is_live else without_model

    @property
    def code(self) -> ModuleType:
        """The student's extras, as they are on disk now."""
        return extras_of(self.module)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"


L = TypeVar("L", bound=Lab)
T = TypeVar("T")
P = ParamSpec("P")


def needs(
    *functions: str,
) -> Callable[[Callable[Concatenate[L, P], T]], Callable[Concatenate[L, P], T | None]]:
    """A figure from a wrong function would mislead, so the cell waits until these pass their checks.

    Whatever stops it is printed and gives None, which lets the rest of the notebook run.
    """

    def decorate(method: Callable[Concatenate[L, P], T]) -> Callable[Concatenate[L, P], T | None]:
        @wraps(method)
        def run(lab: L, /, *args: P.args, **options: P.kwargs) -> T | None:
            try:
                if functions:
                    require(lab, *functions)
                return method(lab, *args, **options)
            except DocAssistError as error:
                print(error)
            except Exception as error:
                if not functions or not (crash := describe_crash(error, str(lab.code.__file__))).line:
                    raise
                print(crash)
            return None

        return run

    return decorate


def require(lab: Lab, *functions: str) -> None:
    code = lab.code
    if waiting := [name for name in functions if not check_function(code, name).passed]:
        raise DocAssistError(
            f"Ta komórka czeka na Twój kod. W pliku {EXTRAS_PLACE} napisz albo popraw: {', '.join(waiting)}."
        )


def pick(options: dict[str, T], name: object, what: str) -> T:
    if not isinstance(name, str) or name not in options:
        raise DocAssistError(f"Nie ma {what} „{name}”. Wybierz spośród: {', '.join(options)}.")
    return options[name]


def half_of(rows: list[T], half: int) -> list[T]:
    """Every second row, so that both halves have every kind of question."""
    if half not in (1, 2):
        raise DocAssistError(f"Połowa to 1 albo 2, a nie {half!r}.")
    return rows[half - 1 :: 2]
