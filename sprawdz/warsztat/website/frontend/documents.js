// The open documents: saved when it matters, and kept up with what a kernel or another tab wrote.

const LOOK_EVERY_MS = 1000;

const savedInTurn = new WeakSet();

/**
 * JupyterLab starts an autosave while a slow one is under way, and then takes its own write for somebody else's. It also
 * counts what was typed during a save as saved.
 */
function saveInTurn(context) {
  if (savedInTurn.has(context)) return;
  savedInTurn.add(context);
  const save = context.save.bind(context);
  let [last, next, changes] = [Promise.resolve(), null, 0];
  context.model.contentChanged.connect(() => changes++);
  context.save = () => (next ??= last = last.catch(() => {}).then(async () => {
    next = null;
    const before = changes;
    await save();
    if (changes !== before && !context.isDisposed) context.model.dirty = true;
  }));
}

export class Documents {
  constructor(app, manager, opener, drive, notices) {
    Object.assign(this, { app, manager, drive });
    opener.opened.connect((_, { context }) => saveInTurn(context));
    const { store } = drive;
    setInterval(() => store.catchUp().then(() => this.follow(), () => {}), LOOK_EVERY_MS);
    window.addEventListener("blur", () => this.saveAll());
    document.addEventListener("visibilitychange", () => this.saveAll());
    window.addEventListener("beforeunload", (event) => {
      if (!this.unsaved.length && !store.writing && !notices.unstored.size) return;
      this.saveAll();
      event.preventDefault();
    });
  }

  get open() {
    const contexts = Array.from(this.app.shell.widgets("main"), (widget) => this.manager.contextForWidget(widget));
    return [...new Set(contexts.filter(Boolean))];
  }

  get unsaved() {
    return this.open.filter((each) => each.isReady && each.model.dirty && each.contentsModel.writable);
  }

  /** A document that somebody else changed would ask what to do, so it is left for its own next save. */
  save(contexts) {
    const plain = contexts.filter((each) => !this.isBehind(each));
    return Promise.allSettled(plain.map((each) => each.save()));
  }

  saveAll() {
    return this.save(this.unsaved);
  }

  /** So that a cell runs the code that the student sees. */
  saveCode() {
    return this.save(this.unsaved.filter((each) => each.contentsModel.type !== "notebook"));
  }

  isBehind({ path }) {
    const entry = this.drive.store.entries.get(path);
    return Boolean(entry) && entry.revision !== this.drive.seen.get(path);
  }

  follow() {
    for (const context of this.open) {
      if (context.isReady && !context.model.dirty && !this.drive.store.writing && this.isBehind(context)) context.revert();
    }
  }
}
