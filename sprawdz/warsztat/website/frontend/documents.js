// The open documents: saved when it matters, and kept up with what a kernel or another tab wrote.

const LOOK_EVERY_MS = 1000;

export class Documents {
  constructor(app, manager, drive, notices) {
    Object.assign(this, { app, manager, drive });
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
