"""What this copy of the workbook sets, as a class remembers it."""

from contextlib import suppress
from zoneinfo import ZoneInfo

from warsztat import paths
from warsztat.checks.registry import checks_of
from warsztat.course.cases import REPORT_KEY, cases_of
from warsztat.course.description import ALL_REPORT_FIELDS, MAIN_STAGE, REPORT_FIELDS
from warsztat.course.diagnoses import model_reviews
from warsztat.course.puzzles import GRADED, read_bank
from warsztat.grading import keys
from warsztat.grading.stages import CHECKED
from warsztat.grading.store.facts import BankKey, SetTasks

DEFAULT_RUBRIC = paths.DATA / "rubryka.toml"


def set_tasks() -> SetTasks:
    cases = list(cases_of(MAIN_STAGE))
    return SetTasks(
        cases,
        report=[f"{REPORT_KEY}.{name}" for name in ALL_REPORT_FIELDS],
        main_report=[f"{REPORT_KEY}.{name}" for name in REPORT_FIELDS],
        diagnoses={case: review.diagnoza[0] for case, review in model_reviews().items() if case in cases},
        checks={number: len(checks_of(number)) for number in CHECKED},
    )


def banks_with_keys() -> dict[str, BankKey]:
    current = read_bank(GRADED)
    found = {path.stem: keys.read_key(path.stem) for path in sorted(keys.KEYS.glob("*.json"))}
    return {
        name: BankKey(key.solutions, current.mixes if current and name == current.id else [[]], key.is_public)
        for name, key in found.items()
    }


def own_banks(*, is_new_class: bool) -> dict[str, BankKey]:
    """This copy's private banks. The public ones are a class's own only if the class began with one."""
    if not (current := read_bank(GRADED)):
        return {}
    takes_public = is_new_class and keys.read_key(current.id).is_public
    return {name: key for name, key in banks_with_keys().items() if takes_public or not key.is_public}


def local_zone() -> str | None:
    import tzlocal

    with suppress(LookupError, ValueError, OSError):
        return ZoneInfo(tzlocal.get_localzone_name() or "UTC").key
    return None
