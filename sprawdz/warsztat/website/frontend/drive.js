// JupyterLab's view of the store. JupyterLite's own drive rewrites JSON files and lets one tab overwrite another.

import { isSame, nameOf, parentOf } from "./store.js";

const [NOT_FOUND, TAKEN, REFUSED] = [404, 409, 403];
const MAX_UPLOADED_MB = 200; // with all other own files: every kernel holds them, and a backup must stay restorable
const NEW_NOTEBOOK = JSON.stringify({ cells: [], metadata: {}, nbformat: 4, nbformat_minor: 5 });
export const NO_ROOM = "Przeglądarka nie pozwala zapisać plików; zwykle znaczy to, że na dysku brakuje miejsca. "
  + "Pobierz kopię swojej pracy i zwolnij miejsce.";

const encode = (text) => new TextEncoder().encode(text);
const decode = (bytes) => new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
const fromBase64 = async (text) => new Uint8Array(await (await fetch(`data:;base64,${text}`)).arrayBuffer());
const toBase64 = (bytes) => new Promise((resolve) => {
  const reader = Object.assign(new FileReader(), { onload: () => resolve(reader.result.split(",")[1] ?? "") });
  reader.readAsDataURL(new Blob([bytes]));
});
const trimmed = (path) => path.replace(/^\/+|\/+$/g, "");
const joined = (folder, name) => trimmed(`${trimmed(folder)}/${name}`);
const isUnder = (path, folder) => path === folder || path.startsWith(`${folder}/`);
const cellsOf = (notebook) => JSON.stringify(notebook.cells.map((cell) => [[cell.source].flat().join(""), cell.outputs ?? []]));

export class Drive {
  name = "";
  isDisposed = false;
  seen = new Map(); // by path: the revision that this tab's editor holds
  uploads = new Map();
  checkpoints = new Map();

  constructor(store, { ServerConnection, Signal }) {
    Object.assign(this, { store, serverSettings: ServerConnection.makeSettings(), fileChanged: new Signal(this) });
    this.error = (status, message) => new ServerConnection.ResponseError(new Response(null, { status }), message);
  }

  dispose() {}

  find(path) {
    const entry = this.store.entries.get(trimmed(path));
    if (!entry) throw this.error(NOT_FOUND, `Nie ma pliku ${path}.`);
    return entry;
  }

  describe({ path, kind, bytes, modified, revision }) {
    const time = new Date(modified).toISOString();
    const type = kind === "folder" ? "directory" : path.endsWith(".ipynb") ? "notebook" : "file";
    return {
      name: nameOf(path), path, type, created: time, last_modified: time, size: bytes?.length, mimetype: null, format: null,
      content: null, writable: !this.store.isReadOnly(path), hash: String(revision), hash_algorithm: "revision",
    };
  }

  async get(path, { content = true, type, format } = {}) {
    await this.store.catchUp();
    const entry = this.find(path);
    const model = this.describe(entry);
    if (!content) return model;
    if (entry.kind === "folder") {
      const inside = [...this.store.entries.values()].filter((each) => each.path && parentOf(each.path) === entry.path);
      return { ...model, format: "json", content: inside.map((each) => this.describe(each)) };
    }
    this.seen.set(entry.path, entry.revision);
    const file = { ...model, type: "file" };
    try {
      if (type === "notebook" || format === "json") return { ...model, format: "json", content: JSON.parse(decode(entry.bytes)) };
      if (format === "text") return { ...file, format, mimetype: "text/plain", content: decode(entry.bytes) };
    } catch {
      throw this.error(REFUSED, `Plik ${model.name} jest uszkodzony albo nie jest tekstem w kodowaniu UTF-8.`);
    }
    return { ...file, format: "base64", mimetype: "application/octet-stream", content: await toBase64(entry.bytes) };
  }

  async getDownloadUrl(path) {
    await this.store.catchUp();
    return URL.createObjectURL(new Blob([this.store.entries.get(trimmed(path))?.bytes ?? ""]));
  }

  async change(decide) {
    try {
      await this.store.change("editor", decide);
    } catch (error) {
      if (!(error instanceof DOMException)) throw error;
      // Under this name an editor opens no dialog, which every autosave would put in front of the backup's button.
      throw Object.assign(this.error(REFUSED, NO_ROOM), { name: "ModalCancelError" });
    }
  }

  announce(type, path, oldPath) {
    const model = path === null ? null : this.describe(this.find(path));
    this.fileChanged.emit({ type, oldValue: oldPath ? { path: oldPath } : null, newValue: model });
    return model;
  }

  refuseTooMuch(path, parts) {
    const others = this.store.ownEntries.filter((each) => each.bytes && each.path !== path).map((each) => each.bytes);
    if ([...others, ...parts].reduce((sum, each) => sum + each.length, 0) <= MAX_UPLOADED_MB * 1e6) return;
    this.uploads.delete(path);
    throw this.error(REFUSED, `Nie dodano ${nameOf(path)}: Twoje pliki mogą tu zająć najwyżej ${MAX_UPLOADED_MB} MB. Usuń niepotrzebne.`);
  }

