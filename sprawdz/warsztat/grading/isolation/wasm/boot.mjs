// Runs a Python program from an image's saved memory, having given up the right to read.
// Without a program it starts a new Python, warms it up, and saves that memory.
import { createRequire } from "node:module";
import process from "node:process";
import { pathToFileURL } from "node:url";

const [image, program] = Deno.args;
const isSaving = program === undefined;
// A snapshot holds no compiled library. These are linked first, and so at the same addresses, in both modes.
const LINKED = /\/(_pydantic_core|_multiarray_umath|_umath_linalg)\.[^/]*\.so$/;
const PROCESSOR_CLOCKS = [2, 3];

globalThis.require = createRequire(import.meta.url); // or Pyodide looks for a WebSocket package
const load = (name) => import(pathToFileURL(`pyodide/${name}`).href);
const [{ loadPyodide }, { default: createModule }] = await Promise.all([load("pyodide.mjs"), load("pyodide.asm.mjs")]);

function layOut(module) {
  const sizes = JSON.parse(Deno.readTextFileSync(`${image}/files.json`));
  const bytes = Deno.readFileSync(`${image}/files.bin`);
  const folders = new Set(Object.keys(sizes).map((path) => path.slice(0, path.lastIndexOf("/"))));
  folders.forEach((folder) => module.FS.mkdirTree(folder));
  let start = 0;
  for (const [path, size] of Object.entries(sizes)) {
    module.FS.writeFile(path, bytes.subarray(start, (start += size)), { canOwn: true });
    Object.assign(module.FS.lookupPath(path).node, { mtime: 0, ctime: 0 }); // or what Python has cached would look out of date
    if (LINKED.test(path)) module.loadDynamicLibrary(path, { global: false, nodelete: true }, {});
  }
}

// Emscripten's process_time() is the wall clock, by which a busy computer would cost points.
function countProcessorTime(system, module) {
  const wallClock = system.clock_time_get;
  system.clock_time_get = (clock, precision, result) => {
    if (!PROCESSOR_CLOCKS.includes(clock)) return wallClock(clock, precision, result);
    const { user, system } = process.cpuUsage();
    module.HEAP64[result >>> 3] = BigInt(Math.round(user + system)) * 1000n;
    return 0;
  };
}

const pyodide = await loadPyodide({
  indexURL: `${Deno.cwd()}/pyodide/`,
  env: { HOME: "/praca", PYDANTIC_DISABLE_PLUGINS: "__all__", PYTHONINSPECT: "" },
  _makeSnapshot: isSaving,
  _loadSnapshot: isSaving ? undefined : Deno.readFile(`${image}/memory.bin`),
  createPyodideModule(module) {
    const instantiate = module.instantiateWasm;
    module.instantiateWasm = (imports, done) => {
      countProcessorTime(imports.wasi_snapshot_preview1, module);
      return instantiate(imports, done);
    };
    module.onRuntimeInitialized = () => {
      layOut(module);
      if (!isSaving) module.growMemory(module.INITIAL_MEMORY); // the snapshot's size
    };
    return createModule(module);
  },
});

if (isSaving) {
  pyodide.runPython(Deno.readTextFileSync(`${image}/warm_up.py`));
  const stray = Object.keys(pyodide._module.LDSO.loadedLibsByName).filter((path) => path.endsWith(".so") && !LINKED.test(path));
  if (stray.length) throw new Error(`Add to LINKED: ${stray}`);
  Deno.writeFileSync(`${image}/memory.bin`, pyodide.makeMemorySnapshot());
} else {
  pyodide.setStdin({ read: (buffer) => Deno.stdin.readSync(buffer) ?? 0 });
  pyodide.setStdout({ write: (buffer) => Deno.stdout.writeSync(buffer) });
  pyodide.FS.chdir("/praca");
  Deno.permissions.revokeSync({ name: "read" });
  await pyodide.runPythonAsync(`import random; random.seed()\n${program}`); // so that asyncio.run() works
}
