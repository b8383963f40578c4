"""The line between the student's side and the instructor's. import-linter keeps imports from crossing it."""

from warsztat import paths

INSTRUCTOR_COMMANDS = ("kurs", "zagadki", "strona", "ocen", "oznacz")
INSTRUCTOR_PLACES = (
    "prowadzacy",
    "sprawdz/warsztat/authoring",
    "sprawdz/warsztat/cli/instructor",
    "sprawdz/warsztat/grading",
    "sprawdz/warsztat/marking",
    "sprawdz/warsztat/website",
    "dane/rubryka.toml",  # its extensions name students
    "dane/README.szablon",
    "docs/architecture.md",
    "docs/instructor.md",
    "docs/limits.md",
    "docs/review-form.png",
)
INSTRUCTOR_PACKAGES = ("deno", "rapidfuzz", "tzlocal")


def has_instructors_side() -> bool:
    return (paths.WORKBOOK / "sprawdz/warsztat/grading/grader.py").is_file()
