"""The site in a real Chromium: built once, served under a sub-path, and with every other host refused."""

import os
import threading
from contextlib import contextmanager
from functools import partial
from http.server import ThreadingHTTPServer
from urllib.parse import quote, unquote, urlsplit

import pytest
from filelock import FileLock

from browser import QUIET, chromium
from warsztat.grading.isolation.wasm.download import cache_folder
from warsztat.website.building import write_site
from warsztat.website.preview import Files

PATIENCE = 240_000  # milliseconds
CODE, R6 = "kod/moj_m5.py", "R6_integracja.ipynb"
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
  do {
    app.shell.activateById(panel.id);
    await new Promise((resolve) => setTimeout(resolve, 100));
  } while (app.shell.currentWidget !== panel);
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
_STORED = """async ([path, text]) => {
  const read = () => jupyterapp.serviceManager.contents.get(path, {type: "file", format: "text", content: true});
  while (!(await read().catch(() => null))?.content.includes(text)) await new Promise((resolve) => setTimeout(resolve, 200));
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
    SHOWN = "jupyterapp.shell.currentWidget.context.model.toString()"

    def __init__(self, page):
        self.page = page
        self.form = page.locator(".desk", has_text="Przypadki")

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

    def type_code(self, text, wait=True):
        """At the end of the student's file, with no Ctrl+S."""
        self.command("docmanager:open", path=CODE)
        self.page.wait_for_function(f"jupyterapp.shell.currentWidget?.context?.path === '{CODE}'")
        self.ready().page.locator(".jp-FileEditor .cm-content").click()
        self.page.keyboard.press("Control+End")
        self.page.keyboard.insert_text(text)
        if wait:
            self.wait_until_stored(CODE, text)

    def wait_until_stored(self, path, text):
        self.wait_for(_STORED, [path, text])

    def wait_until_saved(self):
        self.page.wait_for_function(
            "[...jupyterapp.shell.widgets('main')].every((each) => !each.context?.model.dirty)"
        )

    def upload(self, *files):
        """Into the folder that the file browser shows."""
        with self.page.expect_file_chooser() as chooser:
            self.page.locator('.jp-FileBrowser-toolbar [data-jp-item-name="uploader"]').click()
        chooser.value.set_files(files)
        for file in files:
            self.page.locator(".jp-DirListing-item", has_text=file.name).wait_for()

    def download(self, button, folder):
        with self.page.expect_download() as download:
            button.click()
        download.value.save_as(path := folder / download.value.suggested_filename)
        return path

    def back_up(self, folder):
        return self.download(self.page.locator("#m5-backup").get_by_text("Pobierz kopię"), folder)

    def restore(self, file):
        """What the page says of it."""
        with self.page.expect_file_chooser() as chooser:
            self.page.locator("#m5-backup").get_by_text("Przywróć z kopii").click()
        chooser.value.set_files(file)
        said = self.page.locator(".m5-restored").inner_text()
        self.page.locator(".jp-Dialog .jp-mod-accept").click()
        return said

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
                    if unquote(path).startswith(prefix := f"/{place}/"):
                        self.directory = str(folder)
                        return super().translate_path("/" + path.split("/", prefix.count("/"))[-1])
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

    PLAIN_HOST = (
        "uczelnia.test"  # the same server, under a name that a browser does not trust as it does the loopback
    )

    def __init__(self, playwright, profile, host):
        rules = f"MAP {self.PLAIN_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        self._launch = partial(
            playwright.chromium.launch_persistent_context,
            profile,
            executable_path=chromium(),
            args=[*QUIET, "--no-proxy-server", f"--host-resolver-rules={rules}"],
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
        if parts.scheme not in ("blob", "data") and parts.hostname not in ("127.0.0.1", self.PLAIN_HOST):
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
        others = []

        def another(name):
            others.append(Browser(playwright, profile.with_name(name), host))
            others[-1].foreign = browser.foreign
            return others[-1]

        browser.another = another
        try:
            yield browser
        finally:
            for each in (browser, *others):
                each.close()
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


@pytest.fixture(scope="session")
def site_cache(built_site):
    """The environment in which another build fetches nothing."""
    return {"M5_CACHE_DIR": str(cache_folder())}


@pytest.fixture
def site(built_site, tmp_path):
    """A new browser, before its first visit: `tab = site.open()`."""
    with browsing(built_site, tmp_path / "profil") as browser:
        yield browser
    assert browser.foreign == []
