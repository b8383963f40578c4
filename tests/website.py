"""The site in a real Chromium: built once, served under a sub-path, and with every other host refused."""

import os
import threading
from contextlib import contextmanager
from functools import partial
from http.server import ThreadingHTTPServer
from urllib.parse import quote, urlsplit

import pytest
from filelock import FileLock

from browser import QUIET, chromium
from warsztat.website.building import write_site
from warsztat.website.preview import Files

PATIENCE = 240_000  # milliseconds
COURSE_PATH = "~wykładowca/kurs m5"

_RUN = """async ([path, first, last]) => {
  const app = window.jupyterapp;
  const panel = await app.commands.execute("docmanager:open", {path});
  await panel.context.ready;
  await panel.sessionContext.ready;
  const notebook = panel.content, cells = notebook.widgets;
  const place = (text) => {
    const at = cells.findIndex((cell) => cell.model.type === "code" && cell.model.sharedModel.source.includes(text));
    if (at < 0) throw new Error(`No cell has ${text}`);
    return at;
  };
  const [from, to] = [first ? place(first) : 0, last ? place(last) : cells.length - 1];
  app.shell.activateById(panel.id);
  while (app.shell.currentWidget !== panel) await new Promise(requestAnimationFrame);
  notebook.deselectAll();
  notebook.activeCellIndex = from;
  notebook.extendContiguousSelectionTo(to);
  await app.commands.execute("notebook:run-cell");
  notebook.deselectAll();
  return cells.slice(from, to + 1).filter((cell) => cell.model.type === "code").map((cell) => cell.model.toJSON());
}"""
_EDIT = """async ([path, before, after]) => {
  const panel = await window.jupyterapp.commands.execute("docmanager:open", {path});
  await panel.context.ready;
  const cells = panel.content.widgets.map((each) => each.model);
  const cell = cells.find((each) => each.type === "code" && each.sharedModel.source.includes(before));
  cell.sharedModel.source = cell.sharedModel.source.replace(before, () => after);
}"""
_SCRATCH = """async (code) => {
  const kernel = (window.scratch ??= await window.jupyterapp.serviceManager.kernels.startNew({name: "python"}));
  const outputs = [], running = kernel.requestExecute({code});
  running.onIOPub = ({header, content}) => void outputs.push({...content, output_type: header.msg_type});
  await running.done;
  return outputs;
}"""


def text_of(*cells):
    """All that these cells' outputs say, HTML included."""
    parts = []
    for output in (output for cell in cells for output in cell["outputs"]):
        data = output.get("data", {})
        parts += [
            output.get("text"),
            *output.get("traceback", []),
            data.get("text/html") or data.get("text/plain"),
        ]
    return "\n".join("".join(part) for part in parts if part)


def errors_of(*cells):
    failed = [cell for cell in cells if any(each["output_type"] == "error" for each in cell["outputs"])]
    return [text_of(cell) for cell in failed]


