// The marking tool: one question across the class, by keyboard alone.

const KEYS_HELP = [["Enter", "zatwierdź i dalej"], ["1–9", "uwaga i dalej"], ["Shift+1–9", "uwaga, zostań"], ["0", "zero punktów"],
  ["N", "nowa uwaga"], ["E, 1–9", "zmień uwagę"], ["K", "komentarz"], ["P", "własne punkty"], ["R", "rozdziel grupę"],
  ["Z", "cofnij"], ["↑ ↓", "odpowiedzi"], ["← →", "pytania"], ["U", "ukryj nazwiska"], ["T", "tabela"], ["W", "zapisz pliki z ocenami"]];
const NO_MARK = { items: [], comment: "", points: null };

function render({ model, el }) {
  const root = Object.assign(mount(el), { tabIndex: 0 });
  root.classList.add("marking");
  const [tabs, status, body, editor] = [h("div", { className: "line" }), h("div"), h("div"), h("div")];
  const help = h("div", { className: "line" }, ...KEYS_HELP.map(([key, what]) => h("span", { className: "muted" }, h("kbd", {}, key), ` ${what}`)));
  root.append(tabs, status, editor, body, help);
  const line = new Line(model, model.get("content").storage, onReply);
  let view = null;
  let place = 0;
  let table = null;
  let said = "";
  let areNamesHidden = false;
  let isChoosingItem = false;

  const group = () => view.groups[place];
  const keysOf = (each) => each.wordings.flatMap((wording) => wording.keys);
  const items = () => Object.entries(view.items).filter(([, item]) => item && ["", view.question].includes(item.question));
  const left = () => view.groups.filter((each) => !each.mark).flatMap(keysOf).length;
  const signed = (points) => `${points > 0 ? "+" : ""}${polish(points)}`;
  const openQuestion = (question, at) => line.ask({ what: "question", question, at });
  const here = () => ({ question: view.question, at: group() && keysOf(group())[0] });

  function pointsOf({ automatic, most, mark }) {
    const given = automatic + (mark?.items ?? []).reduce((sum, id) => sum + (view.items[id]?.points ?? 0), 0);
    return Math.min(most, Math.max(0, mark?.points ?? given));
  }

  function onReply(reply) {
    if (reply.view) {
      [view, table] = [reply.view, null];
      const found = view.groups.findIndex((each) => (reply.at ? keysOf(each).includes(reply.at) : !each.mark));
      place = Math.max(0, found);
    }
    if (reply.table) {
      table = classTable(reply, (name, number) => (areNamesHidden ? `Osoba ${number + 1}` : name), (key) => line.ask({ what: "student", key }));
    }
    if (reply.student !== undefined && table) {
      table.student.innerHTML = reply.student;
      table.student.scrollIntoView({ block: "nearest" });
    }
    if (reply.written) said = `Pliki z ocenami są aktualne. ${reply.written}`;
    reply.view || reply.table ? show() : showStatus();
  }

  function mark(change, also = {}) {
    said = "";
    group().mark = { ...NO_MARK, ...group().mark, ...change };
    line.take({ question: view.question, marks: Object.fromEntries(keysOf(group()).map((key) => [key, group().mark])), ...also });
  }

  function advance() {
    const next = [...view.groups.slice(place), ...view.groups].find((each) => !each.mark);
    const at = view.questions.findIndex((each) => each.id === view.question);
    const question = [...view.questions.slice(at + 1), ...view.questions.slice(0, at)].find((each) => each.left);
    if (next) place = view.groups.indexOf(next);
    else if (question) openQuestion(question.id);
    else said = "Wszystkie odpowiedzi są ocenione. Naciśnij W, aby zapisać pliki z ocenami.";
  }

  function toggle(id, stays) {
    const had = group().mark?.items ?? [];
    mark({ items: had.includes(id) ? had.filter((each) => each !== id) : [...had, id] });
    if (!stays && !had.includes(id)) advance();
  }

  function split(keys) {
    line.take({ question: view.question, splits: keys }, { what: "question", question: view.question, at: keys[0] });
  }

  /** A line of fields. Enter saves and Escape leaves; `save` returns a complaint if it cannot. */
  function edit(fields, save) {
    const inputs = fields.map(({ label, ...rest }) => h("input", { ariaLabel: label, ...rest }));
    const complaint = h("span", { className: "muted" }, "Enter zapisuje, Esc anuluje.");
    const close = () => { editor.replaceChildren(); show(); root.focus({ preventScroll: true }); };
    const onkeydown = (event) => {
      if (event.key === "Escape") close();
      if (event.key !== "Enter") return;
      const problem = save(...inputs.map((each) => (each.type === "checkbox" ? each.checked : each.value.trim())));
      problem ? (complaint.textContent = problem) : close();
    };
    editor.replaceChildren(h("div", { className: "card info line editor", onkeydown },
      ...inputs.flatMap((input, at) => [fields[at].label, input]), complaint));
    inputs[0].focus({ preventScroll: true });
    inputs[0].select();
  }

  const number = (text) => Number(text.replace(",", ".").replace("−", "-"));

  function editItem(id) {
    const old = view.items[id] ?? { comment: "", points: 0, question: "" };
    edit([{ label: "Uwaga", value: old.comment, className: "wide", placeholder: id ? "pusta treść usuwa uwagę" : "" },
      { label: "Punkty", value: id ? polish(old.points) : "", placeholder: "np. -0,2", size: 7 },
      { label: "Tylko w tym pytaniu", type: "checkbox", checked: Boolean(old.question) }], (comment, points, isLocal) => {
      if (!(Math.abs(number(points)) <= 1000)) return "Punkty muszą być liczbą, np. -0,2.";
      if (!comment && !id) return "Wpisz treść uwagi.";
      const [name, item] = [id ?? newId(), comment ? { comment, points: number(points), question: isLocal ? view.question : "" } : null];
      view.items[name] = item;
      said = "";
      if (id) line.take({ question: view.question, items: { [name]: item } });
      else mark({ items: [...(group().mark?.items ?? []), name] }, { items: { [name]: item } });
    });
  }

  const editComment = () => edit([{ label: "Komentarz", value: group().mark?.comment ?? "", className: "wide" }], (comment) => mark({ comment }));

  const editPoints = () => edit([{ label: "Własne punkty", value: polish(pointsOf(group())), size: 7 }], (text) => {
    const most = group().most;
    if (text && !(number(text) >= 0 && number(text) <= most + 0.005)) return `Wpisz liczbę od 0 do ${polish(most)} albo zostaw puste pole.`;
    mark({ points: text ? number(text) : null });
  });

  function turn(step) {
    const at = view.questions.findIndex((each) => each.id === view.question);
    openQuestion(view.questions.at((at + step) % view.questions.length).id);
  }

  const anywhere = {
    KeyT: () => line.ask(table ? { what: "question", ...here() } : { what: "table" }),
    KeyW: () => line.ask({ what: "write" }),
    KeyU: () => { areNamesHidden = !areNamesHidden; if (table) line.ask({ what: "table" }); },
  };
  const inQuestion = {
    ArrowLeft: () => turn(-1),
    ArrowRight: () => turn(1),
    KeyZ: () => { said = ""; line.take({ undo: true }, { what: "undone", ...here() }); },
  };
  const onGroup = {
    Enter: () => { if (!group().mark) mark({}); advance(); },
    Digit0: () => { mark({ points: 0 }); advance(); },
    ArrowUp: () => (place = Math.max(0, place - 1)),
    ArrowDown: () => (place = Math.min(view.groups.length - 1, place + 1)),
    KeyN: () => editItem(),
    KeyE: () => (isChoosingItem = true),
    KeyK: editComment,
    KeyP: editPoints,
    KeyR: () => split(keysOf(group())),
  };

  /** Keys wait while an answer from Python is due, so that none lands on a text that was not shown. */
  function act(action) {
    if (!view || line.asked) return;
    action();
    show();
  }

  // JupyterLab would otherwise take the focus for its cell.
  root.addEventListener("mousedown", (event) => event.stopPropagation());
  root.addEventListener("keydown", (event) => {
    if (event.target.matches("input") || event.ctrlKey || event.metaKey || event.altKey) return;
    const code = event.code.replace(/^Numpad(?=\d)/, "Digit").replace("NumpadEnter", "Enter");
    const id = view && /^Digit[1-9]$/.test(code) && items()[code.at(-1) - 1]?.[0];
    const isEditing = isChoosingItem;
    isChoosingItem = false;
    const onItem = id && (() => (isEditing ? editItem(id) : toggle(id, event.shiftKey)));
    const action = anywhere[code] ?? (!table && (inQuestion[code] ?? (view && group() && (onGroup[code] ?? onItem))));
    if (!action || (code === "Enter" && event.target !== root)) return;
    event.preventDefault();
    if (!event.repeat || code.startsWith("Arrow")) act(action);
  });

  /** The keys go on working after a click. */
  const control = (label, action, className) => button(label, () => { root.focus({ preventScroll: true }); act(action); }, className);

  function showStatus() {
    const [tone, text] = line.error ? ["bad", line.error]
      : line.isLate && line.asked?.what !== "write" ? ["warn", `Brak odpowiedzi. Kroki zapisane na razie tylko w przeglądarce: ${line.steps.length}. `
        + "Jeśli to trwa, uruchom ponownie komórki notatnika albo polecenie oznacz."]
      : line.steps.length || line.asked ? ["off", "Chwila…"] : ["ok", said || "Wszystkie kroki są zapisane na dysku."];
    status.replaceChildren(h("div", { className: `card text status ${tone}` }, isChoosingItem ? "Naciśnij numer uwagi, którą chcesz zmienić." : text));
    root.ariaBusy = Boolean(line.asked);
  }

  function showGroup(current) {
    const count = keysOf(current).length;
    const chosen = current.mark?.items ?? [];
    return h("div", { className: "halves" },
      h("div", { className: "aside" }, h("div", { innerHTML: current.result + view.model }),
        h("b", {}, "Uwagi"), items().length ? "" : h("div", { className: "muted" }, "Nie ma jeszcze żadnej. Dodaj ją klawiszem N."),
        ...items().map(([id, item], at) => h("div", { className: "line" },
          control(`${at < 9 ? `${at + 1}. ` : ""}${item.comment} (${signed(item.points)})`, () => toggle(id, true), `item${chosen.includes(id) ? " main" : ""}`),
          control("zmień", () => editItem(id), "link")))),
      h("div", {},
        h("div", { className: "line head" }, h("b", {}, `Grupa ${place + 1} z ${view.groups.length}, liczba odpowiedzi: ${count}`),
          h("span", { className: `chip points ${current.mark ? "ok" : "off"}` }, `${current.mark ? "✓ " : ""}${polish(pointsOf(current))} / ${polish(current.most)} pkt`),
          current.needs_a_person ? h("span", { className: "chip warn" }, "automat nie umiał ocenić") : "",
          control("Zatwierdź", onGroup.Enter), control("Cofnij", inQuestion.KeyZ)),
        current.mark?.comment ? h("div", { className: "card info text" }, current.mark.comment) : "",
        ...current.wordings.map(({ keys, names, answer }) => h("div", { className: "card wording" }, h("div", { innerHTML: answer }),
          h("div", { className: "muted" }, areNamesHidden ? `Liczba osób: ${names.length}` : names.join(", "), " ",
            count > keys.length ? control("wydziel z grupy", () => split(keys), "link") : "")))));
  }

  function show() {
    showStatus();
    if (!view) return;
    view.questions.find((each) => each.id === view.question).left = left();
    tabs.replaceChildren(...view.questions.map(({ id, title, left }) =>
      control(left ? `${title} (${left})` : `✓ ${title}`, () => openQuestion(id), `piece${id === view.question && !table ? " main" : ""}`)),
    control("Tabela grupy", anywhere.KeyT, `piece${table ? " main" : ""}`), control("Zapisz pliki z ocenami", anywhere.KeyW, "piece"));
    const hadFocus = body.contains(document.activeElement);
    body.replaceChildren(table ? table.element : group() ? showGroup(group()) : "Nikt nie odpowiedział na to pytanie.");
    if (hadFocus) root.focus({ preventScroll: true });
  }

  openQuestion();
  show();
  return () => line.close();
}

export default { render };
