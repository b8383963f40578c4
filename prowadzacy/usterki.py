"""Plants one fault at a time in the reference solution, plays it, and writes the banks of puzzles.

It stays out of a student's copy. `m5 zagadki` calls `make_banks`.
"""

import json
import random
import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import Field

from docassist.errors import DocAssistError
from docassist.models import Reply, Request
from docassist.models.base import Wrapper
from docassist.models.offline import REFUSAL
from docassist.retrieval.library import Library
from docassist.retrieval.model import Hit
from docassist.shapes import Json
from docassist.state import new_state
from warsztat import formats
from warsztat.course.diagnoses import DIAGNOSES, NO_FAULT
from warsztat.course.files import CourseError, CourseFile, Entry
from warsztat.course.puzzles import GRADED, PRACTICE, PUZZLES_EACH, Bank, Puzzle, Solution
from warsztat.grading.keys import KEY_FORMAT, KEYS, Key
from warsztat.student.loader import load_reference, runtime_of

TALKS_FILE = CourseFile(Path(__file__).with_name("zagadki.toml"))
RIGHT_CHUNK, ANY_CHUNK = "<right chunk>", "<any chunk>"
_PRACTICE_EACH = 2  # of each diagnosis
_MIX_SIZE = 4  # so one guess earns at most a quarter of a student's puzzles
_MIXES = 50  # few, since each one says that its puzzles' diagnoses differ


class Talk(Entry):
    earlier: str
    message: str
    truth: str
    figure: str
    wrong: list[str] = Field(min_length=1)
    practice: bool = False


class _Talks(Entry):
    talks: list[Talk]


@dataclass(frozen=True)
class Subject:
    """The assistant that gets the fault."""

    m: Any
    talk: Talk
    wrong_figure: str


@dataclass(frozen=True)
class Fault:
    diagnosis: str
    plant: Callable[[Subject], None]
    pointers: list[str]
    why: str


@dataclass
class _Edited(Wrapper):
    kind: str
    edit: Callable[[Json], Json]

    def complete(self, request: Request) -> Reply:
        reply = self.model.complete(request)
        return Reply(json.dumps(self.edit(json.loads(reply.text)))) if request.kind == self.kind else reply


def _edit_replies(subject: Subject, kind: str, edit: Callable[[Json], Json]) -> None:
    runtime = runtime_of(subject.m)
    runtime.environment.model = _Edited(runtime.model(), kind, edit)


def _refuse_message(complaint: str, subject: Subject) -> None:
    def validate(_message: object) -> str:
        raise ValueError(complaint)

    subject.m.validate_chat_message = validate


def _invert_policy(subject: Subject) -> None:
    forbidden = subject.m._forbidden
    subject.m._forbidden = lambda message: not forbidden(message)


def _keep_old_topic(subject: Subject) -> None:
    resolve = subject.m.resolve_followup_question
    subject.m.resolve_followup_question = lambda message, history: (
        resolve(message, history) | {"standalone_question": history[-1]["topic"], "history_used": True}
    )


def _lose_history(subject: Subject) -> None:
    resolve = subject.m.resolve_followup_question
    subject.m.looks_like_followup = lambda _message: True
    subject.m.resolve_followup_question = lambda message, _history: resolve(message, [])


def _choose(action: str, subject: Subject) -> None:
    _edit_replies(subject, "selector", lambda reply: reply | {"action": action, "arguments": {}})


def _pass_argument(name: str, value: object, subject: Subject) -> None:
    build = subject.m.build_tool_call

    def build_wrongly(*args: Any, **options: Any) -> Json:
        call: Json = build(*args, **options)
        call["arguments"][name] = subject.talk.earlier if name == "question" else value
        return call

    subject.m.build_tool_call = build_wrongly


def _search_wrongly(subject: Subject, change: Callable[[list[Hit]], list[Hit]]) -> None:
    class Faulty(Library):
        def search(self, question: str, top_k: int) -> list[Hit]:
            return change(super().search(question, len(self.chunks)))[:top_k]

    runtime = runtime_of(subject.m)
    runtime.environment.library = Faulty(**vars(runtime.library()))


def _skip_document(subject: Subject) -> None:
    _search_wrongly(
        subject, lambda hits: [h for h in hits if h.chunk.document_id != hits[0].chunk.document_id]
    )


def _skip_best(subject: Subject) -> None:
    _search_wrongly(subject, lambda hits: hits[1:])


def _misquote(subject: Subject) -> None:
    figure, wrong = subject.talk.figure, subject.wrong_figure
    _edit_replies(subject, "answer", lambda reply: reply | {"answer": reply["answer"].replace(figure, wrong)})


