"""The scope policy: DocAssist describes procedures and never carries them out.

These rules catch common wordings, not every one. The real guard is the registry, which has no tool that acts.
"""

from docassist.polish import phrases


def is_forbidden(message: str) -> bool:
    """True for "Zrestartuj usługę", False for "Jak zrestartować usługę?"."""
    return bool(phrases.REQUEST_TO_ACT.search(phrases.without_questions(message)))
