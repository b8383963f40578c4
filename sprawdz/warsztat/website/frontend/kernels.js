// The page's end of each kernel's line (see worker.js).

import { isSame } from "./store.js";

const RETRY_MS = 2000;
const NOT_STARTED = { text: "Python się nie uruchomił. Sprawdź połączenie i odśwież stronę; Twoje pliki są zapisane.", isBad: true };

/**
 * Makes every new worker one of ours. A kernel's messages wait behind its writes, so whatever a student sees as done
 * is stored. `page` has `beforeReading()`, `show(worker, status)` and `unstored`, a Set of changes that wait for room.
 */
export function attendToKernels(store, course, page) {
  window.Worker = class extends Worker {
    id = crypto.getRandomValues(new Uint32Array(2)).join("-");
    revision = null; // the last that the kernel was told of
    queue = Promise.resolve();
    waiting = 0;

    constructor(...parameters) {
      super(...parameters);
      this.addEventListener("error", () => this.hasStarted || page.show(this, NOT_STARTED));
      this.addEventListener("message", (event) => {
        const { data } = event;
        // The kernel's own report that it could not fetch worker.js, which therefore says nothing.
        if (data?.name === "throw" && !this.hasStarted) page.show(this, NOT_STARTED);
        if (!event.isTrusted || !(data?.m5 || this.waiting)) return;
        event.stopImmediatePropagation();
        this.waiting++;
        const handle = () => (data?.m5 ? this[data.m5](data) : this.dispatchEvent(new MessageEvent("message", { data })));
        this.queue = this.queue.then(handle).catch(console.error).finally(() => this.waiting--);
      });
    }

    terminate() {
      super.terminate();
      page.show(this, null);
    }

    status({ status }) {
      page.show(this, status);
    }

    python() {
      this.hasStarted = true;
      this.postMessage({ m5: { ...course.python, folder: new URL("python/", course.folder).href } });
    }

    async read() {
      await Promise.allSettled([page.beforeReading(), store.catchUp()]);
      const news = [...store.own.values()].filter((each) => each.revision > this.revision && each.writer !== this.id);
      const paths = this.revision === null ? [...store.entries.keys()] : news.map((each) => each.path);
      this.revision = store.revision;
      this.postMessage({ m5: paths.sort().map((path) => store.entries.get(path) ?? { path, kind: "gone" }) });
    }

    async write({ changes }) {
      const decide = () => changes.flatMap((change) => {
        const before = store.own.get(change.path);
        const isUnseen = before?.kind === "file" && before.revision > this.revision && before.writer !== this.id;
        return isUnseen && !isSame(before.bytes, change.bytes) ? [store.rescue(before), change] : [change];
      });
      for (;;) {
        try {
          await store.change(this.id, decide);
          page.unstored.delete(changes);
          return page.show(this, null);
        } catch {
          page.unstored.add(changes);
          page.show(this, null);
          await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        }
      }
    }
  };
}
