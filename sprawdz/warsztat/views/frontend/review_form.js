// The review form. A typed text stays in the browser's storage until the kernel says that it is on disk.

const SEND_AFTER_MS = 300;
const RESEND_EVERY_MS = 5000;
const OPENED = "m5-form-opened";

/** Edits that are not on disk yet, by field. The storage is shared by a notebook's runs, so a new run finds them. */
class Unsaved {
  constructor(prefix) {
    this.prefix = prefix;
    this.edits = new Map();
    this.isStored = true;
    this.withStorage((storage) => {
      for (const place of Object.keys(storage).filter((each) => each.startsWith(prefix))) {
        this.edits.set(place, JSON.parse(storage.getItem(place)));
      }
    });
  }

  withStorage(action) {
    try {
      action(window.localStorage);
    } catch {
      this.isStored = false;
    }
  }

  place(key, name) {
    return `${this.prefix}${key}/${name}`;
  }

  get(key, name) {
    return this.edits.get(this.place(key, name));
  }

  put(edit) {
    const place = this.place(edit.key, edit.name);
    this.edits.set(place, edit);
    this.withStorage((storage) => storage.setItem(place, JSON.stringify(edit)));
  }

  /** Forgets what the disk has, or has a newer version of. Another tab may have stored a newer edit still. */
  forget(isOnDisk) {
    for (const [place, edit] of this.edits) {
      if (!isOnDisk(edit)) continue;
      this.edits.delete(place);
      this.withStorage((storage) => {
        const stored = JSON.parse(storage.getItem(place));
        if (stored && isOnDisk(stored)) storage.removeItem(place);
      });
    }
  }
}

