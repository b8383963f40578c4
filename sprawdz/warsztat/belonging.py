"""The two ids that say whose a run is, and which notebook's."""

from docassist.files import digest
from docassist.polish.letters import composed
from docassist.text import squeeze

STAGE_NOTEBOOK = "etap"  # the handbook's cells and the terminal stand in for it
EXPERIMENT = "eksperyment"


def exact(name: str) -> str:
    """Letter case and spacing aside. "Ewa Los" is not "Ewa Łoś", nor "Marek Jan" "Jan Marek"."""
    return squeeze(composed(name).casefold())


def person_id(workbook_id: str, name: str) -> str:
    """For a run from before runs had one."""
    return f"osoba-{digest(f'{workbook_id} {exact(name)}')}"


def notebook_of(folder_name: str) -> str:
    """A run's folder is named time__label__student, and only that notebook's labels name a side."""
    label = "".join(folder_name.split("__")[1:2])
    return EXPERIMENT if f"_{EXPERIMENT}_" in label else STAGE_NOTEBOOK
