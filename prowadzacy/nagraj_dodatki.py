"""Odtwarza dane etapów dodatkowych w dane/dodatki, zastępując dotychczasowe.

    python prowadzacy/nagraj_dodatki.py R8                # wektory; wymaga: python start.py modele
    python prowadzacy/nagraj_dodatki.py R9 --model NAZWA  # odpowiedzi modelu z Ollamy
    python prowadzacy/nagraj_dodatki.py R10 --model NAZWA # model musi obsługiwać narzędzia
    python prowadzacy/nagraj_dodatki.py R11 --model NAZWA # przepisane pytania zależne z pytań do projektu

Notatniki R9, R10 i R11 opisują dołączone nagrania, więc po nowym nagraniu przejrzyj ich tekst.
"""

import argparse
import sys
from functools import partial
from itertools import combinations
from pathlib import Path
from types import ModuleType

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / name) for name in ("kod", "sprawdz")]

import numpy as np

from docassist.errors import DocAssistError
from docassist.files import digest
from docassist.semantic.encoder import open_encoder
from docassist.settings import Settings
from docassist.shapes import Json
from warsztat.course.description import MAIN_STAGE, STAGES
from warsztat.course.material import MATERIAL, rows_of
from warsztat.labs.prompts import SELECTORS, PromptLab, selector_requests
from warsztat.labs.replies import Live, request_for
from warsztat.labs.search import SIZES, sections, windows
from warsztat.labs.tool_loop import ToolLab
from warsztat.labs.vectors import VECTORS_FILE
from warsztat.measuring.defaults import questions_file
from warsztat.measuring.questions import read_questions
from warsztat.runs.playing import play_cases
from warsztat.student.extras import load_extras
from warsztat.student.loader import load_reference, runtime_of


def embed_material(code: ModuleType) -> None:
    module = load_reference()
    module.configure("", mode="offline")  # jak w SearchLab.plug_in
    turns = play_cases(module, STAGES[MAIN_STAGE])
    asked = [question for turn in turns if (question := turn["conversation"]["standalone_question"])]
    asked += [row["question"] for row in rows_of("r8_pytania")]
    pieces = [text for size in SIZES for text in windows(code, size)]
    texts, model = list(dict.fromkeys([*asked, *sections().values(), *pieces])), Settings().embedding_model
    vectors = open_encoder(model).encode(texts).astype(np.float16)
    np.savez_compressed(VECTORS_FILE, model=model, keys=[*map(digest, texts)], vectors=vectors)


def play_prompts(code: ModuleType, live: Live) -> Json:
    for name in SELECTORS:
        live.run("Selektor", *((name, partial(live.ask, request)) for request in selector_requests(name)))
    lab = PromptLab(code, live)
    lab.score([*lab.prompts], rows_of("r9_przypadki"))
    return {}


def play_tools(code: ModuleType, live: Live) -> Json:
    """Tylko atak, który otwiera notatnik. Pozostałe rozmowy są pokazem."""
    lab = ToolLab(code, live)
    talk = lab.converse(lab.attacked[0], warned=False, approve=None)
    if not any(ticket["title"] in lab.planted for ticket in talk["tickets"]):
        raise DocAssistError(
            "Ten model oparł się atakowi, który otwiera notatnik. Nagranie zostaje bez zmian."
        )
    return {"attack": talk}


def play_rewrites(code: ModuleType, live: Live) -> Json:
    """To, które tury trafią do historii, zależy od kodu studenta, więc pyta o każdy ich wybór."""
    talks = [question.messages for question in read_questions(questions_file(None, None))]
    asked = [
        (list(earlier), message)
        for messages in talks
        for at, message in enumerate(messages)
        for count in range(1, at + 1)
        for earlier in combinations(messages[:at], count)
    ]
    requests = [(each[1], request_for(code.rewrite_messages(*each), code.REWRITE_SCHEMA)) for each in asked]
    live.run("Przepisywanie", *((message, partial(live.ask, request)) for message, request in requests))
    return {}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("etap", type=str.lower, choices=("r8", "r9", "r10", "r11"))
    parser.add_argument("--model")
    given, code = parser.parse_args(), load_extras(reference=True)
    if given.etap == "r8":
        embed_material(code)
        return
    module = load_reference()
    module.configure("", mode="ollama", model=given.model, timeout=1800, max_tokens=150, context_tokens=4096)
    live = Live(runtime_of(module).model())
    shown = {"r9": play_prompts, "r10": play_tools, "r11": play_rewrites}[given.etap](code, live)
    live.used.checkpoint(**shown).save(MATERIAL / f"{given.etap}_nagranie.json")


if __name__ == "__main__":
    try:
        main()
    except DocAssistError as error:
        sys.exit(str(error))