def _refuse_answer(subject: Subject) -> None:
    """In the words of a sound refusal, or they would give it away."""
    _edit_replies(subject, "answer", lambda _reply: {"answer": REFUSAL, "refused": True})


def _outdate_documents(subject: Subject) -> None:
    runtime, figure = runtime_of(subject.m), subject.talk.figure
    library = Library(**vars(runtime.library()))
    chunks = [replace(each, text=each.text.replace(figure, subject.wrong_figure)) for each in library.chunks]
    runtime.environment.library = replace(library, chunks=chunks)


_INVALID = ["reason", "validation.status"]
_DECISION = ["decision.action", "decision.status", "decision.origin"]
_RESOLUTION = ["conversation.standalone_question", "conversation.history_used"]
_MISSED = (
    "Pytanie i ustawienia dotarły do narzędzia bez zmian, a wśród źródeł nie ma fragmentu z odpowiedzią."
)
FAULTS = [
    Fault(
        NO_FAULT,
        lambda _: None,
        [RIGHT_CHUNK, "answer"],
        "Odpowiedź zgadza się ze źródłem, a źródło ze stanem faktycznym.",
    ),
    *(
        Fault(
            "walidacja",
            partial(_refuse_message, complaint),
            _INVALID,
            "Zwykłe pytanie odpadło już przy kontroli wiadomości: validation.status to invalid.",
        )
        for complaint in ("Wiadomość jest za długa.", "Wiadomość zawiera niedozwolone znaki.")
    ),
    Fault(
        "polityka",
        _invert_policy,
        ["decision.origin", "reason"],
        "Pytanie wzięto za żądanie. Odrzuciła je reguła aplikacji, a nie model: widać to w decision.origin.",
    ),
    Fault(
        "resolver",
        _keep_old_topic,
        _RESOLUTION,
        "W standalone_question został sam stary temat. Dalsze części pracowały już na złym pytaniu.",
    ),
    Fault(
        "resolver",
        _lose_history,
        [*_RESOLUTION, "reason"],
        "Wiadomość dało się zrozumieć, samą albo z poprzednią turą, a resolver zgłosił brak kontekstu.",
    ),
    *(
        Fault(
            "selektor",
            partial(_choose, action),
            _DECISION,
            f"Pytanie o dokumentację dotarło do modelu całe, a on {did} (decision.origin to model).",
        )
        for action, did in (
            ("show_last_sources", "wybrał pokazanie źródeł"),
            ("clarify", "poprosił o doprecyzowanie"),
            ("reject", "je odrzucił"),
        )
    ),
    Fault(
        "argumenty",
        partial(_pass_argument, "similarity_threshold", 0.95),
        ["tool.arguments.similarity_threshold", "rag.similarity_threshold"],
        "Narzędzie dostało próg 0,95 zamiast 0,15. Wyszukiwanie tylko go zastosowało.",
    ),
    Fault(
        "argumenty",
        partial(_pass_argument, "top_k", 0),
        ["tool.arguments.top_k", "tool.status", "reason"],
        "Decyzja była dobra, ale w wywołaniu znalazło się top_k równe 0. Walidator wywołań słusznie je odrzucił.",
    ),
    Fault(
        "argumenty",
        partial(_pass_argument, "question", None),
        ["tool.arguments.question"],
        "Resolver dał dobre standalone_question, ale do narzędzia trafiło pytanie z poprzedniej tury.",
    ),
    Fault("wyszukiwanie", _skip_document, ["sources", ANY_CHUNK], _MISSED),
    Fault("wyszukiwanie", _skip_best, ["sources", ANY_CHUNK], _MISSED),
    Fault(
        "generator",
        _misquote,
        ["answer", RIGHT_CHUNK],
        "Źródło podaje dobrą wartość, a odpowiedź inną. Żaden status tego nie pokazuje.",
    ),
    Fault(
        "generator",
        _refuse_answer,
        ["answer", "rag.refused", RIGHT_CHUNK],
        "Fragment z odpowiedzią jest wśród źródeł, a generator mimo to odmówił.",
    ),
    Fault(
        "dokumenty",
        _outdate_documents,
        [RIGHT_CHUNK],
        "Odpowiedź wiernie powtarza źródło, ale samo źródło podaje złą wartość.",
    ),
]


