// What the form and the practice panel share: pages that fit a laptop, with a turn on one side and fields on the other.

/** Makes a group one stop of Tab. Arrows, Home and End move inside it. */
function roam(group, selector) {
  const items = () => [...group.querySelectorAll(selector)];
  const rest = (at) => items().forEach((each) => (each.tabIndex = each === at ? 0 : -1));
  group.addEventListener("focusin", ({ target }) => target.matches(selector) && rest(target));
  group.addEventListener("keydown", (event) => {
    const [all, at] = [items(), items().indexOf(event.target)];
    const to = { ArrowRight: at + 1, ArrowDown: at + 1, ArrowLeft: at - 1, ArrowUp: at - 1, Home: 0, End: all.length - 1 }[event.key];
    if (at < 0 || to === undefined) return;
    event.preventDefault();
    all.at(to % all.length).focus();
  });
  rest(items()[0]);
  return rest;
}

/** A turn from board.html. Whatever has a name in it calls `onCite` with that name, and whether a mouse did it. */
function turnBoard(html, onCite) {
  const element = h("div", { className: "board", innerHTML: html, role: "group", ariaLabel: "Tura" });
  const cites = [...element.querySelectorAll("[data-cite]")];
  const sources = element.querySelectorAll(".sources details");
  const group = `m5-${Math.random()}`; // one source is open at a time
  sources.forEach((each) => Object.assign(each, { name: group }).firstElementChild.setAttribute("tabindex", -1));
  for (const each of cites) {
    Object.assign(each, { role: "button", ariaLabel: each.dataset.cite, title: each.textContent });
    each.onclick = (event) => {
      event.preventDefault(); // or a source would fold
      onCite(each.dataset.cite, event.type === "click");
    };
    each.onkeydown = (event) => [" ", "Enter"].includes(event.key) && !event.ctrlKey && !event.metaKey ? each.onclick(event) : undefined;
    each.onfocus = () => each.closest("details")?.setAttribute("open", "");
  }
  roam(element, "[data-cite], :is(.asked, .layers) summary");
  const mark = (names) => cites.forEach((each) => (each.ariaPressed = names.includes(each.dataset.cite)));
  return { element, mark };
}

/** A puzzle's pointer is chosen in the list or by a click in the turn, and both show it. */
function puzzleBoard(about, list) {
  const board = turnBoard(about.board, (name) => {
    list.value = list.value === name ? "" : name;
    list.dispatchEvent(new Event("change"));
  });
  return { element: board.element, refresh: () => board.mark([list.value]) };
}

/** Where there is room, a list shows all its choices at once. */
function unfold(list) {
  list.options[0].hidden = true;
  list.size = list.options.length - 1;
  list.value = "";
}

function sides(left, ...right) {
  return h("div", { className: "sides" }, left, h("div", { className: "answers" }, ...right));
}

/** A page is { group, label, title, pane, first }, where `first` takes the focus. `status` stands in the footer. */
function desk(pages, status, onOpen) {
  const tabs = h("div", { className: "tabs", role: "tablist" });
  pages.forEach((page, place) => {
    if (page.group && page.group !== pages[place - 1]?.group) tabs.append(h("span", { className: "muted" }, page.group));
    page.tab = Object.assign(button(page.label, () => open(page)), { role: "tab", ariaLabel: page.title, title: page.title });
    page.tab.classList.toggle("apart", !page.group);
    tabs.append(page.tab);
  });
  const restAt = roam(tabs, "button");
  const step = (by) => () => open(pages[pages.indexOf(made.current) + by] ?? made.current);
  const [previous, next] = [button("← Wstecz", step(-1)), button("Dalej →", step(1), "main")];
  [previous.title, next.title] = ["Ctrl+Shift+Enter", "Ctrl+Enter"];
  const keys = h("span", { className: "muted keys" }, "Ctrl+Enter: dalej · z Shift: wstecz", h("br"), "F2: do tury i z powrotem");
  // It takes the focus of a stray click, or the next keys would be JupyterLab's shortcuts.
  const element = h("div", { className: "desk", tabIndex: -1 }, tabs, ...pages.map((each) => each.pane),
    h("div", { className: "footer" }, h("div", { className: "status" }, ...status), keys, h("div", { className: "steps" }, next, previous)));

  function show(page) {
    made.current = page;
    for (const each of pages) [each.pane.hidden, each.tab.ariaSelected] = [each !== page, each === page];
    [previous.disabled, next.disabled] = [page === pages[0], page === pages.at(-1)];
    restAt(page.tab);
  }

  function open(page) {
    show(page);
    onOpen();
    page.first.focus({ preventScroll: true });
    element.scrollIntoView({ block: "nearest" });
  }

  let leftField;
  element.addEventListener("keydown", (event) => {
    const { pane, first } = made.current;
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      step(event.shiftKey ? -1 : 1)();
    } else if (event.key === "F2" && event.target.closest(".board")) {
      (pane.contains(leftField) ? leftField : first).focus();
    } else if (event.key === "F2") {
      leftField = event.target;
      pane.querySelector('.board [tabindex="0"]')?.focus();
    }
  });
  const made = { element, open, next };
  show(pages[0]);
  return made;
}
