"""The stages that earn points by their checks. The project earns its by the instructor's questions."""

from warsztat.course.description import EXTRAS, STAGES, Exercise

PROJECT_STAGE = 11
CHECKED_EXTRAS = {number: stage for number, stage in EXTRAS.items() if number != PROJECT_STAGE}
CHECKED: dict[int, Exercise] = {**STAGES, **CHECKED_EXTRAS}
PROJECT = f"r{PROJECT_STAGE}"  # its criterion
