"""Bringing a student's earlier text into their new run."""

from contextlib import suppress
from pathlib import Path

from docassist.errors import DocAssistError
from warsztat.runs import store
from warsztat.runs.drafts import DRAFT, Draft, editing_draft, read_draft, result_digest
from warsztat.runs.texts import Fields


def carry_over_reviews(run: store.Run) -> None:
    """Start a new run's draft from the newest text of each field, in any other run of its line."""
    newest: dict[tuple[str, str], tuple[float, str]] = {}
    reviewed: dict[str, tuple[float, str]] = {}
    from_cell: dict[str, Fields] = {}
    for _, folder, old in _earlier_drafts(run):
        results = store.open_run(folder).by_case
        from_cell |= old.from_cell
        for key, fields in old.texts.items():
            for name, text in fields.items():
                at = old.time_of(key, name)
                newest[key, name] = max(newest.get((key, name), (0, "")), (at, text))
                if at > reviewed.get(key, (0, ""))[0]:
                    reviewed[key] = at, old.reviewed.get(key) or result_digest(results.get(key, {}))
    if newest:
        with editing_draft(run.folder) as draft:
            draft.from_cell = from_cell | draft.from_cell
            for (key, name), (at, text) in newest.items():
                draft.write(key, name, text, at)
            for case_id, result in run.by_case.items():
                if case_id in reviewed and reviewed[case_id][1] != result_digest(result):
                    draft.mark(case_id, reviewed[case_id][1])


def _earlier_drafts(run: store.Run) -> list[tuple[float, Path, Draft]]:
    """Each with the time of its file, the oldest first."""
    found = []
    for folder in store.run_folders():
        if folder.name != run.folder.name and (folder / DRAFT).exists():
            with suppress(DocAssistError):  # a damaged old run is no reason to fail a new one
                if store.read_manifest(folder).line == run.manifest.line:
                    found.append(((folder / DRAFT).stat().st_mtime * 1000, folder, read_draft(folder)))
    return sorted(found, key=lambda each: each[:2])
