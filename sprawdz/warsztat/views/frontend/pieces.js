// Pointing at evidence. What is chosen is stored as data, a JSON list, beside the typed text.

/** A mouse easily misses a letter, and half a word or number is not checked. */
function widenToWords(range) {
  const { startContainer: first, startOffset: start, endContainer: last, endOffset: end } = range;
  if (/\S/.test(first.data?.[start] ?? "")) range.setStart(first, first.data.slice(0, start).search(/\S*$/));
  if (/\S/.test(last.data?.[end - 1] ?? "")) range.setEnd(last, end + last.data.slice(end).search(/\s|$/));
}

function readPieces(stored) {
  try {
    return JSON.parse(stored).filter((each) => each?.kind);
  } catch {
    return [];
  }
}

const identity = ({ kind, name, value }) => JSON.stringify([kind, name, value ?? null]);

function pieceLabel({ kind, name, value = null }) {
  const shown = new Map([[null, "None"], [true, "True"], [false, "False"]]).get(value) ?? (Array.isArray(value) ? "[]" : value);
  return { quote: `„${name}”`, absence: `brak ${name} w sources`, field: `${name}=${shown}` }[kind] ?? name;
}

/** A case's turn, where a click or a selection cites; the list of what is cited; and the chunks that can be called absent. */
function piecePicker(about, area, stored) {
  const chosen = () => readPieces(stored.read());
  const board = turnBoard(about.board, (name, byMouse) =>
    (byMouse ? toggleAndType : toggle)(about.pieces.find((each) => each.name === name)));
  const cited = h("div", { className: "cited" });
  const restAt = roam(cited, "button");

  function toggle(piece) {
    const others = chosen().filter((each) => identity(each) !== identity(piece));
    stored.write(JSON.stringify(others.length < chosen().length ? others : [...others, piece]));
  }

  function toggleAndType(piece) {
    toggle(piece);
    area.focus({ preventScroll: true });
  }

  const quote = button("Cytuj zaznaczenie", () => {
    const selection = window.getSelection();
    if (selection.toString().trim()) {
      widenToWords(selection.getRangeAt(0));
      toggleAndType({ kind: "quote", name: selection.toString().trim() });
    }
    quote.hidden = true;
  }, "main quote");
  Object.assign(quote, { hidden: true, onmousedown: (event) => event.preventDefault() }); // keeps the selection
  board.element.tabIndex = -1;
  board.element.addEventListener("focusout", () => (quote.hidden = true));
  board.element.addEventListener("mouseup", (event) => {
    if (event.target === quote) return;
    const [selection, box] = [window.getSelection(), board.element.getBoundingClientRect()];
    quote.hidden = !selection.toString().trim() || !board.element.contains(selection.anchorNode);
    quote.style.left = `${Math.max(0, Math.min(event.clientX - box.left, box.width - 170))}px`;
    quote.style.top = `${event.clientY - box.top + board.element.scrollTop + 14}px`;
  });

  // Arrows change a closed list's value, so choosing and citing are two steps.
  const absent = chooser(about.absent, () => (add.hidden = !absent.value));
  Object.assign(absent, { ariaLabel: "Brak w źródłach" }).firstChild.textContent = "Brak fragmentu…";
  const add = button("Cytuj brak", () => {
    toggleAndType({ kind: "absence", name: absent.value });
    [absent.value, add.hidden] = ["", true];
  }, "main");
  add.hidden = true;
  board.element.querySelector(".sources .cites").append(absent, add);
  board.element.append(quote);

  function refresh() {
    if (cited.shown === stored.read()) return;
    cited.shown = stored.read();
    const names = new Set(chosen().map(identity));
    board.mark(about.pieces.filter((each) => names.has(identity(each))).map((each) => each.name));
    cited.replaceChildren(...chosen().map((piece) => Object.assign(
      button(h("span", {}, pieceLabel(piece)), () => toggleAndType(piece)), { title: `Usuń: ${pieceLabel(piece)}` })));
    restAt(cited.firstChild);
  }

  return { board: board.element, cited, refresh };
}
