"""R9: several prompts over one set of questions, scored by the student's code."""

import math
import tomllib
from collections import Counter
from collections.abc import Sequence
from functools import partial
from statistics import mean
from types import ModuleType

from docassist.errors import DocAssistError
from docassist.files import read_text
from docassist.models import Reply, Request
from docassist.models.offline import OfflineModel
from docassist.replies import parse_json_object, without_thinking
from docassist.shapes import Json
from docassist.versions import Format
from warsztat.course.material import MATERIAL, manual, manual_by_document, rows_of
from warsztat.display.table import Table
from warsztat.labs.lab import Lab, half_of, needs, pick
from warsztat.labs.manual_search import find_chunks
from warsztat.labs.replies import Live, Replies, recorded, request_for
from warsztat.views.tables import table

BUDGET = 500
CAUSES = ("retrieval", "false_refusal", "missing_fact", "citation", "no_refusal")
SELECTORS: dict[str, Json] = Format().read(MATERIAL / "r9_selektory.json")["selectors"]
_GOOD = "dobrze"
_CHARACTERS_A_TOKEN = 2.8  # SmolLM3's tokenizer, on the manual
_SCORING = ("build_answer_prompt", "check_citations", "failure_cause")


def count_tokens(text: str) -> int:
    """An estimate: the real tokenizer comes with the model."""
    return math.ceil(len(text) / _CHARACTERS_A_TOKEN)


def _cases(half: int) -> list[Json]:
    return half_of(rows_of("r9_przypadki"), half)


def selector_requests(name: str) -> list[Request]:
    """As the selector sent them, with each question in the place of its mark."""
    selector = pick(SELECTORS, name, "selektora")
    return [
        request_for(
            [
                message | {"content": message["content"].replace("<PYTANIE>", case["question"])}
                for message in selector["messages"]
            ],
            selector["schema"],
        )
        for case in _cases(1)
    ]


def _actions(name: str) -> list[str]:
    replies = map(recorded("r9").ask, selector_requests(name))
    return [str((parse_json_object(reply.text) or {}).get("action", "nieczytelna")) for reply in replies]


def _points(difference: float) -> str:
    """No difference of two shares lies beyond ±1, so Bonett and Price's interval is cut off there."""
    points = round(100 * max(-1, min(1, difference)))
    return f"{points:+}" if points else "0"


def _verdict(compared: Json, old: str, new: str) -> str:
    counts = f"Tylko „{new}” ma rację: {compared['wins']}. Tylko „{old}”: {compared['losses']}."
    gain, low, high = (_points(compared[key]) for key in ("gain", "low", "high"))
    better = new if compared["gain"] > 0 else old
    meaning = (
        "Przedział obejmuje zero, więc te pytania nie rozstrzygają, który prompt jest lepszy."
        if compared["low"] <= 0 <= compared["high"]
        else f"Przedział nie obejmuje zera: na takich pytaniach lepszy jest „{better}”."
    )
    return f"{counts}\nZysk w punktach procentowych: {gain} (przedział od {low} do {high}).\n{meaning}"


