"""`m5 czat`."""

from argparse import Namespace

from docassist.errors import SettingsError
from docassist.interface import run_assistant
from docassist.settings import LIVE_MODES, MAX_TOP_K
from docassist.shapes import Json, State
from warsztat.cli.common import Answer, chosen_project, model_options
from warsztat.display.progress import progress_bar
from warsztat.runs.conversation import Conversation
from warsztat.runs.playing import NotWrittenError
from warsztat.student.loader import StudentCodeError


def chat(options: Namespace) -> Answer:
    given = {"top_k": options.top_k, "similarity_threshold": options.prog}
    limits = {name: value for name, value in given.items() if value is not None}
    if (options.top_k or 1) > MAX_TOP_K or not 0 <= (options.prog or 0) <= 1:
        raise SettingsError(f"--top-k może wynosić od 1 do {MAX_TOP_K}, a --prog od 0 do 1.")
    try:
        conversation = Conversation(chosen_project(options))
        print(*conversation.configure(documents_dir=options.dokumenty, **model_options(options)), sep="\n")
    except (NotWrittenError, StudentCodeError) as error:
        return Answer(str(error), {"error": str(error)}, 1)
    replies = []

    def process(text: str, _state: State) -> Json:
        with progress_bar("Czekam", shown=conversation.settings.mode in LIVE_MODES) as progress:
            progress(0, 1, "model pisze odpowiedź")
            reply = conversation.send(text, None, **limits)
        if options.json:
            replies.append(reply)
        return reply

    run_assistant(process, conversation.state)
    return Answer("", replies)
