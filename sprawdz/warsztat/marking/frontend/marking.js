// The marking tool: one question across the class, by keyboard alone.

const KEYS_HELP = [["Enter", "zatwierdź"], ["1–9", "uwaga"], ["Shift+1–9", "i zostań"], ["0", "zero"],
  ["N", "nowa uwaga"], ["E, 1–9", "zmień"], ["K", "komentarz"], ["P", "punkty"], ["R", "rozdziel"],
  ["Z", "cofnij"], ["Y", "ponów"], ["↑ ↓", "odpowiedzi"], ["← →", "pytania"], ["U", "nazwiska"]];
const NO_MARK = { items: [], comment: "", points: null };
const MOST_UNDONE = 200;

function render({ model, el }) {
  const root = Object.assign(mount(el), { tabIndex: 0 });
  root.classList.add("marking");
  const [tabs, status, body] = [h("div", { className: "line tabs" }), h("div", { className: "notices" }), h("div", { className: "body" })];
  const [context, answers, panel] = [h("div", { className: "column" }), h("div", { className: "column" }), h("div")];
  const help = h("div", { className: "line help" }, ...KEYS_HELP.map(([key, what]) => h("span", { className: "muted" }, h("kbd", {}, key), ` ${what}`)));
  const { storage } = model.get("content");
  // `digits` holds, for each question, the comment behind each key. A key never comes to mean another one.
  const memory = tabMemory(storage, { undo: [], redo: [], digits: {}, clashes: [], hidesNames: false, typing: null, at: {} });
  const editor = new Editor(onTyping);
  const columns = h("div", { className: "columns" }, context, answers, h("div", { className: "column marks" }, editor.element, panel));
  root.append(tabs, status, body, help);
  const line = new Line(model, storage, onReply, () => ({ ...shown(), unless: revision }));
  let [view, table, revision, acceptance, place, said, isChoosingItem] = [null, null, null, null, 0, "", false];

  const group = () => view.groups[place];
  const keysOf = (each) => each.wordings.flatMap((wording) => wording.keys);
  const each = (keys, value) => Object.fromEntries(keys.map((key) => [key, value]));
  const signed = (points) => `${points > 0 ? "+" : ""}${polish(points)}`;
  const here = () => (view ? { question: view.question, at: group() && keysOf(group())[0] } : memory.at);
  const shown = () => ({ what: table ? "table" : "question", hidesNames: memory.hidesNames, ...here() });
  const openQuestion = (question, at) => line.ask({ what: "question", question, at });
  const titleOf = (question) => view?.questions.find(({ id }) => id === question)?.title ?? question;

  /** This question's own comments first, each with its key if it has one. */
  function items() {
    const offered = (question) => Object.keys(view.items).filter((id) => view.items[id]?.question === question);
    const chosen = (group()?.mark?.items ?? []).filter((id) => view.items[id]);
    const [ids, digits] = [[...new Set([...offered(view.question), ...offered(""), ...chosen])], (memory.digits[view.question] ??= [])];
    digits.push(...ids.filter((id) => !digits.includes(id)).slice(0, Math.max(0, 9 - digits.length)));
    return ids.map((id) => ({ id, digit: digits.indexOf(id) + 1, ...view.items[id] }));
  }

  function pointsOf({ proposed, most, mark }) {
    const given = proposed + (mark?.items ?? []).reduce((sum, id) => sum + (view.items[id]?.points ?? 0), 0);
    return Math.min(most, Math.max(0, mark?.points ?? given));
  }

  function onReply(reply) {
    memory.clashes.push(...(reply.clashes ?? []));
    // An open box keeps the answer that it was opened on. Saving it will show a clash, if there is one.
    if (reply.isFollowed && editor.isOpen) return showStatus();
    if (reply.view) takeView(reply);
    if (reply.table && !(reply.isFollowed && table?.isReading)) {
      table = classTable(reply, (key) => line.ask({ ...shown(), what: "student", key }), (id, answer) => act(() => write({ [id]: answer })));
    }
    if (reply.revision) ({ revision, acceptance } = reply);
    if (reply.student !== undefined && table) Object.assign(table, { isReading: true }).student.innerHTML = reply.student;
    if (reply.written) said = reply.written;
    if ((reply.written || reply.clashes?.length) && !line.asked && !editor.isOpen) line.ask(shown());
    reply.view || reply.table ? show() : showStatus();
    if (reply.view && memory.typing && !editor.isOpen) reopen(memory.typing);
  }

  function takeView(reply) {
    const [at, before] = [reply.isFollowed ? here().at : reply.asked.at, view && JSON.stringify(group())];
    [view, table] = [reply.view, null];
    const places = [(one) => keysOf(one).includes(at), (one) => one.waits && !one.mark].map((is) => view.groups.findIndex(is));
    place = places.find((found) => found >= 0) ?? 0;
    if (reply.isFollowed && before !== JSON.stringify(group())) said = "Ta odpowiedź albo jej ocena zmieniła się właśnie w innym oknie.";
  }

  function take(label, change, ask) {
    const step = { question: view.question, ...change };
    memory.undo = [...memory.undo.slice(-MOST_UNDONE), { id: line.take(step, ask), label, ...here() }];
    [memory.redo, said] = [[], ""];
  }

  /** Undo and redo alike: the last step of one list is taken back, and that goes on the other. */
  function reverse(from, to, verb) {
    const last = memory[from].pop();
    if (last) memory[to].push({ ...last, id: line.take({ undoes: last.id }, { what: "question", question: last.question, at: last.at }) });
    said = last ? `${verb}: ${last.label} (${titleOf(last.question)}).` : "W tej karcie nie ma takiego kroku.";
  }

  function mark(label, change, newItems = {}) {
    const [target, keys] = [group(), keysOf(group())];
    const next = { ...NO_MARK, ...target.mark, ...change };
    const used = next.items.filter((id) => view.items[id] && !target.mark?.items.includes(id));
    const saw = { marks: each(keys, target.mark), items: Object.fromEntries(used.map((id) => [id, view.items[id]])) };
    take(label, { marks: each(keys, next), items: newItems, saw });
    Object.assign(view.items, newItems);
    target.mark = next;
  }

  function advance() {
    const isRead = view.groups.some((one) => one.waits);
    const next = [...view.groups.slice(place), ...view.groups].find((one) => !one.mark && (one.waits || !isRead));
    const at = view.questions.findIndex(({ id }) => id === view.question);
    const question = [...view.questions.slice(at + 1), ...view.questions.slice(0, at)].find(({ left }) => left);
    if (next) place = view.groups.indexOf(next);
    else if (question) openQuestion(question.id);
    else said = "Wszystkie odpowiedzi są ocenione. Naciśnij W, aby zapisać pliki z ocenami.";
  }

  /** Returns whether the comment was added. On top of own points, it moves those. */
  function toggle(id, item = view.items[id], newItems = {}) {
    const { items: had, points } = group().mark ?? NO_MARK;
    const adds = !had.includes(id);
    const moved = points === null ? null : Math.min(group().most, Math.max(0, points + (adds ? item.points : -item.points)));
    mark(`${adds ? "dodanie" : "zdjęcie"} uwagi „${item.comment}”`, { items: adds ? [...had, id] : had.filter((one) => one !== id), points: moved }, newItems);
    return adds;
  }

  const split = (keys) => take("rozdzielenie grupy", { splits: each(keys, true) }, { what: "question", question: view.question, at: keys[0] });
  const write = (decisions = {}) => line.ask({ what: "write", hidesNames: memory.hidesNames, answers: decisions });

  const boxes = {
    comment: () => [[{ label: "Komentarz", tag: "textarea", rows: 4, value: group().mark?.comment ?? "" }],
      (comment) => mark(`komentarz „${comment}”`, { comment })],
    points: () => [[{ label: "Własne punkty", value: polish(pointsOf(group())), size: 7 }], (text) => {
      const { most } = group();
      if (text && !(toNumber(text) >= 0 && toNumber(text) <= most + 0.005)) return `Wpisz liczbę od 0 do ${polish(most)} albo zostaw puste pole.`;
      mark(`własne punkty (${text || "brak"})`, { points: text ? toNumber(text) : null });
    }],
    item(id) {
      const old = view.items[id] ?? null;
      return [[{ label: "Uwaga", tag: "textarea", rows: 2, value: old?.comment ?? "", placeholder: old ? "pusta treść usuwa uwagę" : "" },
        { label: "Punkty", value: old ? signed(old.points) : "", placeholder: "np. -0,2", size: 7 },
        { label: "Tylko w tym pytaniu", type: "checkbox", checked: !old || Boolean(old.question) }], (comment, typed, isLocal) => {
        const points = toNumber(typed);
        if (!comment && !old) return "Wpisz treść uwagi.";
        if (!(Math.abs(points) <= 1000)) return "Punkty muszą być liczbą, np. -0,2.";
        if (points > 0 && !typed.startsWith("+")) return `Dopisz znak: -${typed} odejmie punkty, a +${typed} je doda.`;
        const [name, item] = [id ?? newId(), comment ? { comment, points, question: isLocal ? old?.question || view.question : "" } : null];
        if (!old) return void toggle(name, item, { [name]: item });
        take(`${item ? "zmiana" : "usunięcie"} uwagi „${old.comment}”`, { items: { [id]: item }, saw: { items: { [id]: old } } });
        view.items[id] = item;
      }];
    },
  };

  function openBox(kind, id, typed) {
    memory.typing = { kind, id, ...here() };
    editor.open(...boxes[kind](id), typed);
  }

  function onTyping(typed) {
    memory.typing = typed && { ...memory.typing, typed };
    memory.save();
    if (!typed) (show(), root.focus({ preventScroll: true }));
  }

  /** After a reload. Words meant for an answer that is no longer there are shown, and go to no other. */
  function reopen({ kind, id, at, typed }) {
    if (group() && keysOf(group()).includes(at)) return openBox(kind, id, typed);
    [memory.typing, said] = [null, `Odpowiedź, do której pisano, już się zmieniła. Niezapisany tekst: ${typed[0]}`];
    showStatus();
  }

  function turn(step) {
    const read = view.questions.filter(({ id, to_read }) => to_read || id === view.question);
    const among = read.length > 1 ? read : view.questions;
    openQuestion(among.at((among.findIndex(({ id }) => id === view.question) + step) % among.length).id);
  }

  const anywhere = {
    KeyT: () => line.ask({ ...shown(), what: table ? "question" : "table" }),
    KeyW: () => write(),
    KeyU: () => { [memory.hidesNames, said] = [!memory.hidesNames, ""]; if (table) line.ask(shown()); },
  };
  const inQuestion = {
    ArrowLeft: () => turn(-1),
    ArrowRight: () => turn(1),
    KeyZ: () => reverse("undo", "redo", "Cofnięto"),
    KeyY: () => reverse("redo", "undo", "Ponowiono"),
  };
  const onGroup = {
    Enter: () => { if (!group().mark) mark("zatwierdzenie", {}); advance(); },
    Digit0: () => { mark("zero punktów", { points: 0 }); advance(); },
    ArrowUp: () => (place = Math.max(0, place - 1)),
    ArrowDown: () => (place = Math.min(view.groups.length - 1, place + 1)),
    KeyN: () => openBox("item"),
    KeyE: () => (isChoosingItem = true),
    KeyK: () => openBox("comment"),
    KeyP: () => openBox("points"),
    KeyR: () => keysOf(group()).length > 1 && split(keysOf(group())),
  };

  /** Keys wait while an answer from Python is due, so that none lands on a text that was not shown. */
  function act(action) {
    if (editor.isOpen) return editor.complain("Najpierw zapisz (Enter) albo anuluj (Esc).");
    if (!view || line.asked) return;
    action();
    show();
  }

  // JupyterLab would otherwise take the focus for its cell.
  root.addEventListener("mousedown", (event) => event.stopPropagation());
  root.addEventListener("keydown", (event) => {
    if (event.ctrlKey !== event.altKey || event.metaKey) return; // both at once are AltGr, as in "ż"
    if (editor.isOpen) return editor.onKey(event);
    if (event.altKey || event.getModifierState("AltGraph") || event.target.matches("select")) return;
    const code = event.code.replace(/^Numpad(?=\d)/, "Digit").replace("NumpadEnter", "Enter");
    const id = view && /^Digit[1-9]$/.test(code) && items().find(({ digit }) => digit === Number(code.at(-1)))?.id;
    const isEditing = isChoosingItem;
    isChoosingItem = false;
    const onItem = id && (() => (isEditing ? openBox("item", id) : toggle(id) && !event.shiftKey && advance()));
    const action = anywhere[code] ?? (!table && (inQuestion[code] ?? (view && group() && (onGroup[code] ?? onItem))));
    if (!action || (code === "Enter" && event.target !== root)) return;
    event.preventDefault();
    if (!event.repeat || code.startsWith("Arrow")) act(action);
  });

  /** The keys go on working after a click. */
  const control = (label, action, className) => button(label, () => { root.focus({ preventScroll: true }); act(action); }, className);

  function describe(change) {
    const ofMark = (one) => (one ? [one.points === null ? "" : `${polish(one.points)} pkt`, ...one.items.map((id) => view?.items[id]?.comment), one.comment]
      .filter(Boolean).join("; ") || "zatwierdzone bez uwag" : "bez oceny");
    const ofItem = (one) => (one ? `uwaga „${one.comment}” (${signed(one.points)})` : "uwaga usunięta");
    return [...new Set([...Object.values(change.marks ?? {}).map(ofMark), ...Object.values(change.items ?? {}).map(ofItem)])].join(" | ");
  }

  function showClash(clash) {
    const { step, found } = clash;
    const settle = () => (memory.clashes = memory.clashes.filter((one) => one !== clash));
    const insist = () => {
      const saw = Object.fromEntries(["marks", "items", "splits"].map((part) => [part, { ...step.saw?.[part], ...found[part] }]));
      settle();
      take("zapis mimo konfliktu", { ...step, saw }, { what: "question", question: step.question, at: Object.keys(step.marks ?? {})[0] });
    };
    return h("div", { className: "card bad line clash" },
      step.undoes ? h("span", { className: "wide" }, h("b", {}, "Konflikt. "), `Nie cofnięto tego, co ktoś później zmienił: ${describe(found)}.`)
        : h("span", { className: "wide text" }, h("b", {}, `Konflikt (${titleOf(step.question)}). `),
          `W innym oknie zapisano: ${describe(found)}.\nTwoja zmiana NIE jest zapisana: ${describe(step)}.`),
      step.undoes ? "" : control("Zapisz moją", insist), control(step.undoes ? "Rozumiem" : "Zostaw tamtą", settle));
  }

  function showStatus() {
    const [tone, text] = line.error ? ["bad", line.error]
      : line.isLate && line.asked?.what !== "write" ? ["warn", `Brak odpowiedzi. Kroki zapisane na razie tylko w przeglądarce: ${line.steps.length}. `
        + "Jeśli to trwa, uruchom ponownie komórki notatnika albo polecenie oznacz."]
      : line.steps.length || line.asked ? ["off", "Chwila…"]
      : memory.clashes.length ? ["warn", "Rozstrzygnij konflikt."] : ["ok", said || "Wszystkie kroki są zapisane na dysku."];
    const message = isChoosingItem ? "Naciśnij numer uwagi, którą chcesz zmienić." : text;
    const state = JSON.stringify([tone, message, memory.clashes, Boolean(view)]);
    if (status.shown !== state) status.replaceChildren(h("div", { className: `card text status ${tone}`, role: "status" }, message), ...memory.clashes.map(showClash));
    [status.shown, root.ariaBusy] = [state, Boolean(line.asked)];
    memory.save();
  }

  function showTabs() {
    const current = view.questions.find(({ id }) => id === view.question);
    if (!table) current.left = view.groups.filter((one) => one.waits && !one.mark).flatMap(keysOf).length;
    const [all, left] = ["to_read", "left"].map((name) => view.questions.reduce((sum, one) => sum + one[name], 0));
    const isTab = (one) => one.to_read || one === current;
    const others = chooser(view.questions.filter((one) => !isTab(one)).map(({ id, title }) => [id, title]), ({ target }) => {
      root.focus({ preventScroll: true });
      act(() => openQuestion(target.value));
    });
    Object.assign(others, { className: "piece", ariaLabel: "Inne odpowiedzi" }).options[0].label = "inne odpowiedzi…";
    const undoAcceptance = () => take("cofnięcie uznania reszty", { undoes: acceptance }, shown());
    tabs.replaceChildren(h("b", { className: "progress" }, `Ocenione: ${all - left} z ${all}`), h("progress", { value: all - left, max: all || 1 }),
      ...view.questions.filter(isTab).map(({ id, title, left, to_read }) =>
        control(left ? `${title} (${left})` : `${to_read ? "✓ " : ""}${title}`, () => openQuestion(id), `piece${id === view.question && !table ? " main" : ""}`)),
      others, h("span", { className: "wide" }), acceptance ? control("Cofnij uznanie reszty", undoAcceptance, "piece") : "",
      control("Tabela grupy (T)", anywhere.KeyT, `piece${table ? " main" : ""}`), control("Zapisz pliki z ocenami (W)", anywhere.KeyW, "piece"));
  }

  function showGroup(current) {
    const [count, given] = [keysOf(current).length, current.mark ?? NO_MARK];
    showHtml(context, current.result + view.model);
    const state = JSON.stringify([current.wordings, current.replaced, place, view.groups.length, memory.hidesNames]);
    if (answers.shown !== state) {
      answers.replaceChildren(h("div", { className: "line head" }, h("b", {}, `Grupa ${place + 1} z ${view.groups.length}, liczba odpowiedzi: ${count}`)),
        ...current.wordings.map(({ keys, names, answer }) => h("div", { className: "card wording" }, h("div", { innerHTML: answer }),
          h("div", { className: "muted" }, memory.hidesNames ? `Liczba osób: ${names.length}` : names.join(", "), " ",
            count > keys.length ? control("wydziel z grupy", () => split(keys), "link") : ""))),
        current.replaced ? h("div", { className: "card warn replaced", innerHTML: current.replaced }) : "");
      [answers.shown, answers.scrollTop] = [state, 0];
    }
    const offered = items();
    panel.replaceChildren(
      h("div", { className: "line" }, h("span", { className: `chip points ${current.mark ? "ok" : "off"}` },
        `${current.mark ? "✓ " : ""}${polish(pointsOf(current))} / ${polish(current.most)} pkt`),
        h("span", { className: "muted" }, given.points !== null ? "własne punkty" : current.mark ? "" : current.waits ? "po zatwierdzeniu" : "nie wymaga czytania")),
      h("div", { className: "line" }, control("Zatwierdź", onGroup.Enter, "main"), control("Komentarz", onGroup.KeyK), control("Punkty", onGroup.KeyP), control("Cofnij", inQuestion.KeyZ)),
      given.comment ? h("div", { className: "card info text" }, given.comment) : "",
      h("div", { className: "line" }, h("b", {}, "Uwagi"), control("nowa", onGroup.KeyN, "link")),
      ...offered.map(({ id, digit, comment, points }) => {
        const isChosen = given.items.includes(id);
        const uses = view.groups.filter((one) => one.mark?.items.includes(id)).flatMap(keysOf).length;
        return h("div", { className: "offer" },
          control(`${digit ? `${digit}. ` : ""}${comment} (${isChosen && given.points !== null ? "we własnych punktach" : signed(points)})`, () => toggle(id), `item${isChosen ? " main" : ""}`),
          h("span", { className: "muted", title: "Tyle odpowiedzi na to pytanie ma tę uwagę" }, `${uses}×`), control("zmień", () => openBox("item", id), "link"));
      }));
  }

  function show() {
    if (view) {
      const hadFocus = root.contains(document.activeElement);
      const content = table ? table.element : group() ? columns : "Nikt nie odpowiedział na to pytanie.";
      memory.at = here();
      showTabs();
      if (content === columns) showGroup(group());
      if (body.firstChild !== content) body.replaceChildren(content);
      if (hadFocus && !root.contains(document.activeElement)) root.focus({ preventScroll: true });
    }
    showStatus();
  }

  line.ask(shown());
  show();
  return () => line.close();
}

export default { render };
