"""Handing in, and the base of every panel that takes a browser's edits into the draft."""

from contextlib import suppress
from pathlib import Path

from IPython.display import display

from docassist.errors import DocAssistError
from docassist.shapes import Json
from warsztat.course.cases import REPORT_KEY
from warsztat.course.diagnoses import read_diagnosis
from warsztat.display.html import render
from warsztat.handin import reviews
from warsztat.handin.packing import CONFIDENTIALITY, pack, package_state
from warsztat.handin.submission import asks_diagnosis
from warsztat.runs import drafts, store
from warsztat.runs.texts import DIAGNOSIS
from warsztat.views.widgets import Panel, notice, script

_open_panels: list["DraftPanel"] = []


def refresh_panels(_cell: object = None) -> None:
    """A cell, or another panel, may have changed the draft or the ZIP."""
    for panel in _open_panels:
        with suppress(DocAssistError):  # it is reported when the student next uses that panel
            panel.refresh()


def close_panels() -> None:
    """After a name is corrected, their runs may have other puzzles, or a newer run."""
    while _open_panels:
        _open_panels.pop().update(is_replaced=True)


class DraftPanel(Panel):
    """Several may be open on one run, in several tabs. Only those of a notebook's earlier run are closed."""

    def __init__(self, run: store.Run, student: str | None, content: Json) -> None:
        self._run, self._student = run, student
        self._draft = drafts.read_draft(run.folder)
        self._storage = f"m5-edycje/{run.manifest.workbook_id}/{run.manifest.line}/"
        label = run.folder.name.split("__")[1:2]
        released = "/".join(["m5-szkic", run.manifest.workbook_id, *label, ""])
        super().__init__(content | {"storage": self._storage, "released_storage": released})
        self.update(outcome="", question="", error="", is_replaced=False)
        for earlier in list(_open_panels):
            is_superseded = earlier._storage == self._storage and earlier._run.folder != run.folder
            if is_superseded:
                earlier.update(is_replaced=True)
            if is_superseded or (type(earlier), earlier._storage) == (type(self), self._storage):
                _open_panels.remove(earlier)  # one left in another tab still answers when it is used
        _open_panels.append(self)
        self.refresh()

    def refresh(self, **changes: object) -> None:
        before, self._draft = self._draft, drafts.read_draft(self._run.folder)
        has_changed = self._draft.texts != before.texts
        package = package_state(self._run)
        zipped = {"line": package.line, "is_current": package.is_current, "exists": package.path is not None}
        outdated = {"outcome": "", "question": ""} if has_changed else {}
        self.update(**self._describe() | outdated | changes, received=self._draft.received, package=zipped)
        if has_changed:
            self._changed()

    def receive(self, message: Json) -> None:
        action = message.get("action")
        answer = {"answered": message.get("id"), "outcome": "", "question": ""} if action else {}
        try:
            with drafts.editing_draft(self._run.folder) as draft:
                for edit in message.get("edits", []):
                    draft.receive(edit, self._run)
                self._act(draft, action, message.get("key", ""))
            if action in ("pack", "pack_anyway"):
                answer |= self._pack(draft, asks=action == "pack")
            if action == "download":
                answer |= self._download(message.get("id"))
            self.refresh(error="", **answer)
        except DocAssistError as error:
            self.update(**answer | {"error": str(error), "outcome": notice(str(error), "bad")})
            return
        for other in _open_panels:
            if other is not self and other._storage == self._storage:
                other.refresh()

    def _pack(self, draft: drafts.Draft, *, asks: bool) -> Json:
        if asks and (doubts := _doubts(self._run, draft)):
            return {"question": " ".join([*doubts, "Spakować mimo to?"])}
        try:
            package = pack(self._run.folder, self._student)
        except DocAssistError as error:
            return {"outcome": notice(str(error), "bad")}
        return {"outcome": render("package.html", package=package, confidentiality=CONFIDENTIALITY)}

    def _download(self, request: object) -> Json:
        """Through the widget's own channel, which needs no server."""
        if path := package_state(self._run).path:
            with suppress(OSError):
                self.send({"download": path.name, "id": request}, [path.read_bytes()])
                return {"outcome": self.state["outcome"]}
        return {"outcome": notice("Nie udało się odczytać pliku ZIP. Spakuj pracę ponownie.", "bad")}

    def _act(self, draft: drafts.Draft, action: str | None, case_id: str) -> None:
        """What else a click does to the draft."""

    def _describe(self) -> Json:
        """What else the browser is told."""
        return {}

    def _changed(self) -> None:
        """The draft has other texts now."""


def _doubts(run: store.Run, draft: drafts.Draft) -> list[str]:
    """What to ask about before packing. Nothing if the work cannot be packed anyway."""
    texts = draft.texts
    if reviews.reviews_left(run, texts) or reviews.report_left(texts.get(REPORT_KEY, {})):
        return []
    asked = [case for case in run.by_case if asks_diagnosis(run, case)]
    blank = sum(not read_diagnosis(texts[case].get(DIAGNOSIS, "")) for case in asked)
    puzzles = [reviews.puzzle_answer(texts.get(name, {})) for name in reviews.puzzle_names(run)]
    unsolved = sum(not all(answer.values()) for answer in puzzles)
    collided = ", ".join(dict.fromkeys(key for key, _, _ in draft.rivals()))
    doubts = {
        f"Przypadki bez diagnozy: {blank} z {len(asked)}.": blank,
        f"Nierozwiązane zagadki: {unsolved} z {len(puzzles)}.": unsolved,
        f"Formularz ma dwie wersje tekstu ({collided}); do paczki trafi ta, która stoi w polu.": collided,
    }
    return [doubt for doubt, applies in doubts.items() if applies]


class HandIn(DraftPanel):
    _esm = script("unsaved.js", "packing.js", "hand_in.js")


def hand_in(folder: Path, student: str | None = None) -> None:
    """Says whether the ZIP is current, packs it and downloads it."""
    if (run := store.open_if_played(folder)) and run.results:
        display(HandIn(run, student, {}))  # type: ignore[no-untyped-call]
    else:
        print("Pracę spakujesz tutaj, gdy scenariusze będą miały wyniki.")
