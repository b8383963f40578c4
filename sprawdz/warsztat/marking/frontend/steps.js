// The marking tool's line to Python. A step stays in the browser's storage until Python says that it is on disk.

const RETRY_EVERY_MS = 2000;

const newId = () => `${Date.now()}-${Math.random().toString(36).slice(2)}`;

class Line {
  constructor(model, prefix, onReply) {
    Object.assign(this, { model, prefix, onReply, steps: [], asked: null, error: "", isLate: false });
    this.withStorage((storage) => {
      const places = Object.keys(storage).filter((each) => each.startsWith(prefix));
      this.steps = places.map((place) => JSON.parse(storage.getItem(place))).sort((a, b) => a.order - b.order);
    });
    this.hear = this.hear.bind(this);
    model.on("msg:custom", this.hear);
    this.timer = setInterval(() => this.retry(), RETRY_EVERY_MS);
  }

  withStorage(action) {
    try {
      action(window.localStorage);
    } catch (error) {
      console.warn(error);
    }
  }

  close() {
    clearInterval(this.timer);
    this.model.off("msg:custom", this.hear);
  }

  /** Every unsaved step goes each time, in order. Python counts a repeated one once. */
  flush(ask) {
    this.sentAt = Date.now();
    send(this.model, { steps: this.steps, ask });
  }

  retry() {
    if ((this.steps.length || this.asked) && Date.now() - this.sentAt >= RETRY_EVERY_MS) {
      this.isLate = true;
      this.flush(this.asked?.what === "write" ? undefined : this.asked);
      this.onReply({});
    }
  }

  take(change, ask) {
    const step = { ...change, id: newId(), order: Math.max(Date.now(), (this.steps.at(-1)?.order ?? 0) + 1) };
    this.steps.push(step);
    this.withStorage((storage) => storage.setItem(this.prefix + step.id, JSON.stringify(step)));
    ask ? this.ask(ask) : this.flush();
  }

  ask(question) {
    this.asked = { ...question, id: newId() };
    this.flush(this.asked);
  }

  hear(reply) {
    this.steps = this.steps.filter((step) => !reply.saved.includes(step.id));
    this.withStorage((storage) => reply.saved.forEach((id) => storage.removeItem(this.prefix + id)));
    Object.assign(this, { error: reply.error ?? "", isLate: false });
    const isAwaited = this.asked && reply.asked?.id === this.asked.id;
    if (isAwaited) this.asked = null;
    this.onReply(isAwaited ? reply : {});
  }
}
