"""A first visit to the site: seconds from the link to the first check's result, and the bytes that it downloads.

The server is on this machine and compresses nothing, so the time leaves the network out. It needs Chromium.
"""

import os
import shutil
import statistics
import sys
import tempfile
import threading
import time
from functools import partial
from http.server import ThreadingHTTPServer
from pathlib import Path
from typing import Any

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / name) for name in ("kod", "sprawdz")]

from playwright.sync_api import Page, sync_playwright

from warsztat.website.building import write_site
from warsztat.website.preview import Files

ROUNDS = 3
# A link's ending, and the cell with its notebook's first check.
LINKS = {
    "The site's link": ("", "nb.progress(m)"),
    "A link to R6": ("lab/index.html?path=notebooks/R6_integracja.ipynb", "sprawdz_etap(m, 6)"),
}
sent: list[int] = []


class CountedFiles(Files):
    def copyfile(self, source: Any, output: Any) -> None:
        sent.append(os.fstat(source.fileno()).st_size)
        super().copyfile(source, output)


def visit(page: Page, address: str, check: str) -> tuple[float, float, float]:
    """Seconds to the notebook and to the check's result, and megabytes until then."""
    sent.clear()
    page.set_default_timeout(600_000)
    started = time.perf_counter()
    page.goto(address, wait_until="commit")
    page.wait_for_function("window.jupyterapp?.shell.currentWidget?.context?.isReady")
    shown = time.perf_counter() - started
    cell = page.locator(".jp-CodeCell", has=page.locator(".jp-InputArea", has_text=check))
    page.get_by_role("menuitem", name="Uruchom", exact=True).click()
    page.locator('.lm-Menu-item[data-command="runmenu:run-all"]').click()
    cell.locator(".jp-OutputArea .m5", has_text="R6").first.wait_for(state="attached")
    return shown, time.perf_counter() - started, sum(sent) / 1e6


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        site = write_site(Path(scratch, "strona"))
        print(f"The site: {site.size / 1e6:.1f} MB")
        server = ThreadingHTTPServer(("127.0.0.1", 0), partial(CountedFiles, directory=site.folder))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for name, (ending, check) in LINKS.items():
            rounds = []
            for _ in range(ROUNDS):
                with playwright.chromium.launch_persistent_context(
                    tempfile.mkdtemp(dir=scratch), executable_path=shutil.which("chromium")
                ) as browser:
                    rounds.append(
                        visit(browser.new_page(), f"http://127.0.0.1:{server.server_port}/{ending}", check)
                    )
            shown, checked, size = map(statistics.median, zip(*rounds, strict=True))
            print(
                f"{name}: notebook after {shown:.1f} s, check after {checked:.1f} s, {size:.1f} MB downloaded"
            )
