// JupyterLite's kernel takes this file for Pyodide. It starts the real one, with the site's packages and the workbook.

import { Mirror, ROOT } from "./mirror.js";
import { unzip } from "./zip.js";

// Tab completes names through IPython itself, since the site has no jedi.
const START_KERNEL = "import pyodide_kernel; pyodide_kernel.ipython_shell.Completer.use_jedi = False";

const tell = (m5, details) => self.postMessage({ m5, ...details });
const show = (status) => tell("status", { status });

/** The page answers in order. */
const asking = [];
const ask = (what) => new Promise((resolve) => (asking.push(resolve), tell(what)));
self.addEventListener("message", ({ data }) => data?.m5 && asking.shift()(data.m5));

/** By file name. */
async function download(folder, archives) {
  const total = archives.reduce((sum, each) => sum + each.size, 0);
  let [received, shown] = [0, -1];
  const count = (chunk, stream) => {
    const percent = Math.floor((100 * (received += chunk.length)) / total);
    if (percent > shown) show({ text: `Wczytuję Pythona: ${(shown = percent)}%`, done: 0.7 * (received / total) });
    stream.enqueue(chunk);
  };
  return new Map(await Promise.all(archives.map(async ({ file }) => {
    const answer = await fetch(folder + file);
    if (!answer.ok) throw new Error(`${file}: ${answer.status}`);
    return [file, new Uint8Array(await new Response(answer.body.pipeThrough(new TransformStream({ transform: count }))).arrayBuffer())];
  })));
}

/** An import cannot wait for a promise. Undefined if the file is not to be had. */
function downloadNow(folder, file) {
  const request = Object.assign(new XMLHttpRequest(), { responseType: "arraybuffer" });
  show({ text: `Wczytuję pakiet ${file.split("-")[0]}…` });
  try {
    request.open("GET", folder + file, false);
    request.send();
    return request.status === 200 ? new Uint8Array(request.response) : undefined;
  } catch {
    return undefined;
  } finally {
    show(null);
  }
}

async function startPython({ folder, scripts, info, core, packages, importing }) {
  const [archives, loader, engine] = await Promise.all([
    download(folder, [core, ...packages.filter((each) => each.at_start)]),
    import(folder + scripts.pyodide),
    import(folder + scripts["pyodide.asm"]),
  ]);
  show({ text: "Uruchamiam Pythona…", done: 0.75 });
  const [files, usual] = [await unzip(archives.get(core.file)), self.fetch];
  self.fetch = async (address) => new Response(files.get(String(address).split("/").pop()), { headers: { "Content-Type": "application/wasm" } });
  const pyodide = await loader.loadPyodide({
    indexURL: folder, packageBaseUrl: folder, createPyodideModule: engine.default, lockFileContents: { info, packages: {} },
    env: { PYTHONDONTWRITEBYTECODE: "1" },
  }).finally(() => (self.fetch = usual));
  const names = pyodide.toPy({});
  pyodide.runPython(importing, { globals: names, filename: "importing.py" });
  const files_by_module = Object.fromEntries(packages.flatMap(({ file, modules }) => modules.map((name) => [name, file])));
  names.get("install_on_import")(pyodide.toPy(files_by_module), (file) => archives.get(file) ?? downloadNow(folder, file));
  return pyodide;
}

/** Pyodide makes None undefined, and such a key would vanish from a chart or a panel's state. */
function withNulls(value) {
  if (Array.isArray(value)) return value.map(withNulls);
  if (value?.constructor !== Object) return value ?? null;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, withNulls(each)]));
}

/** In place of the steps that would ask a package index, or reach the files through a service worker. */
function adapt(Kernel, mirror) {
  const { setup, formatResult } = Kernel.prototype;
  const write = () => {
    const changes = mirror.changes();
    if (changes.length) tell("write", { changes });
  };
  const read = async () => {
    write();
    const entries = await ask("read");
    write();
    mirror.apply(entries);
  };
  Object.assign(Kernel.prototype, {
    async initFilesystem() {
      await read();
      mirror.FS.chdir(mirror.known.has(this._localPath) ? `${ROOT}/${this._localPath}` : ROOT);
    },
    async initPackageManager() {},
    async initKernel() {
      show({ text: "Uruchamiam Pythona…", done: 0.85 });
      await reporting(() => this._pyodide.runPythonAsync(START_KERNEL));
      show(null);
    },
    // It precedes every cell and every message from a panel.
    async setup(parent) {
      await setup.call(this, parent);
      await read();
    },
    // It precedes all that the kernel says.
    formatResult(result) {
      write();
      const said = formatResult.call(this, result);
      return said && withNulls(said);
    },
  });
}

async function reporting(step) {
  try {
    return await step();
  } catch (error) {
    const cause = error.message.trim().split("\n").pop();
    show({ text: `Python się nie uruchomił. Sprawdź połączenie i odśwież stronę; Twoje pliki są zapisane. (${cause})`, isBad: true });
    throw error;
  }
}

export const loadPyodide = () => reporting(async () => {
  const pyodide = await startPython(await ask("python"));
  const { PyodideComlinkKernel, PyodideCoincidentKernel } = await import(self.location.href);
  adapt(PyodideComlinkKernel ?? PyodideCoincidentKernel, new Mirror(pyodide.FS));
  return pyodide;
});
