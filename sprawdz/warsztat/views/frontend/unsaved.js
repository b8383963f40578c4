// Edits on their way to the draft. Each stays in the browser's storage until the kernel says that it is on disk.

const SEND_AFTER_MS = 300;
const RESEND_EVERY_MS = 5000;

/** CRC-32, as `version_of` in drafts.py. */
function versionOf(text) {
  let sum = -1;
  for (const byte of new TextEncoder().encode(text)) {
    sum ^= byte;
    for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
  }
  return ~sum >>> 0;
}

const newId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

/** One panel's line to the draft. Every writer has its own place in the storage, so tabs never overwrite each other. */
class Unsaved {
  edits = new Map(); // by place in the storage
  isStored = true;
  isClosed = false;
  id = newId();
  count = 0;
  unanswered = 0; // resendings since the kernel last spoke
  request = null; // the last click sent to the kernel

  constructor(model, onChange) {
    this.model = model;
    this.content = model.get("content");
    model.on("change:state", () => {
      this.unanswered = 0;
      onChange();
    });
    this.resending = setInterval(() => {
      if (!this.edits.size && !this.isWaiting) return;
      this.unanswered++;
      this.flush();
      onChange();
    }, RESEND_EVERY_MS);
  }

  get state() {
    return this.model.get("state");
  }

  get isLate() {
    return this.unanswered > 1;
  }

  get isWaiting() {
    return this.request !== null && !this.isAnswered;
  }

  withStorage(action) {
    try {
      action(window.localStorage);
    } catch {
      this.isStored = false;
    }
  }

  /** Takes up what other forms left: in another tab, before a restart, or in an earlier run. */
  collect() {
    const { storage: own, released_storage: released } = this.content;
    this.withStorage((storage) => {
      for (const place of Object.keys(storage)) {
        if (place.startsWith(own + this.id) || ![own, released].some((each) => place.startsWith(each))) continue;
        const edit = JSON.parse(storage.getItem(place));
        // The first release stored a time, and did not say what the edit was made on.
        this.edits.set(place, place.startsWith(own) ? edit : { ...edit, writer: `${place}/${edit.at}`, number: 1, made_on: [] });
      }
    });
  }

  get(key, name) {
    return [...this.edits.values()].findLast((each) => each.key === key && each.name === name);
  }

  textOf(key, name) {
    return this.get(key, name)?.text ?? this.state.texts[key]?.[name] ?? "";
  }

  /** Any of the versions that an edit grew from may be the one that reached the disk, so it names them all. */
  write(key, name, text, result) {
    const made_on = [...new Set([...(this.get(key, name)?.made_on ?? []), versionOf(this.textOf(key, name))])];
    const edit = { writer: `${this.id}/${key}/${name}`, number: ++this.count, key, name, text, made_on, result };
    const place = this.content.storage + edit.writer;
    this.edits.delete(place); // so that it is the last one
    this.edits.set(place, edit);
    this.withStorage((storage) => storage.setItem(place, JSON.stringify(edit)));
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.flush(), SEND_AFTER_MS);
  }

  flush(action = {}) {
    clearTimeout(this.timer);
    this.isClosed ||= this.state.is_replaced;
    if (!this.isClosed) send(this.model, { edits: [...this.edits.values()], ...action });
  }

  ask(action, key) {
    this.collect();
    [this.request, this.isAnswered] = [newId(), false];
    this.flush({ action, key, id: this.request });
  }

  /** Forgets what the kernel has received. Its writer may have stored a later edit meanwhile. */
  catchUp() {
    this.isClosed ||= this.state.is_replaced;
    this.isAnswered ||= this.state.answered === this.request;
    for (const [place, edit] of this.edits) {
      if (edit.number > (this.state.received[edit.writer] ?? 0)) continue;
      this.edits.delete(place);
      this.withStorage((storage) => {
        const stored = JSON.parse(storage.getItem(place));
        if (stored?.text === edit.text && (stored.number ?? 1) === edit.number) storage.removeItem(place);
      });
    }
  }

  close() {
    clearInterval(this.resending);
  }
}
