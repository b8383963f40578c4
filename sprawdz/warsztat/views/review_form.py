"""The review form: a result beside its three fields, then the report and the hand-in."""

from functools import partial
from pathlib import Path

import ipywidgets
from IPython.display import display

from docassist.errors import DocAssistError
from docassist.text import shorten
from warsztat.course.cases import cases_of
from warsztat.course.description import (
    ALL_REPORT_FIELDS,
    FIELDS,
    LABELS,
    OPTIONAL_REPORT_FIELDS,
    REVIEW_FIELDS,
)
from warsztat.handin import reviews
from warsztat.handin.packing import pack
from warsztat.handin.submission import VERDICT_NAMES, advise, corpus, weigh
from warsztat.runs import drafts, store
from warsztat.runs.texts import Fields, unfinished
from warsztat.views.reviews import evidence_pieces, show_reviews
from warsztat.views.turn import show_turn
from warsztat.views.verdicts import VERDICT_TONES
from warsztat.views.widgets import FULL_WIDTH, StaticCopy, button, notice, wrapping_row

_HALF = {"flex": "1 1 340px", "min_width": "0", "overflow": "hidden", "padding": "0 6px"}


def review_form(folder: Path, student: str | None = None) -> None:
    if (Path(folder) / store.MANIFEST).exists():
        ReviewForm(store.open_run(folder), student).show()
    else:
        print("Formularz pojawi się tutaj, gdy scenariusze będą miały wyniki.")


