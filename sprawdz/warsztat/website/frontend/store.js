// The workbook as a student sees it: the site's files, and over them the student's own, kept in IndexedDB.
//
// A record is {path, kind: "file" | "folder" | "gone", bytes, modified, revision, writer}. Revisions grow across all
// tabs, and every write first reads what the others wrote, in the same transaction.

export const parentOf = (path) => path.slice(0, Math.max(path.lastIndexOf("/"), 0));
export const nameOf = (path) => path.slice(path.lastIndexOf("/") + 1);
export const isSame = (one, other) => one?.length === other?.length && one.every((byte, at) => byte === other[at]);

const answerTo = (request) => new Promise((resolve, reject) => {
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
});

export class Store extends EventTarget {
  own = new Map();
  revision = 0;
  writing = 0; // writes that have not reached the disk

  /** The name holds the site's path, so that two courses on one host share nothing. */
  static async open(name, shipped, editable, builtAt) {
    const store = Object.assign(new Store(), { name, editable: new Set(editable) });
    const modified = Date.parse(builtAt);
    store.shipped = new Map([...shipped].map(([path, bytes]) => [path, { path, kind: "file", bytes, modified, revision: 0 }]));
    await store.catchUp();
    return store;
  }

  connect() {
    const request = indexedDB.open(this.name, 1);
    request.onupgradeneeded = () => {
      request.result.createObjectStore("files", { keyPath: "path" }).createIndex("revision", "revision");
      request.result.createObjectStore("notes");
    };
    return answerTo(request);
  }

  /** `work` gets the object store, and may wait for nothing but its requests. */
  async transact(name, mode, work) {
    try {
      const transaction = (await (this.connection ??= this.connect())).transaction(name, mode, { durability: "strict" });
      const finished = new Promise((resolve, reject) => {
        transaction.oncomplete = resolve;
        transaction.onabort = () => reject(transaction.error);
      });
      return (await Promise.all([work(transaction.objectStore(name)), finished]))[0];
    } catch (error) {
      if (error instanceof DOMException) this.connection = null; // a browser may close it while a tab sleeps
      throw error;
    }
  }

  take(records) {
    for (const record of records.filter((each) => each.revision > this.revision)) {
      this.own.set(record.path, record);
      [this.revision, this.view] = [record.revision, null];
    }
    if (records.length) this.dispatchEvent(new Event("change"));
  }

  async readNews(files) {
    this.take(await answerTo(files.index("revision").getAll(IDBKeyRange.lowerBound(this.revision, true))));
  }

  catchUp() {
    return this.transact("files", "readonly", (files) => this.readNews(files));
  }

  /** `decide` sees the files as they are now, and returns the records to write: all of them are, or none. */
  async change(writer, decide) {
    this.writing++;
    try {
      const written = await this.transact("files", "readwrite", async (files) => {
        await this.readNews(files);
        const records = decide().map((each, at) => ({ ...each, writer, modified: Date.now(), revision: this.revision + at + 1 }));
        for (const record of records) files.put(record);
        return records;
      });
      this.take(written);
      if (written.length) this.dispatchEvent(new CustomEvent("room", { detail: true }));
    } catch (error) {
      if (error instanceof DOMException) this.dispatchEvent(new CustomEvent("room", { detail: false }));
      throw error;
    } finally {
      this.writing--;
    }
  }

  note(key) {
    return this.transact("notes", "readonly", (notes) => answerTo(notes.get(key)));
  }

  keepNote(key, value) {
    return this.transact("notes", "readwrite", (notes) => answerTo(notes.put(value, key)));
  }

  get ownEntries() {
    return [...this.own.values()].filter((each) => each.kind !== "gone");
  }

  /** Every file and folder by its path. When a student's version is deleted, the site's shows again. */
  get entries() {
    if (this.view) return this.view;
    const view = new Map([...this.shipped, ...this.ownEntries.map((each) => [each.path, each])]);
    for (const { path, modified } of view.values()) {
      if (!view.has(parentOf(path))) view.set(parentOf(path), { path: parentOf(path), kind: "folder", modified, revision: 0 });
    }
    return (this.view = view);
  }

  isReadOnly(path) {
    return this.shipped.has(path) && !this.editable.has(path);
  }

  /** "name (tag).ext", or with a number if that is taken. */
  freePath(path, tag) {
    const [, stem, extension = ""] = path.match(/^(.*?[^/])(\.[^./]*)?$/s);
    for (let number = 1; ; number++) {
      const label = [tag, number > 1 && number].filter(Boolean).join(" ");
      const free = label ? `${stem} (${label})${extension}` : path;
      if (!this.entries.has(free)) return free;
    }
  }

  /** The record that keeps a version which its writer is about to replace unseen. */
  rescue(entry) {
    const path = this.freePath(entry.path, "inna wersja");
    this.dispatchEvent(new CustomEvent("rescue", { detail: { path: entry.path, copy: path } }));
    return { path, kind: "file", bytes: entry.bytes };
  }
}