  async save(place, { type, format, content, chunk }) {
    const path = trimmed(place);
    if (type === "directory") {
      await this.change(() => (this.store.entries.has(path) ? [] : [{ path, kind: "folder" }]));
      return this.announce("save", path);
    }
    let bytes = format === "base64" ? await fromBase64(content) : encode(format === "json" ? `${JSON.stringify(content, null, 1)}\n` : content);
    const parts = [...(chunk && chunk !== 1 ? this.uploads.get(path) ?? [] : []), bytes];
    if (format === "base64") this.refuseTooMuch(path, parts);
    if (chunk) {
      this.uploads.set(path, parts);
      if (chunk !== -1) return this.describe({ path, kind: "file", modified: Date.now() });
      bytes = new Uint8Array(await new Blob(parts).arrayBuffer());
      this.uploads.delete(path);
    }
    await this.change(() => {
      const before = this.store.entries.get(path);
      if (before?.kind === "folder") throw this.error(TAKEN, `${path} jest folderem. Wybierz inną nazwę.`);
      if (isSame(bytes, before?.bytes)) return [];
      if (this.store.isReadOnly(path)) throw this.error(REFUSED, `${path} to plik kursu. Zapisz swój pod inną nazwą.`);
      // Opening a notebook changes its metadata. That alone must not make it the student's, or updates would pass it by.
      if (type === "notebook" && before?.revision === 0 && cellsOf(content) === cellsOf(JSON.parse(decode(before.bytes)))) return [];
      const isUnseen = before?.revision > (this.seen.get(path) ?? 0);
      return [...(isUnseen ? [this.store.rescue(before)] : []), { path, kind: "file", bytes }];
    });
    this.seen.set(path, this.find(path).revision);
    return this.announce("save", path);
  }

  async add(wanted, tag, record) {
    let path;
    await this.change(() => [{ ...record, path: (path = this.store.freePath(wanted, this.store.entries.has(wanted) && tag)) }]);
    return this.announce("new", path);
  }

  newUntitled({ path = "", type = "file", ext = ".txt" } = {}) {
    if (type === "directory") return this.add(joined(path, "Nowy folder"), "", { kind: "folder" });
    const [name, text] = type === "notebook" ? ["Nowy.ipynb", NEW_NOTEBOOK] : [`nowy.${ext.replace(/^\./, "")}`, ""];
    return this.add(joined(path, name), "", { kind: "file", bytes: encode(text) });
  }

  async copy(path, folder) {
    const { kind, bytes } = this.find(path);
    if (kind === "folder") throw this.error(REFUSED, "Kopiować można pliki, a nie foldery.");
    return this.add(joined(folder, nameOf(path)), "kopia", { kind, bytes });
  }

  /** The entries that would go with this one. */
  removable(path) {
    const found = [...this.store.entries.values()].filter((each) => isUnder(each.path, this.find(path).path));
    const isCourses = (each) => this.store.shipped.has(each.path) && (each.path !== path || !each.revision);
    if (found.some(isCourses)) throw this.error(REFUSED, `${path} należy do kursu, więc musi zostać na swoim miejscu.`);
    return found;
  }

  async delete(path) {
    await this.change(() => this.removable(trimmed(path)).map((each) => ({ path: each.path, kind: "gone" })));
    this.announce("delete", null, path);
  }

  async rename(oldPlace, newPlace) {
    const [from, to] = [trimmed(oldPlace), trimmed(newPlace)];
    await this.change(() => {
      if (this.store.entries.has(to)) throw this.error(TAKEN, `${to} już istnieje.`);
      if (isUnder(to, from)) throw this.error(REFUSED, "Folderu nie da się przenieść do jego wnętrza.");
      return this.removable(from).flatMap(({ path, kind, bytes }) => [{ path, kind: "gone" }, { path: to + path.slice(from.length), kind, bytes }]);
    });
    this.seen.set(to, this.find(to).revision);
    return this.announce("rename", to, from);
  }

  // A checkpoint is the file as it was opened, or last saved by hand. It lasts as long as the tab.
  async createCheckpoint(path) {
    this.checkpoints.set(path, this.find(path));
    return (await this.listCheckpoints(path))[0];
  }

  async listCheckpoints(path) {
    const kept = this.checkpoints.get(path);
    return kept ? [{ id: "checkpoint", last_modified: this.describe(kept).last_modified }] : [];
  }

  async restoreCheckpoint(path) {
    await this.change(() => [{ path, kind: "file", bytes: this.checkpoints.get(path).bytes }]);
  }

  async deleteCheckpoint(path) {
    this.checkpoints.delete(path);
  }
}
