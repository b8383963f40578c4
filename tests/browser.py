"""Fixtures for tests in a real Chromium."""

import os
import shutil
import socket
import subprocess
import time
from urllib.error import URLError
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def chromium():
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if found is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "Ten test wymaga przeglądarki Chromium w PATH."
        )
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def page():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=90_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium(), args=QUIET)
        opened = browser.new_context(viewport={"width": 1366, "height": 768})
        opened.set_default_timeout(90_000)
        yield opened.new_page()
        browser.close()


@pytest.fixture
def lab(workbook, tmp_path):
    """The address of JupyterLab, started by `m5 start`, with a place for the page's path."""
    port = free_port()
    own = {f"JUPYTER_{name}_DIR": str(tmp_path / name) for name in ("CONFIG", "DATA", "RUNTIME")}
    with (tmp_path / "lab.log").open("wb") as log:
        server = subprocess.Popen(
            workbook.command("start", "--port", port, "--bez-przegladarki"),
            cwd=workbook.root,
            env=os.environ | own | {"JUPYTER_TOKEN": "test"},
            stdout=log,
            stderr=log,
        )
    try:
        for _ in range(240):
            try:
                build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/api").close()
                break
            except URLError:
                assert server.poll() is None, (tmp_path / "lab.log").read_text("utf-8")
                time.sleep(0.5)
        yield f"http://127.0.0.1:{port}/{{}}?token=test"
    finally:
        if server.poll() is None:
            for process in psutil.Process(server.pid).children(recursive=True):
                process.kill()
        server.wait()


def run_all(page):
    page.get_by_text("| Bezczynny").or_(page.get_by_text("| Idle")).first.wait_for()
    page.get_by_role("menuitem", name="Uruchom", exact=True).click()
    page.locator('.lm-Menu-item[data-command="runmenu:run-all"]').click()


def restart_kernel(page):
    """As the menu does it, without the dialog."""
    address = page.url.split("/lab")[0]
    for kernel in page.request.get(f"{address}/api/kernels?token=test").json():
        assert page.request.post(f"{address}/api/kernels/{kernel['id']}/restart?token=test").ok
