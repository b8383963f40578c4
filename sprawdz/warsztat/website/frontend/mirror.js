// The workbook in a kernel's memory, kept in step with the page's store. Python reads and writes it at full speed.

export const ROOT = "/warsztat";

export class Mirror {
  known = new Map(); // by path: the node that the store has
  written = new Set();
  isTouched = false;

  constructor(FS) {
    this.FS = FS;
    FS.mkdir(ROOT);
    const watch = (name, nodeOf) => {
      const usual = FS[name];
      FS[name] = (...parameters) => {
        this.isTouched = true;
        if (nodeOf) this.written.add(nodeOf(...parameters));
        return usual(...parameters);
      };
    };
    for (const name of ["mknod", "rename", "unlink", "rmdir"]) watch(name);
    watch("write", (stream) => stream.node);
    watch("doTruncate", (_stream, node) => node);
  }

  *walk(folder = this.FS.lookupPath(ROOT).node, prefix = "") {
    for (const [name, node] of Object.entries(folder.contents)) {
      if (name === "__pycache__" || this.FS.isLink(node.mode)) continue;
      yield [prefix + name, node];
      if (this.FS.isDir(node.mode)) yield* this.walk(node, `${prefix}${name}/`);
    }
  }

  /** What Python has done since the last call, as the store's records. */
  changes() {
    if (!this.isTouched) return [];
    const present = new Map(this.walk());
    const changes = [...this.known.keys()].filter((path) => !present.has(path)).map((path) => ({ path, kind: "gone" }));
    for (const [path, node] of present) {
      if (this.known.get(path) === node && !this.written.has(node)) continue;
      const bytes = () => new Uint8Array(node.contents?.subarray(0, node.usedBytes) ?? []);
      changes.push(this.FS.isDir(node.mode) ? { path, kind: "folder" } : { path, kind: "file", bytes: bytes() });
    }
    this.settle(present);
    return changes;
  }

  settle(present) {
    [this.known, this.isTouched] = [present, false];
    this.written.clear();
  }

  /** Takes in what others have written. */
  apply(entries) {
    const { FS } = this;
    for (const { path, kind, bytes, modified } of entries) {
      const place = `${ROOT}/${path}`;
      const node = FS.analyzePath(place).object;
      if (node && (kind === "gone" || FS.isDir(node.mode) !== (kind === "folder"))) this.remove(place);
      if (kind === "folder") FS.mkdirTree(place);
      if (kind !== "file") continue;
      FS.mkdirTree(place.slice(0, place.lastIndexOf("/")));
      FS.writeFile(place, bytes);
      FS.utime(place, modified, modified);
    }
    if (entries.length) this.settle(new Map(this.walk()));
  }

  remove(place) {
    const { FS } = this;
    const { node } = FS.lookupPath(place);
    if (!FS.isDir(node.mode)) return FS.unlink(place);
    for (const name of Object.keys(node.contents)) this.remove(`${place}/${name}`);
    if (FS.cwd() === place) FS.chdir(ROOT);
    FS.rmdir(place);
  }
}
