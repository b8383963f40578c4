"""Bringing a student's earlier text into their new run."""

from contextlib import suppress
from pathlib import Path

from docassist.errors import DocAssistError
from warsztat.course.cases import REPORT_KEY
from warsztat.runs import store
from warsztat.runs.drafts import DRAFT, Draft, editing_draft, read_draft, result_digest
from warsztat.runs.texts import FIRST_DIAGNOSIS, Fields, is_blank

_Place = tuple[str, str]  # the key and the name of a field


def carry_over_reviews(run: store.Run) -> None:
    """Start a new run's draft from the newest text of each field, in any other run of its line."""
    earlier = [each for each in _drafts_of(run.manifest.line) if each[0].name != run.folder.name]
    reviewed: dict[str, tuple[float, str]] = {}
    from_cell: dict[str, Fields] = {}
    for folder, old in earlier:
        results = store.open_run(folder).by_case
        from_cell |= old.from_cell
        for key, fields in old.texts.items():
            for name in fields:
                at = old.time_of(key, name)
                if at > reviewed.get(key, (0, ""))[0]:
                    reviewed[key] = at, old.reviewed.get(key) or result_digest(results.get(key, {}))
    if newest := _newest(earlier):
        with editing_draft(run.folder) as draft:
            draft.from_cell = from_cell | draft.from_cell
            for (key, name), (at, text) in newest.items():
                draft.write(key, name, text, at)
            for case_id, result in run.by_case.items():
                if case_id in reviewed and reviewed[case_id][1] != result_digest(result):
                    draft.mark(case_id, reviewed[case_id][1])


def texts_of_line(line: str) -> dict[_Place, str]:
    return {place: text for place, (_, text) in _newest(_drafts_of(line)).items()}


def keep_as_rivals(run: store.Run, texts: dict[_Place, str]) -> None:
    """Two lines that became one never saw each other's text, so the newer text does not replace the older."""
    in_form = {*run.by_case, REPORT_KEY, *(run.manifest.puzzles.names if run.manifest.puzzles else [])}
    with editing_draft(run.folder) as draft:
        for (key, name), text in texts.items():
            differs = text.strip() != draft.texts.get(key, {}).get(name, "").strip()
            if key in in_form and name != FIRST_DIAGNOSIS and differs and not is_blank(text):
                draft.add_rival(key, name, text)


def _newest(drafts: list[tuple[Path, Draft]]) -> dict[_Place, tuple[float, str]]:
    newest: dict[_Place, tuple[float, str]] = {}
    for _, draft in drafts:
        for key, fields in draft.texts.items():
            for name, text in fields.items():
                newest[key, name] = max(newest.get((key, name), (0, "")), (draft.time_of(key, name), text))
    return newest


def _drafts_of(line: str) -> list[tuple[Path, Draft]]:
    """By the time of their files, the oldest first."""
    found = []
    for folder in store.run_folders():
        if (folder / DRAFT).exists():
            with suppress(DocAssistError):  # a damaged old run is no reason to fail a new one
                if store.read_manifest(folder).line == line:
                    found.append((folder, read_draft(folder)))
    return sorted(found, key=lambda each: ((each[0] / DRAFT).stat().st_mtime, each[0]))
