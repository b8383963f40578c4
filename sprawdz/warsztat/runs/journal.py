"""The runner's usual log: a file with a line for each finished step."""

import json
from contextlib import suppress
from pathlib import Path

from docassist.files import append_line, digest, writing
from docassist.folders import FOLDERS
from docassist.models import Model
from docassist.models.checkpoint import Recording, StoredReply, direct_reply
from docassist.models.recorder import Recorder
from docassist.shapes import Json
from docassist.versions import Format


class Journal:
    """Only a job with exactly the same set-up finds its steps again."""

    format = Format()

    def __init__(self, setup: object, *, kept: bool = True, folder: Path | None = None) -> None:
        name = f"{digest(json.dumps(setup, sort_keys=True))}.jsonl"
        self.path, self._kept = (folder or FOLDERS.runs / ".wznowienie") / name, kept
        self.finished: dict[str, Json] = {}
        content = self.path.read_bytes() if kept and self.path.exists() else b""
        for line in content.splitlines():
            with suppress(ValueError, LookupError, TypeError):  # a kill can cut the last line short
                row = self.format.upgraded({"format_version": 1} | json.loads(line), self.path)
                self.finished.setdefault(row["step"], row["value"])
        self._ends_cut = content[-1:] not in (b"", b"\n")

    def add(self, key: str, result: Json) -> None:
        if self._kept:
            with writing(self.path):
                self.path.parent.mkdir(parents=True, exist_ok=True)
                if self._ends_cut:
                    with self.path.open("ab") as file:
                        file.write(b"\n")
                    self._ends_cut = False
            append_line(self.path, self.format.stamped({"step": key, "value": result}))

    def discard(self) -> None:
        with suppress(OSError):
            self.path.unlink()
            self.path.parent.rmdir()


def _reply_as_in_a_checkpoint(row: Json, _path: Path) -> Json:
    return row | {"value": direct_reply(row["step"], row["value"])}


class KeptReplies(Journal):
    """A model's replies, kept as they come, so that after an interruption it is asked only what is new."""

    format = Format(_reply_as_in_a_checkpoint)

    def around(self, model: Model) -> Recorder:
        earlier = Recording(map(StoredReply.model_validate, self.finished.values()))
        return Recorder(model, earlier, self._keep)

    def _keep(self, stored: StoredReply) -> None:
        self.add(digest(json.dumps(content := stored.model_dump())), content)