class ReviewForm:
    def __init__(self, run: store.Run, student: str | None) -> None:
        self._run, self._student, self._chunks = run, student, corpus(run)
        self._draft = drafts.read_draft(run.folder)
        self._unsaved: dict[str, Fields] = {}  # typed, but the disk refused it
        self._copy: StaticCopy | None = None
        self._case_id = next(iter(run.by_case), "")
        # Each case has fields of its own, so a keystroke still on its way cannot land in another case.
        self.fields = {key: self._make_fields(key, REVIEW_FIELDS) for key in run.by_case}
        self.fields[drafts.REPORT_KEY] = self._make_fields(drafts.REPORT_KEY, ALL_REPORT_FIELDS)
        self._tabs = {case_id: button(case_id, partial(self.open_case, case_id)) for case_id in run.by_case}
        self._editors: dict[str, list[ipywidgets.Widget]] = {}
        self._editor = ipywidgets.VBox(layout=_HALF)
        self._picture = ipywidgets.HTML(layout=_HALF)
        self.verdict, self.left, self.outcome = (ipywidgets.HTML() for _ in range(3))
        if self._case_id:
            self.open_case(self._case_id)

    def show(self) -> None:
        panel = ipywidgets.VBox(
            [
                wrapping_row(*self._tabs.values()),
                wrapping_row(self._picture, self._editor),
                self.left,
                ipywidgets.HTML("<h3>Raport</h3>"),
                *self._labelled(drafts.REPORT_KEY, *ALL_REPORT_FIELDS),
                ipywidgets.Label("Przed spakowaniem zapisz notatnik (Ctrl+S), bo on też trafia do paczki."),
                wrapping_row(
                    button("Zapisz oceny i raport", self.save),
                    button("Spakuj do oddania", self.hand_in, button_style="primary"),
                ),
                self.outcome,
            ],
            layout={"max_width": "1100px"},
        )
        display(panel)  # type: ignore[no-untyped-call]
        self._copy = StaticCopy("Oceny i raport w tabeli", show_reviews(self._run.folder))

    def open_case(self, case_id: str) -> None:
        self._case_id = case_id
        if case_id not in self._editors:
            self._editors[case_id] = self._make_editor(case_id)
        self._picture.value = show_turn(self._run.by_case[case_id])
        self._editor.children = self._editors[case_id]
        self._load_draft()
        self._show_state()

    def insert(self, case_id: str, piece: str) -> None:
        field = self.fields[case_id]["dowod"]
        field.value = f"{field.value.rstrip('; ')}; {piece}" if field.value.strip() else piece

    def save(self) -> bool:
        """Saves from the draft, which also holds what was typed in a cell or in another notebook."""
        self._store()
        self._load_draft()
        texts, problems = self._texts(), []
        typed = {case_id: texts[case_id] for case_id in self._run.by_case}
        for save in (
            partial(reviews.save_reviews, self._run, typed),
            partial(reviews.save_report, self._run, texts[drafts.REPORT_KEY]),
        ):
            try:
                save()
            except DocAssistError as error:
                problems.append(str(error))
        self.outcome.value = (
            notice("\n".join(problems), "warn") if problems else notice("Zapisano oceny i raport.", "ok")
        )
        self._update_copy()
        return not problems

    def hand_in(self) -> None:
        if self.save():
            try:
                package = pack(self._run.folder, self._student)
                self.outcome.value = notice(str(package), "warn" if package.warnings else "ok")
            except DocAssistError as error:
                self.outcome.value = notice(str(error), "bad")

    def _make_fields(self, key: str, names: tuple[str, ...]) -> dict[str, ipywidgets.Textarea]:
        fields = {}
        for name in names:
            text = self._draft.texts.get(key, {}).get(name, "")
            fields[name] = ipywidgets.Textarea(
                text, placeholder=FIELDS[name].prompt, rows=2, layout=FULL_WIDTH
            )
            fields[name].observe(lambda change, name=name: self._typed(key, name, change["new"]), "value")
        return fields

    def _labelled(self, key: str, *names: str) -> list[ipywidgets.Widget]:
        widgets = []
        for name in names:
            suffix = " (nie blokuje zapisu, ale jest oceniane)" if name in OPTIONAL_REPORT_FIELDS else ""
            widgets += [ipywidgets.Label(LABELS[name] + suffix), self.fields[key][name]]
        return widgets

    def _make_editor(self, case_id: str) -> list[ipywidgets.Widget]:
        case, order = cases_of(self._run.manifest.stage).get(case_id), list(self._run.by_case)
        pieces = [
            button(
                shorten(piece, 48),
                partial(self.insert, case_id, piece),
                tooltip=piece,
                style={"font_size": "11px"},
            )
            for piece in evidence_pieces(self._run.by_case[case_id])
        ]
        for piece in pieces:
            piece.layout.height, piece.layout.padding = "auto", "0 5px"
        following = order[(order.index(case_id) + 1) % len(order)]
        return [
            ipywidgets.HTML(notice(case.look_at) if case and case.look_at else ""),
            *self._labelled(case_id, "obserwacja", "dowod"),
            ipywidgets.Label("Kliknij, aby wstawić do dowodu:"),
            wrapping_row(*pieces),
            self.verdict,
            *self._labelled(case_id, "wniosek"),
            wrapping_row(button("Następny przypadek", partial(self.open_case, following))),
        ]

    def _texts(self) -> dict[str, Fields]:
        return {
            key: {name: area.value.strip() for name, area in areas.items()}
            for key, areas in self.fields.items()
        }

    def _typed(self, key: str, name: str, text: str) -> None:
        if text != self._draft.texts.get(key, {}).get(name, "") or key in self._unsaved:
            self._unsaved.setdefault(key, {})[name] = text
            self._store()
            self._update_copy()
        self._show_state()

    def _store(self) -> None:
        try:
            drafts.keep(self._run.folder, self._unsaved, erase=True)
            self._draft, self._unsaved = drafts.read_draft(self._run.folder), {}
            self.outcome.value = ""
        except DocAssistError as error:
            self.outcome.value = notice(str(error), "bad")

    def _load_draft(self) -> None:
        """Show what a cell or another notebook has put in the draft since."""
        if not self._unsaved:
            self._store()
            for key, areas in self.fields.items():
                for name, area in areas.items():
                    area.value = self._draft.texts.get(key, {}).get(name, area.value)

    def _update_copy(self) -> None:
        if self._copy and not self._unsaved:
            self._copy.update(show_reviews(self._run.folder))

    def _show_state(self) -> None:
        texts = self._texts()
        waiting = [case_id for case_id in self._tabs if unfinished(texts[case_id], REVIEW_FIELDS)]
        for case_id, tab in self._tabs.items():
            tab.icon = (
                "exclamation" if case_id in self._draft.changed else "" if case_id in waiting else "check"
            )
            tab.button_style = "primary" if case_id == self._case_id else ""
        if reviews.report_left(texts[drafts.REPORT_KEY]):
            waiting.append("raport")
        lines = [f"Zostało do zrobienia: {', '.join(waiting)}." if waiting else "Wszystko wypełnione."]
        if self._draft.changed:
            lines.append(
                f"Te oceny napisano dla innego wyniku, przejrzyj je: {', '.join(self._draft.changed)}."
            )
        lines.append("Uwaga: szkic nie został zapisany!" if self._unsaved else "Szkic zapisuje się sam.")
        self.left.value = notice(" ".join(lines), "bad" if self._unsaved else "warn" if waiting else "ok")

        self.verdict.value = ""
        if evidence := texts.get(self._case_id, {}).get("dowod"):
            weighing = weigh(self._run, self._case_id, evidence, self._chunks)
            remark = advise(self._run, self._case_id, evidence, weighing)
            said = f"Dowód {VERDICT_NAMES[weighing.verdict]}. {remark}".strip()
            self.verdict.value = notice(said, VERDICT_TONES[weighing.verdict])