class Tab:
    def __init__(self, page):
        self.page = page

    def ready(self):
        self.page.wait_for_function("window.jupyterapp?.shell.currentWidget?.context?.isReady")
        self.page.locator("#jupyterlite-loading-indicator").wait_for(state="hidden")
        return self

    def wait_for(self, function, argument):
        """Playwright would wait for its promise for ever."""
        limit = f"new Promise((_, fail) => setTimeout(fail, {PATIENCE}, new Error('No answer in time')))"
        return self.page.evaluate(f"(given) => Promise.race([({function})(given), {limit}])", argument)

    def reload(self):
        self.page.reload()
        return self.ready()

    def run(self, notebook, first="", last=""):
        """Its code cells afterwards: all, or from the one with the text `first` to the one with `last`."""
        return self.wait_for(_RUN, [f"notebooks/{notebook}", first, last])

    def edit_cell(self, notebook, before, after):
        self.wait_for(_EDIT, [f"notebooks/{notebook}", before, after])

    def python(self, code):
        """What the code prints in a kernel of no notebook, whose folder is the workbook's."""
        cell = {"outputs": self.wait_for(_SCRATCH, code)}
        assert not errors_of(cell), text_of(cell)
        return text_of(cell)

    def command(self, name, **arguments):
        self.page.evaluate(
            "async ([name, args]) => void await jupyterapp.commands.execute(name, args)", [name, arguments]
        )

    def read(self, path):
        get = "(path) => jupyterapp.serviceManager.contents.get(path, {type: 'file', format: 'text', content: true})"
        return self.page.evaluate(get, path)["content"]

    def write(self, path, text):
        save = "([path, content]) => jupyterapp.serviceManager.contents.save(path, {type: 'file', format: 'text', content})"
        self.page.evaluate(save, [path, text])

    def listing(self, path):
        folder = self.page.evaluate("(path) => jupyterapp.serviceManager.contents.get(path)", path)
        return sorted(each["name"] for each in folder["content"])

    def close_notebooks(self):
        """With their kernels, each of which holds a few hundred megabytes."""
        self.command("docmanager:save-all")
        self.page.evaluate("async () => { await jupyterapp.serviceManager.sessions.shutdownAll() }")
        self.command("application:close-all")


class Host:
    """A static server that knows no type but HTML's, CSS's and JavaScript's. `sites` are its folders, by path."""

    def __init__(self, sites):
        self.sites, self.sent = sites, []
        host = self

        class Handler(Files):
            def translate_path(self, path):
                for place, folder in host.sites.items():
                    if path.startswith(prefix := f"/{quote(place)}/"):
                        self.directory = str(folder)
                        return super().translate_path(path.removeprefix(prefix[:-1]))
                return ""

            def copyfile(self, source, output):
                host.sent.append((self.path, os.fstat(source.fileno()).st_size))
                super().copyfile(source, output)

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=partial(self._server.serve_forever, 0.05), daemon=True).start()

    def address(self, place=COURSE_PATH):
        return f"{self.origin}/{quote(place)}/"

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class Browser:
    """A profile on disk, so that it can be closed and opened again. No name resolves, and no address but the loopback."""

    def __init__(self, playwright, profile, host):
        self._launch = partial(
            playwright.chromium.launch_persistent_context,
            profile,
            executable_path=chromium(),
            args=[*QUIET, "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
            viewport={"width": 1366, "height": 768},
            locale="pl-PL",
            timezone_id="Europe/Warsaw",
        )
        self.host, self.context, self.foreign = host, None, []

    def open(self, place=COURSE_PATH, query=""):
        """A new tab, once it shows a document."""
        return Tab(self.visit(self.host.address(place) + query)).ready()

    def visit(self, address):
        if self.context is None:
            self.context = self._launch()
            self.context.set_default_timeout(PATIENCE)
            self.context.on("request", self._note)
        page = self.context.new_page()
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(address, wait_until="commit")
        return page

    def _note(self, request):
        parts = urlsplit(request.url)
        if parts.scheme not in ("blob", "data") and parts.hostname != "127.0.0.1":
            self.foreign.append(request.url)

    def close(self):
        if self.context:
            self.context.close()
        self.context = None


@contextmanager
def browsing(folder, profile):
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE)
    host = Host({COURSE_PATH: folder})
    with sync_playwright() as playwright:
        browser = Browser(playwright, profile, host)
        browser.another = lambda name: Browser(playwright, profile.with_name(name), host)
        try:
            yield browser
        finally:
            browser.close()
            host.close()


@pytest.fixture(scope="session")
def built_site(tmp_path_factory):
    """One build for all workers. M5_TEST_SITE names a site that is already built."""
    if ready := os.environ.get("M5_TEST_SITE"):
        return ready
    shared = tmp_path_factory.getbasetemp()
    folder = (shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared) / "strona"
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            write_site(folder)
    return folder


@pytest.fixture
def site(built_site, tmp_path):
    """A new browser, before its first visit: `tab = site.open()`."""
    with browsing(built_site, tmp_path / "profil") as browser:
        yield browser
    assert browser.foreign == []
