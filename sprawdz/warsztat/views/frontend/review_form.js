// The review form: a page for each case and each puzzle, then the report and the hand-in.
// A page's `refresh` returns what is wrong with it, as a key of PROBLEMS, or nothing.

const OPENED = "m5-form-opened";
const PROBLEMS = {
  collided: "Dwie wersje tekstu, wybierz jedną",
  changed: "Ocena napisana dla innego wyniku",
  weak: "Brak sprawdzonego dowodu, który trafia w sedno",
  empty: "Do dokończenia",
};

function casePage(about, place, { content, unsaved, fields, ask }) {
  const { id } = about;
  const [observation, evidence, conclusion] = content.review.map((each) => fields.field(id, each));
  const diagnosis = fields.field(id, { name: "diagnoza", label: "Diagnoza", choices: content.diagnoses });
  diagnosis.element.hidden = !about.asks_diagnosis;
  const picker = piecePicker(about, evidence.area, {
    read: () => unsaved.textOf(id, "wskazane"),
    write: (text) => fields.write(id, "wskazane", text),
  });
  evidence.element.firstChild.append(h("span", { className: "muted" }, " (kliknij w turze, zaznacz cytat albo wpisz)"));
  evidence.area.before(picker.cited, fields.collision(id, "wskazane", evidence.area, {
    describe: (text) => readPieces(text).map(pieceLabel).join("; "),
    join: (...both) => JSON.stringify([...new Map(both.flatMap(readPieces).map((each) => [identity(each), each])).values()]),
  }));
  const [verdict, model] = [h("div", { className: "verdict", role: "status", tabIndex: -1 }), h("div", { className: "model" })];
  const click = (action) => () => {
    ask(action, id);
    conclusion.area.focus({ preventScroll: true });
  };
  const reveal = button("Porównaj z oceną wzorcową", click("reveal"));
  const revealing = h("div", { className: "line reveal" }, reveal,
    h("span", { className: "muted" }, "Najpierw wypełnij pola. Potem nie zmienisz diagnozy."));
  const mark = h("div", { className: "card warn" }, "Tę ocenę napisano dla innego wyniku. Popraw ją albo potwierdź. ",
    button("Ocena nadal pasuje", click("confirm")));
  const pane = sides(picker.board, h("div", { className: "card info" }, h("b", {}, `${id}:`), ` ${about.look_at}`), mark,
    observation.element, evidence.element, verdict, conclusion.element, diagnosis.element, revealing, model);

  function refresh() {
    const said = unsaved.state.cases[id];
    mark.hidden = !unsaved.state.changed.includes(id);
    picker.refresh();
    // A verdict on an older text would be false.
    const isStale = unsaved.get(id, "dowod") || unsaved.get(id, "wskazane");
    showHtml(verdict, isStale ? '<div class="card off muted">Sprawdzam dowód…</div>'
      : said.verdict || '<div class="card off muted">Tu zobaczysz, czy dowód zgadza się z wynikiem.</div>');
    const isNew = model.shown === "" && said.model;
    showHtml(model, said.model ?? "");
    if (isNew) requestAnimationFrame(() => model.scrollIntoView({ block: "nearest" }));
    diagnosis.area.disabled = Boolean(said.model);
    revealing.hidden = !about.has_model || Boolean(said.model);
    reveal.disabled = !said.is_answered;
    if (!mark.hidden) return "changed";
    if (said.evidence && said.evidence !== "confirmed") return "weak";
    return (about.asks_diagnosis ? said.is_answered : said.is_written) ? null : "empty";
  }

  return { key: id, group: "Przypadki", label: `${place + 1}`, title: id, pane, first: observation.area, refresh };
}

function puzzlePage(about, place, { content, fields }) {
  const title = `Zagadka ${place + 1}`;
  const diagnosis = fields.field(about.id, { name: "diagnoza", label: "Diagnoza", choices: content.diagnoses });
  const pointer = fields.field(about.id, { name: "wskazanie", label: "Co tego dowodzi? Kliknij to w turze albo wybierz.", choices: about.pointers });
  unfold(diagnosis.area);
  const board = puzzleBoard(about, pointer.area);
  const pane = sides(board.element, h("b", {}, `${title} z ${content.puzzles.length}`),
    h("div", { innerHTML: about.truth }), diagnosis.element, pointer.element,
    h("p", { className: "muted" }, "To tura innego asystenta. Zawiodła w niej najwyżej jedna część. Zagadki są punktowane, więc formularz nie zdradza rozwiązania."));

  function refresh() {
    board.refresh();
    return diagnosis.area.value && pointer.area.value ? null : "empty";
  }

  // Not a green tick, which in the practice panel means a right answer.
  return { key: about.id, group: "Zagadki", label: `${place + 1}`, title, pane, first: diagnosis.area, refresh, filled: "info" };
}

