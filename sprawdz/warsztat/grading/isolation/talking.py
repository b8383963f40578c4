"""Runs inside the isolated process: sets a student's assistant up, as `m5 zmierz` does offline, and talks to it.

It is sent messages alone, and only after it has said how the setting up went. So what it says of that can be shown
to the student: it cannot hold a hidden question.
"""

import json
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from types import ModuleType
from typing import IO, TypeVar
from unittest import mock

from docassist.errors import DocAssistError
from docassist.parts import Parts
from docassist.retrieval import library, search
from docassist.shapes import Json
from warsztat.grading.isolation.absent_client import stand_in_for_openai
from warsztat.grading.isolation.documents import as_received
from warsztat.grading.isolation.further_files import lay_out
from warsztat.grading.isolation.inside import LOAD, refuse_passwords
from warsztat.measuring.defaults import PROJECT_DOCUMENTS
from warsztat.measuring.playing import Talker
from warsztat.runs.project import OwnProject
from warsztat.runs.store import CODE, EXTRAS_CODE
from warsztat.student.extras import EXTRAS_TEMPLATE
from warsztat.student.guard import Crash, Outcome
from warsztat.student.loader import StudentCodeError, as_imported, load_module

T = TypeVar("T")


class _Watched(OwnProject):
    """A stored turn does not say whether its crash was for want of something."""

    crash: Crash | None = None

    def guarded(self, call: Callable[[], T], seconds: float) -> Outcome[T]:
        outcome = super().guarded(call, seconds)
        self.crash = outcome.crash
        return outcome


def talk(job: Json, incoming: IO[bytes], report: IO[bytes]) -> None:
    def send(**message: object) -> None:
        report.write(json.dumps(message).encode("ascii") + b"\n")
        report.flush()

    _lend(library.library_of(as_received(job["documents"])))
    refuse_passwords()
    stand_in_for_openai()
    send(started=LOAD)
    own = None
    try:
        own = _Watched(_load(job["files"], job["code"], job["extras"]))
        project = own.current()
        if needs_vectors := project.parts.needs_vectors:
            # The threshold was chosen for cosines, so it goes with them.
            project.parts = replace(
                project.parts, search=None, similarity_threshold=Parts.similarity_threshold
            )
        own.configure(mode="offline", documents_dir=PROJECT_DOCUMENTS)
        project.runtime.environment.library = project.runtime.library()
    except StudentCodeError as error:
        return send(crash=asdict(error.crash))
    except DocAssistError as error:
        return send(crash=asdict((own and own.crash) or Crash("exception", str(error))))
    send(needs_vectors=needs_vectors, has_rewriter=bool(project.parts.rewriter))
    talker = Talker(own, project)
    for messages in json.loads(incoming.readline()):
        played = talker.converse(messages)
        send(played=played, crash=own.crash and asdict(own.crash))
    return None


def _lend(documents: library.Library) -> None:
    open_library = library.open_library

    def opened(folder: Path) -> library.Library:
        return documents if folder.absolute() == PROJECT_DOCUMENTS else open_library(folder)

    for module in (library, search):
        mock.patch.object(module, "open_library", opened).start()


def _load(files: dict[str, str], code: str, extras: str | None) -> ModuleType:
    """A second file that was not handed in is as shipped. It is never the instructor's own."""

    def loaded(name: str, source: bytes) -> ModuleType:
        (file := Path(name).absolute()).write_bytes(source)
        return as_imported(load_module(file, source))

    lay_out(files, Path.cwd())
    module = loaded(CODE, code.encode("latin-1"))
    vars(module)["__extras__"] = loaded(
        EXTRAS_CODE, EXTRAS_TEMPLATE.read_bytes() if extras is None else extras.encode("latin-1")
    )
    return module