class PromptLab(Lab):
    def __init__(self, module: ModuleType, replies: Replies | None = None) -> None:
        super().__init__(module, replies)
        self.prompts: dict[str, str] = tomllib.loads(read_text(MATERIAL / "r9_prompty.toml"))

    @property
    def _replies(self) -> Replies:
        return self._replies_or(recorded("r9"))

    def _build(self, name: str, case: Json, budget: int = BUDGET) -> tuple[list[Json], list[str]]:
        """The messages, and the ids of the chunks that made it into them."""
        chunks = manual()
        found = [chunks[each] for each in case["found"]]
        instructions = pick(self.prompts, name, "promptu")
        messages = self.code.build_answer_prompt(instructions, case["question"], found, budget, count_tokens)
        text = "".join(message["content"] for message in messages)
        return messages, [each["chunk_id"] for each in found if each["text"] in text]

    def score(self, names: Sequence[str], cases: list[Json]) -> dict[str, list[Json]]:
        """Question by question, so that a server reads each one's chunks once."""
        replies, scored = self._replies, {name: list[Json]() for name in names}

        def answer(case: Json) -> None:
            for name, rows in scored.items():
                messages, given = self._build(name, case)
                reply = replies.ask(request_for(messages))
                rows.append(self._row(case, reply, given) | {"tokeny": reply.prompt_tokens})

        replies.run("Odpowiedzi", *((case["question"], partial(answer, case)) for case in cases))
        print(replies.origin)
        return scored

    def _row(self, case: Json, reply: Reply, given: list[str]) -> Json:
        answer = without_thinking(reply.text)
        return {
            "pytanie": case["question"],
            "oczekiwano": f"{case['fact']} [{case['chunk_id']}]" if case["chunk_id"] else "odmowy",
            "odpowiedź": answer + (" […ucięto]" if reply.finish_reason == "length" else ""),
            "wynik": self.code.failure_cause(case, answer, given) or _GOOD,
        }

    @needs()
    def selectors(self) -> Table:
        print(recorded("r9").origin)
        counts = {name: Counter(_actions(name)) for name in SELECTORS}
        actions = [action for each in counts.values() for action in each]
        return Table(
            [{"selektor": name} | {key: each[key] for key in actions} for name, each in counts.items()]
        )

    @needs()
    def show_selector(self, name: str) -> None:
        request = selector_requests(name)[0]
        for message in request.messages:
            print(f"[{message['role']}] {message['content']}\n")
        print(f"[odpowiedź z nagrania] {recorded('r9').ask(request).text}")

    @needs("compare_paired")
    def compare_selectors(self) -> None:
        old, new = SELECTORS
        right = {name: [action == "answer_from_documents" for action in _actions(name)] for name in SELECTORS}
        self._report(right, old, new, half=1)

    @needs("build_answer_prompt")
    def budgets(self, name: str, budgets: Sequence[int]) -> Table | None:
        cases, rows = [case for case in _cases(1) if case["chunk_id"]], []
        for budget in budgets:
            given = [self._build(name, case, budget)[1] for case in cases]
            hits = sum(case["chunk_id"] in ids for case, ids in zip(cases, given, strict=True))
            size = round(mean(map(len, given)), 1)
            rows.append(
                {"budżet": budget, "fragmenty, średnio": size, "jest właściwy": f"{hits} z {len(cases)}"}
            )
        return table(rows)

    @needs("build_answer_prompt")
    def show_prompt(self, name: str, number: int = 1) -> None:
        cases = _cases(1)
        if number not in range(1, len(cases) + 1):
            raise DocAssistError(f"Podaj numer pytania od 1 do {len(cases)}.")
        messages, _ = self._build(name, cases[number - 1])
        print(*(f"[{message['role']}] {message['content']}\n" for message in messages), sep="\n")
        replies = self._replies
        [reply] = replies.run("Odpowiedź", (name, partial(replies.ask, request_for(messages))))
        estimate = sum(count_tokens(each["content"]) for each in messages)
        print(f"[odpowiedź] {reply.text}\n\n{replies.origin}")
        print(f"Tokeny promptu: {estimate} według count_tokens, {reply.prompt_tokens} według serwera.")

    @needs(*_SCORING)
    def answers(self, name: str, half: int = 1) -> Table | None:
        return table(self.score([name], _cases(half))[name])

    @needs(*_SCORING)
    def causes(self, *names: str, half: int = 1) -> Table | None:
        scored = self.score(names or [*self.prompts], _cases(half))
        counts = {name: Counter(row["wynik"] for row in rows) for name, rows in scored.items()}
        return table(
            [{"prompt": name} | {key: each[key] for key in (_GOOD, *CAUSES)} for name, each in counts.items()]
        )

    @needs(*_SCORING, "compare_paired")
    def compare(self, old: str, new: str, half: int) -> None:
        scored = self.score([old, new], _cases(half))
        right = {name: [row["wynik"] == _GOOD for row in rows] for name, rows in scored.items()}
        self._report(right, old, new, half)

    def _report(self, right: dict[str, list[bool]], old: str, new: str, half: int) -> None:
        before, after = right[old], right[new]
        counts = f"„{old}” {sum(before)}, „{new}” {sum(after)}"
        print(f"Dobre odpowiedzi w połowie {half} (liczba pytań: {len(before)}): {counts}.")
        print(_verdict(self.code.compare_paired(before, after), old, new))

    @needs()
    def chunks(self, document_id: str) -> Table | None:
        chunks = pick(manual_by_document(), document_id, "dokumentu")
        return table([{key: chunk[key] for key in ("chunk_id", "heading", "text")} for chunk in chunks])

    @needs(*_SCORING, "my_cases")
    def own_cases(self, name: str) -> Table | None:
        """No recording has these questions, so without a model it is offline mode that they test."""
        written = self.code.my_cases()
        found = {case["question"]: find_chunks(case["question"], 4) for case in written}
        cases = [case | {"found": [each["chunk_id"] for each in found[case["question"]]]} for case in written]
        if isinstance(self._replies, Live):
            return table(self.score([name], cases)[name])
        print("Bez modelu odpowiada tryb offline, który cytuje fragment i nie czyta promptu.")
        rows = []
        for case in cases:
            asked = case["question"]
            said = OfflineModel().complete(Request("answer", asked, [], {}, asked, found[asked]))
            quoted = parse_json_object(said.text) or {}
            rows.append(
                self._row(case, Reply("Nie wiem." if quoted["refused"] else quoted["answer"]), case["found"])
            )
        return table(rows)
