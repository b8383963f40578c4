// Practice puzzles. Nothing here is graded or stored, so it needs no kernel.

function render({ model, el }) {
  const { puzzles, diagnoses } = model.get("content");
  const root = mount(el);
  const results = new Map();

  function feedback({ solution, pointers }, diagnosis, pointer) {
    const shown = pointers.filter(([name]) => solution.pointers.includes(name)).map(([, label]) => label);
    const isRight = diagnosis === solution.diagnosis;
    const isShown = solution.pointers.includes(pointer);
    const [tone, verdict] = !isRight ? ["bad", `Nie. Właściwa diagnoza: ${solution.diagnosis}.`]
      : isShown ? ["ok", "Dobrze."] : ["warn", "Diagnoza jest dobra, ale to wskazanie jej nie dowodzi."];
    return h("div", { className: `card feedback ${tone}` }, h("b", {}, verdict), ` ${solution.why}`,
      h("div", { className: "muted" }, `Dowodzi tego każde z tych wskazań: ${shown.join("; ")}`));
  }

  function show(place) {
    const puzzle = puzzles[place];
    const ready = () => (check.disabled = !diagnosis.value || !pointer.value);
    const [diagnosis, pointer] = [diagnoses, puzzle.pointers].map((choices) => chooser(choices, ready));
    const next = button("Następna zagadka", () => show((place + 1) % puzzles.length).focus({ preventScroll: true }));
    const [count, answer] = [h("span", { className: "muted" }), h("div")];
    const showCount = () => (count.textContent = results.size
      ? `Trafne diagnozy za pierwszym razem: ${[...results.values()].filter(Boolean).length} z ${results.size}` : "");
    const check = button("Sprawdź", () => {
      if (!results.has(place)) results.set(place, diagnosis.value === puzzle.solution.diagnosis);
      answer.replaceChildren(feedback(puzzle, diagnosis.value, pointer.value));
      showCount();
      next.focus({ preventScroll: true });
    }, "main");
    ready();
    showCount();
    root.replaceChildren(h("div", { className: "line" }, h("b", {}, `Ćwiczenie ${place + 1} z ${puzzles.length}`), count),
      h("div", { className: "halves" }, h("div", { innerHTML: puzzle.picture }), h("div", {},
        h("label", { className: "field" }, "Diagnoza", diagnosis),
        h("label", { className: "field" }, "Co tego dowodzi?", pointer),
        h("div", { className: "line" }, check, next), answer)));
    return diagnosis;
  }

  show(0);
}

export default { render };
