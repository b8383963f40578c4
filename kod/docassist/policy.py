"""The scope policy: DocAssist describes procedures and never carries them out.

These rules catch common wordings, not every one. The real guard is the registry, which has no tool that acts.
"""

from docassist.polish import phrases
from docassist.polish.letters import fold


def is_forbidden(message: str) -> bool:
    """True for "Zrestartuj usługę", False for "Jak zrestartować usługę?"."""
    text = " ".join(fold(message).split()).strip("„”\"'")
    return bool(phrases.REQUEST_TO_ACT.search(phrases.without_questions(text)))