function render({ model, el }) {
  const content = model.get("content");
  const state = () => model.get("state");
  const unsaved = new Unsaved(content.storage);
  const root = mount(el);
  const areas = [];
  let current;
  let timer;
  let isReplaced = false;
  let asked = null; // a click that the kernel has not answered yet

  const timeOnDisk = (key, name) => state().written_at[key]?.[name] ?? 0;
  const textOf = (key, name) => unsaved.get(key, name)?.text ?? state().texts[key]?.[name] ?? "";

  function flush(action = {}) {
    clearTimeout(timer);
    if (!isReplaced) send(model, { edits: [...unsaved.edits.values()], ...action });
  }

  function write(key, name, text) {
    // Later than what it replaces, even if this clock and the kernel's disagree.
    const at = Math.max(Date.now(), timeOnDisk(key, name) + 1, (unsaved.get(key, name)?.at ?? 0) + 1);
    const result = content.cases.find((each) => each.id === key)?.result;
    unsaved.put({ key, name, text, at, result });
    clearTimeout(timer);
    timer = setTimeout(flush, SEND_AFTER_MS);
    refresh();
  }

  function field(key, { name, label, prompt, choices }) {
    const changed = () => write(key, name, area.value);
    const area = choices ? chooser(choices, changed) : h("textarea", { placeholder: prompt, rows: 2, oninput: changed });
    Object.assign(area.dataset, { key, name });
    area.addEventListener("focus", () => flush()); // a cell or another notebook may have written since
    areas.push(area);
    return h("label", { className: "field" }, label, area);
  }

  const diagnosisField = (key) => field(key, { name: "diagnoza", label: "Diagnoza", choices: content.diagnoses });

  function open(chosen) {
    current = chosen;
    refresh();
    chosen.pane.querySelector("textarea").focus({ preventScroll: true });
  }

  function ask(action, key) {
    asked = Date.now();
    flush({ action, key, id: asked });
    refresh();
  }

  const cases = content.cases.map((about, place) => {
    const [observation, evidence, conclusion] = content.review.map((each) => field(about.id, each));
    const made = { ...about, verdict: h("div"), model: h("div"), tab: button(about.id, () => open(made)) };
    const picture = h("div", { innerHTML: about.picture });
    made.picker = piecePicker(about, picture, evidence.lastChild, {
      read: () => textOf(about.id, "wskazane"),
      write: (text) => write(about.id, "wskazane", text),
    });
    made.diagnosis = diagnosisField(about.id);
    made.diagnosis.hidden = !about.asks_diagnosis;
    made.reveal = button("Porównaj z oceną wzorcową", () => { ask("reveal", about.id); open(made); });
    made.revealNote = h("div", { className: "muted" }, "Porównasz po wypełnieniu wszystkich pól. Diagnozy nie da się wtedy już zmienić.");
    made.mark = h("div", { className: "card warn" }, "Tę ocenę napisano dla innego wyniku. Popraw ją albo potwierdź. ",
      button("Ocena nadal pasuje", () => { ask("confirm", about.id); open(made); }));
    made.pane = h("div", { className: "halves" }, picture, h("div", {},
      about.look_at ? h("div", { className: "card info" }, about.look_at) : "", made.mark, observation, evidence,
      made.picker.element, made.verdict, conclusion, made.diagnosis,
      h("div", { className: "line" }, button("Następny przypadek", () => open(cases[(place + 1) % cases.length])), made.reveal),
      made.revealNote, made.model));
    return made;
  });
  current = cases[0];
  const puzzles = content.puzzles.map((about, place) => {
    const made = { ...about, title: `Zagadka ${place + 1}`, tab: button("", () => { currentPuzzle = made; refresh(); }) };
    made.pane = h("div", { className: "halves" }, h("div", { innerHTML: about.picture }), h("div", {},
      diagnosisField(about.id), field(about.id, { name: "wskazanie", label: "Co tego dowodzi?", choices: about.pointers })));
    return made;
  });
  let currentPuzzle = puzzles[0];
  const [where, whereBelow, left, outcome] = [0, 1, 2, 3].map(() => h("div"));
  const form = h("div", {},
    h("div", { className: "line" }, ...cases.map((each) => each.tab)), where, ...cases.map((each) => each.pane),
    h("div", { className: "puzzles", hidden: !puzzles.length }, h("h3", {}, "Zagadki"),
      h("div", {}, "To tury innych asystentów. W każdej zawiodła najwyżej jedna część. Odpowiedzi są oceniane, więc formularz nie mówi, czy są dobre."),
      h("div", { className: "line" }, ...puzzles.map((each) => each.tab)), ...puzzles.map((each) => each.pane)), left,
    h("h3", {}, "Raport"), ...content.report.map((each) => field(content.report_key, each)), whereBelow,
    h("div", { className: "muted" }, "Przed spakowaniem zapisz notatnik (Ctrl+S), bo on też trafia do paczki."),
    h("div", { className: "line" }, button("Zapisz oceny i raport", () => ask("save")),
      button("Spakuj do oddania", () => ask("pack"), "main")), outcome);
  const replaced = h("div", { className: "card off" }, "Ten formularz zastąpiono nowszym. Twój tekst jest w tamtym.");
  root.append(form, replaced);

  function showWhere() {
    const advice = "Jeśli to trwa, a żadna komórka nie pracuje, uruchom ponownie komórki aż do formularza.";
    const holder = unsaved.isStored ? "w przeglądarce" : "w tym oknie (nie zamykaj go)";
    const [tone, text] = unsaved.edits.size
      ? ["warn", `Najnowszy tekst jest na razie tylko ${holder}. ${state().error || advice}`]
      : ["ok", "Szkic jest zapisany na dysku."];
    for (const element of [where, whereBelow]) {
      Object.assign(element, { className: `card where ${tone}`, textContent: text });
    }
  }

  function grow(area) {
    if (!area.offsetParent || area.options) return;
    // Its label keeps the height meanwhile, or the notebook would scroll.
    area.parentElement.style.minHeight = `${area.parentElement.offsetHeight}px`;
    area.style.height = "auto";
    area.style.height = `${area.scrollHeight + 2}px`;
    area.parentElement.style.minHeight = "";
  }

  function refresh() {
    isReplaced ||= state().is_replaced;
    [form.hidden, replaced.hidden] = [isReplaced, !isReplaced];
    unsaved.forget((edit) => edit.at <= timeOnDisk(edit.key, edit.name));
    for (const each of cases) {
      const isChanged = state().changed.includes(each.id);
      each.tab.textContent = `${isChanged ? "❗ " : state().waiting.includes(each.id) ? "" : "✓ "}${each.id}`;
      each.tab.className = each === current ? "main" : "";
      [each.pane.hidden, each.mark.hidden] = [each !== current, !isChanged];
      // A verdict on an older text would be false.
      const isStale = unsaved.get(each.id, "dowod") || unsaved.get(each.id, "wskazane");
      showHtml(each.verdict, isStale ? "" : state().verdicts[each.id] ?? "");
      each.picker.refresh();
      const shown = state().revealed[each.id];
      showHtml(each.model, shown ?? "");
      each.diagnosis.lastChild.disabled = Boolean(shown);
      each.reveal.hidden = each.revealNote.hidden = !each.has_model || Boolean(shown);
      each.reveal.disabled = !state().answered_cases.includes(each.id);
    }
    for (const each of puzzles) {
      each.tab.textContent = `${textOf(each.id, "diagnoza") && textOf(each.id, "wskazanie") ? "✓ " : ""}${each.title}`;
      each.tab.className = each === currentPuzzle ? "main" : "";
      each.pane.hidden = each !== currentPuzzle;
    }
    for (const area of areas) {
      const text = textOf(area.dataset.key, area.dataset.name);
      if (area.value !== text) area.value = text;
      grow(area);
    }
    showWhere();
    showHtml(left, state().left);
    if (asked === state().answered) asked = null;
    showHtml(outcome, asked ? '<div class="card off">Czekam na jądro…</div>' : unsaved.edits.size ? "" : state().outcome);
  }

  // A form whose kernel was restarted cannot be told by the kernel that a newer one has opened.
  function onOpened({ detail }) {
    if (detail.storage === content.storage && detail.opened_at > content.opened_at) {
      isReplaced = true;
      refresh();
    }
  }

  window.dispatchEvent(new CustomEvent(OPENED, { detail: content }));
  window.addEventListener(OPENED, onOpened);
  model.on("change:state", refresh);
  const resending = setInterval(() => unsaved.edits.size && flush(), RESEND_EVERY_MS);
  const resizing = new ResizeObserver(() => requestAnimationFrame(() => areas.forEach(grow)));
  resizing.observe(root);
  refresh();
  flush();
  return () => {
    clearInterval(resending);
    resizing.disconnect();
    window.removeEventListener(OPENED, onOpened);
  };
}

export default { render };
