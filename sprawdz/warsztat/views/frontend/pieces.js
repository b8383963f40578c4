// Pointing at evidence. What is chosen is stored as data, a JSON list, beside the typed text.

/** A mouse easily misses a letter, and half a word or number is not checked. */
function widenToWords(range) {
  const { startContainer: first, startOffset: start, endContainer: last, endOffset: end } = range;
  if (/\S/.test(first.data?.[start] ?? "")) range.setStart(first, first.data.slice(0, start).search(/\S*$/));
  if (/\S/.test(last.data?.[end - 1] ?? "")) range.setEnd(last, end + last.data.slice(end).search(/\s|$/));
}

/** `about.pieces` are on offer; an absent chunk comes from a list, and a quotation from a selection in `picture`. */
function piecePicker(about, picture, area, stored) {
  const identity = ({ kind, name, value }) => JSON.stringify([kind, name, value ?? null]);
  const offered = new Set(about.pieces.map(({ piece }) => identity(piece)));
  const [own, hint] = [h("span", { className: "line" }), h("span", { className: "muted" })];

  function chosen() {
    try {
      return JSON.parse(stored.read()).filter((each) => each?.kind);
    } catch {
      return [];
    }
  }

  function toggle(piece) {
    const others = chosen().filter((each) => identity(each) !== identity(piece));
    stored.write(JSON.stringify(others.length < chosen().length ? others : [...others, piece]));
    hint.textContent = "";
    area.focus({ preventScroll: true }); // or the next keys would be JupyterLab's shortcuts
  }

  function chip(label, onclick) {
    const made = button(label, onclick, "piece");
    made.title = label;
    made.onmousedown = (event) => event.preventDefault(); // keeps the caret and the selection
    return made;
  }

  function quote() {
    const selection = window.getSelection();
    if (picture.contains(selection.anchorNode) && selection.toString().trim()) {
      widenToWords(selection.getRangeAt(0));
      toggle({ kind: "quote", name: selection.toString().trim() });
    } else {
      hint.textContent = "Najpierw zaznacz myszą tekst w odpowiedzi albo w źródle.";
    }
  }

  const absent = chooser(about.absent, () => {
    if (absent.value) toggle({ kind: "absence", name: absent.value });
    absent.value = "";
  });
  Object.assign(absent, { className: "piece", ariaLabel: "Brak w źródłach" }).firstChild.textContent = "Brak w źródłach…";
  const buttons = about.pieces.map(({ piece, label }) => chip(label, () => toggle(piece)));

  function refresh() {
    if (own.shown === stored.read()) return;
    own.shown = stored.read();
    const names = new Set(chosen().map(identity));
    buttons.forEach((each, place) => {
      each.ariaPressed = each.classList.toggle("chosen", names.has(identity(about.pieces[place].piece)));
    });
    own.replaceChildren(...chosen().filter((each) => !offered.has(identity(each))).map((piece) => {
      const labels = { quote: `„${piece.name}”`, absence: `brak ${piece.name} w sources`, field: `${piece.name}=${piece.value}` };
      const made = chip(`${labels[piece.kind] ?? piece.name} ×`, () => toggle(piece));
      made.classList.add("chosen");
      return made;
    }));
  }

  const element = h("div", {}, h("div", { className: "muted" }, "Wpisz pole=wartość albo kliknij to, co jest dowodem. Zdań formularz nie czyta."),
    h("div", { className: "line" }, ...buttons, absent, chip("Cytuj zaznaczenie", quote), hint), own);
  return { element, refresh };
}
