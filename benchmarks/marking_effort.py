"""Counts the keys and the words that it takes to mark a class in Chromium. No two students' answers are alike."""

import argparse
import json
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from grading_speed import make_class
from peers import solved_workbook, time_m5
from playwright.sync_api import Page, sync_playwright

_WORDS_A_MINUTE = 200


def mark_all(page: Page) -> tuple[int, int]:
    """The result and the model review count when they change. One key accepts an answer, or gives it a comment."""
    keys, words, context = 0, 0, ""
    while True:
        page.wait_for_selector(".marking[aria-busy=false] .wording")
        done, _, total = page.inner_text(".progress").split()[1:]
        if done == total:
            return keys, words
        shown, answer = page.locator(".columns > .column").all_inner_texts()[:2]
        words += len(answer.split()) + (len(shown.split()) if shown != context else 0)
        context = shown
        page.keyboard.press("Enter")
        keys += 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=75)
    parser.add_argument("--review-words", type=int, default=20, help="in an observation, and in a conclusion")
    parser.add_argument("--report-words", type=int, default=50, help="in a field of the report")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, socket.create_server(("127.0.0.1", 0)) as probe:
        workbook, port = solved_workbook(Path(scratch, "warsztat")), probe.getsockname()[1]
        probe.close()
        make_class(workbook, workbook / "grupa", options.size, options.review_words, options.report_words)
        time_m5(workbook, "ocen", "grupa", "--wynik", "oceny")
        command = [
            sys.executable,
            "sprawdz/m5_launcher.py",
            "oznacz",
            "--wynik",
            "oceny",
            "--bez-przegladarki",
        ]
        server = subprocess.Popen(
            [*command, f"--port={port}"], cwd=workbook, stdout=subprocess.PIPE, encoding="utf-8"
        )
        with server, sync_playwright() as playwright:
            try:
                assert server.stdout
                page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
                page.goto(server.stdout.readline().split()[-1])
                keys, words = (count / options.size for count in mark_all(page))
            finally:
                server.kill()
    figures = {"keys": keys, "words": words, "minutes": words / _WORDS_A_MINUTE}
    print(json.dumps({f"{name}_a_student": round(value, 2) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
