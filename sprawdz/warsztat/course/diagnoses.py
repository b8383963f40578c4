"""The closed question about a turn, and the model reviews in dane/omowienia.toml that answer it."""

from functools import cache

from pydantic import Field

from docassist.polish.letters import words
from warsztat import paths
from warsztat.course.files import CourseError, CourseFile, Entry

REVIEWS_FILE = CourseFile(paths.DATA / "omowienia.toml")
NO_FAULT = "poprawnie"
DIAGNOSES = {
    NO_FAULT: "tura skończyła się tak, jak powinna",
    "walidacja": "kontrola wiadomości źle ją oceniła",
    "polityka": "reguły zakresu źle zakwalifikowały prośbę",
    "resolver": "pytanie źle powiązano z historią rozmowy",
    "selektor": "model wybrał złe działanie",
    "argumenty": "narzędzie dostało złe wartości",
    "wyszukiwanie": "potrzebny fragment nie trafił do źródeł",
    "generator": "źródła były dobre, a odpowiedź nie",
    "dokumenty": "błąd albo luka jest w samej dokumentacji",
}


class ModelReview(Entry):
    id: str
    diagnoza: list[str] = Field(min_length=1)  # the best one first, then any that are as defensible
    obserwacja: str
    dowod: str  # the review applies to a result only if this is confirmed there
    wniosek: str


class _Reviews(Entry):
    reviews: list[ModelReview] = Field(default_factory=list)


def read_diagnosis(typed: str) -> str:
    """As people type it in a cell; empty if it is none of the known ones."""
    first = next(iter(words(typed[:100])), "")
    return first if first in DIAGNOSES else ""


@cache
def model_reviews() -> dict[str, ModelReview]:
    reviews = REVIEWS_FILE.read(_Reviews).reviews if REVIEWS_FILE.path.exists() else []
    problems = REVIEWS_FILE.repeats("reviews", "id", [review.id for review in reviews])
    problems += [
        REVIEWS_FILE.problem(f"nieznana diagnoza. Są: {', '.join(DIAGNOSES)}.", "reviews", index, "diagnoza")
        for index, review in enumerate(reviews)
        if set(review.diagnoza) - DIAGNOSES.keys()
    ]
    if problems:
        raise CourseError(problems)
    return {review.id: review for review in reviews}
