"""The marking tool's side in Python: it takes the steps that a page sends, and answers what the page asks."""

from pathlib import Path

from pydantic import ValidationError

from docassist.errors import DocAssistError
from docassist.files import digest
from docassist.shapes import Json
from warsztat.grading.accepting import last_acceptance
from warsztat.grading.export import pages
from warsztat.grading.grader import grade_class
from warsztat.grading.scoring.graded_class import ScoredClass, score_class
from warsztat.grading.scoring.suspicions import flag_suspicions
from warsztat.grading.store.database import Store, transaction
from warsztat.grading.store.facts import Attempt
from warsztat.grading.store.marks import Change, Step
from warsztat.grading.store.opening import require_class
from warsztat.grading.store.steps import take_step
from warsztat.marking.view import handle, question_view, table_view


class Desk:
    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder).resolve()
        require_class(self.folder)
        self._attempts: tuple[int, dict[str, Attempt]] = -1, {}  # as of that grading; they are slow to read

    @property
    def content(self) -> Json:
        """What the page starts with."""
        return {"storage": f"m5-oznaczenia/{digest(str(self.folder))}/"}

    def receive(self, message: Json) -> Json:
        steps, asked = message.get("steps", []), message.get("ask")
        reply: Json = {"saved": [], "clashes": [], "asked": asked}
        try:
            require_class(self.folder)
            if steps:
                with transaction(self.folder) as store:
                    clashes = [clash for sent in steps if (clash := _take(store, sent))]
                reply |= {"saved": [sent.get("id") for sent in steps], "clashes": clashes}
            if asked:
                reply |= self._write(asked) if asked["what"] == "write" else self._answer(asked)
        except (DocAssistError, OSError) as error:
            reply["error"] = str(error)
        return reply

    def _write(self, asked: Json) -> Json:
        graded = grade_class(None, self.folder, answers=asked.get("answers", {}), measures_projects=False)
        lines = [f"Pliki w folderze {self.folder} są aktualne. {graded.headline}"]
        if asked.get("hidesNames"):
            lines.append(
                f"Zmienione oceny: {len(graded.changes)}. Uwagi: {len(graded.warnings)}. Są w pliku oceny.html."
            )
        else:
            lines += [*map(str, graded.changes), *(f"Uwaga: {each}" for each in graded.warnings)]
        return {"written": "\n".join(lines)}

    def _answer(self, asked: Json) -> Json:
        with transaction(self.folder, writes=False) as store:
            gradings = store.setup.gradings
            if (revision := f"{gradings}/{len(store.steps)}") == asked.get("unless"):
                return {}
            if self._attempts[0] != gradings:
                self._attempts = gradings, store.attempts.whole()
            scored, known = score_class(store, self._attempts[1]), store.cache.get("suspicions", {})
            about = {"revision": revision, "acceptance": last_acceptance(store)}
        if asked["what"] == "question":
            return about | {"view": question_view(scored, asked.get("question"))}
        suspicions = flag_suspicions(scored.grades, known)
        if asked["what"] == "table":
            return about | table_view(scored, hides_names=bool(asked.get("hidesNames")))
        return {"student": self._student(scored, asked, suspicions)}

    def _student(self, scored: ScoredClass, asked: Json, suspicions: Json) -> str:
        details, hides_names = pages.DetailsReader(self.folder), bool(asked.get("hidesNames"))
        chosen = (grade for grade in scored.grades if handle(grade) == asked["key"])
        return "".join(
            pages.student_page(each, scored.grades, suspicions, details, hides_names=hides_names)
            for each in chosen
        )


def _take(store: Store, sent: Json) -> Json | None:
    """What the page has to be told, if the step could not be taken in full."""
    try:
        taken = take_step(store, Step.model_validate(sent))
    except ValidationError:  # it must not hold up the steps behind it
        return {"step": sent, "found": Change().model_dump()}
    return {"step": sent, "found": taken.clashes.model_dump()} if taken.clashes != Change() else None