function reportPage({ content, unsaved, fields }) {
  const made = content.report.map((each) => fields.field(content.report_key, each));
  const recap = h("div", { className: "recap" });
  const pane = sides(recap, ...made.map((each) => each.element));

  function refresh() {
    if (!pane.hidden) {
      recap.replaceChildren(h("b", {}, "Twoje wnioski"), ...content.cases.map(({ id }) => h("div", {}, h("code", {}, id), " ",
        h("span", { className: "chip", hidden: !unsaved.textOf(id, "diagnoza") }, unsaved.textOf(id, "diagnoza")), ` ${unsaved.textOf(id, "wniosek") || "–"}`)));
    }
    return unsaved.state.report_left.length ? "empty" : null;
  }

  return { key: content.report_key, label: "Raport", title: "Raport", pane, first: made[0].area, refresh };
}

function render({ model, el }) {
  const unsaved = new Unsaved(model, refresh);
  const { content } = unsaved;
  const fields = new Fields(unsaved, refresh);
  const ask = (action, key) => {
    unsaved.ask(action, key);
    refresh();
  };
  const shared = { content, unsaved, fields, ask };
  const pages = [
    ...content.cases.map((each, place) => casePage(each, place, shared)),
    ...content.puzzles.map((each, place) => puzzlePage(each, place, shared)),
    reportPage(shared),
  ];
  const zip = packing(unsaved, refresh);
  const [where, left] = [h("div", { role: "status" }), h("div", { className: "recap left" })];
  const handIn = { label: "Oddanie", title: "Oddanie", pane: sides(left, h("b", {}, "Oddanie pracy"), zip.controls), first: zip.pack };
  const form = desk([...pages, handIn], [where, zip.line], refresh);
  const replaced = h("div", { className: "card off" }, "Ten formularz jest już nieaktualny, ale Twój tekst nie przepadł. Jeśli nie widzisz nowszego, uruchom notatnik ponownie.");
  const root = mount(el);
  root.append(form.element, replaced);

  function showWhere() {
    const holder = unsaved.isStored ? "w przeglądarce" : "w tym oknie (nie zamykaj go)";
    const isLate = unsaved.isLate || unsaved.state.error;
    const [tone, text] = unsaved.edits.size
      ? [isLate ? "warn" : "off", `Najnowszy tekst jest na razie tylko ${holder}. ${unsaved.state.error || (isLate ? LATE_ADVICE : "")}`]
      : ["ok", "Szkic jest zapisany."];
    Object.assign(where, { className: `where ${tone}`, textContent: text });
  }

  function showLeft(problems) {
    if (left.shown === problems.join()) return;
    left.shown = problems.join();
    const cards = Object.entries(PROBLEMS).filter(([problem]) => problems.includes(problem)).map(([problem, text]) =>
      h("div", { className: `card ${problem === "empty" ? "off" : "warn"}` }, `${text}:`, h("div", { className: "line" },
        ...pages.filter((_, place) => problems[place] === problem).map((page) => button(page.title, () => form.open(page))))));
    left.replaceChildren(h("b", {}, "Co zostało do zrobienia"),
      ...(cards.length ? cards : [h("div", { className: "card ok" }, "Wszystko wypełnione, a każdy przypadek ma sprawdzony dowód. Diagnozy, zagadki i Twoje teksty zostaną ocenione po oddaniu pracy.")]));
  }

  function refresh() {
    unsaved.catchUp();
    [form.element.hidden, replaced.hidden] = [unsaved.isClosed, !unsaved.isClosed];
    fields.refresh();
    showLeft(pages.map((page) => {
      const own = page.refresh();
      const problem = fields.rivals(page.key).length ? "collided" : own;
      page.tab.dataset.tone = !problem ? page.filled ?? "ok" : problem === "empty" ? "" : "warn";
      page.tab.title = `${page.title}: ${PROBLEMS[problem]?.toLowerCase() ?? "wypełnione"}`;
      return problem;
    }));
    handIn.tab.dataset.tone = unsaved.state.package.is_current && !unsaved.edits.size ? "ok" : "";
    showWhere();
    zip.refresh();
  }

  // A form whose kernel was restarted cannot be told by the kernel that a newer one has opened.
  function onOpened({ detail }) {
    if (detail.storage === content.storage && detail.opened_at > content.opened_at) {
      unsaved.isClosed = true;
      refresh();
    }
  }

  window.dispatchEvent(new CustomEvent(OPENED, { detail: content }));
  window.addEventListener(OPENED, onOpened);
  // Another tab may have written since, and the code may have been edited.
  root.addEventListener("focusin", ({ relatedTarget }) => root.contains(relatedTarget) || unsaved.flush());
  root.onpointerenter = () => unsaved.flush();
  const resizing = new ResizeObserver(() => requestAnimationFrame(() => fields.grow()));
  resizing.observe(root);
  unsaved.collect();
  refresh();
  unsaved.flush();
  return () => {
    unsaved.close();
    resizing.disconnect();
    window.removeEventListener(OPENED, onOpened);
  };
}

export default { render };
