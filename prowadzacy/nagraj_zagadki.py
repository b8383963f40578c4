"""Dopisuje do zagadki_nagranie.json odpowiedzi modelu z Ollamy na podane pytania. Starych nie zmienia.

Użycie: python prowadzacy/nagraj_zagadki.py MODEL "Pytanie?" ["Pytanie?" ...]
Odpowiedź trafi do zagadek, gdy ocenisz ją w polu recorded rozmowy o tym pytaniu w pliku zagadki.toml.
"""

import sys
from functools import partial
from pathlib import Path

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / name) for name in ("kod", "sprawdz")]

from docassist.errors import DocAssistError
from docassist.models.checkpoint import Recording, read_checkpoint
from docassist.models.recorder import Recorder
from docassist.state import new_state
from warsztat.authoring.puzzles.talks import RECORDING
from warsztat.runs.runner import Runner, Step
from warsztat.student.loader import load_reference, runtime_of


def record(model: str, questions: list[str]) -> None:
    earlier = read_checkpoint(RECORDING) if RECORDING.exists() else None
    if earlier and earlier.model != model:
        raise DocAssistError(
            f"Plik {RECORDING.name} nagrał model {earlier.model}. Zmień nazwę pliku albo model."
        )
    m, runner = load_reference(), Runner()
    runtime = runtime_of(m)
    runtime.configure("", mode="ollama", model=model, timeout=1500)
    recorder = Recorder(runner.watched(runtime.model()), Recording(earlier.replies if earlier else ()))
    runtime.environment.model = recorder
    steps = [Step(q, q, partial(m.assistant_step, q, new_state(), use_selector=False)) for q in questions]
    for question, result in zip(questions, runner.run(steps, None), strict=True):
        recorder.checkpoint().save(RECORDING)
        print(f"{question}\n{result['answer']}\n", flush=True)


if len(sys.argv) < 3:
    sys.exit(__doc__)
try:
    record(sys.argv[1], sys.argv[2:])
except DocAssistError as error:
    sys.exit(str(error))
