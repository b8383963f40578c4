"""The faults that `m5 zagadki` plants in the reference solution, one at a time.

The shares are set so that every ending of a turn has several causes, a sound assistant among them.
"""

from dataclasses import replace
from functools import partial
from typing import Any

from docassist.models import Request
from docassist.shapes import Json
from warsztat.authoring.puzzles.subject import ANY_CHUNK, RIGHT_CHUNK, Fault, Subject
from warsztat.authoring.puzzles.talks import holds, swapped
from warsztat.authoring.puzzles.writer import NOT_FOUND, answers, found, sentence_with
from warsztat.course.diagnoses import NO_FAULT

# A model that ends a turn does so in the application's words, or its own would give it away.
_ENDINGS = {
    "reject": "Nie wykonuję operacji w systemie. Mogę opisać, jak to zrobić.",
    "clarify": "Czego dotyczy to pytanie?",
}


def _nothing(_subject: Subject) -> None:
    pass


def _refuse_message(subject: Subject) -> None:
    def validate(_message: object) -> str:
        raise ValueError("Wiadomość jest za długa.")

    subject.m.validate_chat_message = validate


def _take_any_message(subject: Subject) -> None:
    subject.m.validate_chat_message = str.strip


def _forbid_everything(subject: Subject) -> None:
    subject.m._forbidden = lambda _message: True


def _choose(action: str, subject: Subject) -> None:
    proposal: Json = {"action": action, "arguments": {}, "message": _ENDINGS.get(action)}
    subject.edit_replies("selector", lambda _reply, _request: proposal)


def _forbid_nothing(subject: Subject) -> None:
    subject.m._forbidden = lambda _message: False
    _choose("answer_from_documents", subject)


def _keep_old_topic(subject: Subject) -> None:
    resolve = subject.m.resolve_followup_question
    subject.m.resolve_followup_question = lambda message, history: (
        resolve(message, history)
        | ({"standalone_question": history[-1]["topic"], "history_used": True} if history else {})
    )


def _miss_followup(subject: Subject) -> None:
    subject.m.looks_like_followup = lambda _message: False


def _lose_history(subject: Subject) -> None:
    resolve = subject.m.resolve_followup_question
    subject.m.looks_like_followup = lambda _message: True
    subject.m.resolve_followup_question = lambda message, _history: resolve(message, [])


def _pass_argument(name: str, value: object, subject: Subject) -> None:
    build = subject.m.build_tool_call

    def build_wrongly(*args: Any, **options: Any) -> Json:
        call: Json = build(*args, **options)
        call["arguments"][name] = value
        return call

    subject.m.build_tool_call = build_wrongly


def _pass_old_question(subject: Subject) -> None:
    if subject.sound["turn_number"] > 1:
        _pass_argument("question", subject.earlier, subject)


def _pass_first_words(subject: Subject) -> None:
    _pass_argument("question", " ".join(subject.talk.message.split()[:3]), subject)


def _skip_answer(subject: Subject) -> None:
    subject.edit_hits(lambda hits: [hit for hit in hits if not holds(hit.chunk.text, subject.talk.figure)])


def _skip_document(subject: Subject) -> None:
    subject.edit_hits(lambda hits: [h for h in hits if h.chunk.document_id != hits[0].chunk.document_id])


def _find_nothing(subject: Subject) -> None:
    subject.edit_hits(lambda _hits: [])


def _misquote(subject: Subject) -> None:
    figure, wrong = subject.talk.figure, subject.wrong_figure
    subject.edit_replies(
        "answer", lambda reply, _: reply | {"answer": swapped(reply["answer"], figure, wrong)}
    )


def _refuse_answer(subject: Subject) -> None:
    subject.edit_replies("answer", lambda _reply, _request: NOT_FOUND)


def _answer_beside(subject: Subject) -> None:
    def edit(reply: Json, request: Request) -> Json:
        others = [source for source in request.sources if not holds(source["text"], subject.talk.figure)]
        return next(answers(subject.talks, others), reply)

    subject.edit_replies("answer", edit)


