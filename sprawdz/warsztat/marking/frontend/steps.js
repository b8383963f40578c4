// The marking tool's line to Python. A step stays in the browser's storage until Python says what came of it.

const RETRY_EVERY_MS = 2000;

const newId = () => `${Date.now()}-${Math.random().toString(36).slice(2)}`;

/** Storage may be switched off or full; the page then works without it. */
function withStorage(kind, action) {
  try {
    return action(window[kind]);
  } catch (error) {
    console.warn(error);
  }
}

/** What belongs to this tab and outlives a reload. `save` stores it after a change. */
function tabMemory(prefix, initial) {
  const memory = { ...initial, ...withStorage("sessionStorage", (storage) => JSON.parse(storage.getItem(prefix))) };
  memory.save = () => withStorage("sessionStorage", (storage) => storage.setItem(prefix, JSON.stringify(memory)));
  return memory;
}

class Line {
  /** `following` gives the question that keeps the page up to date while nobody waits for an answer. */
  constructor(model, prefix, onReply, following) {
    Object.assign(this, { model, prefix, onReply, following, asked: null, followed: null, error: "", isLate: false });
    this.steps = withStorage("localStorage", (storage) => Object.keys(storage).filter((each) => each.startsWith(prefix))
      .map((place) => JSON.parse(storage.getItem(place))).sort((a, b) => a.order - b.order)) ?? [];
    this.hear = this.hear.bind(this);
    model.on("msg:custom", this.hear);
    this.timer = setInterval(() => this.tick(), RETRY_EVERY_MS);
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

  tick() {
    if (Date.now() - this.sentAt < RETRY_EVERY_MS - 100) return;
    this.isLate = Boolean(this.steps.length || this.asked || this.followed);
    if (this.steps.length || this.asked) this.flush(this.asked?.what === "write" ? undefined : this.asked);
    else if (!document.hidden) this.flush((this.followed = { ...this.following(), id: this.followed?.id ?? newId() }));
    this.onReply({});
  }

  take(change, ask) {
    const step = { ...structuredClone(change), id: newId(), order: Math.max(Date.now(), (this.steps.at(-1)?.order ?? 0) + 1) };
    this.steps.push(step);
    this.followed = null; // its answer would be older than this step
    withStorage("localStorage", (storage) => storage.setItem(this.prefix + step.id, JSON.stringify(step)));
    ask ? this.ask(ask) : this.flush();
    return step.id;
  }

  ask(question) {
    [this.asked, this.followed] = [{ ...question, id: newId() }, null];
    this.flush(this.asked);
  }

  hear(reply) {
    const clashes = reply.clashes.filter((clash) => this.steps.some((step) => step.id === clash.step.id));
    const [isAsked, isFollowed] = [this.asked, this.followed].map((each) => Boolean(each) && each.id === reply.asked?.id);
    this.steps = this.steps.filter((step) => !reply.saved.includes(step.id));
    withStorage("localStorage", (storage) => reply.saved.forEach((id) => storage.removeItem(this.prefix + id)));
    // A failed W stays on the screen until the next thing that the marker does.
    if (reply.error || !isFollowed || this.failedToFollow) this.error = reply.error ?? "";
    Object.assign(this, { isLate: false, failedToFollow: isFollowed && Boolean(reply.error) });
    if (isAsked) this.asked = null;
    if (isFollowed) this.followed = null;
    this.onReply(isAsked || isFollowed ? { ...reply, clashes, isFollowed } : { clashes });
  }
}
