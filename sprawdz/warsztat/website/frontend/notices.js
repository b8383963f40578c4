// What the page says of the kernels: how far Python has loaded, and that something is not stored.

import { NO_ROOM } from "./drive.js";

export function h(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export class Notices {
  unstored = new Set();
  statuses = new Map(); // by kernel: {text, done, isBad}
  element = h("div", { id: "m5-status", role: "status", hidden: true });

  constructor(store, { Notification }) {
    document.body.append(this.element);
    store.addEventListener("room", ({ detail: hasRoom }) => {
      this.isFull = !hasRoom;
      this.show(this.element, null);
    });
    store.addEventListener("rescue", ({ detail: { path, copy } }) => {
      Notification.warning(`Plik ${path} miał dwie wersje. Poprzednia jest obok: ${copy.split("/").pop()}`, { autoClose: false });
    });
  }

  show(kernel, status) {
    if (status) this.statuses.set(kernel, status);
    else this.statuses.delete(kernel);
    const full = { text: this.unstored.size ? `${NO_ROOM} Do tego czasu notatnik czeka.` : NO_ROOM, isBad: true };
    const shown = this.isFull || this.unstored.size ? full : [...this.statuses.values()].at(-1);
    this.element.hidden = !shown;
    if (!shown) return;
    this.element.className = shown.isBad ? "m5-bad" : "";
    this.element.replaceChildren(shown.text, shown.isBad ? "" : h("progress", shown.done ? { value: shown.done } : {}));
  }
}
