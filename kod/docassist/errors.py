"""Failures that we expect. Their text is Polish and names the cause and the next step."""


class DocAssistError(Exception):
    """An expected failure; anything else that is raised is a programming error."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback."""
        return [str(self)]


class SettingsError(DocAssistError, ValueError):
    """A setting has a value that cannot be used."""


class StorageError(DocAssistError, OSError):
    """A file cannot be written, or cannot be read back."""


# Faults of the server or the set-up. They say nothing about the model, and the next call would meet them too.
OUTAGES = frozenset(
    """unreachable timeout server_error rate_limit no_credit bad_key missing_key missing_model bad_address
    bad_request malformed""".split()
)


class ModelError(DocAssistError):
    """A model gave no usable reply. `kind` is a short code that is safe to put in a trace."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind
