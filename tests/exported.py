"""An exported project, and its server in a process of its own."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import openai

_NOT_INHERITED = ("PYTHONPATH", "VIRTUAL_ENV", "OPENAI_", "OLLAMA_")


def environment(root, **more):
    kept = {name: value for name, value in os.environ.items() if not name.startswith(_NOT_INHERITED)}
    return kept | {"DOCASSIST_CACHE_DIR": str(root.parent / "indeksy")} | more


def command(root, *flags, python=sys.executable):
    return [str(python), str(root / "serwer.py"), *map(str, flags)]


@dataclass
class Served:
    url: str
    pid: int
    log: Path

    def __post_init__(self):
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=300)
        direct = openai.DefaultHttpxClient(trust_env=False)
        self.client = openai.OpenAI(base_url=f"{self.url}/v1", api_key="dowolny", http_client=direct)

    def complete(self, *texts, **options):
        """`texts` are the user's and the assistant's, by turns."""
        messages = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]
        return self.client.chat.completions.create(model="docassist", messages=messages, **options)

    def ask(self, *texts, stream=False):
        reply = self.complete(*texts, stream=stream)
        if stream:
            return "".join(chunk.choices[0].delta.content or "" for chunk in reply)
        return reply.choices[0].message.content

    def talk(self, *questions):
        """The last answer of a conversation."""
        texts = []
        for question in questions:
            texts += [question, self.ask(*texts, question)]
        return texts[-1]


@contextmanager
def serving(root, *flags, python=sys.executable, **variables):
    """Started from another folder than its own, on a free port."""
    log = root.parent / f"serwer-{os.urandom(4).hex()}.log"
    with log.open("wb") as output:
        process = subprocess.Popen(
            command(root, "--port", 0, *flags, python=python),
            cwd=root.parent,
            env=environment(root, **variables),
            stdout=output,
            stderr=output,
        )
    try:
        while not (found := re.search(r"Czat: (\S+)\s", log.read_text("utf-8", "replace"))):
            try:
                process.wait(0.1)
            except subprocess.TimeoutExpired:
                continue
            raise AssertionError(log.read_text("utf-8"))
        served = Served(found[1], process.pid, log)
        with served.http, served.client:
            yield served
    finally:
        process.kill()
        process.wait()
