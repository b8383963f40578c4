// A notebook that a student has worked in is theirs, so a rebuilt site's version of it is only offered.

import { nameOf } from "./store.js";

export function offerNewNotebooks({ lab, course, drive, documents, opener }) {
  const { store } = drive;
  const offered = new Set();
  const settle = (path) => store.keepNote(`made on ${path}`, course.notebooks[path]);

  async function takeNew(context) {
    await documents.saveAll();
    await drive.change(() => {
      const { path, kind, bytes } = drive.find(context.path);
      return [{ path: store.freePath(path, "moja wersja"), kind, bytes }, { path, kind: "gone" }];
    });
    await settle(context.path);
    await context.revert();
  }

  opener.opened.connect(async (_, { context }) => {
    const { path } = context;
    if (!(path in course.notebooks) || offered.has(path)) return;
    offered.add(path);
    const isOwn = store.entries.get(path).revision > 0;
    const madeOn = await store.note(`made on ${path}`);
    if (!isOwn || !madeOn) return settle(path);
    if (madeOn === course.notebooks[path]) return;
    lab.Notification.info(`Kurs ma nową wersję notatnika ${nameOf(path)}. Jeśli ją weźmiesz, Twoja zostanie obok.`, {
      autoClose: false,
      actions: [
        { label: "Weź nową", displayType: "accent", callback: () => takeNew(context) },
        { label: "Zostaw moją", callback: () => settle(path) },
      ],
    });
  });
}
