// Backups: one click downloads the student's files, and an upload brings them back through `m5 przywroc`'s own code.

import { h } from "./notices.js";
import { nameOf } from "./store.js";
import { zip } from "./zip.js";

const KEPT = "Twoja praca zapisuje się sama, ale tylko w tej przeglądarce. Zniknie, jeśli wyczyścisz dane witryn.";
const TEMPORARY = "Twoja praca zapisuje się sama, ale tylko w tej przeglądarce, która nie obiecała jej zachować. "
  + "Zniknie po zamknięciu okna prywatnego, a może też po wylogowaniu w pracowni, przy braku miejsca lub po dłuższej "
  + "przerwie. Na koniec pracy zawsze pobierz kopię.";

const restoring = (address, name) => `
import sys
from pathlib import Path
from pyodide.http import pyfetch

sys.path[:0] = [str(Path("kod").resolve()), str(Path("sprawdz").resolve())]
from docassist.errors import DocAssistError
from warsztat.handin.restoring import restore_work

upload = Path("/tmp", ${JSON.stringify(name)})
upload.write_bytes(await (await pyfetch(${JSON.stringify(address)})).bytes())
try:
    print(restore_work(upload))
except DocAssistError as error:
    print(error)
`;

/** What forms have typed and their kernels have not confirmed (views/frontend/unsaved.js), each with its newest run. */
function waitingEdits(store) {
  const runs = new Map();
  for (const { path, bytes } of store.ownEntries.toSorted((one, other) => (one.path < other.path ? -1 : 1))) {
    if (!/^wyniki\/[^/]+\/manifest\.json$/.test(path)) continue;
    try {
      const { workbook_id, person, stage, notebook, run_id } = JSON.parse(new TextDecoder().decode(bytes));
      runs.set(`m5-edycje/${workbook_id}/${person}-R${stage}-${notebook}/`, run_id);
    } catch {} // a damaged run has no form
  }
  return [...runs].flatMap(([prefix, run_id]) => Object.keys(localStorage)
    .filter((place) => place.startsWith(prefix))
    .map((place) => ({ ...JSON.parse(localStorage.getItem(place)), run_id })));
}

export const download = (href, name) => h("a", { href, download: name }).click();

const when = (time) => new Date(time).toLocaleString("pl-PL", { dateStyle: "long", timeStyle: "short" });

export class Safekeeping {
  introduced = new WeakSet();
  lines = [];

  constructor(parts) {
    Object.assign(this, parts);
    const bar = h("div", { id: "m5-backup" }, this.lastBackupLine(), ...this.buttons());
    this.app.shell.add(new this.lab.Widget({ node: bar }), "top", { rank: 1000 });
    this.isPersistent = Promise.resolve(navigator.storage?.persist?.()).catch(() => false);
    this.store.addEventListener("change", () => this.refresh());
    window.addEventListener("focus", () => this.refresh());
  }

  buttons() {
    const upload = h("input", { type: "file", accept: ".zip", hidden: true });
    upload.onchange = () => upload.files.length && this.restore(upload.files[0]).finally(() => (upload.value = ""));
    return [
      h("button", { onclick: () => this.backUp() }, "Pobierz kopię"),
      h("button", { onclick: () => upload.click() }, "Przywróć z kopii"),
      upload,
    ];
  }

  lastBackupLine() {
    this.lines.push(h("span", { className: "m5-last-backup" }));
    this.refresh();
    return this.lines.at(-1);
  }

  async refresh() {
    const last = await this.store.note("backup");
    const since = last && this.store.revision > last.revision ? " Są nowsze zmiany." : "";
    const text = last ? `Ostatnia kopia: ${when(last.at)}.${since}` : "Nie pobrano jeszcze kopii pracy.";
    for (const line of this.lines) line.textContent = text;
  }

  /** Above the start notebook's cells, so that it shows before any of them runs. */
  introduce(notebook) {
    if (this.introduced.has(notebook)) return;
    this.introduced.add(notebook);
    const advice = h("div", {}, TEMPORARY);
    const card = h("div", { className: "m5-storage m5-temporary" }, advice, h("div", {}, this.lastBackupLine(), ...this.buttons()));
    const header = new this.lab.Widget({ node: h("div", {}, card) });
    notebook.contentHeader.addWidget(header);
    new ResizeObserver(() => {
      notebook.contentHeader.node.style.minHeight = `${card.offsetHeight}px`;
      notebook.fit();
    }).observe(card);
    this.isPersistent.then((isPersistent) => {
      advice.textContent = isPersistent ? KEPT : TEMPORARY;
      card.classList.toggle("m5-temporary", !isPersistent);
    });
  }

  /** Needs no kernel and no room in the storage: what could not be saved goes in as it is on the screen. */
  async backUp() {
    const { store, documents } = this;
    await documents.saveAll();
    await store.catchUp().catch(() => {});
    const edits = waitingEdits(store);
    await store.catchUp().catch(() => {}); // an edit that another tab has just stopped waiting for is in a draft
    const [at, revision, encoder] = [new Date(), store.revision, new TextEncoder()];
    const files = new Map();
    for (const { path, kind, bytes } of [...store.ownEntries, ...[...this.notices.unstored].flat()]) {
      if (kind === "file") files.set(path, bytes);
      else files.delete(path);
    }
    for (const context of documents.unsaved) {
      const path = documents.isBehind(context) ? store.freePath(context.path, "inna wersja") : context.path;
      files.set(path, encoder.encode(context.model.toString()));
    }
    const { name, mark } = this.course.backup;
    files.set(name, encoder.encode(JSON.stringify({ ...mark, made_at: at.toISOString(), edits }, null, 1)));
    const href = URL.createObjectURL(await zip(files, at));
    download(href, `M5_kopia_${at.toLocaleString("sv").slice(0, 16).replace(/[ :]/g, "-")}.zip`);
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    await store.keepNote("backup", { at: at.getTime(), revision });
    await this.refresh();
  }

  async restore(file) {
    const { app, documents, notices } = this;
    await documents.saveAll();
    const address = URL.createObjectURL(file);
    notices.show(this, { text: "Przywracam pracę…" });
    const kernel = await app.serviceManager.kernels.startNew({ name: "python" });
    let said = "";
    const running = kernel.requestExecute({ code: restoring(address, nameOf(file.name)) });
    running.onIOPub = ({ content }) => void (said += content.text ?? content.evalue ?? "");
    await running.done;
    await kernel.shutdown();
    URL.revokeObjectURL(address);
    notices.show(this, null);
    documents.follow();
    const body = new this.lab.Widget({ node: h("div", { className: "m5-restored" }, said) });
    await this.lab.showDialog({ title: "Przywracanie pracy", body, buttons: [this.lab.Dialog.okButton()] });
  }
}