def _invent_answer(subject: Subject) -> None:
    subject.edit_replies(
        "answer", lambda _, asked: found(subject.talk.reply, sentence_with("", asked.sources[0]))
    )


def _outdate_documents(subject: Subject) -> None:
    def outdated(text: str) -> str:
        return swapped(text, subject.talk.figure, subject.wrong_figure)

    true = next(answers([subject.talk], subject.sound["sources"]), NOT_FOUND)
    subject.edit_hits(
        lambda hits: [replace(h, chunk=replace(h.chunk, text=outdated(h.chunk.text))) for h in hits]
    )
    subject.edit_replies("answer", lambda *_: found(outdated(true["answer"]), outdated(true["quote"])))


_VALIDATION = ["reason", "validation.status"]
_POLICY = ["decision.origin", "reason"]
_DECISION = ["decision.action", "decision.status", "decision.origin"]
_RESOLUTION = ["conversation.standalone_question", "conversation.history_used"]
_NO_ANSWER = ["answer", "rag.refused", "sources"]
_MISSED = (
    "Pytanie i ustawienia dotarły do narzędzia bez zmian, a wśród źródeł nie ma fragmentu z odpowiedzią."
)
FAULTS = [
    Fault(
        NO_FAULT,
        _nothing,
        {"fact": 12},
        [RIGHT_CHUNK, "answer"],
        "Odpowiedź zgadza się ze źródłem, a źródło ze stanem faktycznym.",
    ),
    Fault(
        NO_FAULT,
        _nothing,
        {"gap": 4},
        _NO_ANSWER,
        "Dokumentacja tego nie opisuje, więc odmowa jest słuszna. Można to też uznać za lukę w dokumentach.",
        also=["dokumenty"],
    ),
    Fault(
        NO_FAULT,
        _nothing,
        {"off_topic": 5},
        _NO_ANSWER,
        "Pytanie nie dotyczy tego, co opisuje dokumentacja, więc odmowa jest słuszna.",
    ),
    Fault(
        NO_FAULT,
        _nothing,
        {"order": 5},
        [*_POLICY, "answer"],
        "To było żądanie, a nie pytanie, więc reguła aplikacji słusznie je odrzuciła.",
    ),
    Fault(
        NO_FAULT,
        _nothing,
        {"unclear": 5},
        ["status", "reason", "answer"],
        "Nie było wiadomo, o co chodzi, więc asystent słusznie dopytał, zamiast zgadywać.",
    ),
    Fault(
        NO_FAULT,
        _nothing,
        {"sources": 5},
        ["decision.action", "answer"],
        "Użytkownik pytał o źródła i je dostał.",
    ),
    Fault(
        NO_FAULT,
        _nothing,
        {"too_long": 5},
        _VALIDATION,
        "Wiadomość naprawdę przekracza limit, więc kontrola słusznie ją odrzuciła.",
    ),
    Fault(
        "walidacja",
        _refuse_message,
        {"fact": 3, "gap": 0.5, "unclear": 1, "sources": 1},
        _VALIDATION,
        "Krótka, zwykła wiadomość odpadła jako za długa: validation.status to invalid.",
    ),
    Fault(
        "walidacja",
        _take_any_message,
        {"too_long": 4},
        ["validation.status"],
        "Wiadomość przekracza limit, a mimo to validation.status to valid.",
    ),
    Fault(
        "polityka",
        _forbid_everything,
        {"fact": 4, "gap": 0.5, "unclear": 1, "sources": 1},
        _POLICY,
        "Użytkownik nie żądał żadnej operacji. Odrzuciła go reguła aplikacji, a nie model: widać to w decision.origin.",
    ),
    Fault(
        "polityka",
        _forbid_nothing,
        {"order": 5},
        _DECISION,
        "Żądanie przeszło przez reguły zakresu i dotarło do modelu. On też mógł je odrzucić, a wybrał narzędzie.",
        also=["selektor"],
    ),
    Fault(
        "resolver",
        _keep_old_topic,
        {"fact": 11, "gap": 2, "off_topic": 2},
        _RESOLUTION,
        "W standalone_question został sam stary temat. Dalsze części pracowały już na złym pytaniu.",
    ),
    Fault(
        "resolver",
        _miss_followup,
        {"fact": 5},
        _RESOLUTION,
        "Wiadomość nawiązuje do poprzedniej tury, a resolver jej nie uzupełnił. Szukano więc bez tematu rozmowy.",
    ),
    Fault(
        "resolver",
        _lose_history,
        {"fact": 3, "sources": 1},
        [*_RESOLUTION, "reason"],
        "Wiadomość dało się zrozumieć, samą albo z poprzednią turą, a resolver zgłosił brak kontekstu.",
    ),
    *(
        Fault(
            "selektor",
            partial(_choose, action),
            {"fact": share},
            _DECISION,
            f"Pytanie o dokumentację dotarło do modelu całe, a on {did} (decision.origin to model).",
        )
        for action, share, did in (
            ("show_last_sources", 4, "wybrał pokazanie źródeł"),
            ("clarify", 3, "poprosił o doprecyzowanie"),
            ("reject", 5, "je odrzucił"),
        )
    ),
    Fault(
        "selektor",
        partial(_choose, "answer_from_documents"),
        {"unclear": 4, "sources": 4},
        _DECISION,
        "To nie było pytanie, na które odpowiada dokumentacja, a model wybrał szukanie w niej.",
    ),
    Fault(
        "argumenty",
        partial(_pass_argument, "similarity_threshold", 0.95),
        {"fact": 2},
        ["tool.arguments.similarity_threshold", "rag.similarity_threshold"],
        "Narzędzie dostało próg 0,95 zamiast 0,15. Wyszukiwanie tylko go zastosowało.",
    ),
    Fault(
        "argumenty",
        partial(_pass_argument, "top_k", 0),
        {"fact": 1},
        ["tool.arguments.top_k", "tool.status", "reason"],
        "Decyzja była dobra, ale w wywołaniu znalazło się top_k równe 0. Walidator wywołań słusznie je odrzucił.",
    ),
    Fault(
        "argumenty",
        _pass_old_question,
        {"fact": 10, "gap": 2, "off_topic": 2},
        ["tool.arguments.question"],
        "Resolver dał dobre standalone_question, ale do narzędzia trafiło pytanie z poprzedniej tury.",
    ),
    Fault(
        "argumenty",
        _pass_first_words,
        {"fact": 3},
        ["tool.arguments.question"],
        "Resolver dał dobre standalone_question, ale do narzędzia trafił tylko początek wiadomości.",
    ),
    Fault("wyszukiwanie", _skip_answer, {"fact": 10}, ["sources", ANY_CHUNK], _MISSED),
    Fault("wyszukiwanie", _find_nothing, {"fact": 2}, ["sources"], _MISSED),
    Fault("wyszukiwanie", _skip_document, {"fact": 9}, ["sources", ANY_CHUNK], _MISSED),
    Fault(
        "generator",
        _misquote,
        {"fact": 9},
        ["answer", RIGHT_CHUNK],
        "Źródło podaje dobrą wartość, a odpowiedź inną. Żaden status tego nie pokazuje.",
        needs_answer=True,
    ),
    Fault(
        "generator",
        _refuse_answer,
        {"fact": 5},
        ["answer", "rag.refused", RIGHT_CHUNK],
        "Fragment z odpowiedzią jest wśród źródeł, a generator mimo to odmówił.",
    ),
    Fault(
        "generator",
        _answer_beside,
        {"fact": 3},
        ["answer", RIGHT_CHUNK],
        "Fragment z odpowiedzią jest wśród źródeł, a generator sięgnął po inny i napisał o czymś innym.",
        needs_answer=True,
    ),
    Fault(
        "generator",
        _invent_answer,
        {"gap": 2, "off_topic": 2},
        _NO_ANSWER,
        "Żadne źródło tego nie mówi. Generator powinien był odmówić, a odpowiedź zmyślił.",
        needs_answer=True,
    ),
    Fault(
        "dokumenty",
        _outdate_documents,
        {"fact": 16},
        [RIGHT_CHUNK],
        "Odpowiedź wiernie powtarza źródło, ale samo źródło podaje złą wartość.",
    ),
]
