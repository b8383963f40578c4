"""Four sources of replies behind one interface. No mode falls back to another."""

from docassist.errors import SettingsError
from docassist.models.base import Model, Reply, Request, ask
from docassist.settings import Settings

__all__ = ["Model", "Reply", "Request", "ask", "create_model"]


def create_model(settings: Settings) -> Model:
    # Imported here, because a client library takes a second or more to load.
    match settings.mode:
        case "ollama":
            from docassist.models.ollama_model import OllamaModel

            return OllamaModel(settings)
        case "openai":
            from docassist.models.openai_model import OpenAIModel

            return OpenAIModel(settings)
        case "offline":
            from docassist.models.offline import OfflineModel

            return OfflineModel()
    from docassist.models.checkpoint import CheckpointModel

    if settings.checkpoint is None:
        raise SettingsError(
            "Wskaż plik w ustawieniu checkpoint albo wybierz tryb offline, ollama lub openai."
        )
    return CheckpointModel(settings.checkpoint)