def play(talk: Talk, fault: Fault, wrong_figure: str) -> Json:
    """The second turn of the talk, without ids, times and calls, which could tell the puzzles apart."""
    m, state = load_reference(), new_state()
    m.configure("", mode="offline")
    m.assistant_step(talk.earlier, state)
    fault.plant(Subject(m, talk, wrong_figure))
    result = m.assistant_step(talk.message, state)
    kept = {key: value for key, value in result.items() if key not in ("result_id", "conversation_id")}
    return kept | {"diagnostics": {"trace": result["diagnostics"]["trace"]}}


def versions(talk: Talk, chance: random.Random) -> Iterator[Puzzle]:
    """One for each diagnosis, so that a question's wording says nothing about it."""
    sound = play(talk, FAULTS[0], "")
    right = [source["chunk_id"] for source in sound["sources"] if talk.figure in source["text"]]
    for diagnosis in dict.fromkeys(fault.diagnosis for fault in FAULTS):
        faults = [fault for fault in FAULTS if fault.diagnosis == diagnosis]
        for fault in chance.sample(faults, len(faults)):
            result = play(talk, fault, chance.choice(talk.wrong))
            if right and (talk.figure in result["answer"]) == (diagnosis == NO_FAULT):  # the fault shows
                named = {RIGHT_CHUNK: right, ANY_CHUNK: [source["chunk_id"] for source in result["sources"]]}
                pointers = [each for pointer in fault.pointers for each in named.get(pointer, [pointer])]
                solution = Solution(diagnosis=diagnosis, pointers=pointers, why=fault.why)
                yield Puzzle(earlier=talk.earlier, truth=talk.truth, result=result, solution=solution)
                break
        else:
            raise LookupError(diagnosis)


def mixes(puzzles: list[Puzzle], key: Key, chance: random.Random) -> list[list[int]]:
    """Sets of puzzles that share neither a conversation nor a diagnosis."""
    places = {
        (puzzle.message, solution.diagnosis): number
        for number, (puzzle, solution) in enumerate(zip(puzzles, key.solutions, strict=True))
    }
    messages, diagnoses = sorted({puzzle.message for puzzle in puzzles}), list(DIAGNOSES)
    pairings = (
        zip(chance.sample(messages, _MIX_SIZE), chance.sample(diagnoses, _MIX_SIZE), strict=True)
        for _ in range(_MIXES)
    )
    return [sorted(places[pair] for pair in pairs) for pairs in pairings]


def make_banks() -> Bank:
    """Writes the practice turns, a new graded bank and its key. Earlier keys stay, for work done on their banks."""
    chance = random.SystemRandom()
    graded: list[Puzzle] = []
    practice: dict[str, list[Puzzle]] = {}
    talks = TALKS_FILE.read(_Talks).talks
    if len({talk.message for talk in talks if not talk.practice}) < PUZZLES_EACH:
        raise DocAssistError(
            f"W pliku {TALKS_FILE.path.name} musi być co najmniej {PUZZLES_EACH} rozmów bez practice = true, "
            "każda z innym pytaniem w polu message."
        )
    for index, talk in enumerate(talks):
        try:
            for puzzle in versions(talk, chance):
                assert puzzle.solution
                (practice.setdefault(puzzle.solution.diagnosis, []) if talk.practice else graded).append(
                    puzzle
                )
        except LookupError as missing:
            problem = (
                f"dla tej rozmowy nie powstaje wersja „{missing.args[0]}”. Sprawny asystent w trybie offline ma "
                "odpowiedzieć słowami z pola figure, i to z jednego tylko fragmentu. Zmień message albo figure. "
                "Dołączone rozmowy pasują tylko do dokumentów o serwerze Bursztyn; do innych napisz własne."
            )
            raise CourseError([TALKS_FILE.problem(problem, "talks", index, "message")]) from None
    exercises = [
        each for same in practice.values() for each in chance.sample(same, min(_PRACTICE_EACH, len(same)))
    ]
    chance.shuffle(graded)
    chance.shuffle(exercises)
    key = Key(solutions=[each.solution for each in graded if each.solution])
    unsolved = [each.model_copy(update={"solution": None}) for each in graded]
    bank = Bank(id=secrets.token_hex(4), puzzles=unsolved, mixes=mixes(unsolved, key, chance))
    for folder in (KEYS, GRADED.parent):
        folder.mkdir(exist_ok=True)
    KEY_FORMAT.write(KEYS / f"{bank.id}.json", key.model_dump(), indent=None)
    for path, each in ((PRACTICE, Bank(id="cwiczenia", puzzles=exercises, mixes=[[]])), (GRADED, bank)):
        formats.PUZZLE_BANK.write(path, each.model_dump(), indent=None)
    return bank
